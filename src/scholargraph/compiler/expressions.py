"""Compiling an expression for the rows of a relation: FILTER, BIND, and finding each function."""

from collections.abc import Callable, Sequence

from pyoxigraph import Literal, NamedNode, Variable

from scholargraph.algebra.tree import Aggregate, Call, Exists, Expression, conjuncts
from scholargraph.compiler.constants import is_constant
from scholargraph.compiler.context import Context
from scholargraph.compiler.functions import (
    casts,
    comparisons,
    dates,
    logic,
    numbers,
    regexes,
    strings,
    terms,
)
from scholargraph.compiler.functions.logic import boolean, truth
from scholargraph.compiler.functions.node_order import by_node_order
from scholargraph.compiler.joins import left_join, semi_join
from scholargraph.compiler.relations import Relation, distinct, restricted
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import Declined
from scholargraph.compiler.values import Value

_FUNCTIONS: dict[str, Callable[..., Value]] = {
    name: function
    for module in (casts, comparisons, dates, logic, numbers, regexes, strings, terms)
    for name, function in module.FUNCTIONS.items()
}


def filtered(context: Context, relation: Relation, conditions: Sequence[Expression]) -> Relation:
    """Keep the rows of which all the conditions are true."""
    for condition in (one for whole in conditions for one in conjuncts(whole)):
        match condition:
            case Exists(pattern) | Call("!", (Exists(pattern),)):
                found, belong = context.witnesses(context, relation, pattern)
                keep = isinstance(condition, Exists)
                relation = semi_join(context.statement, relation, found, belong(found), keep=keep)
            case _:
                rows = Rows(context, relation)
                is_true = truth(rows, value_of(rows, condition))
                relation = restricted(context.statement, rows.relation, is_true)
        relation = relation._replace(estimate=relation.estimate.filtered())
    return relation


def extended(context: Context, relation: Relation, variable: Variable, expression: Expression) -> Relation:
    """Bind a variable to an expression's value."""
    rows = Rows(context, relation)
    value = rows.in_columns(value_of(rows, expression))._replace(constant=None)
    estimate = relation.estimate.adding([variable])
    if isinstance(expression, Variable) and expression in estimate.spreads:
        estimate = estimate._replace(spreads={**estimate.spreads, variable: estimate.spreads[expression]})
    return rows.relation._replace(values={**relation.values, variable: value}, estimate=estimate)


def value_of(rows: Rows, expression: Expression) -> Value:
    """Compile an expression, adding to `rows` whatever columns it needs. Raises Declined."""
    constants = rows.context.constants
    match expression:
        case Variable():
            return rows.value(expression)
        case NamedNode() | Literal():
            return constants.value(expression)
        case Exists():
            return _exists(rows, expression)
        case Aggregate():
            raise Declined("an aggregate inside another")
        case Call() if is_constant(expression):
            return constants.value(constants.evaluated(expression))
        case Call(name, arguments):
            if shortcut := by_node_order(rows, expression):
                return shortcut
            if name not in _FUNCTIONS:
                raise Declined(f"the function {name}")
            return _FUNCTIONS[name](rows, *[rows.shortened(value_of(rows, one)) for one in arguments])


def _exists(rows: Rows, exists: Exists) -> Value:
    """Compile an EXISTS that is used as a value, by a left join that marks the rows with a witness."""
    context, outer = rows.context, rows.relation
    found, belong = context.witnesses(context, outer, exists.pattern)
    marked = Rows(context, distinct(context.statement, found))
    mark = marked.column("true")
    both = left_join(context.statement, outer, marked.relation.only(()), belong(marked.relation))
    rows.relation = outer._replace(table=both.table)
    return boolean(f"({mark} IS NOT NULL)", is_certain=True)
