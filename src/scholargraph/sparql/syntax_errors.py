"""Oxigraph's syntax errors, at their true place and in few words."""

import re

from pyoxigraph import Store

from scholargraph.rdf.namespaces import PREFIXES

_ERROR = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_PADDING = " " * 32


def syntax_message(said: str, query: str, base_iri: str | None) -> str:
    """Reword what Oxigraph `said` of a query, with the error's line, column and nearby text."""
    if not _ERROR.match(said):
        return f"Syntax error: {said}"
    # The parser reads as many characters as a keyword has before it compares them, and reports where that
    # left it. With room at the end of each line, that is at least on the right line.
    lines = query.split("\n")
    try:
        # The last line fails whatever the rest does, so nothing is ever run.
        Store().query(
            "".join(f"{line}{_PADDING}\n" for line in lines) + "^", prefixes=PREFIXES, base_iri=base_iri
        )
    except SyntaxError as error:
        said = str(error) if _ERROR.match(str(error)) else said
    line, column, expected = _ERROR.findall(said)[0]
    keywords = re.findall(r"(?<![\"'\w])[A-Z][A-Z_0-9]+(?![\"'\w])", expected) if len(expected) < 80 else []
    if int(line) > len(lines):  # it ends too soon
        line, column = len(query.rstrip().split("\n")), len(query)
    text = lines[int(line) - 1]
    place = max(1, min(int(column) - max(map(len, keywords), default=0), len(text) + 1))
    declared = {*PREFIXES, *re.findall(r"(?i)PREFIX\s+([\w.-]*):", query)}
    code = re.sub(r"<[^<>\s]*>|\"[^\"\n]*\"|'[^'\n]*'|#.*", lambda found: " " * len(found[0]), query)
    unknown = next(
        (m for m in re.finditer(r"(?<![\w?$:.-])([A-Za-z][\w-]*):", code) if m[1] not in declared), None
    )
    if unknown:
        before = code[: unknown.start()].split("\n")
        line, place, text = len(before), len(before[-1]) + 1, lines[len(before) - 1]
        expected = f"the prefix {unknown[1]}: is not declared"
    elif keywords or len(expected) > 160 or "[" in expected:
        expected = "the query cannot go on like this"
    near = text[max(0, place - 60) : place + 30].strip()
    return f"Syntax error at line {line}, column {place}: {expected}" + (f", near: {near}" if near else "")
