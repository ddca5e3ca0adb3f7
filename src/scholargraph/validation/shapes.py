"""Compiling a shapes graph. What cannot be compiled is left over for pySHACL; nothing is skipped."""

import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from scholargraph.rdf.namespaces import TERMS, compact
from scholargraph.validation import values
from scholargraph.validation.shape_graph import ShapeGraph
from scholargraph.validation.values import Test, Unsupported, lexical

_TARGETS = ("targetClass", "targetSubjectsOf", "targetObjectsOf", "targetNode")
_NOT_VALUE_TESTS = {
    *_TARGETS,
    "path",
    "property",
    "minCount",
    "maxCount",
    "flags",
    "severity",
    "message",
    "deactivated",
    "rule",
    "name",
    "description",
    "order",
    "group",
    "defaultValue",
}
_ONLY_ONE = ("path", "minCount", "maxCount", "datatype", "nodeKind", "severity", "in")


@dataclass(eq=False)
class Shape:
    """A compiled shape: of a node if `path` is None, and otherwise of that one property's values."""

    id: str
    path: str | None
    severity: str
    message: str | None
    min_count: int = 0
    max_count: float = math.inf
    tests: list[tuple[str, Test]] = field(default_factory=list)
    """Each constraint on single values, with its name."""
    properties: list["Shape"] = field(default_factory=list)


class LeftOver(NamedTuple):
    """What pySHACL must check at one shape's targets."""

    shape: str
    property: str | None
    """The one property shape to check, or None for the shape's own constraints."""
    is_whole: bool = False
    """Whether pySHACL must check all of the shape, with its property shapes."""


@dataclass
class Shapes:
    """The shapes that have targets, by each class, predicate or node that they target."""

    by_class: dict[str, list[Shape]]
    by_subject_of: dict[str, list[Shape]]
    by_object_of: dict[str, list[Shape]]
    by_node: dict[str, list[Shape]]
    left_over: list[LeftOver]


def compile_shapes(graph: ShapeGraph, classes_of: Callable[[str], Collection[str]] | None = None) -> Shapes:
    """Compile each shape that has targets, and list what is left over for pySHACL.

    `classes_of` gives a term's classes and their superclasses. Without it, sh:class is left over.
    """
    return _Compiler(graph, classes_of).run()


class _Compiler:
    def __init__(self, graph: ShapeGraph, classes_of: Callable[[str], Collection[str]] | None) -> None:
        self._graph, self._classes_of = graph, classes_of
        self._compiled: dict[str, Shape | None] = {}
        self._left_over: list[LeftOver] = []

    def run(self) -> Shapes:
        indexes: dict[str, dict[str, list[Shape]]] = {name: {} for name in _TARGETS}
        for id in self._graph.targeted():
            if root := self._root(id):
                for name, index in indexes.items():
                    for target in self._graph.values(id, f"sh:{name}"):
                        index.setdefault(target, []).append(root)
        by_class, by_subject_of, by_object_of, by_node = indexes.values()
        return Shapes(by_class, by_subject_of, by_object_of, by_node, self._left_over)

    def _root(self, id: str) -> Shape | None:
        """Compile as much as possible of a shape that has targets. Returns None if that is nothing."""
        given = self._graph.parameters(id)
        if "target" in given or "closed" in given or ("path" in given and "property" in given):
            self._left_over.append(LeftOver(id, None, is_whole=True))
            return None
        root = Shape(id, None, "", None)
        try:
            root = self._own_constraints(id)
        except Unsupported:
            self._left_over.append(LeftOver(id, None))
        for inner in given.get("property", ()):
            try:
                root.properties.append(self._property_shape(inner))
            except Unsupported:
                self._left_over.append(LeftOver(id, inner))
        return root if root.path or root.tests or root.properties else None

    def _property_shape(self, id: str) -> Shape:
        shape = self._shape(id)
        if not shape.path and self._graph.is_active(id):
            raise Unsupported("a property shape with no path")
        return shape

    def _shape(self, id: str) -> Shape:
        """Compile a shape that another refers to, once. Raises Unsupported if it cannot be compiled."""
        if id not in self._compiled:
            self._compiled[id] = None  # which is what a shape that refers to itself will find
            if not self._graph.is_active(id):
                self._compiled[id] = Shape(id, None, "", None)
            elif not self._graph.values(id, "sh:property"):
                self._compiled[id] = self._own_constraints(id)
        if known := self._compiled[id]:
            return known
        raise Unsupported("a recursive shape, or one that looks at other nodes")

    def _own_constraints(self, id: str) -> Shape:
        """Compile a shape without its property shapes. Raises Unsupported."""
        given = self._graph.parameters(id)
        path = given.get("path", [None])[0]
        has_repeats = any(len(given.get(name, ())) > 1 for name in _ONLY_ONE)
        has_counts = "minCount" in given or "maxCount" in given
        if has_repeats or (has_counts and not path):
            raise Unsupported("an ill-formed shape")
        if path and path[0] != "<":
            raise Unsupported("a path that is not one property")
        shape = Shape(
            id,
            path,
            severity=given.get("severity", [TERMS["sh:Violation"]])[0],
            message=lexical(min(given["message"], key=_not_english)) if "message" in given else None,
            min_count=_whole_number(given.get("minCount", ['"0"'])[0]),
            max_count=_whole_number(given["maxCount"][0]) if "maxCount" in given else math.inf,
        )
        for name in sorted(given.keys() - _NOT_VALUE_TESTS):
            shape.tests += [(name, self._test(name, argument)) for argument in given[name]]
        return shape

    def _test(self, name: str, argument: str) -> Test:
        match name:
            case "nodeKind":
                return values.node_kind(argument)
            case "datatype":
                return values.datatype(argument)
            case "class" if classes_of := self._classes_of:
                return lambda term: argument in classes_of(term)
            case "pattern":
                return values.pattern(lexical(argument))
            case "minLength":
                return values.length(_whole_number(argument), math.inf)
            case "maxLength":
                return values.length(0, _whole_number(argument))
            case "in":
                return frozenset(self._graph.items(argument)).__contains__
            case "node":
                return self._conforms(argument)
            case "not":
                conforms = self._conforms(argument)
                return lambda term: not conforms(term)
            case "or" | "and" | "xone":
                options = [self._conforms(option) for option in self._graph.items(argument)]
                verdict = {"or": any, "and": all, "xone": _exactly_one}[name]
                return lambda term: verdict(option(term) for option in options)
            case _ if name in values.BOUNDS:
                return values.bound(name, argument)
        raise Unsupported(compact(name))

    def _conforms(self, id: str) -> Test:
        """Compile the test that a value conforms to a shape, which must look at that value alone."""
        shape = self._shape(id)
        if shape.path:
            raise Unsupported("a shape that looks at other nodes")
        tests = [test for _, test in shape.tests]
        return tests[0] if len(tests) == 1 else lambda term: all(test(term) for test in tests)


def _exactly_one(results: Iterable[object]) -> bool:
    return sum(map(bool, results)) == 1


def _not_english(message: str) -> tuple[bool, str]:
    """Return a sort key that puts English and untagged messages first."""
    return not message.endswith(('"', "@en")), message


def _whole_number(term: str) -> int:
    if not lexical(term).isdecimal():
        raise Unsupported(f"{term} as a count")
    return int(lexical(term))
