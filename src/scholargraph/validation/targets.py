"""Saying when a shape's target class reaches fewer nodes than its author would think."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from pyoxigraph import NamedNode, parse

from scholargraph.ontology import BUILT_IN
from scholargraph.rdf.namespaces import compact, named
from scholargraph.reachability import reachable
from scholargraph.validation.data import Data, node_of
from scholargraph.validation.shape_graph import ShapeGraph

_TYPE, _SUBCLASS = named("rdf:type"), named("rdfs:subClassOf")


def target_notes(data: Data, shapes: ShapeGraph, inferred: Data | None) -> Iterator[str]:
    """Yield a note for each target class that has no members, or has more by inference.

    `inferred` is the same graph with its inferences. If there is none, the built-in class hierarchy is used.
    """
    stated: defaultdict[object, set[object]] = defaultdict(set)
    for quad in data.quads(None, _SUBCLASS):
        stated[quad.object].add(quad.subject)

    def members(source: Data, kind: object, below: Callable[[object], set[object]]) -> set[object]:
        return {quad.subject for one in reachable(kind, below) for quad in source.quads(None, _TYPE, one)}

    for name in sorted({one for id in shapes.targeted() for one in shapes.values(id, "sh:targetClass")}):
        kind = node_of(name) or _TYPE
        checked = members(data, kind, stated.__getitem__)
        if inferred:
            missed = members(inferred, kind, lambda one: set()) - checked
        else:
            missed = members(data, kind, lambda one: stated[one] | _built_in_subclasses()[one]) - checked
        if missed:
            if not data.is_stored:
                fix = "Target its subclasses too"
            elif inferred:
                fix = "Add --infer"
            else:
                fix = "Run `scholargraph reason` and add --infer"
            yield (
                f"The shapes for {compact(name)} checked {len(checked):,}, and NOT the {len(missed):,} more "
                f"that are of that class only by inference. {fix}, to check them all."
            )
        elif not checked and not any(data.quads(None, None, kind)):
            unread = " Profiles and named graphs are not checked." if data.is_stored else ""
            yield f"Nothing is a {compact(name)}, so its shapes checked nothing. Check the name.{unread}"


@cache
def _built_in_subclasses() -> defaultdict[object, set[object]]:
    below: defaultdict[object, set[object]] = defaultdict(set)
    for subject, predicate, value, _ in (quad for path in BUILT_IN for quad in parse(path=path)):
        if predicate == _SUBCLASS and isinstance(subject, NamedNode):
            below[value].add(subject)
    return below
