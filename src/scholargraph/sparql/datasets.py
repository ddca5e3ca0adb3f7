"""Which graphs a query sees. The reasoner's are hidden unless it asks for inferences."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Store

from scholargraph.algebra.tokens import keywords
from scholargraph.algebra.tree import Dataset
from scholargraph.columns.statistics import DEFAULT_GRAPH, OWN_GRAPHS
from scholargraph.errors import QueryError
from scholargraph.planning.graphs import Graphs, GraphSet
from scholargraph.rdf.namespaces import INFERRED, WORKING
from scholargraph.sparql.messages import Request

Graph = NamedNode | BlankNode | DefaultGraph

REASONERS = (NamedNode(INFERRED), NamedNode(WORKING))


class NoSuchDataset(QueryError):
    """Inferences were asked for where there can be none."""


def has_inferences(store: Store) -> bool:
    return store.contains_named_graph(REASONERS[0])


def inferred_graph(store: Store) -> NamedNode:
    if not has_inferences(store):
        raise NoSuchDataset("This store has no inferences. Run `scholargraph reason` to make them.")
    return REASONERS[0]


def own_graphs(store: Store) -> Iterator[NamedNode | BlankNode]:
    """Yield the user's named graphs, which are all but the reasoner's."""
    return (name for name in store.named_graphs() if name not in REASONERS)


def graphs_of(request: Request, written: Dataset | None) -> Graphs:
    """Name, for the planner and the columns, the graphs that `Datasets` gives to Oxigraph."""
    if request.default_graphs or request.named_graphs:
        return Graphs(GraphSet(request.default_graphs), GraphSet(request.named_graphs))
    if written:
        return Graphs(*(GraphSet(tuple(name.value for name in names)) for names in written))
    added = (INFERRED,) if request.infer else ()
    return Graphs(GraphSet((DEFAULT_GRAPH, *added)), GraphSet((OWN_GRAPHS, *added)))


class Datasets:
    """Chooses the default graph and the named graphs for each query on one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._has_inferences = has_inferences(store)

    @cached_property
    def _own(self) -> list[NamedNode | BlankNode]:
        return list(own_graphs(self._store))

    def choose(self, query: str, default: Sequence[str], named: Sequence[str], infer: bool) -> dict[str, Any]:
        """Return the keyword arguments that give Oxigraph's `query` the right graphs."""
        if not (default or named or infer or (self._has_inferences and "graph" in query.lower())):
            return {}
        if default or named or "FROM" in keywords(query):
            if infer:
                raise NoSuchDataset(
                    "Inferences add to the default graph, so they cannot be combined with FROM or a graph "
                    f"parameter. Name their graph instead: <{INFERRED}>."
                )
            given = {
                "default_graph": list(map(NamedNode, default)),
                "named_graphs": list(map(NamedNode, named)),
            }
            return given if default or named else {}
        added = [inferred_graph(self._store)] if infer else []
        return {"default_graph": [DefaultGraph(), *added], "named_graphs": [*self._own, *added]}
