"""A group pattern: the parts between two braces, joined, with each filter applied as early as pays."""

from collections.abc import Set
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.algebra.scope import certain, in_scope, mentioned
from scholargraph.algebra.tree import Call, Exists, Expression, Filter, Join, Pattern, Triple, Values
from scholargraph.algebra.walking import descendants
from scholargraph.compiler.context import Context
from scholargraph.compiler.expressions import filtered
from scholargraph.compiler.join_order import join_order
from scholargraph.compiler.joins import inner_join
from scholargraph.compiler.relations import Relation, distinct
from scholargraph.compiler.scans import listed, scan
from scholargraph.compiler.statement import Declined
from scholargraph.planning.estimates import Estimate, joined
from scholargraph.planning.estimator import allowed_by
from scholargraph.planning.filters import all_but, is_movable, joined_parts

_MOST_PARTS = 60
_CHEAP = frozenset(("=", "!=", "<", "<=", ">", ">=", "IN", "!", "&&", "||", "+", "-", "BOUND", "SAMETERM"))
_CHEAP |= {"ISIRI", "ISBLANK", "ISLITERAL", "ISNUMERIC"}
_GROWTH_WORTH_A_DISTINCT = 3
_WORK_OF_A_SEED = 20_000  # in rows: the cost of planning a seed, and of materialising its source


class _Waiting(NamedTuple):
    """A part that is compiled when it is joined, since what it is joined to may narrow it."""

    pattern: Pattern
    estimate: Estimate


def group_solutions(
    context: Context, pattern: Join | Filter, wanted: Relation | None, needed: Set[Variable] | None
) -> Relation:
    """Compile a group: join its parts in the cheapest order, and apply its filters on the way.

    The values that are `wanted` are joined in as one more part, a seed, if that is likely to save work.
    """
    patterns, conditions = joined_parts(pattern, context.search)
    if len(patterns) > _MOST_PARTS:
        raise Declined("too many patterns in one group")
    group = _Group(context, pattern, conditions, wanted)
    allowed = allowed_by(patterns)
    parts: list[Relation | _Waiting] = []
    for one in patterns or [Values((), ((),))]:
        if isinstance(one, Triple):
            parts.append(group.with_cheap_filters(scan(context, one, allowed)))
        elif isinstance(one, Values):
            parts.append(group.with_cheap_filters(listed(context, one)))
        else:
            parts.append(_Waiting(one, context.estimator.of(one)))
    order = join_order([part.estimate for part in parts])
    if wanted is not None and len(parts) > 1 and (known := wanted.certain & certain(pattern)):
        seed = distinct(context.statement, wanted.only(known))
        seeded = join_order([part.estimate for part in (*parts, seed)])
        if seeded.work + _WORK_OF_A_SEED + 3 * wanted.estimate.rows < order.work:
            parts, order = [*parts, seed], seeded
    unjoined = dict(enumerate(parts))
    for number, pair in enumerate(order.pairs, len(parts)):
        sides = [unjoined.pop(one) for one in pair]
        later = None
        if needed is not None:
            later = needed | {one for part in unjoined.values() for one in _scope(part)}
        unjoined[number] = group.join(sides[0], sides[1], later)
    [whole] = unjoined.values()
    return group.with_all_filters(group.compiled(whole, None))


def _scope(part: Relation | _Waiting) -> Set[Variable]:
    return part.values.keys() if isinstance(part, Relation) else in_scope(part.pattern)


class _Group:
    """Joins the parts of one group, and keeps the conditions that are yet to be applied."""

    def __init__(
        self, context: Context, pattern: Pattern, conditions: list[Expression], wanted: Relation | None
    ) -> None:
        self._context, self._conditions, self._wanted = context, conditions, wanted
        self._visible = in_scope(pattern)

    def compiled(self, part: Relation | _Waiting, partner: Relation | None) -> Relation:
        """Return a part's relation. A waiting part is compiled now, narrowed by its partner if that helps."""
        if isinstance(part, Relation):
            return part
        known = [one for one in (partner, self._wanted) if one and one.certain & in_scope(part.pattern)]
        wanted = min(known, key=lambda one: one.estimate.rows, default=None)
        return self.with_cheap_filters(self._context.solutions(part.pattern, wanted))

    def join(
        self, one: Relation | _Waiting, other: Relation | _Waiting, needed: Set[Variable] | None
    ) -> Relation:
        """Join two parts. If `needed` is given, the rest of the query reads only those variables."""
        rows = joined(one.estimate, other.estimate).rows
        first, second = sorted(
            (one, other),
            key=lambda part: (part.estimate.is_reflexive, isinstance(part, _Waiting), part.estimate.rows),
        )
        left = self._before_joining(self.compiled(first, None), rows)
        right = self._before_joining(self.compiled(second, left), rows)
        if needed is not None:
            left = self._without_repeats(left, needed | right.values.keys(), rows)
            right = self._without_repeats(right, needed | left.values.keys(), rows)
        sides = (left, right) if first is one else (right, left)
        return self.with_cheap_filters(inner_join(self._context.statement, *sides))

    def with_cheap_filters(self, relation: Relation) -> Relation:
        return self._applied(relation, [one for one in self._ready(relation) if _is_cheap(one)])

    def with_all_filters(self, relation: Relation) -> Relation:
        return self._applied(relation, self._conditions)

    def _before_joining(self, relation: Relation, rows_after: float) -> Relation:
        """Apply the costly filters too, unless the join will leave them far fewer rows."""
        if rows_after > relation.estimate.rows / 2:
            return self._applied(relation, self._ready(relation))
        return relation

    def _without_repeats(self, relation: Relation, needed: Set[Variable], rows_after: float) -> Relation:
        """Drop the variables that have done their work, and so the repeats that a join would multiply."""
        kept = relation.only({*needed, *mentioned((*self._conditions, self._context.graph_variable))})
        is_worth_it = rows_after > _GROWTH_WORTH_A_DISTINCT * relation.estimate.rows
        if (
            is_worth_it
            and not kept.order
            and not kept.is_unique_in(kept.values.values())
            and is_movable(tuple(self._conditions))
        ):
            return distinct(self._context.statement, kept)
        return relation

    def _ready(self, relation: Relation) -> list[Expression]:
        """List the waiting conditions that can be applied to a relation already."""
        graph = self._context.graph_variable
        if graph and graph not in relation.certain:
            return []
        return [
            one
            for one in self._conditions
            if mentioned(one) & self._visible <= relation.certain and is_movable(one)
        ]

    def _applied(self, relation: Relation, conditions: list[Expression]) -> Relation:
        """Apply some of the waiting conditions, the cheap ones first."""
        self._conditions = all_but(self._conditions, conditions)
        return filtered(self._context, relation, sorted(conditions, key=lambda one: not _is_cheap(one)))


def _is_cheap(condition: Expression) -> bool:
    return not any(descendants(condition, Exists)) and all(
        call.name in _CHEAP for call in descendants(condition, Call)
    )
