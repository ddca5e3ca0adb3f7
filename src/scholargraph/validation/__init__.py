"""SHACL: shapes compiled to Python checks, with pySHACL as the reference and the fallback."""
