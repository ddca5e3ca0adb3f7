"""Rewriting the forms for which Oxigraph silently gives no value, no row, or a wrong one."""

from collections import Counter
from collections.abc import Callable

from pyoxigraph import Variable

from scholargraph.algebra.paths import can_be_empty, occurrences
from scholargraph.algebra.scope import counts_distinct_rows, in_scope, mentioned
from scholargraph.algebra.tree import (
    Aggregate,
    AnyBut,
    Bind,
    Call,
    Exists,
    Expression,
    Filter,
    Lateral,
    PathPattern,
    Pattern,
    Query,
    Select,
    Service,
    Triple,
    Union,
    Values,
    join,
)
from scholargraph.algebra.walking import descendants, replaced
from scholargraph.planning.arithmetic import DIVIDE, MULTIPLY

_OURS = {"*": MULTIPLY, "/": DIVIDE}
_MOST_REPEATED = 16  # calls of ours within one product or quotient, beyond which its text would grow too fast


def repaired(query: Query, fresh_variable: Callable[[], Variable]) -> Query:
    """Rewrite the forms that Oxigraph gets wrong. A query that has none comes back as the same object."""
    may_add_variables = not counts_distinct_rows(query)

    def change(node: object) -> object:
        match node:
            case Call():
                return repaired_call(node)
            case Aggregate("GROUP_CONCAT", argument) if argument is not None:
                # Oxigraph joins only strings, and keeps a language tag that they share.
                return node._replace(argument=Call("STR", (argument,)))
            case PathPattern(subject, AnyBut(predicates), object) if may_add_variables:
                # Oxigraph gives a row for each predicate, unless it happens to know both ends by then.
                predicate = fresh_variable()
                is_allowed = Call("!", (Call("IN", (predicate, *predicates)),))
                return Filter(Triple(subject, predicate, object), is_allowed)
            case PathPattern() if may_match_outside_the_graph(node):
                return _with_zero_steps(node, fresh_variable)
            case Select():
                return _with_counts_bound(node, fresh_variable)
        return node

    return replaced(query, change, Service)


def with_separate_scopes(query: Query, fresh_variable: Callable[[], Variable]) -> Query:
    """Rename each variable of an EXISTS that only shares its name with one in another group.

    Oxigraph may evaluate one side of a join within the other, and then takes the two for one.
    """
    if not any(descendants(query, Exists)) or any(descendants(query, Lateral)):
        return query
    mentions = Counter(descendants(query, Variable))

    def change(node: object) -> object:
        if not isinstance(node, Filter | Bind):
            return node
        field = "condition" if isinstance(node, Filter) else "expression"
        expression, inside = getattr(node, field), Counter(descendants(node, Variable))
        local = mentioned(tuple(descendants(expression, Exists))) - in_scope(node.pattern)
        names = {one: fresh_variable() for one in sorted(local, key=str) if mentions[one] > inside[one]}

        def rename(part: object) -> object:
            if isinstance(part, Values):
                return part._replace(variables=tuple(names.get(one, one) for one in part.variables))
            return names.get(part, part) if isinstance(part, Variable) else part

        return node._replace(**{field: replaced(expression, rename)}) if names else node

    return replaced(query, change, (Exists, Service))


def repaired_call(call: Call) -> Expression:
    """Make a product or a quotient fall back on our own arithmetic, since Oxigraph loses some decimals."""
    if call.name not in _OURS:
        return call
    ours = Call(_OURS[call.name], call.arguments)
    # Trying Oxigraph's first is far quicker, but repeats the operands.
    if sum(inner.name in _OURS.values() for inner in descendants(call, Call)) > _MOST_REPEATED:
        return ours
    return Call("COALESCE", (call, ours))


def may_match_outside_the_graph(pattern: PathPattern) -> bool:
    """Say whether a path leads from a constant to itself, whether or not the graph has that constant."""
    has_constant = not (isinstance(pattern.subject, Variable) and isinstance(pattern.object, Variable))
    return has_constant and can_be_empty(pattern.path, outside_the_graph=True)


def _with_zero_steps(pattern: PathPattern, fresh_variable: Callable[[], Variable]) -> Pattern:
    """Let a path of length zero lead from a constant to itself, although the graph does not have it."""
    start, end = sorted((pattern.subject, pattern.object), key=lambda term: isinstance(term, Variable))
    assert not isinstance(start, Variable)
    is_absent: Expression = Call("!", (Exists(occurrences(start, fresh_variable)),))
    if isinstance(end, Variable):
        return Union((pattern, Filter(Values((end,), ((start,),)), is_absent)))
    return Union((pattern, Filter(join(), Call("&&", (Call("SAMETERM", (start, end)), is_absent)))))


def _with_counts_bound(select: Select, fresh_variable: Callable[[], Variable]) -> Select:
    """Bind what COUNT counts to a variable. Oxigraph counts nothing if an expression fails in any row."""
    pattern = select.pattern

    def change(node: object) -> object:
        nonlocal pattern
        if isinstance(node, Aggregate) and node.name == "COUNT" and isinstance(node.argument, Call):
            variable = fresh_variable()
            pattern = Bind(pattern, variable, node.argument)
            return node._replace(argument=variable)
        return node

    columns, having, order_by = replaced((select.columns, select.having, select.order_by), change, Exists)
    if pattern is select.pattern:
        return select
    return select._replace(pattern=pattern, columns=columns, having=having, order_by=order_by)
