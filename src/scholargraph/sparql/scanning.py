"""What scanning a query's text needs."""

OPAQUE = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<[^<>"{}\s]*>|#.*'''
"""A string, an IRI or a comment. A pattern that starts with this passes over whatever stands inside one."""
