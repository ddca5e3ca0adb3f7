"""Compiling a shapes graph. What cannot be compiled raises `Unsupported`; nothing is skipped."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pyoxigraph import Quad

from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.validation import values
from scholargraph.validation.values import Test, Unsupported, lexical

_SHACL = "<" + PREFIXES["sh"]
_TARGETS = ("targetClass", "targetSubjectsOf", "targetObjectsOf")
_NOT_VALUE_TESTS = {
    *_TARGETS,
    *("path", "property", "minCount", "maxCount", "flags", "severity", "message"),
    *("name", "description", "order", "group", "defaultValue"),
}


@dataclass(eq=False)
class Shape:
    id: str
    path: str | None
    severity: str
    message: str | None
    min_count: int = 0
    max_count: float = math.inf
    tests: list[tuple[str, Test]] = field(default_factory=list)
    """Each constraint on single values, with its name."""
    properties: list["Shape"] = field(default_factory=list)


@dataclass
class Shapes:
    """The shapes that have targets, by each class or predicate that they target."""

    by_class: dict[str, list[Shape]]
    by_subject_of: dict[str, list[Shape]]
    by_object_of: dict[str, list[Shape]]


def compile_shapes(quads: Iterable[Quad]) -> Shapes:
    return _Compiler(quads).run()


class _Compiler:
    def __init__(self, quads: Iterable[Quad]) -> None:
        self._graph: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, value, _ in quads:
            self._graph[str(subject)][str(predicate)].append(str(value))
        self._compiled: dict[str, Shape | None] = {}

    def run(self) -> Shapes:
        indexes: dict[str, dict[str, list[Shape]]] = {name: {} for name in _TARGETS}
        for id, properties in list(self._graph.items()):
            types = set(map(compact, properties.get(TERMS["rdf:type"], ())))
            if "sh:ConstraintComponent" in types or (
                types & {"rdfs:Class", "owl:Class"} and self._parameters(id)
            ):
                raise Unsupported("a shape that is also a class, or a constraint component")
            for name, targets in self._parameters(id).items():
                if name in _TARGETS:
                    for target in targets:
                        indexes[name].setdefault(target, []).append(self._shape(id))
                elif name.startswith("target"):
                    raise Unsupported(f"sh:{name}")
        return Shapes(*indexes.values())

    def _parameters(self, id: str) -> dict[str, list[str]]:
        return {
            p[len(_SHACL) : -1]: found for p, found in self._graph.get(id, {}).items() if p.startswith(_SHACL)
        }

    def _shape(self, id: str) -> Shape:
        if id in self._compiled:
            if known := self._compiled[id]:
                return known
            raise Unsupported("a recursive shape")
        self._compiled[id] = None
        given = self._parameters(id)
        path = given.get("path", [None])[0]
        if path and (path[0] != "<" or "property" in given):
            raise Unsupported("a path that is not one property, or a nested property shape")
        shape = Shape(
            id,
            path,
            severity=given.get("severity", [TERMS["sh:Violation"]])[0],
            message=lexical(given["message"][0]) if "message" in given else None,
            min_count=_whole(given.get("minCount", ['"0"'])[0]),
            max_count=_whole(given["maxCount"][0]) if "maxCount" in given else math.inf,
            properties=[self._shape(inner) for inner in given.get("property", ())],
        )
        for name in sorted(given.keys() - _NOT_VALUE_TESTS):
            shape.tests += [(name, self._test(name, argument, given)) for argument in given[name]]
        self._compiled[id] = shape
        return shape

    def _test(self, name: str, argument: str, given: dict[str, list[str]]) -> Test:
        match name:
            case "nodeKind":
                return values.node_kind(argument)
            case "datatype":
                return values.datatype(argument)
            case "pattern":
                return values.pattern(lexical(argument), lexical(given.get("flags", ['""'])[0]))
            case "minLength":
                return values.length(_whole(argument), math.inf)
            case "maxLength":
                return values.length(0, _whole(argument))
            case "in":
                return frozenset(self._list(argument)).__contains__
            case "node":
                return self._conforms(argument)
            case "or":
                options = [self._conforms(option) for option in self._list(argument)]
                return lambda term: any(conforms(term) for conforms in options)
            case _ if name in values.BOUNDS:
                return values.bound(name, argument)
        raise Unsupported(f"sh:{name}")

    def _conforms(self, id: str) -> Test:
        shape = self._shape(id)
        if shape.path or shape.properties:
            raise Unsupported("sh:node or sh:or with a shape that looks at other nodes")
        tests = [test for _, test in shape.tests]
        return tests[0] if len(tests) == 1 else lambda term: all(test(term) for test in tests)

    def _list(self, head: str) -> Iterator[str]:
        seen = set()
        while head != TERMS["rdf:nil"]:
            cell = self._graph[head]
            if head in seen or not cell[TERMS["rdf:first"]] or not cell[TERMS["rdf:rest"]]:
                raise Unsupported("a malformed list")
            seen.add(head)
            yield cell[TERMS["rdf:first"]][0]
            head = cell[TERMS["rdf:rest"]][0]


def _whole(term: str) -> int:
    if not lexical(term).isdecimal():
        raise Unsupported(f"{term} as a count")
    return int(lexical(term))
