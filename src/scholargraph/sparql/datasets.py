"""Which graphs a query sees. The reasoner's and the profiles' are hidden unless it asks for them."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Store

from scholargraph.algebra.tokens import keywords
from scholargraph.algebra.tree import Dataset
from scholargraph.columns.statistics import DEFAULT_GRAPH, OWN_GRAPHS
from scholargraph.errors import QueryError
from scholargraph.planning.graphs import Graphs, GraphSet
from scholargraph.profiles.definitions import BUILT_IN
from scholargraph.rdf.namespaces import INFERRED, WORKING, is_derived, profile_graphs
from scholargraph.sparql.messages import Request

Graph = NamedNode | BlankNode | DefaultGraph

REASONER_GRAPHS = (NamedNode(INFERRED), NamedNode(WORKING))
"""The reasoner's two graphs: that of its inferences, and that of its working triples."""


class NoSuchDataset(QueryError):
    """Inferences or a profile were asked for where there can be none."""


def has_inferences(store: Store) -> bool:
    return store.contains_named_graph(REASONER_GRAPHS[0])


def inferred_graph(store: Store) -> NamedNode:
    """Return the name of the graph of inferences. Raises NoSuchDataset if the store has none."""
    if not has_inferences(store):
        raise NoSuchDataset("This store has no inferences. Run `scholargraph reason` to make them.")
    return REASONER_GRAPHS[0]


def own_graphs(store: Store) -> Iterator[NamedNode | BlankNode]:
    """Yield the user's named graphs, which are all but the reasoner's and the profiles'."""
    return (name for name in store.named_graphs() if not is_derived(name.value))


def may_need_derived(request: Request) -> bool:
    """Say whether a query may see inferences or a profile: by asking for them, or by naming their graph."""
    names_graphs = request.default_graphs or request.named_graphs or "from" in request.query.lower()
    return bool(request.infer or request.profile or names_graphs)


def _of_profile(request: Request) -> tuple[str, ...]:
    """Name the graphs that a request's profile adds. With inferences, it has the second one's already."""
    if not request.profile:
        return ()
    alone, also_inferred = profile_graphs(request.profile)
    return (alone,) if request.infer else (alone, also_inferred)


def graphs_of(request: Request, written: Dataset | None) -> Graphs:
    """Name, for the planner and the columns, the graphs that `Datasets` gives to Oxigraph."""
    if request.default_graphs or request.named_graphs:
        return Graphs(GraphSet(request.default_graphs), GraphSet(request.named_graphs))
    if written:
        return Graphs(*(GraphSet(tuple(name.value for name in names)) for names in written))
    added = (INFERRED,) if request.infer else ()
    return Graphs(GraphSet((DEFAULT_GRAPH, *added, *_of_profile(request))), GraphSet((OWN_GRAPHS, *added)))


class Datasets:
    """Chooses the default graph and the named graphs for each query on one store."""

    def __init__(self, store: Store, profiles: Collection[str], *, has_derived: bool) -> None:
        self._store, self._profiles = store, profiles
        self._has_hidden = has_derived or has_inferences(store)

    @cached_property
    def _own(self) -> list[NamedNode | BlankNode]:
        return list(own_graphs(self._store))

    def choose(self, query: str, request: Request) -> dict[str, Any]:
        """Return the keyword arguments that give Oxigraph's `query` the right graphs."""
        default, named = request.default_graphs, request.named_graphs
        adds_graphs = request.infer or request.profile
        may_meet_hidden = self._has_hidden and "graph" in query.lower()
        if not (default or named or adds_graphs or may_meet_hidden):
            return {}
        if default or named or "FROM" in keywords(query):
            if adds_graphs:
                raise NoSuchDataset(_with_from_message(request))
            given = {
                "default_graph": list(map(NamedNode, default)),
                "named_graphs": list(map(NamedNode, named)),
            }
            return given if default or named else {}
        if request.profile and request.profile not in self._profiles:
            raise NoSuchDataset(self._missing_profile_message(request.profile))
        added = [inferred_graph(self._store)] if request.infer else []
        return {
            "default_graph": [DefaultGraph(), *added, *map(NamedNode, _of_profile(request))],
            "named_graphs": [*self._own, *added],
        }

    def _missing_profile_message(self, profile: str) -> str:
        if profile in BUILT_IN:
            return f"The profile {profile} is off. Turn it on with `scholargraph profile {profile}`."
        others = f"It has {', '.join(self._profiles)}." if self._profiles else "It has none."
        return f"This store has no profile {profile!r}. {others} `scholargraph profile` turns one on."


def _with_from_message(request: Request) -> str:
    cannot = "the default graph, so they cannot be combined with FROM or a graph parameter."
    if request.infer:
        return f"Inferences add to {cannot} Name their graph instead: <{INFERRED}>."
    return f"A profile's triples add to {cannot} Leave the graph out."
