"""The ontologies of a store, as rules and the facts that they start from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, QuerySolutions, Store, Variable, parse

from scholargraph.formats.rdf_files import numbered_blank_nodes
from scholargraph.ontology import BUILT_IN
from scholargraph.rdf.namespaces import named
from scholargraph.reasoning.compiler import Compiler
from scholargraph.reasoning.equality import OF_ALIASES
from scholargraph.reasoning.rules import (
    EQUAL,
    Atom,
    Relation,
    Rule,
    is_hidden,
    pattern,
    relation,
    shown,
    where,
)
from scholargraph.reasoning.schema import Schema
from scholargraph.reasoning.sizes import Sizes
from scholargraph.sparql.datasets import REASONER_GRAPHS

_MOST_PER_AXIOM = 100
_LEAST_LIMIT, _LIMIT_PER_TRIPLE = 5_000_000, 10


def most_inferences(asserted: int, published: int) -> int:
    """Return the limit on a store's inferences, from its numbers of triples and of present inferences.

    An earlier release may have taken a store past the usual limit. Such a store may still double.
    """
    usual = max(_LEAST_LIMIT, _LIMIT_PER_TRIPLE * asserted)
    return usual if published <= usual else 2 * published


class Inconsistency(NamedTuple):
    """An axiom that the graph contradicts."""

    axiom: str
    triples: tuple[str, ...]
    """The triples that together break the axiom."""


class Reasoner:
    """The rules and facts that the built-in ontology and the user's axioms compile to."""

    def __init__(self, ontologies: Iterable[Atom], asserted: Iterable[Atom]) -> None:
        """Compile the ontologies, with `asserted`: the user's triples, any of which may be an axiom."""
        given = list(ontologies)
        schema = Schema([*_built_in(), *given, *asserted])
        compiled = Compiler(schema)
        lasting = dict.fromkeys(given, "ontology") | _hierarchies(schema) | compiled.facts
        self.facts = lasting | compiled.equalities
        """Each triple that needs no premise, with where it comes from."""
        self.equalities = compiled.equalities.keys()
        self.contradictions = [rule for rule in compiled.rules if not rule.head]
        self.rules = _useful([rule for rule in compiled.rules if rule.head], self.contradictions)
        self.unapplied = sorted(set(compiled.unapplied) - set(_built_in_unapplied()))
        self.fingerprint = _fingerprint(self.rules, lasting)

    def rules_for(self, *, has_own: bool) -> list[Rule]:
        """List the rules that can apply. Those for aliases apply only if the user has stated something."""
        return [rule for rule in self.rules if has_own or rule not in OF_ALIASES]

    def inconsistencies(self, store: Store) -> list[Inconsistency]:
        """Find where the store contradicts an axiom, up to a hundred times for each."""
        sizes = Sizes(store)
        found: set[Inconsistency] = set()
        for rule in self.contradictions:
            if body := sizes.ordered(rule.body):
                found.update(_inconsistencies(store, rule, body))
        return sorted(found)


@cache
def _built_in() -> list[Atom]:
    """Return the built-in ontology's triples, with blank nodes numbered to keep the fingerprint stable."""
    quads = numbered_blank_nodes([quad for path in BUILT_IN for quad in parse(path=path)], "builtin")
    return [(quad.subject, quad.predicate, quad.object) for quad in quads]


@cache
def _built_in_unapplied() -> list[str]:
    """Return the built-in ontology's unapplied axioms: its datatype ranges, which the shapes check."""
    return Compiler(Schema(_built_in())).unapplied


def _fingerprint(rules: list[Rule], facts: Iterable[Atom]) -> str:
    """Hash the rules and facts in a way that does not depend on their order."""
    lines = {pattern(fact) for fact in facts}
    for rule in rules:
        lines.add(f"{pattern(rule.conclusion)} {where(rule, rule.body)}")
    return blake2b("\n".join(sorted(lines)).encode(), digest_size=8).hexdigest()


def _inconsistencies(store: Store, rule: Rule, body: list[Atom]) -> Iterator[Inconsistency]:
    """Yield the matches of one contradiction, whose atoms are joined in the order of `body`."""
    conditions = where(rule, body)
    if rule.different:  # equality has dealt with resources, and each pair need be named only once
        one, other = rule.different
        conditions += f" FILTER(isLiteral({one}) && (!isLiteral({other}) || STR({one}) <= STR({other})))"
    rows = store.query(
        f"SELECT * {{ {conditions} }} LIMIT {_MOST_PER_AXIOM}",
        default_graph=[DefaultGraph(), *REASONER_GRAPHS],
    )
    assert isinstance(rows, QuerySolutions)
    for row in rows:
        triples = [[row[term] if isinstance(term, Variable) else term for term in atom] for atom in rule.body]
        visible = {" ".join(map(shown, one)) for one in triples if not any(map(is_hidden, one))}
        individual = [shown(triples[0][0])]
        yield Inconsistency(rule.axiom, tuple(sorted(visible or individual)))


def _hierarchies(schema: Schema) -> dict[Atom, str]:
    """Return the rdfs:subClassOf and rdfs:subPropertyOf facts that closing the two hierarchies gives."""
    facts = {}
    for name, hierarchy, kinds in (
        ("rdfs:subClassOf", schema.classes, ("owl:Class", "rdfs:Class")),
        (
            "rdfs:subPropertyOf",
            schema.properties,
            ("rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty"),
        ),
    ):
        for lower in {*hierarchy.parents, *(one for kind in kinds for one in schema.instances(kind))}:
            for upper in hierarchy.above(lower):
                if isinstance(lower, NamedNode) and isinstance(upper, NamedNode):
                    facts[lower, named(name), upper] = "the ontology's hierarchy"
    return facts


def _useful(rules: list[Rule], contradictions: list[Rule]) -> list[Rule]:
    """Drop the rules that only find the members of a nameless class from which nothing follows."""
    by_head: defaultdict[Relation, list[Rule]] = defaultdict(list)
    kept: dict[Rule, None] = {}
    for rule in rules:
        head = rule.conclusion
        if head[1] != EQUAL and any(map(is_hidden, head)):
            by_head[relation(head)].append(rule)
        elif not isinstance(head[0], Literal):
            kept[rule] = None
    waiting = [*kept, *contradictions]
    while waiting:
        for atom in waiting.pop().body:
            needed = by_head.pop(relation(atom), [])
            kept.update(dict.fromkeys(needed))
            waiting += needed
    return list(kept)
