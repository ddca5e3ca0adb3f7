"""Running compiled shapes over nodes, at about a million triples a second."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import Nodes, Properties
from scholargraph.validation.built_in import built_in_shape_graph
from scholargraph.validation.shapes import Shape, Shapes, compile_shapes
from scholargraph.validation.values import Test

_TYPE = TERMS["rdf:type"]


class Breach(NamedTuple):
    """One result of validation. Its nodes are terms in N-Triples syntax."""

    focus: str
    path: str | None
    value: str | None
    component: str
    severity: str
    message: str
    shape: str

    @property
    def is_violation(self) -> bool:
        return self.severity == TERMS["sh:Violation"]


class _Plan(NamedTuple):
    """A quick way to see that a node passes. Only a node that fails it is checked shape by shape."""

    shapes: tuple[Shape, ...]
    lacks_required: bool
    """Whether a required property is missing, so that the node is sure to fail."""
    counted: tuple[tuple[str, float, float], ...]
    """Each predicate whose values are counted, with the least and the most that are allowed."""
    tested: tuple[tuple[str, Test], ...]
    """Each predicate with a test for its values. The predicate "" stands for the focus node."""
    targeting: tuple[tuple[str, tuple[Shape, ...]], ...]
    """Each predicate whose objects are targets, with the shapes that target them."""


class Checker:
    """Checks nodes against compiled shapes."""

    def __init__(
        self, shapes: Shapes, superclasses: Callable[[str], Iterable[str]] = lambda name: (name,)
    ) -> None:
        self.shapes = shapes
        self._superclasses = superclasses
        # Nodes come in few layouts, so a plan is made for each layout and names only its predicates.
        self._plan = lru_cache(maxsize=8192)(self._make_plan)

    def check_entity(self, nodes: Nodes) -> list[Breach]:
        """Check one entity's nodes, each of which must come after the one that links to it."""
        breaches: list[Breach] = []
        targeted: dict[str, tuple[Shape, ...]] = {}
        for focus, properties in nodes.items():
            plan = self._check(focus, properties, targeted.get(focus, ()), breaches)
            for predicate, shapes in plan.targeting:
                targeted.update(dict.fromkeys(properties[predicate], shapes))
        return breaches

    def check_graph(
        self, nodes: Iterable[tuple[str, Properties]], objects_of: Callable[[str], Iterable[str]]
    ) -> Iterator[Breach]:
        """Check every node of a graph, in any order. `objects_of` gives a predicate's objects."""
        targeted = {node: tuple(shapes) for node, shapes in self.shapes.by_node.items()}
        for predicate, listed in self.shapes.by_object_of.items():
            shapes = tuple(listed)
            for value in objects_of(predicate):
                known = targeted.setdefault(value, shapes)
                if known is not shapes:
                    targeted[value] = tuple(dict.fromkeys(known + shapes))
        breaches: list[Breach] = []
        for focus, properties in nodes:
            self._check(focus, properties, targeted.pop(focus, ()), breaches)
            yield from breaches
            breaches.clear()
        for focus, shapes in targeted.items():
            self._check(focus, {}, shapes, breaches)
        yield from breaches

    def _check(
        self, focus: str, properties: Properties, targeted: tuple[Shape, ...], breaches: list[Breach]
    ) -> _Plan:
        plan = self._plan(targeted, tuple(properties.get(_TYPE, ())), *properties)
        if plan.lacks_required or not _passes(plan, focus, properties):
            for shape in plan.shapes:
                breaches += _breaches(shape, focus, properties)
        return plan

    def _make_plan(self, targeted: tuple[Shape, ...], types: tuple[str, ...], *predicates: str) -> _Plan:
        """Plan the check of any node that has these targeting shapes, classes and predicates."""
        roots = list(targeted)
        for name in types:
            for superclass in self._superclasses(name):
                roots += self.shapes.by_class.get(superclass, ())
        for predicate in predicates:
            roots += self.shapes.by_subject_of.get(predicate, ())
        shapes = tuple(dict.fromkeys(shape for root in roots for shape in (root, *root.properties)))
        present = [(shape.path, shape) for shape in shapes if shape.path and shape.path in predicates]
        focus_tests = [("", _all_of(shape)) for shape in shapes if shape.path is None and shape.tests]
        value_tests = [(path, _all_of(shape)) for path, shape in present if shape.tests]
        by_object_of = self.shapes.by_object_of
        return _Plan(
            shapes=tuple(
                shape for shape in shapes if shape.path is None or shape.path in predicates or shape.min_count
            ),
            lacks_required=any(shape.min_count and shape.path not in predicates for shape in shapes),
            counted=tuple(
                (path, shape.min_count, shape.max_count)
                for path, shape in present
                if shape.min_count > 1 or shape.max_count < math.inf
            ),
            tested=tuple(focus_tests + value_tests),
            targeting=tuple((path, tuple(by_object_of[path])) for path in predicates if path in by_object_of),
        )


@cache
def _all_of(shape: Shape) -> Test:
    """Combine all of a shape's tests into one."""
    tests = [test for _, test in shape.tests]
    if len(tests) == 1 and shape.tests[0][0] in ("nodeKind", "datatype", "in"):
        return tests[0]

    def passes(term: str) -> bool:
        for test in tests:  # noqa: SIM110  # twice as fast as all() over a generator
            if not test(term):
                return False
        return True

    # Counts, scores, positions and dates repeat; text does not.
    if any(name in ("minLength", "maxLength") for name, _ in shape.tests):
        return passes
    return lru_cache(4096)(passes)


def _passes(plan: _Plan, focus: str, properties: Properties) -> bool:
    for predicate, least, most in plan.counted:
        if not least <= len(properties[predicate]) <= most:
            return False
    for predicate, test in plan.tested:
        for value in properties[predicate] if predicate else (focus,):
            if not test(value):
                return False
    return True


def default_message(constraint: str) -> str:
    """Return the message for a shape that has none. It names no node, so like results sort together."""
    return f"The value breaks sh:{constraint[0].lower()}{constraint[1:]}."


def _breaches(shape: Shape, focus: str, properties: Properties) -> list[Breach]:
    """List every way in which a node breaks one shape."""
    values = properties.get(shape.path, []) if shape.path else [focus]
    failed: list[tuple[str, str | None]] = [
        (name, term) for name, test in shape.tests for term in values if not test(term)
    ]
    if len(values) < shape.min_count:
        failed.append(("minCount", None))
    if len(values) > shape.max_count:
        failed.append(("maxCount", None))
    return [
        Breach(
            focus,
            shape.path,
            value,
            TERMS[f"sh:{name[0].upper()}{name[1:]}ConstraintComponent"],
            shape.severity,
            shape.message or default_message(name),
            shape.id,
        )
        for name, value in failed
    ]


@cache
def built_in_checker() -> Checker:
    """Return the checker for the built-in shapes, which a load runs on each entity."""
    shapes = compile_shapes(built_in_shape_graph())
    assert not shapes.left_over, "a load can run only the constraints that compile"
    return Checker(shapes)
