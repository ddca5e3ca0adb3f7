"""Notes on a query's properties and classes that occur nowhere, since such a query silently gives nothing."""

from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Store, parse

from scholargraph.algebra import tree
from scholargraph.algebra.tree import PathPattern, Query, Service, Triple
from scholargraph.algebra.walking import descendants
from scholargraph.ontology import BUILT_IN, SHAPES
from scholargraph.planning.graphs import Graphs
from scholargraph.profiles.definitions import BUILT_IN as BUILT_IN_PROFILES
from scholargraph.profiles.definitions import built_in, published
from scholargraph.rdf.namespaces import INFERRED, compact, named
from scholargraph.sparql.datasets import Graph, graphs_of, own_graphs
from scholargraph.sparql.messages import Request
from scholargraph.store.manifest import DERIVED_FOLDER, GRAPH_FOLDER, INCONSISTENCIES_FILE, MANIFEST_FILE

_TYPE = named("rdf:type")
_MOST_NOTES = 5
_ABOVE_ALL_WORKS = {"bibo:Document": "bibo", "fabio:Expression": "opencitations"}
"""Classes that every work has by inference, each with the profile that states it too."""


class UnknownTerms:
    """Makes the notes for the queries on one store."""

    def __init__(self, store: Store, generation: Path) -> None:
        self._store, self._generation = store, generation
        self._note = lru_cache(2000)(self._find_note)

    def notes(self, query: Query, request: Request) -> tuple[str, ...]:
        """Return a few notes on the properties and classes of a query that may not do what was meant."""
        terms: list[NamedNode] = []
        for _, predicate, object in descendants(query.select, Triple, Service):
            term = object if predicate == _TYPE else predicate
            if isinstance(term, NamedNode):
                terms.append(term)
        for pattern in descendants(query.select, PathPattern, Service):
            terms += descendants(pattern.path, NamedNode)
        graphs = graphs_of(request, query.dataset)
        has_graph_pattern = any(descendants(query.select, tree.Graph))
        notes = (
            self._note(term, graphs, request.profile, request.is_for_update, has_graph_pattern)
            for term in dict.fromkeys(terms)
        )
        return (*filter(None, notes), *_cautions(query, request))[:_MOST_NOTES]

    def _find_note(
        self, term: NamedNode, graphs: Graphs, profile: str, is_for_update: bool, has_graph_pattern: bool
    ) -> str | None:
        """Say where a term is to be found, or what may have been meant; or return None if all is well."""
        if self._is_seen(term, graphs):
            return None
        if self._is_in_own_graph(term):
            unseen = f"{compact(term.value)} occurs only in named graphs. Ask for it inside GRAPH ?g {{ }}."
            return None if has_graph_pattern else unseen
        if having := [name for name, terms in self._profile_terms.items() if term.value in terms]:
            return (
                None if profile in having else self._profile_note(term, having, is_for_update=is_for_update)
            )
        if INFERRED not in graphs.default.names and self._is_inferred(term):
            return f"{compact(term.value)} occurs only among the inferences. Ask with --infer, or infer=true."
        if term.value in _vocabulary():
            return None
        from rapidfuzz.distance import OSA

        def distance(other: str) -> tuple[float, float, str]:
            by_name = OSA.normalized_distance(_local_name(term.value), _local_name(other))
            return by_name, OSA.normalized_distance(term.value, other), other

        nearest = min(self._used_vocabulary, key=distance, default=None)
        hint = f" The nearest term is {compact(nearest)}." if nearest and distance(nearest)[0] <= 0.5 else ""
        return f"{compact(term.value)} occurs nowhere in the graph.{hint}"

    def _profile_note(self, term: NamedNode, having: list[str], *, is_for_update: bool) -> str:
        """Write the note for a term that only the profiles in `having` use."""
        profiles = " and in ".join(having)
        fact = f"{compact(term.value)} occurs nowhere in the graph, but is in the profile {profiles}."
        if is_for_update:
            return f"{fact} An update cannot see a profile."
        on = [name for name in having if name in published(self._generation)]
        name = (on or having)[0]
        ask = "Ask" if on else f"Run `scholargraph profile {name}`, and then ask"
        return f"{fact} {ask} with --profile {name}, or with profile={name} at the endpoint."

    def _is_seen(self, term: NamedNode, graphs: Graphs) -> bool:
        """Say whether a query's default graph has a term."""
        named = (NamedNode(name) if name else DefaultGraph() for name in graphs.default.names)
        return any(_has(self._store, term, graph) for graph in named)

    def _is_in_own_graph(self, term: NamedNode) -> bool:
        return any(_has(self._store, term, graph) for graph in own_graphs(self._store))

    def _is_inferred(self, term: NamedNode) -> bool:
        return bool(self._derived and _has(self._derived, term, NamedNode(INFERRED)))

    @cached_property
    def _derived(self) -> Store | None:
        """The generation's derived graph, if it is published and has been reasoned over."""
        folder = self._generation / DERIVED_FOLDER
        is_finished = (self._generation / MANIFEST_FILE).exists() and (folder / INCONSISTENCIES_FILE).exists()
        return Store.read_only(str(folder / GRAPH_FOLDER)) if is_finished else None

    @cached_property
    def _profile_terms(self) -> dict[str, set[str]]:
        known = {name: built_in(name) for name in BUILT_IN_PROFILES} | published(self._generation)
        return {name: profile.terms() for name, profile in known.items()}

    @cached_property
    def _used_vocabulary(self) -> list[str]:
        return [iri for iri in _vocabulary() if _has(self._store, NamedNode(iri), DefaultGraph())]


def _cautions(query: Query, request: Request) -> Iterator[str]:
    """Warn of the terms that do occur, but would give a misleading count."""
    patterns = list(descendants(query.select, Triple, Service))
    if request.profile == "opencitations" and any(one.predicate == named("frbr:partOf") for one in patterns):
        yield (
            "An article is frbr:partOf its issue in this profile, and of its journal in ours. Give the "
            "container's class, or it counts twice."
        )
    for name, profile in _ABOVE_ALL_WORKS.items():
        is_asked = any((one.predicate, one.object) == (_TYPE, named(name)) for one in patterns)
        if is_asked and not request.infer and request.profile != profile:
            yield f"Most works are a {name} only with --infer or the profile {profile}. Try kg:Publication."


def _has(store: Store, term: NamedNode, graph: Graph) -> bool:
    """Say whether a graph uses a term as a property or as a class."""
    return any(any(store.quads_for_pattern(None, p, o, graph)) for p, o in ((term, None), (_TYPE, term)))


@cache
def _vocabulary() -> frozenset[str]:
    """Return the IRIs in the ontology and the shapes. That a graph lacks one of them is no mistake."""
    terms = (term for path in (*BUILT_IN, SHAPES) for quad in parse(path=path) for term in quad.triple)
    return frozenset(term.value for term in terms if isinstance(term, NamedNode))


def _local_name(iri: str) -> str:
    return iri.replace("#", "/").rpartition("/")[2].lower()
