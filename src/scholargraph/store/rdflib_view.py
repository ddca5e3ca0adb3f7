"""A generation as a read-only rdflib graph."""

import weakref
from collections.abc import Iterator
from typing import Any, NoReturn

from oxrdflib import OxigraphStore
from rdflib import XSD, Graph, Literal
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.query import Result

from scholargraph.errors import UsageError
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.store.generations import Generation
from scholargraph.store.query_worker import READ_ONLY


class _ReadOnlyStore(OxigraphStore):
    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise UsageError(READ_ONLY)

    add = addN = remove = update = add_graph = remove_graph = _refuse

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[Any]:
        for (subject, predicate, value), graphs in super().triples(triple_pattern, context):
            yield (subject, predicate, _plain(value)), graphs

    def query(self, *arguments: Any, **options: Any) -> Result:
        result = super().query(*arguments, **options)
        if result.type == "SELECT":
            result.bindings = [{name: _plain(term) for name, term in row.items()} for row in result.bindings]
        elif result.graph is not None:
            typed, result.graph = result.graph, Graph()
            result.graph += ((s, p, _plain(o)) for s, p, o in typed)
        return result


def _plain(term: Any) -> Any:
    """oxrdflib types each string, and to rdflib that is another term than Literal("text")."""
    return Literal(str(term)) if isinstance(term, Literal) and term.datatype == XSD.string else term


def rdflib_view(generation: Generation) -> Graph:
    """The graph keeps the generation from being deleted for as long as it lives."""
    store = _ReadOnlyStore(store=generation.open_store())
    weakref.finalize(store, generation.close)
    graph = Graph(store, DATASET_DEFAULT_GRAPH_ID, bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph
