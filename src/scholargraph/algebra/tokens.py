"""Splitting SPARQL into tokens. Any text can be split, since Oxigraph is the judge of what is valid."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

TokenKind = Literal["comment", "iri", "string", "variable", "language", "number", "name", "word", "symbol"]

# SPARQL's white space and punctuation are all ASCII, so any other character is taken to be part of a name.
_LETTER = r"(?:[A-Za-z]|[^\x00-\x7f])"
_IN_NAME = r"(?:[\w-]|[^\x00-\x7f])"
_IN_LOCAL_NAME = r"(?:[\w:-]|[^\x00-\x7f]|%[0-9A-Fa-f]{2}|\\[!#-/;=?@_~])"
IRI = r'<[^<>"{}|^`\x00-\x20]*>'
STRING = (
    r"""\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''(?:[^\\]|\\.)*?'''|"(?:[^"\\\n\r]|\\.)*+"|'(?:[^'\\\n\r]|\\.)*+'"""
)
COMMENT = r"\#[^\n\r]*"
_TOKEN = re.compile(
    rf"""
      (?P<comment>{COMMENT})
    | (?P<iri>{IRI})
    | (?P<string>{STRING})
    | (?P<variable>[?$](?:\w|[^\x00-\x7f])+)
    | (?P<language>@[A-Za-z]+(?:-+[A-Za-z0-9]+)*)
    | (?P<number>[+-]?(?:(?:\d+\.?\d*|\.\d+)[eE][+-]?\d+|\d*\.\d+|\d+))
    | (?P<name>(?:_|{_LETTER}(?:\.*{_IN_NAME}){{0,200}})?:(?:(?!-){_IN_LOCAL_NAME}(?:\.*{_IN_LOCAL_NAME})*)?)
    | (?P<word>[A-Za-z]\w*)
    | (?P<symbol>\^\^|&&|\|\||[!<>]=|[^ \t\r\n])
    """,
    re.VERBOSE | re.ASCII | re.DOTALL,
)


class Token(NamedTuple):
    """A piece of a query.

    The kind "name" is a prefixed name or a blank node's label, and the kind "word" is a keyword.
    """

    kind: TokenKind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens(query: str) -> Iterator[Token]:
    """Yield everything in a query but the white space."""
    for found in _TOKEN.finditer(query):
        yield Token(found.lastgroup, found[0], found.start())  # type: ignore[arg-type]  # the groups are the kinds


def keywords(query: str) -> Iterator[str]:
    """Yield a query's keywords in capitals, passing over whatever stands in strings, names and comments."""
    return (token.text.upper() for token in tokens(query) if token.kind == "word")
