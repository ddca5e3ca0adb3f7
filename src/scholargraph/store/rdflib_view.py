"""A generation as a read-only rdflib graph."""

import weakref
from typing import Any, NoReturn

from oxrdflib import OxigraphStore
from rdflib import Graph
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

from scholargraph.errors import UsageError
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.store.draft import open_published
from scholargraph.store.generations import Generation
from scholargraph.store.query_worker import READ_ONLY


class _ReadOnlyStore(OxigraphStore):
    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise UsageError(READ_ONLY)

    add = addN = remove = update = add_graph = remove_graph = _refuse


def rdflib_view(generation: Generation) -> Graph:
    """The graph keeps the generation from being deleted for as long as it lives."""
    store = _ReadOnlyStore(store=open_published(generation.graph_path))
    weakref.finalize(store, generation.close)
    graph = Graph(store, DATASET_DEFAULT_GRAPH_ID, bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph
