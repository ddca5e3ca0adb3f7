"""Running pySHACL: on everything, or on what could not be compiled."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import pyshacl
import rdflib.store
from pyoxigraph import Quad
from pyshacl.errors import ReportableRuntimeError
from rdflib import RDF, SH, Graph
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.algebra import traverse

from scholargraph.errors import InputError
from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.rdf.terms import Nodes
from scholargraph.validation.checker import Breach, default_message
from scholargraph.validation.data import Data
from scholargraph.validation.rdflib_terms import from_rdflib, quiet_literals, to_rdflib, to_term
from scholargraph.validation.shape_graph import SHACL, ShapeGraph, quads_of
from scholargraph.validation.shapes import LeftOver

_PART = "<urn:x-scholargraph:part>"


def check_all(data: Data, shapes: ShapeGraph) -> list[Breach]:
    """Check every shape with pySHACL, the reference engine, on a copy of the whole graph in memory."""
    with quiet_literals():
        graph = _copy(data.quads())
        for prefix, namespace in PREFIXES.items():  # for SPARQL constraints, as in any query
            graph.bind(prefix, namespace, replace=True)
        return _run(graph, shapes, shapes.nodes)


def check_part(data: Data, shapes: ShapeGraph, part: LeftOver, tick: Callable[[int], None]) -> list[Breach]:
    """Check one left-over part of a shape with pySHACL, which reads only the triples that it asks for.

    `tick` is told how many times it has asked.
    """
    # The shapes all stay, since others may refer to them. Only a stand-in for this part has targets.
    nodes = {
        id: {predicate: values for predicate, values in properties.items() if not _is_target(predicate)}
        for id, properties in shapes.nodes.items()
    }
    own = shapes.nodes[part.shape]
    if part.property:
        nodes[_PART] = {predicate: values for predicate, values in own.items() if _is_target(predicate)}
        nodes[_PART][TERMS["sh:property"]] = [part.property]
    elif part.is_whole:
        nodes[part.shape] = own
    else:
        nodes[_PART] = {
            predicate: values for predicate, values in own.items() if predicate != TERMS["sh:property"]
        }
    with quiet_literals():
        try:
            return _run(_LazyStore(data, tick).graph, shapes, nodes, part.shape)
        except InputError as error:
            raise InputError(f"In the shape {shapes.name(part.shape)}: {error}") from error


def _is_target(predicate: str) -> bool:
    return predicate.startswith(SHACL + "target")


def _copy(quads: Iterable[Quad]) -> Graph:
    graph = Graph()
    for quad in quads:
        graph.add((to_rdflib(quad.subject), to_rdflib(quad.predicate), to_rdflib(quad.object)))
    return graph


def _run(data: Graph, shapes: ShapeGraph, nodes: Nodes, stood_for: str = "") -> list[Breach]:
    """Run pySHACL with `nodes` as the shapes graph. `stood_for` is the shape that `_PART` stands in for."""
    quads = [quad for quad in quads_of(nodes) if str(quad.predicate) != TERMS["sh:rule"]]
    # pySHACL would pass over a shape that has no type and only a SPARQL target.
    untyped = (
        id for id, found in nodes.items() if TERMS["sh:target"] in found and TERMS["sh:path"] not in found
    )
    quads += quads_of({id: {TERMS["rdf:type"]: [TERMS["sh:NodeShape"]]} for id in untyped})
    is_advanced = any(str(quad.predicate) in (TERMS["sh:target"], TERMS["sh:expression"]) for quad in quads)
    try:
        _, report, text = pyshacl.validate(
            data, shacl_graph=_copy(quads), inference="none", inplace=True, advanced=is_advanced
        )
    except ReportableRuntimeError as error:
        raise InputError(f"The shapes are not valid SHACL: {error.message}") from error
    except (OSError, MemoryError):
        raise
    except Exception as error:
        # rdflib raises the base class for a bad query, and pySHACL others for a bad shape.
        raise InputError(
            f"The shapes could not be applied ({error}). Check their parameters and SPARQL."
        ) from error
    if not isinstance(report, Graph):
        raise InputError(f"The shapes could not be applied: {text}")
    return _breaches_in(report, shapes, stood_for)


def _breaches_in(report: Graph, shapes: ShapeGraph, stood_for: str) -> list[Breach]:
    """Read the results of pySHACL's report, with the messages that the compiled checks would give."""
    found = []
    for result in report.objects(report.value(None, RDF.type, SH.ValidationReport), SH.result):
        path, value = report.value(result, SH.resultPath), report.value(result, SH.value)
        shape = to_term(report.value(result, SH.sourceShape)).replace(_PART, stood_for)
        # The report has a copy of a complex path, where the shapes have the original.
        paths = shapes.values(shape, "sh:path") if isinstance(path, rdflib.BNode) else []
        component = to_term(report.value(result, SH.sourceConstraintComponent))
        message = min(map(str, report.objects(result, SH.resultMessage)), default="")
        is_core = component.startswith(SHACL) and "SPARQL" not in component
        if is_core and not shapes.values(shape, "sh:message"):
            message = default_message(component[len(SHACL) :].removesuffix("ConstraintComponent>"))
        found.append(
            Breach(
                focus=to_term(report.value(result, SH.focusNode)),
                path=None if path is None else next(iter(paths), to_term(path)),
                value=None if value is None else to_term(value),
                component=component,
                severity=to_term(report.value(result, SH.resultSeverity)),
                message=message,
                shape=shape,
            )
        )
    return found


def _prepare(text: str) -> Any:
    """Parse a constraint's SPARQL, and raise ValueError if it calls a function that rdflib lacks.

    rdflib takes an unknown function for an error in one row, and so would find no fault.
    """

    def check(node: Any) -> None:
        if getattr(node, "name", None) == "Function" and not node.iri.startswith(PREFIXES["xsd"]):
            raise ValueError(f"SHACL's SPARQL has no function {compact(node.iri)}")

    prepared = prepareQuery(text, initNs=PREFIXES)
    traverse(prepared.algebra, visitPre=check)
    return prepared


class _LazyStore(rdflib.store.Store):
    """An rdflib store that reads triples from the data only when they are asked for."""

    context_aware = graph_aware = True

    def __init__(self, data: Data, tick: Callable[[int], None]) -> None:
        super().__init__()
        self._data, self._tick, self._asked = data, tick, 0
        self.graph = Graph(self, bind_namespaces="none")
        # pySHACL sends a constraint's text again for each node, and parsing it is most of the cost.
        self._prepared = lru_cache(maxsize=64)(_prepare)

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        self._asked += 1
        if not self._asked % 1000:
            self._tick(self._asked)
        for quad in self._data.quads(*map(from_rdflib, triple_pattern)):
            yield (
                (to_rdflib(quad.subject), to_rdflib(quad.predicate), to_rdflib(quad.object)),
                iter((self.graph,)),
            )

    def query(self, query: Any, initNs: Any, initBindings: Any, queryGraph: Any, **more: Any) -> Any:
        prepared = self._prepared(query) if isinstance(query, str) else query
        return self.graph.query(prepared, initBindings=initBindings, use_store_provided=False)

    def __len__(self, context: Any = None) -> int:
        """Return 1 if there are any triples, and otherwise 0, since callers only test its truth."""
        return int(next(iter(self._data.quads()), None) is not None)
