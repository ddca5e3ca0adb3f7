"""Literals and nodes.

Literals are written as the store will give them back ("0.5", never "0.50"), so that a verdict or
a difference is the same before and after storing.
"""

from collections.abc import Iterable
from typing import TypeAlias

from scholargraph.rdf.namespaces import TERMS

Properties: TypeAlias = dict[str, list[str]]
"""One node: each predicate with its distinct objects."""
Nodes: TypeAlias = dict[str, Properties]
"""One entity: its own node first, then its authorships and the like."""

_INTEGER, _DECIMAL = TERMS["xsd:integer"], TERMS["xsd:decimal"]
_DATE_TYPES = {4: TERMS["xsd:gYear"], 7: TERMS["xsd:gYearMonth"], 10: TERMS["xsd:date"]}
TRUE = f'"true"^^{TERMS["xsd:boolean"]}'


def string(text: str) -> str:
    if "\\" in text or '"' in text or "\n" in text or "\r" in text:
        text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
    return f'"{text}"'


def integer(number: int) -> str:
    return f'"{number}"^^{_INTEGER}'


def decimal(number: float, places: int = 4) -> str:
    digits = f"{number:.{places}f}".rstrip("0").rstrip(".")
    return f'"{"0" if digits == "-0" else digits}"^^{_DECIMAL}'


def date(text: str) -> str:
    """Write a year, a month or a day as a literal of the datatype that its length shows."""
    return f'"{text}"^^{_DATE_TYPES[len(text)]}'


def iri(text: str) -> str:
    return f"<{text}>"


def node(single: dict[str, str | None], multiple: dict[str, Iterable[str]] | None = None) -> Properties:
    """Make a node's properties from prefixed names with one value or several, leaving out the empty."""
    properties = {TERMS[name]: [value] for name, value in single.items() if value}
    if multiple:
        for name, values in multiple.items():
            if values and (listed := [*values]):
                properties[TERMS[name]] = [*dict.fromkeys(listed)] if len(listed) > 1 else listed
    return properties


def lines(nodes: Nodes) -> list[str]:
    """Write nodes as lines of N-Triples."""
    return [
        f"{s} {p} {o} .\n"
        for s, properties in nodes.items()
        for p, values in properties.items()
        for o in values
    ]


def split_lines(text: bytes) -> list[str]:
    """Split N-Quads into its lines. `splitlines` would also break at separators that a literal may hold."""
    return [line + "\n" for line in text.decode().split("\n")[:-1]]
