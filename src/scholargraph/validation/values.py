"""SHACL's tests on one value, each compiled to a function of a term in N-Triples syntax."""

import json
import operator
import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TypeAlias

from scholargraph.rdf.namespaces import TERMS, compact

Test: TypeAlias = Callable[[str], object]


class Unsupported(Exception):
    """The shapes use something that only the reference engine implements."""


_ZONE = r"(?:Z|[+-][0-9]{2}:[0-9]{2})?"
_YEAR = r"-?[0-9]{4,}"
_LEXICAL_FORMS = {
    "xsd:integer": r"[+-]?[0-9]+",
    "xsd:decimal": r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)",
    "xsd:boolean": r"true|false|1|0",
    "xsd:gYear": _YEAR + _ZONE,
    "xsd:gYearMonth": _YEAR + r"-(?:0[1-9]|1[0-2])" + _ZONE,
    "xsd:date": r"[0-9]{4}-[0-9]{2}-[0-9]{2}" + _ZONE,
}
_NUMBER = re.compile(
    r'"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?INF)"\^\^<http://www\.w3\.org/2001/XMLSchema#'
    r"(?:decimal|double|float|long|int|short|byte|unsigned\w+|\w*[iI]nteger)>"
)
_KINDS = {
    "sh:IRI": "<",
    "sh:Literal": '"',
    "sh:BlankNode": "_",
    "sh:BlankNodeOrIRI": "_<",
    "sh:BlankNodeOrLiteral": '_"',
    "sh:IRIOrLiteral": '<"',
}
_COMPARISONS = {
    "minInclusive": operator.ge,
    "maxInclusive": operator.le,
    "minExclusive": operator.gt,
    "maxExclusive": operator.lt,
}
BOUNDS = tuple(_COMPARISONS)


def lexical(term: str) -> str:
    """Return an IRI without its brackets, or a literal without its quotes, escapes and type."""
    if term[0] != '"':
        return term[1:-1] if term[0] == "<" else term
    quoted = term[: term.rindex('"') + 1]
    return json.loads(quoted, strict=False) if "\\" in quoted else quoted[1:-1]


def node_kind(kind: str) -> Test:
    """Make the test for sh:nodeKind."""
    if compact(kind) not in _KINDS:
        raise Unsupported(f"sh:nodeKind {kind}")
    return operator.methodcaller("startswith", tuple(_KINDS[compact(kind)]))


def datatype(wanted: str) -> Test:
    """Make the test for sh:datatype, which also checks the literal's lexical form."""
    name = compact(wanted)
    if name == "xsd:string":
        return operator.methodcaller("endswith", '"')
    if name not in _LEXICAL_FORMS:
        raise Unsupported(f"sh:datatype {name}")
    is_formed = re.compile(f'"(?:{_LEXICAL_FORMS[name]})"\\^\\^{re.escape(TERMS[name])}').fullmatch
    if name == "xsd:date":
        return lambda term: is_formed(term) and _is_day(term[1:11])
    return is_formed


def _is_day(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def pattern(expression: str) -> Test:
    """Make the test for a sh:pattern that is in Python's form, with any flags. A blank node fails it."""
    try:
        search = re.compile(expression).search
    except re.error as error:
        raise Unsupported(f"sh:pattern {expression}") from error
    return lambda term: term[0] != "_" and search(lexical(term))


def length(least: int, most: float) -> Test:
    """Make the test for sh:minLength and sh:maxLength. A blank node fails it."""
    return lambda term: term[0] != "_" and least <= len(lexical(term)) <= most


def bound(name: str, limit: str) -> Test:
    """Make the test for one of `BOUNDS`, such as sh:minInclusive, with a numeric limit."""
    parsed = _NUMBER.fullmatch(limit)
    if not parsed:
        raise Unsupported(f"sh:{name} with a limit that is not a number")
    compare = _COMPARISONS[name]
    number = Decimal(parsed[1])
    match = _NUMBER.fullmatch
    return lambda term: (found := match(term)) and compare(Decimal(found[1]), number)
