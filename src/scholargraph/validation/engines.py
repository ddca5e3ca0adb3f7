"""Validating a whole graph, with the compiled checks or with pySHACL."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import filterfalse, groupby
from typing import Protocol

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, parse

from scholargraph.errors import InputError
from scholargraph.ontology import SHAPES
from scholargraph.rdf.namespaces import PREFIXES, TERMS
from scholargraph.rdf.terms import Properties
from scholargraph.validation.checker import Breach, Checker
from scholargraph.validation.report import ValidationReport
from scholargraph.validation.shapes import compile_shapes
from scholargraph.validation.values import Unsupported


class Data(Protocol):
    def quads(self, predicate: str | None = None) -> Iterable[Quad]:
        """With no predicate, all of them, with each subject's together."""


class StoredData:
    """A store's default graph."""

    def __init__(self, store: Store, without: set[Quad]) -> None:
        self._store, self._without = store, without

    def quads(self, predicate: str | None = None) -> Iterable[Quad]:
        # Oxigraph answers an empty pattern from its subject-first index.
        found = self._store.quads_for_pattern(
            None, NamedNode(predicate[1:-1]) if predicate else None, None, DefaultGraph()
        )
        return filterfalse(self._without.__contains__, found) if self._without else found


class ParsedData:
    """Triples from files, kept as written: a store would rewrite some datatypes."""

    def __init__(self, quads: Iterable[Quad]) -> None:
        self._subjects: defaultdict[object, dict[Quad, None]] = defaultdict(dict)
        for subject, predicate, value, _ in quads:
            self._subjects[subject][Quad(subject, predicate, value)] = None

    def quads(self, predicate: str | None = None) -> Iterable[Quad]:
        every = (quad for quads in self._subjects.values() for quad in quads)
        return (quad for quad in every if str(quad.predicate) == predicate) if predicate else every


def validate(data: Data, shapes: list[Quad] | None, *, reference: bool) -> ValidationReport:
    """Against the built-in shapes unless others are given. pySHACL runs any that cannot be compiled."""
    if shapes is None:
        shapes = list(parse(path=SHAPES))
    if not any(quad.predicate.value.startswith(PREFIXES["sh"]) for quad in shapes):
        raise InputError(
            "The file of shapes has no SHACL in it, so there is nothing to check. Check the file."
        )
    if not reference:
        try:
            checker = Checker(compile_shapes(shapes), _superclasses(data))
        except Unsupported:
            pass
        else:
            found = checker.check_graph(_nodes(data), lambda p: (str(quad.object) for quad in data.quads(p)))
            return ValidationReport.of("compiled", found)
    return ValidationReport.of("pyshacl", _run_pyshacl(data, shapes))


def _nodes(data: Data) -> Iterator[tuple[str, Properties]]:
    for subject, quads in groupby(data.quads(), lambda quad: quad.subject):
        properties: Properties = {}
        for quad in quads:
            properties.setdefault(str(quad.predicate), []).append(str(quad.object))
        yield str(subject), properties


def _superclasses(data: Data) -> Callable[[str], set[str]]:
    """sh:targetClass follows the rdfs:subClassOf triples that the data itself has."""
    parents: defaultdict[str, set[str]] = defaultdict(set)
    for quad in data.quads(TERMS["rdfs:subClassOf"]):
        parents[str(quad.subject)].add(str(quad.object))

    @cache
    def above(name: str) -> set[str]:
        found, waiting = {name}, [name]
        while waiting:
            new = parents[waiting.pop()] - found
            found |= new
            waiting += new
        return found

    return above


def _run_pyshacl(data: Data, shapes: list[Quad]) -> list[Breach]:
    import pyshacl
    from pyshacl.errors import ReportableRuntimeError
    from rdflib import RDF, SH, Graph

    from scholargraph.validation.rdflib_terms import quiet_literals, to_rdflib, to_term

    graphs = Graph(), Graph()
    with quiet_literals():
        for graph, quads in zip(graphs, (data.quads(), shapes), strict=True):
            for quad in quads:
                graph.add((to_rdflib(quad.subject), to_rdflib(quad.predicate), to_rdflib(quad.object)))
        try:
            _, report, text = pyshacl.validate(
                graphs[0], shacl_graph=graphs[1], inference="none", inplace=True
            )
        except ReportableRuntimeError as error:
            raise InputError(f"The shapes are not valid SHACL: {error.message}") from error
    if not isinstance(report, Graph):
        raise InputError(f"The shapes could not be applied: {text}")
    found = []
    for result in report.objects(report.value(None, RDF.type, SH.ValidationReport), SH.result):
        path, value = report.value(result, SH.resultPath), report.value(result, SH.value)
        found.append(
            Breach(
                to_term(report.value(result, SH.focusNode)),
                None if path is None else to_term(path),
                None if value is None else to_term(value),
                to_term(report.value(result, SH.sourceConstraintComponent)),
                to_term(report.value(result, SH.resultSeverity)),
                str(report.value(result, SH.resultMessage) or ""),
                to_term(report.value(result, SH.sourceShape)),
            )
        )
    return list(dict.fromkeys(found))
