"""Rules over triples, and their form in SPARQL."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from pyoxigraph import NamedNode, Variable

from scholargraph.rdf.namespaces import INFERRED, PREFIXES, WORKING, compact, named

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
STATED_SAME = NamedNode(HIDDEN + "stated-same")
"""An owl:sameAs of the user's, which equality follows from."""
HAS_ALIAS = NamedNode(HIDDEN + "has-alias")
"""Any other asserted owl:sameAs: the records' link from an entity to an alias. It is never stored."""
X, Y, Z = map(Variable, "xyz")


class Rule(NamedTuple):
    """A rule that infers its head wherever all the atoms of its body match."""

    head: Atom | None
    """The conclusion, or None if the body is a contradiction."""
    body: tuple[Atom, ...]
    axiom: str
    """The axiom that the rule comes from, in words."""
    different: tuple[Term, Term] | None = None
    """Two terms that must differ: as terms, or in a contradiction as values."""
    resources: tuple[Variable, ...] = ()
    """Variables that must not be literals."""
    but: tuple[NamedNode, ...] = ()
    """The properties that a variable in the head's predicate may not stand for."""

    @property
    def conclusion(self) -> Atom:
        """The head of a rule that is known not to be a contradiction."""
        assert self.head
        return self.head


def is_hidden(term: Term) -> bool:
    """Say whether a term is one of the names that the reasoner makes up."""
    return isinstance(term, NamedNode) and term.value.startswith(HIDDEN)


def graph_for(triple: Atom, is_alias: Callable[[Term], bool]) -> NamedNode:
    """Return the graph that an inferred triple belongs in.

    A triple about an alias goes into the working graph, so that the user sees it only of the alias's entity.
    """
    subject, predicate, value = triple
    is_of_alias = predicate != SAME_AS and (is_alias(subject) or is_alias(value))
    return NamedNode(WORKING if is_of_alias or any(map(is_hidden, triple)) else INFERRED)


def relation(atom: Atom) -> Relation:
    """Return the relation that an atom belongs to, or None if a variable leaves that open."""
    _, predicate, value = atom
    if isinstance(predicate, Variable) or (predicate == TYPE and isinstance(value, Variable)):
        return None
    if predicate == TYPE:
        return predicate, value
    return predicate, None


def pattern(atom: Atom) -> str:
    """Write an atom as a SPARQL triple pattern."""
    return " ".join(map(str, atom))


def where(rule: Rule, body: Iterable[Atom]) -> str:
    """Write a rule's body and conditions as a SPARQL graph pattern, with its atoms in the order given."""
    parts = [pattern(atom) + " ." for atom in body]
    if rule.different:
        one, other = rule.different
        if rule.head:
            parts.append(f"FILTER(!sameTerm({one}, {other}))")
        else:
            parts.append(f"FILTER(COALESCE({one} != {other}, true))")
    parts += [f"FILTER(!isLiteral({variable}))" for variable in rule.resources]
    return " ".join(parts)


def shown(term: Term) -> str:
    """Write a term as one would in a query, with a prefix where there is one."""
    if not isinstance(term, NamedNode):
        return re.sub(rf'"\^\^<{re.escape(PREFIXES["xsd"])}(\w+)>$', r'"^^xsd:\1', str(term))
    if term == TYPE:
        return "a"
    short = compact(term.value)
    return str(term) if short == term.value else short
