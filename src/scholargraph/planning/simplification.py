"""Dropping the branches that a query's constants rule out, as a named query's parameters often do."""

from pyoxigraph import Literal

from scholargraph.algebra.scope import aggregates
from scholargraph.algebra.tree import Call, Exists, Expression, Filter, Query, Select
from scholargraph.algebra.walking import descendants, replaced

_TRUE, _FALSE = Literal(True), Literal(False)
_STRING = Literal("").datatype
_TESTS = ("=", "!=", "<", "<=", ">", ">=", "!", "&&", "||", "IN", "BOUND")


def simplified(query: Query) -> Query:
    """Return a query with the same answer; or the same object, if nothing can be dropped."""
    simpler = replaced(query, _simplified)
    # A SELECT that has no GROUP BY would stop giving one row if it lost its last aggregate.
    if simpler is not query and _count_single_groups(simpler) < _count_single_groups(query):
        return query
    return simpler


def _count_single_groups(query: Query) -> int:
    """Count the SELECTs that aggregate all their solutions as one group."""
    return sum(1 for select in descendants(query, Select) if not select.group_by and aggregates(select))


def _simplified(node: object) -> object:
    match node:
        case Call("=" | "!=" as sign, (Literal() as one, Literal() as other)) if (
            one.datatype == other.datatype == _STRING
        ):
            return Literal((one == other) == (sign == "="))
        case Call("IF", (condition, then, otherwise)) if condition in (_TRUE, _FALSE):
            return then if condition == _TRUE else otherwise
        case Call("&&" | "||"):
            return _junction(node)
        case Filter(inner, condition) if condition == _TRUE:
            return inner
    return node


def _junction(call: Call) -> Expression:
    """Drop the constant operands of && or ||, or return the one that decides it."""
    deciding, idle = (_TRUE, _FALSE) if call.name == "||" else (_FALSE, _TRUE)
    if deciding in call.arguments:
        return deciding
    kept = [one for one in call.arguments if one != idle]
    if len(kept) == len(call.arguments):
        return call
    if len(kept) > 1:
        return Call(call.name, tuple(kept))
    if not kept:
        return idle
    [only] = kept
    # Anything but a test must still be turned into a boolean.
    is_test = isinstance(only, Exists) or (isinstance(only, Call) and only.name in _TESTS)
    return only if is_test else call
