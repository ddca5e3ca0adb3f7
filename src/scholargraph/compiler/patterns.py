"""The solutions of each kind of pattern."""

from collections.abc import Set

from pyoxigraph import Variable

from scholargraph.algebra.scope import mentioned
from scholargraph.algebra.tree import (
    Bind,
    Filter,
    Graph,
    Join,
    Lateral,
    LeftJoin,
    Minus,
    PathPattern,
    Pattern,
    Select,
    Service,
    Triple,
    Union,
    Values,
    parts_of,
)
from scholargraph.algebra.walking import descendants
from scholargraph.compiler.context import Context
from scholargraph.compiler.expressions import extended
from scholargraph.compiler.group_patterns import group_solutions
from scholargraph.compiler.optional import minus, optional
from scholargraph.compiler.paths import path_solutions
from scholargraph.compiler.relations import Relation, union
from scholargraph.compiler.repeats import shared_solutions
from scholargraph.compiler.scans import listed, scan
from scholargraph.compiler.statement import Declined


def solutions(
    context: Context, pattern: Pattern, wanted: Relation | None, needed: Set[Variable] | None = None
) -> Relation:
    """Compile any pattern. `Context.solutions` calls this, and explains `wanted` and `needed`."""
    match pattern:
        case Triple():
            return scan(context, pattern, {})
        case Values():
            return listed(context, pattern)
        case PathPattern():
            return path_solutions(context, pattern, wanted)
        case Join() | Filter():
            return group_solutions(context, pattern, wanted, needed)
        case Union(branches):
            return union(
                context.statement, [solutions(context, branch, wanted, needed) for branch in branches]
            )
        case LeftJoin(left, right, condition):
            return optional(context, solutions(context, left, wanted), right, condition)
        case Minus(left, right):
            return minus(context, solutions(context, left, wanted), right)
        case Bind(inner, variable, expression):
            return extended(context, solutions(context, inner, wanted), variable, expression)
        case Select():
            return shared_solutions(context, pattern, wanted)
        case Graph():
            return _in_graph(context, pattern, wanted)
        case Lateral():
            raise Declined("LATERAL")
        case Service():
            raise Declined("SERVICE")


def _in_graph(context: Context, graph: Graph, wanted: Relation | None) -> Relation:
    """Compile GRAPH. With a variable, all the named graphs are matched at once."""
    name, pattern = graph
    variable = name if isinstance(name, Variable) else None
    if not _matches_a_triple(pattern) or any(descendants(pattern, Graph)):
        raise Declined("GRAPH around something other than triples of that graph")
    if variable and not _is_plain(pattern, variable):
        raise Declined("a sub-select, or the graph's variable in an expression, inside GRAPH with a variable")
    return solutions(
        context._replace(estimator=context.estimator.within(name), graph_variable=variable), pattern, wanted
    )


def _matches_a_triple(pattern: Pattern) -> bool:
    """Say whether each solution comes from a triple, so that it has a graph and that graph exists."""
    match pattern:
        case Triple() | PathPattern():
            return True
        case Join(parts):
            return any(map(_matches_a_triple, parts))
        case Union(branches):
            return all(map(_matches_a_triple, branches))
        case LeftJoin(inner) | Minus(inner) | Filter(inner) | Bind(inner) | Select(inner):
            return _matches_a_triple(inner)
        case _:
            return False


def _is_plain(pattern: Pattern, graph: Variable) -> bool:
    """Say whether matching all graphs at once is the same as matching each, and then binding its name."""
    if any(descendants(pattern, Select)):
        return False
    lefts = [
        *(one.left for one in descendants(pattern, LeftJoin)),
        *(one.left for one in descendants(pattern, Minus)),
        *(one.pattern for one in descendants(pattern, Filter)),
        *(one.pattern for one in descendants(pattern, Bind)),
    ]
    is_only_triples = all(isinstance(one, Triple) for one in parts_of(pattern))
    return all(map(_matches_a_triple, lefts)) and (is_only_triples or graph not in mentioned(pattern))
