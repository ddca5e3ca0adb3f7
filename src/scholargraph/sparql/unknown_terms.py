"""Noticing a property or a class that occurs nowhere, which makes a query give nothing in silence."""

from functools import cache, cached_property, lru_cache

from pyoxigraph import NamedNode, Store, parse

from scholargraph.algebra.tree import PathPattern, Query, Service, Triple
from scholargraph.algebra.walking import descendants
from scholargraph.ontology import BUILT_IN, SHAPES
from scholargraph.rdf.namespaces import compact, named

_TYPE = named("rdf:type")
_MOST_NOTES = 5


class UnknownTerms:
    """Makes the notes for the queries on one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._note = lru_cache(2000)(self._find_note)

    def notes(self, query: Query) -> tuple[str, ...]:
        terms: list[NamedNode] = []
        for _, predicate, object in descendants(query.select, Triple, Service):
            term = object if predicate == _TYPE else predicate
            terms += [term] if isinstance(term, NamedNode) else []
        for pattern in descendants(query.select, PathPattern, Service):
            terms += descendants(pattern.path, NamedNode)
        return tuple(filter(None, map(self._note, dict.fromkeys(terms))))[:_MOST_NOTES]

    def _find_note(self, term: NamedNode) -> str | None:
        if self._is_used(term) or term.value in _vocabulary():
            return None
        from rapidfuzz.distance import OSA

        def distance(other: str) -> tuple[float, float, str]:
            by_name = OSA.normalized_distance(_local_name(term.value), _local_name(other))
            return by_name, OSA.normalized_distance(term.value, other), other

        nearest = min(self._used_vocabulary, key=distance, default=None)
        hint = f" The nearest term is {compact(nearest)}." if nearest and distance(nearest)[0] <= 0.5 else ""
        return f"{compact(term.value)} occurs nowhere in the graph.{hint}"

    def _is_used(self, term: NamedNode) -> bool:
        patterns = ((None, term, None), (None, _TYPE, term))
        return any(next(self._store.quads_for_pattern(*pattern), None) for pattern in patterns)

    @cached_property
    def _used_vocabulary(self) -> list[str]:
        return [iri for iri in _vocabulary() if self._is_used(NamedNode(iri))]


@cache
def _vocabulary() -> frozenset[str]:
    """Return the IRIs in the ontology and the shapes. That a graph lacks one of them is no mistake."""
    terms = (term for path in (*BUILT_IN, SHAPES) for quad in parse(path=path) for term in quad.triple)
    return frozenset(term.value for term in terms if isinstance(term, NamedNode))


def _local_name(iri: str) -> str:
    return iri.replace("#", "/").rpartition("/")[2].lower()
