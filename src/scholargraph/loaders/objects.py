"""Getting the records or the RDF out of what a Python program passes to `load`."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad

from scholargraph.errors import UsageError
from scholargraph.formats.items import Item, Problem
from scholargraph.formats.json_records import json_records
from scholargraph.keywords import StrPath
from scholargraph.model import keys

_ACCEPTED = "Give a path, a record as a dict, an rdflib graph, or a list or an iterator of those"


class Statements(NamedTuple):
    """The quads of an rdflib graph or dataset."""

    origin: str
    quads: list[Quad]


Given = StrPath | Item | Problem | Statements


def read_objects(given: Sequence[object]) -> Iterator[Given]:
    """Yield each path, record and graph in some arguments. An iterator is read only as it is needed."""
    for one in given:
        if not (isinstance(one, str | os.PathLike) or _holds_inputs(one)):
            raise UsageError(f"`load` cannot take the type {type(one).__name__}. {_ACCEPTED}.")
    return _walk(given, count(1))


def _holds_inputs(one: object) -> bool:
    """Whether it can be iterated. Bytes, an open file and a data frame would yield the wrong things."""
    return isinstance(one, Iterable) and not (isinstance(one, bytes | io.IOBase) or hasattr(one, "columns"))


def _walk(given: Iterable[Any], numbers: Iterator[int]) -> Iterator[Given]:
    rdflib = sys.modules.get("rdflib")  # which whoever has a graph has imported
    members = iter(given)
    while True:
        try:
            one = next(members)
        except StopIteration:
            return
        except Exception as error:  # its message may hold an address with a key
            failure = (
                f"the iterator raised {type(error).__name__}. What came before is kept; load the rest again"
            )
            yield Problem(f"item {next(numbers):,}", failure)
            return
        if isinstance(one, str | os.PathLike):
            yield one
        elif isinstance(one, Mapping):
            yield from _records(f"item {next(numbers):,}", one)
        elif rdflib and isinstance(one, rdflib.Graph):
            yield _statements(f"item {next(numbers):,}", one)
        elif _holds_inputs(one):
            yield from _walk(one, numbers)
        else:
            yield Problem(
                f"item {next(numbers):,}", f"of the type {type(one).__name__}, not a record. {_ACCEPTED}"
            )


def _records(origin: str, value: Mapping[Any, Any]) -> Iterator[Item | Problem]:
    """Yield a record, or those of a service's whole answer."""
    try:
        text = json.dumps(dict(value), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        yield Problem(origin, f"it is not JSON ({error!s:.100}). Pass the record as the service gave it")
    else:
        yield from json_records(origin, io.StringIO(text))


def _statements(origin: str, graph: Any) -> Statements | Problem:
    rows = graph.quads() if graph.context_aware else ((*triple, None) for triple in graph)
    try:
        return Statements(origin, [Quad(_term(s), _term(p), _term(o), _graph_name(g)) for s, p, o, g in rows])
    except (TypeError, ValueError) as error:
        return Problem(
            origin, f"not valid RDF ({error!s:.200}), so none of it was read. Mend it and try again"
        )


def _term(node: Any) -> Any:
    import rdflib

    if isinstance(node, rdflib.Literal):
        datatype = NamedNode(node.datatype) if node.datatype else None
        return Literal(str(node), language=node.language, datatype=datatype)
    if isinstance(node, rdflib.BNode):
        return BlankNode("r" + keys.digest(node))  # rdflib allows any label
    try:
        return NamedNode(node)
    except ValueError:
        raise ValueError(f"{str(node)!r} is no absolute IRI") from None


def _graph_name(context: Any) -> NamedNode | DefaultGraph:
    from rdflib import URIRef
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    name = getattr(context, "identifier", context)
    return (
        NamedNode(name) if isinstance(name, URIRef) and name != DATASET_DEFAULT_GRAPH_ID else DefaultGraph()
    )
