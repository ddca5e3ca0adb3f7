"""What can be said of a property path without looking at a graph."""

from collections.abc import Callable

from pyoxigraph import NamedNode, Variable

from scholargraph.algebra.tree import (
    Alternatives,
    Inverse,
    Path,
    PathPattern,
    Repeated,
    Steps,
    Term,
    Triple,
    Union,
)


def can_be_empty(path: Path, *, outside_the_graph: bool = False) -> bool:
    """Say whether a path leads from any node to itself.

    A constant that is `outside_the_graph` leads to itself too, but not by several steps: the standard
    puts a variable between them, which only the graph's own nodes can match.
    """
    match path:
        case Repeated(inner, times):
            return times != "+" or can_be_empty(inner, outside_the_graph=outside_the_graph)
        case Inverse(inner):
            return can_be_empty(inner, outside_the_graph=outside_the_graph)
        case Alternatives(choices):
            return any(can_be_empty(one, outside_the_graph=outside_the_graph) for one in choices)
        case Steps(steps):
            return not outside_the_graph and all(map(can_be_empty, steps))
        case _:
            return False


def occurrences(term: Term, fresh_variable: Callable[[], Variable]) -> Union:
    """Make a pattern that matches each triple whose subject or object is this term."""
    predicate, other = fresh_variable(), fresh_variable()
    return Union((Triple(term, predicate, other), Triple(other, predicate, term)))


def spelt_out(
    subject: Term, path: Path | Variable, object: Term, fresh_variable: Callable[[], Variable]
) -> list[Triple | PathPattern]:
    """Turn a path's inverses and steps into triples, with a new variable between each two steps."""
    match path:
        case NamedNode() | Variable():
            return [Triple(subject, path, object)]
        case Inverse(inner):
            return spelt_out(object, inner, subject, fresh_variable)
        case Steps(steps):
            stops = [subject, *(fresh_variable() for _ in steps[1:]), object]
            return [
                pattern
                for start, step, end in zip(stops, steps, stops[1:], strict=False)
                for pattern in spelt_out(start, step, end, fresh_variable)
            ]
        case _:
            return [PathPattern(subject, path, object)]
