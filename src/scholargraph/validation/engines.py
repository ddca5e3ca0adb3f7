"""Validating a whole graph: with the compiled checks where they reach, and with pySHACL for the rest."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from pyoxigraph import Quad

from scholargraph.progress import Progress
from scholargraph.rdf.iris import OWN_NODES
from scholargraph.rdf.namespaces import named
from scholargraph.rdf.terms import Properties
from scholargraph.reachability import reachable
from scholargraph.validation.built_in import built_in_shape_graph
from scholargraph.validation.checker import Breach, Checker
from scholargraph.validation.data import Data, node_of, nodes
from scholargraph.validation.report import ValidationReport
from scholargraph.validation.shape_graph import ShapeGraph
from scholargraph.validation.shapes import Shapes, compile_shapes
from scholargraph.validation.targets import target_notes
from scholargraph.validation.unchecked import unchecked_notes
from scholargraph.validation.values import lexical

_TYPE, _DOI = named("rdf:type"), named("bibo:doi")
_OWN_NODES = tuple(f"/id/{kind}/" for kind in OWN_NODES)


def validate(
    data: Data,
    shapes: list[Quad] | None,
    *,
    reference: bool,
    progress: Progress,
    inferred: Data | None = None,
    warnings: Iterable[Breach] = (),
) -> ValidationReport:
    """Validate a graph against these shapes, or against the built-in ones if `shapes` is None.

    With `reference`, pySHACL checks everything. `inferred` is the same graph with its inferences, if it has
    any. `warnings` are results that were found in another way.
    """
    if shapes is None:
        graph = built_in_shape_graph()
    else:
        graph = ShapeGraph(shapes)
        graph.notes += unchecked_notes(graph)
        graph.translate_patterns()
        graph.notes += target_notes(data, graph, inferred)
    if data.is_stored:
        graph.fit_to_store()
    if reference:
        from scholargraph.validation.reference import check_all

        return ValidationReport("pyshacl", [*check_all(data, graph), *warnings], graph, _doi_of(data), {})
    superclasses = _superclasses(data)

    @lru_cache(maxsize=100_000)
    def classes_of(term: str) -> frozenset[str]:
        types = data.quads(node, _TYPE) if (node := node_of(term)) else ()
        return frozenset(name for quad in types for name in superclasses(str(quad.object)))

    compiled = compile_shapes(graph, classes_of)
    has_compiled = bool(
        compiled.by_class or compiled.by_subject_of or compiled.by_object_of or compiled.by_node
    )
    found = list(_compiled_checks(data, compiled, superclasses, progress)) if has_compiled else []
    seconds: defaultdict[str, float] = defaultdict(float)
    for part in compiled.left_over:
        from scholargraph.validation.reference import check_part

        name, started = graph.name(part.shape), time.monotonic()
        stage = f"Checking {name} with pySHACL"
        progress(stage, 0, None)
        found += check_part(data, graph, part, lambda done, stage=stage: progress(stage, done, None))  # type: ignore[misc]
        seconds[name] += time.monotonic() - started
    if not compiled.left_over:
        engine = "compiled"
    elif has_compiled:
        engine = "both"
    else:
        engine = "pyshacl"
    return ValidationReport(engine, [*found, *warnings], graph, _doi_of(data), dict(seconds))


def _compiled_checks(
    data: Data, shapes: Shapes, superclasses: Callable[[str], set[str]], progress: Progress
) -> Iterator[Breach]:
    def counted() -> Iterator[tuple[str, Properties]]:
        for done, node in enumerate(nodes(data)):
            if not done % 10_000:
                progress("Checking nodes", done, None)
            yield node

    def objects_of(predicate: str) -> Iterator[str]:
        return (str(quad.object) for quad in data.quads(None, node_of(predicate)))

    return Checker(shapes, superclasses).check_graph(counted(), objects_of)


def _superclasses(data: Data) -> Callable[[str], set[str]]:
    """Return a function that gives a class and its superclasses.

    sh:targetClass and sh:class follow the rdfs:subClassOf triples that the data itself has.
    """
    parents: defaultdict[str, set[str]] = defaultdict(set)
    for quad in data.quads(None, named("rdfs:subClassOf")):
        parents[str(quad.subject)].add(str(quad.object))

    return cache(lambda name: reachable(name, lambda one: parents.get(one, ())))


def _doi_of(data: Data) -> Callable[[str], str]:
    """Return a function that gives a work's DOI, also from one of its own nodes, such as an authorship."""

    def doi(focus: str) -> str:
        node = node_of(focus)
        owners = []
        if any(part in focus for part in _OWN_NODES):
            owners = [quad.subject for quad in data.quads(None, None, node)]
        return min(
            (lexical(str(quad.object)) for one in (node, *owners) if one for quad in data.quads(one, _DOI)),
            default="",
        )

    return doi
