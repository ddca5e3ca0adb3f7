"""Putting a query's patterns in a good order for Oxigraph, and counting the work that it will then do.

Oxigraph plans without statistics, but it leaves LATERAL as it stands. So the order is written with that.
"""

from collections.abc import Set
from functools import partial
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.algebra.scope import certain, in_scope, is_grouped, is_independent, mentioned
from scholargraph.algebra.tree import (
    Bind,
    Call,
    Exists,
    Expression,
    Filter,
    Graph,
    Join,
    Lateral,
    LeftJoin,
    Minus,
    PathPattern,
    Pattern,
    Select,
    Triple,
    Union,
    Values,
    join,
    star_columns,
)
from scholargraph.algebra.walking import Node, descendants, replaced
from scholargraph.planning.estimates import ONE_ROW, Estimate, are_connected, joined, united, with_unmatched
from scholargraph.planning.estimator import Allowed, Estimator, after_modifiers, allowed_by
from scholargraph.planning.filters import RANDOM, Listed, Search, all_but, filtered, is_movable, joined_parts
from scholargraph.planning.repairs import may_match_outside_the_graph
from scholargraph.planning.sorting import sorted_quickly

# Work is in microseconds.
_LOOK_UP, _ROW, _VALUE = 10, 1.5, 4  # to seek in the store, to pass on a row, and to fetch a variable's value
_MOST_STARTS = 4  # how many of a join's parts are tried as its first
_SKIPPING = 5  # passing over a triple is this many times as quick as using it


class Ordered(NamedTuple):
    """A pattern for Oxigraph, with the rows that there are after it and the work of making them."""

    pattern: Pattern
    after: Estimate
    work: float


class _Part(NamedTuple):
    """One of the patterns of a join."""

    pattern: Pattern
    size: Estimate
    certain: set[Variable]
    way: "Orderer | Ordered"
    """How it is ordered.

    If it can follow the other parts in a LATERAL, this is the orderer that knows their variables. If it
    cannot, it has already been ordered by itself, and this is the result.
    """


def _can_follow(pattern: Pattern, outer: Set[Variable]) -> bool:
    """Say whether a pattern can stand in a LATERAL after these variables, in place of a join."""
    for node in descendants(pattern, tuple):
        if isinstance(node, Select | Graph | Minus) or (isinstance(node, Call) and node.name in RANDOM):
            return False
        # LATERAL forbids VALUES for a variable that is in scope, and such a path's repair has VALUES too.
        is_listing = isinstance(node, PathPattern) and may_match_outside_the_graph(node)
        if (is_listing or isinstance(node, Values)) and not outer.isdisjoint(mentioned(node)):
            return False
    return is_independent(pattern, outer)


class Orderer:
    """Orders the patterns of one active graph, where the `outer` variables may be bound already."""

    def __init__(
        self, estimator: Estimator, search: Search | None, outer: Set[Variable] = frozenset()
    ) -> None:
        self._estimator, self._search, self.outer = estimator, search, outer

    def _after(self, variables: Set[Variable]) -> "Orderer":
        """Return the orderer for a pattern before which these variables may be bound too."""
        return Orderer(self._estimator, self._search, self.outer | variables)

    def order(self, pattern: Pattern, before: Estimate = ONE_ROW) -> Ordered:
        """Order a pattern that is evaluated once for each of the rows `before` it."""
        match pattern:
            case Triple() | PathPattern() | Values():
                return self._step(pattern, self._estimator.of(pattern), before)
            case Join() | Filter():
                return self._join(pattern, before)
            case Union(branches):
                each = [self.order(branch, before) for branch in branches]
                union = Union(tuple(one.pattern for one in each))
                return Ordered(union, united([one.after for one in each]), sum(one.work for one in each))
            case LeftJoin():
                return self._optional(pattern, before)
            case Minus():
                return self._minus(pattern, before)
            case Bind(inner, variable, expression):
                first = self.order(inner, before)
                expression, work = self._evaluated(expression, first.after)
                return Ordered(
                    Bind(first.pattern, variable, expression),
                    first.after.adding([variable]),
                    first.work + work,
                )
            case Select():
                inner_select = self.select(pattern)
                return inner_select._replace(after=joined(before, inner_select.after))
            case Graph(name, inner):
                # Oxigraph's GRAPH does not reach into every operator, so it stays as it is.
                ordered = Orderer(self._estimator.within(name), self._search).order(inner, before)
                work = ordered.work
                if isinstance(name, Variable):  # it reads the default graph's triples too, only to drop them
                    work += Orderer(self._estimator, self._search).order(inner, before).work / _SKIPPING
                return Ordered(pattern, ordered.after, work)
            case _:
                return self._step(pattern, self._estimator.of(pattern), before)

    def select(self, select: Select) -> Ordered:
        """Order a SELECT's pattern, and add the work of its grouping and sorting."""
        inner = self.order(select.pattern)
        _, grouping = self._evaluated((select.group_by, select.columns, select.order_by), inner.after)
        work = inner.work + (grouping if is_grouped(select) or select.order_by else inner.after.rows * _ROW)
        is_node = partial(self._estimator.may_be_node, pattern=select.pattern)
        rows = after_modifiers(select._replace(limit=None), inner.after)
        ordered, sorting = sorted_quickly(
            select._replace(pattern=inner.pattern), rows, is_node, self._estimator.fresh_variable
        )
        return Ordered(ordered, after_modifiers(select, inner.after), work + sorting)

    def _step(self, pattern: Pattern, alone: Estimate, before: Estimate) -> Ordered:
        """Count the work of matching a pattern once for each row `before` it. `alone` is its own size."""
        after = joined(before, alone)
        work = before.rows * _LOOK_UP + after.rows * (_LOOK_UP if isinstance(pattern, PathPattern) else _ROW)
        if alone.is_reflexive and not are_connected(alone, before):  # it visits every node
            after = after.with_rows(after.rows + before.rows * self._estimator.statistics.nodes)
            work += before.rows * self._estimator.statistics.base_rows * _LOOK_UP
        return Ordered(pattern, after, work)

    def _evaluated(self, node: Node, rows: Estimate) -> tuple[Node, float]:
        """Order the patterns in an expression, and count the work of evaluating it for each row."""
        work = rows.rows * (_ROW + _VALUE * len(set(descendants(node, Variable, Exists))))

        def change(part: object) -> object:
            nonlocal work
            if not isinstance(part, Exists):
                return part
            inside = self._after(mentioned(part))
            ordered = inside.order(part.pattern, rows)
            work += ordered.work
            # What the outer solution binds is visible inside, so anything but plain patterns must stay put.
            if _can_follow(part.pattern, inside.outer):
                return Exists(ordered.pattern)
            # Left alone, Oxigraph follows a path with a * from every node, unless the row gives it an end.
            for path in descendants(part.pattern, PathPattern):
                work += self._step(path, self._estimator.of(path), rows).work
            return part

        return replaced(node, change, Exists), work

    def _join(self, pattern: Join | Filter, before: Estimate) -> Ordered:
        """Order a join and its filters, by trying each of the few parts that are cheapest to start with."""
        patterns, conditions = joined_parts(pattern, self._search)
        allowed = allowed_by(patterns)
        scopes = [in_scope(one) for one in patterns]
        parts = []
        for place, one in enumerate(patterns):
            others = self._after(set().union(*scopes[:place], *scopes[place + 1 :]))
            if _can_follow(one, others.outer):
                parts.append(_Part(one, self._estimator.of(one, allowed), certain(one), others))
            else:
                alone = self.order(one, ONE_ROW if len(patterns) > 1 else before)
                parts.append(_Part(one, alone.after, certain(one), alone))
        if len(parts) == 1 and isinstance(parts[0].way, Ordered):
            return self._filtered(parts[0].way, conditions)
        starts = [
            part
            for part in parts
            if not isinstance(part.pattern, Listed) or part.certain.isdisjoint(self.outer)
        ]
        starts.sort(key=lambda part: self._work_of(part, before))
        visible = set().union(*scopes)
        if not starts:
            return self._filtered(Ordered(join(), before, 0), conditions)
        tried = [
            self._from(start, parts, conditions, visible, allowed, before) for start in starts[:_MOST_STARTS]
        ]
        return min(tried, key=lambda one: one.work)

    def _work_of(self, part: _Part, before: Estimate) -> float:
        return self._step(part.pattern, part.size, before).work

    def _from(
        self,
        start: _Part,
        parts: list[_Part],
        conditions: list[Expression],
        visible: Set[Variable],
        allowed: Allowed,
        before: Estimate,
    ) -> Ordered:
        """Order a join that starts with one part, and goes on with whichever is the least work."""
        others = [part for part in parts if part is not start]
        # A list of values is worth joining only as the start. Any other turns back into its filter.
        unjoined = [part for part in others if not isinstance(part.pattern, Listed)]
        waiting = conditions + [part.pattern.condition for part in others if isinstance(part.pattern, Listed)]
        so_far = Ordered(join(), before, 0)
        bound: set[Variable] = set()
        part = start
        while True:
            so_far = self._followed_by(so_far, part, allowed)
            bound |= part.certain
            if not unjoined:
                return self._filtered(so_far, waiting)
            ready = [one for one in waiting if mentioned(one) & visible <= bound and is_movable(one)]
            waiting = all_but(waiting, ready)
            so_far = self._filtered(so_far, ready)
            works = [self._work_of(one, so_far.after) for one in unjoined]
            part = unjoined.pop(works.index(min(works)))

    def _followed_by(self, so_far: Ordered, part: _Part, allowed: Allowed) -> Ordered:
        """Add a part to a join: with LATERAL if it can follow the others, and else as a plain join."""
        is_first = so_far.pattern == join()
        way = part.way
        if isinstance(way, Ordered):
            after = joined(so_far.after, way.after)
            work = so_far.work + way.work + after.rows * _ROW
            return Ordered(
                way.pattern if is_first else Join((self._sealed(so_far.pattern), way.pattern)), after, work
            )
        # The size takes a VALUES beside the triple into account, which holds only once that has been joined.
        if isinstance(part.pattern, Triple) and allowed.keys() & part.certain <= so_far.after.spreads.keys():
            step = self._step(part.pattern, part.size, so_far.after)
        else:
            step = way.order(part.pattern, so_far.after)
        pattern = step.pattern if is_first else Lateral(so_far.pattern, step.pattern)
        return Ordered(pattern, step.after, so_far.work + step.work)

    def _sealed(self, pattern: Pattern) -> Pattern:
        """Put the left side of a join in a sub-select, if it needs nothing from outside.

        Oxigraph hashes a sub-select, but compares each row of a bare LATERAL with each of the other side.
        """
        if self.outer or not any(descendants(pattern, Lateral)):
            return pattern
        bound = in_scope(pattern)
        return Select(pattern, columns=star_columns(bound)) if bound else pattern

    def _filtered(self, so_far: Ordered, conditions: list[Expression]) -> Ordered:
        """Apply some conditions, those with EXISTS last."""
        if not conditions:
            return so_far
        after, work, ordered = so_far.after, so_far.work, []
        for condition in sorted(conditions, key=lambda one: any(descendants(one, Exists))):
            condition, more = self._evaluated(condition, after)
            ordered.append(condition)
            after, work = after.filtered(), work + more
        return Ordered(filtered([so_far.pattern], ordered), after, work)

    def _optional(self, pattern: LeftJoin, before: Estimate) -> Ordered:
        """Order an OPTIONAL, whose right side is looked up for each row on the left if it can be."""
        left = self.order(pattern.left, before)
        inside = self._after(in_scope(pattern.left))
        is_joined = not certain(pattern.left).isdisjoint(in_scope(pattern.right))
        is_following = is_joined and _can_follow(pattern.right, inside.outer)
        right = inside.order(pattern.right, left.after) if is_following else self.order(pattern.right)
        both = right.after if is_following else joined(left.after, right.after)
        condition, work = self._evaluated(pattern.condition, both)
        ordered: Pattern = LeftJoin(left.pattern, right.pattern, condition)
        if is_following:
            ordered = Lateral(left.pattern, LeftJoin(join(), right.pattern, condition))
        return Ordered(ordered, with_unmatched(left.after, both), left.work + right.work + work)

    def _minus(self, pattern: Minus, before: Estimate) -> Ordered:
        """Order a MINUS, or write it as NOT EXISTS if that means the same and is less work."""
        left, whole = self.order(pattern.left, before), self.order(pattern.right)
        ordered = Ordered(Minus(left.pattern, whole.pattern), left.after, left.work + whole.work)
        inside = self._after(in_scope(pattern.left))
        if certain(pattern.left) & certain(pattern.right) and _can_follow(pattern.right, inside.outer):
            each = inside.order(pattern.right, left.after)
            if each.work < whole.work:
                absent = Filter(left.pattern, Call("!", (Exists(each.pattern),)))
                return Ordered(absent, left.after, left.work + each.work)
        return ordered
