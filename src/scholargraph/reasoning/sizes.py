"""How many triples each relation has, roughly: Oxigraph's planner does not know."""

from pyoxigraph import DefaultGraph, QuerySolutions, Store

from scholargraph.reasoning.rules import Atom, Relation, relation
from scholargraph.sparql.datasets import REASONER_GRAPHS

_ENOUGH = 100_000


class Sizes:
    """Cached, capped counts of a store's relations, by which a rule's joins are ordered."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[tuple[Relation, int], int] = {}

    def ordered(self, body: tuple[Atom, ...]) -> list[Atom]:
        """List a rule's atoms with the smallest relation first, or no atoms if any relation is empty."""
        if not all(self.count(relation(atom), 1) for atom in body):
            return []
        if len(body) <= 1:
            return list(body)
        return sorted(body, key=lambda atom: self.count(relation(atom), _ENOUGH))

    def count(self, which: Relation, most: int) -> int:
        """Count a relation's triples, up to `most`. None, which is every relation, gives `most` + 1."""
        if which is None:
            return most + 1
        if (which, most) not in self._known:
            predicate, kind = which
            query = f"""
                SELECT (COUNT(*) AS ?n)
                {{ SELECT ?s {{ ?s {predicate} {kind or "?o"} }} LIMIT {most} }}
            """
            rows = self._store.query(query, default_graph=[DefaultGraph(), *REASONER_GRAPHS])
            assert isinstance(rows, QuerySolutions)
            self._known[which, most] = int(next(rows)[0].value)
        return self._known[which, most]
