"""Rules over triples, and their form in SPARQL."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from pyoxigraph import NamedNode, Variable

from scholargraph.rdf.namespaces import PREFIXES, compact, named

Term: TypeAlias = Any
"""One of pyoxigraph's terms, or a variable."""
Atom: TypeAlias = tuple[Term, Term, Term]
Relation: TypeAlias = tuple[Term, Term] | None
"""A property, with the class if it is rdf:type. None stands for every relation."""

HIDDEN = "urn:x-scholargraph:"
"""The start of the names that the reasoner makes up. A triple with one belongs in the working graph."""


TYPE, SAME_AS = named("rdf:type"), named("owl:sameAs")
EQUAL = NamedNode(HIDDEN + "equal")
"""Equality that is acted on. owl:sameAs cannot serve, or each entity would be copied onto its aliases."""
X, Y, Z = map(Variable, "xyz")


class Rule(NamedTuple):
    head: Atom | None
    """None if the body is a contradiction."""
    body: tuple[Atom, ...]
    axiom: str
    """What it comes from, in words."""
    different: tuple[Term, Term] | None = None
    """Two terms that must differ: as terms, or in a contradiction as values."""
    resources: tuple[Variable, ...] = ()
    """Variables that must not be literals."""


def is_hidden(term: Term) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(HIDDEN)


def relation(atom: Atom) -> Relation:
    _, predicate, value = atom
    if isinstance(predicate, Variable) or (predicate == TYPE and isinstance(value, Variable)):
        return None
    return predicate, value if predicate == TYPE else None


def pattern(atom: Atom) -> str:
    return " ".join(map(str, atom))


def where(rule: Rule, body: Iterable[Atom]) -> str:
    """The rule's conditions, with its atoms in the order given."""
    parts = [pattern(atom) + " ." for atom in body]
    if rule.different:
        one, other = rule.different
        parts.append(
            f"FILTER(!sameTerm({one}, {other}))" if rule.head else f"FILTER(COALESCE({one} != {other}, true))"
        )
    return " ".join([*parts, *(f"FILTER(!isLiteral({variable}))" for variable in rule.resources)])


def shown(term: Term) -> str:
    """As one would write it in a query."""
    if not isinstance(term, NamedNode):
        return re.sub(rf'"\^\^<{re.escape(PREFIXES["xsd"])}(\w+)>$', r'"^^xsd:\1', str(term))
    short = compact(term.value)
    return "a" if term == TYPE else str(term) if short == term.value else short
