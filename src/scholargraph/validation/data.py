"""The triples to validate: a store's, or those of files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, groupby
from typing import Any, Protocol

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad, Store

from scholargraph.rdf.terms import Properties


class Data(Protocol):
    """A graph that can be validated."""

    is_stored: bool

    def quads(self, subject: Any = None, predicate: Any = None, value: Any = None) -> Iterable[Quad]:
        """Return the quads that match a pattern, in which None stands for any term."""

    def by_subject(self) -> Iterable[Quad]:
        """Return all the quads, with each subject's together."""


class StoredData:
    """A store's default graph, without the quads in `without`, and with the graphs in `more`."""

    is_stored = True

    def __init__(self, store: Store, without: set[Quad], more: Sequence[NamedNode] = ()) -> None:
        self._store, self._without, self._more = store, without, more

    def quads(self, subject: Any = None, predicate: Any = None, value: Any = None) -> Iterable[Quad]:
        if not isinstance(subject, NamedNode | BlankNode | None):
            return ()
        if not isinstance(predicate, NamedNode | None):
            return ()
        found: Iterable[Quad] = self._store.quads_for_pattern(subject, predicate, value, DefaultGraph())
        if self._without:
            found = filterfalse(self._without.__contains__, found)
        from_more = [self._store.quads_for_pattern(subject, predicate, value, graph) for graph in self._more]
        return chain(found, *from_more)

    def by_subject(self) -> Iterable[Quad]:
        # Oxigraph answers an empty pattern from its subject-first index.
        if not self._more:
            return self.quads()
        subjects = dict.fromkeys(subject for subject, _ in _grouped(self.quads()))
        return chain.from_iterable(map(self.quads, subjects))


class ParsedData:
    """Triples from files, kept as written: a store would rewrite some datatypes."""

    is_stored = False

    def __init__(self, quads: Iterable[Quad]) -> None:
        self._all = list(
            dict.fromkeys(Quad(subject, predicate, value) for subject, predicate, value, _ in quads)
        )
        self._indexes: dict[int, defaultdict[object, list[Quad]]] = {}

    def quads(self, subject: Any = None, predicate: Any = None, value: Any = None) -> Iterable[Quad]:
        given = [
            (place, term) for place, term in ((0, subject), (2, value), (1, predicate)) if term is not None
        ]
        found: Iterable[Quad] = self._all
        if given:
            first_place, first_term = given.pop(0)
            found = self._index(first_place).get(first_term, ())
        return (quad for quad in found if all(quad[place] == term for place, term in given))

    def by_subject(self) -> Iterable[Quad]:
        return chain.from_iterable(self._index(0).values())

    def _index(self, place: int) -> dict[object, list[Quad]]:
        """Return the quads by their term at one place: 0, 1 or 2. Each index is made when first needed."""
        if place not in self._indexes:
            self._indexes[place] = defaultdict(list)
            for quad in self._all:
                self._indexes[place][quad[place]].append(quad)
        return self._indexes[place]


def nodes(data: Data) -> Iterator[tuple[str, Properties]]:
    """Yield each subject with its properties, all in N-Triples syntax."""
    for subject, quads in _grouped(data.by_subject()):
        properties: Properties = {}
        for quad in quads:
            properties.setdefault(str(quad.predicate), []).append(str(quad.object))
        yield str(subject), properties


def node_of(term: str) -> NamedNode | BlankNode | None:
    """Parse an IRI or a blank node from N-Triples syntax. Returns None for a literal or a triple term."""
    if term[0] == "_":
        return BlankNode(term[2:])
    return NamedNode(term[1:-1]) if term[0] == "<" and term[1] != "<" else None


def _grouped(quads: Iterable[Quad]) -> Iterator[tuple[Any, Iterator[Quad]]]:
    return groupby(quads, lambda quad: quad.subject)
