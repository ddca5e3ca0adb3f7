"""The graphs that a pattern is matched against, and the parts of the columns that hold them."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from pyoxigraph import NamedNode, Variable

from scholargraph.columns.statistics import DEFAULT_GRAPH, OWN_GRAPHS, Part, Statistics, is_apart


class GraphSet(NamedTuple):
    """Some graphs, by their IRIs. `DEFAULT_GRAPH` is the store's own, and `OWN_GRAPHS` all of the user's."""

    names: tuple[str, ...]

    @property
    def own_names(self) -> list[str]:
        """The names that stand for graphs of the user's."""
        return [name for name in self.names if not is_apart(name)]

    def parts(self, statistics: Statistics, predicates: Collection[str] | None) -> list[Part]:
        """List the parts that may have these graphs' triples with these predicates, or with any."""
        parts: Iterable[Part] = statistics.parts
        if predicates is not None:
            parts = chain.from_iterable(statistics.by_predicate.get(one, ()) for one in predicates)
        graphs = (*self.names, OWN_GRAPHS) if self.own_names else self.names
        return [part for part in parts if part.graph in graphs]

    def chosen_by(self, name: NamedNode | Variable) -> "GraphSet":
        """Return those of these named graphs that GRAPH with this name can mean."""
        if isinstance(name, Variable):
            return self
        is_own = OWN_GRAPHS in self.names and not is_apart(name.value)
        return GraphSet((name.value,) if is_own or name.value in self.names else ())


class Graphs(NamedTuple):
    """A query's dataset: the graphs that make up its default graph, and those that GRAPH can name."""

    default: GraphSet = GraphSet((DEFAULT_GRAPH,))
    named: GraphSet = GraphSet((OWN_GRAPHS,))
