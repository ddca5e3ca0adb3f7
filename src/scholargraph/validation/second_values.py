"""Noticing that the user has given an entity a second value of a property that allows only one.

The graph then has both, so a query counts the thing twice. A correction replaces the value instead.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from pyoxigraph import DefaultGraph, Quad, Store

from scholargraph.rdf.namespaces import TERMS, compact, named
from scholargraph.validation.built_in import built_in_shape_graph
from scholargraph.validation.checker import Breach
from scholargraph.validation.values import lexical

_SHAPE = "<https://w3id.org/scholargraph/shapes#OwnStatement>"
_MESSAGE = (
    "Your own statement is a second value here, so a query counts both. To replace a value, take your "
    "statement out and use `scholargraph correct`."
)


@cache
def single_valued() -> frozenset[str]:
    """Return the properties of which some built-in shape allows one value at most."""
    shapes = built_in_shape_graph()
    limited = (
        id for id in list(shapes.nodes) if list(map(lexical, shapes.values(id, "sh:maxCount"))) == ["1"]
    )
    return frozenset(path for id in limited for path in shapes.values(id, "sh:path"))


def second_values(store: Store, stated: Iterable[Quad], is_own: Callable[[Quad], bool]) -> Iterator[Breach]:
    """Yield a warning for each of these statements of the user's that is a second value."""
    for subject, predicate, value, graph in stated:
        if graph == DefaultGraph() and str(predicate) in single_valued():
            aliasing = store.quads_for_pattern(None, named("owl:sameAs"), subject, graph)
            entity = next((one.subject for one in aliasing if not is_own(one)), subject)
            others = store.quads_for_pattern(entity, predicate, None, graph)
            classes = store.quads_for_pattern(entity, named("rdf:type"), None, graph)
            if any(other.object != value for other in others) and not all(map(is_own, classes)):
                component, severity = TERMS["sh:MaxCountConstraintComponent"], TERMS["sh:Warning"]
                yield Breach(str(subject), str(predicate), str(value), component, severity, _MESSAGE, _SHAPE)


def second_values_note(found: list[Breach]) -> str:
    """Describe the first of some second values in one line, and say how many more there are."""
    first = min(found)
    more = f" `scholargraph validate` lists this and {len(found) - 1:,} more." if len(found) > 1 else ""
    statement = f"{lexical(first.focus)} {compact(first.path or '')} {lexical(first.value or '')[:80]}"
    return f"{statement}: {_MESSAGE}{more}"
