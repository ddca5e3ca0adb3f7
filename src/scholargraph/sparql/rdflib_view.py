"""A generation as a read-only rdflib graph."""

import threading
import weakref
from collections.abc import Callable, Iterator
from itertools import islice
from queue import SimpleQueue
from typing import Any, NoReturn

from oxrdflib import OxigraphStore
from rdflib import XSD, Graph, Literal
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.query import Result

from scholargraph.errors import UsageError
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.messages import READ_ONLY
from scholargraph.store.generation import Generation

_FIRST_BATCH, _BATCH = 32, 1000


class _ReadOnlyStore(OxigraphStore):
    """oxrdflib's store, made to refuse writes, to suit any thread, and to give plain strings."""

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise UsageError(READ_ONLY)

    add = addN = remove = update = add_graph = remove_graph = _refuse

    def triples(self, triple_pattern: Any, context: Graph | None = None) -> Iterator[Any]:
        matching = super().triples
        for (subject, predicate, value), graphs in _for_any_thread(lambda: matching(triple_pattern, context)):
            yield (subject, predicate, _plain(value)), graphs

    def contexts(self, triple: Any = None) -> Any:
        listing = super().contexts
        return _for_any_thread(lambda: listing(triple))

    def query(self, *arguments: Any, **options: Any) -> Result:
        try:
            result = super().query(*arguments, **options)
        except RuntimeError as error:
            if str(error).startswith("The custom function"):
                raise UsageError(f"{error} here. For kg:matches, use the graph's own `query`.") from error
            if not str(error).startswith("The SPARQL query does not contain"):
                raise
            # Oxigraph binds only variables that are selected. On this error rdflib runs the query itself.
            raise NotImplementedError(str(error)) from error
        if result.type == "SELECT":
            result.bindings = [{name: _plain(term) for name, term in row.items()} for row in result.bindings]
        elif result.graph is not None:
            typed, result.graph = result.graph, Graph()
            result.graph += ((s, p, _plain(o)) for s, p, o in typed)
        return result


def _plain(term: Any) -> Any:
    """Remove xsd:string from a literal. oxrdflib adds it, and to rdflib that makes another term."""
    return Literal(str(term)) if isinstance(term, Literal) and term.datatype == XSD.string else term


def _for_any_thread(start: Callable[[], Iterator[Any]]) -> Iterator[Any]:
    """Yield the items of an Oxigraph iterator, which aborts Python if a second thread touches it.

    A short one is read at once. A long one is started again, on a thread that keeps it to itself.
    """
    first = list(islice(start(), _FIRST_BATCH))
    yield from first
    if len(first) < _FIRST_BATCH:
        return
    is_wanted: SimpleQueue[bool] = SimpleQueue()
    batches: SimpleQueue[list[Any] | Exception] = SimpleQueue()

    def read() -> None:
        try:
            rest = islice(start(), _FIRST_BATCH, None)
            while is_wanted.get():
                batches.put(list(islice(rest, _BATCH)))
        except Exception as error:
            batches.put(error.with_traceback(None))  # the traceback's frames would hold the iterator

    threading.Thread(target=read, daemon=True).start()
    try:
        while True:
            is_wanted.put(True)
            batch = batches.get()
            if isinstance(batch, Exception):
                raise batch
            yield from batch
            if len(batch) < _BATCH:
                return
    finally:
        is_wanted.put(False)


def rdflib_view(generation: Generation) -> Graph:
    """Return a read-only rdflib graph, which keeps the generation from being deleted while it lives."""
    generation.verify()
    store = _ReadOnlyStore(store=generation.open_store())
    pin = Generation(generation.path)
    weakref.finalize(store, pin.close)
    graph = Graph(store, DATASET_DEFAULT_GRAPH_ID, bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    return graph
