"""OPTIONAL and MINUS."""

from pyoxigraph import Variable

from scholargraph.algebra.scope import certain, mentioned
from scholargraph.algebra.tree import Expression, Pattern, conjuncts
from scholargraph.compiler.context import Context
from scholargraph.compiler.expressions import filtered
from scholargraph.compiler.joins import (
    all_compatible,
    can_hash,
    inner_join,
    keys_of,
    left_join,
    semi_join,
    shared,
)
from scholargraph.compiler.relations import Relation, restricted
from scholargraph.compiler.statement import Declined, all_of, any_of
from scholargraph.planning import filters
from scholargraph.planning.estimates import left_joined


def optional(context: Context, left: Relation, pattern: Pattern, condition: Expression | None) -> Relation:
    """Compile an OPTIONAL, whose condition sees the variables of both sides."""
    own: list[Expression] = []  # the conditions that the right side can apply by itself
    on_both: list[Expression] = []
    for one in conjuncts(condition):
        is_own = mentioned(one) & left.values.keys() <= certain(pattern) and filters.is_movable(one)
        if is_own and not context.graph_variable:
            own.append(one)
        else:
            on_both.append(one)
    statement = context.statement
    right = context.solutions(filters.filtered([pattern], own), left)
    if can_hash(left, right) and not on_both:
        return left_join(statement, left, right, all_compatible(left, right))
    if not all(map(filters.is_movable, on_both)):
        raise Declined("a random value in the filter of an OPTIONAL")
    keys = keys_of(context, left, {*right.values, *mentioned(tuple(on_both)), *_graph(context)})
    partners = filtered(context, inner_join(statement, keys.relation, right), on_both)
    both = left_join(statement, left, partners.only(right.values), keys.belongs_to(partners, left))
    return both._replace(estimate=left_joined(left.estimate, right.estimate))


def minus(context: Context, left: Relation, pattern: Pattern) -> Relation:
    """Compile a MINUS. A row is dropped for a compatible solution only if they both bind some variable."""
    statement, right = context.statement, context.solutions(pattern, left)
    if (left.certain & right.certain) - _graph(context):
        return semi_join(statement, left, right, all_compatible(left, right), keep=False)
    if context.graph_variable:
        raise Declined("MINUS on variables that may be unbound, inside GRAPH with a variable")
    if not (variables := shared(left, right)):
        return left
    ours, theirs = keys_of(context, left, variables), keys_of(context, right, variables)
    pairs = inner_join(statement, ours.relation, theirs.relation)
    bound_in_both = [
        all_of([pairs.value(keys.copies[variable]).is_bound for keys in (ours, theirs)])
        for variable in variables
    ]
    pairs = restricted(statement, pairs, any_of(bound_in_both))
    return semi_join(statement, left, pairs.only(()), ours.belongs_to(pairs, left), keep=False)


def _graph(context: Context) -> set[Variable]:
    return {context.graph_variable} if context.graph_variable else set()
