"""EXISTS, as a join with the solutions that its pattern has for all outer rows at once."""

from scholargraph.algebra.scope import certain, is_independent, mentioned
from scholargraph.algebra.tree import (
    Bind,
    Filter,
    Join,
    LeftJoin,
    Pattern,
    Union,
    conjuncts,
    join,
)
from scholargraph.compiler.context import Context, Witnesses
from scholargraph.compiler.expressions import extended, filtered
from scholargraph.compiler.joins import all_compatible, inner_join, keys_of
from scholargraph.compiler.optional import optional
from scholargraph.compiler.relations import Relation, union
from scholargraph.compiler.statement import Declined
from scholargraph.planning import filters


def witnesses(context: Context, outer: Relation, pattern: Pattern) -> Witnesses:
    """Compile the pattern of an EXISTS for the outer rows.

    A pattern that is independent of them is compiled by itself. Any other is matched once for each different
    combination of the outer values that it mentions.
    """
    known = outer.values.keys() & {*mentioned(pattern), context.graph_variable}
    if known <= outer.certain and known <= certain(pattern) and is_independent(pattern, known):
        return Witnesses(
            context.solutions(pattern, outer, known).only(known), lambda rows: all_compatible(outer, rows)
        )
    keys = keys_of(context, outer, known)
    found = _substituted(context, keys.relation, pattern).only(keys.copies.values())
    return Witnesses(found, lambda rows: keys.belongs_to(rows, outer))


def _substituted(context: Context, given: Relation, pattern: Pattern) -> Relation:
    """Match a pattern once for each given row, whose values stand in for its variables."""
    known = given.values.keys()
    if is_independent(pattern, known):
        return inner_join(context.statement, given, context.solutions(pattern, given))
    match pattern:
        case Filter(inner, condition):
            own = []  # the conditions that the inner pattern can apply without the given rows
            if is_independent(inner, known):
                own = [one for one in conjuncts(condition) if mentioned(one) & known <= certain(inner)]
            others = filters.all_but(conjuncts(condition), own)
            return filtered(context, _substituted(context, given, filters.filtered([inner], own)), others)
        case LeftJoin(left, right, condition) if is_independent(right, known):
            return optional(context, _substituted(context, given, left), right, condition)
        case Bind(inner, variable, expression) if variable not in known:
            return extended(context, _substituted(context, given, inner), variable, expression)
        case Union(branches):
            return union(context.statement, [_substituted(context, given, branch) for branch in branches])
        case Join(parts):
            first, *rest = sorted(parts, key=lambda part: is_independent(part, known))
            if is_independent(join(*rest), known):
                so_far = _substituted(context, given, first)
                return inner_join(context.statement, so_far, context.solutions(join(*rest), so_far))
    raise Declined("EXISTS around a pattern whose meaning depends on the outer variables in several ways")
