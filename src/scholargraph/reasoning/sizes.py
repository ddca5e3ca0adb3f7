"""How many triples each relation has, roughly: Oxigraph's planner does not know."""

from pyoxigraph import DefaultGraph, QuerySolutions, Store

from scholargraph.reasoning.rules import Atom, Relation, relation
from scholargraph.sparql.datasets import REASONERS

_ENOUGH = 100_000


class Sizes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[tuple[Relation, int], int] = {}

    def forget(self, grown: Relation) -> None:
        """None forgets all."""
        if grown is None:
            self._known.clear()
        for most in (1, _ENOUGH):
            self._known.pop((grown, most), None)

    def ordered(self, body: tuple[Atom, ...]) -> list[Atom]:
        """The smallest first; none if any has no triple."""
        if not all(self.count(relation(atom), 1) for atom in body):
            return []
        return (
            sorted(body, key=lambda atom: self.count(relation(atom), _ENOUGH))
            if len(body) > 1
            else list(body)
        )

    def count(self, which: Relation, most: int) -> int:
        if which is None:
            return most + 1
        if (which, most) not in self._known:
            rows = self._store.query(
                "SELECT (COUNT(*) AS ?n) "
                f"{{ SELECT ?s {{ ?s {which[0]} {which[1] or '?o'} }} LIMIT {most} }}",
                default_graph=[DefaultGraph(), *REASONERS],
            )
            assert isinstance(rows, QuerySolutions)
            self._known[which, most] = int(next(rows)[0].value)
        return self._known[which, most]
