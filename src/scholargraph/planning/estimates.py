"""The arithmetic of estimates: how many rows a join, a filter or a grouping gives."""

from collections.abc import Collection, Mapping, Sequence
from math import prod, sqrt
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.algebra.tree import Path
from scholargraph.planning.samples import Sample

KEPT_BY_A_FILTER = 0.3
_MOST_ROWS = 1e30
_ROWS_TO_MEET_THE_HEAVY = 3000
"""Fewer rows will seldom hold one of the rare values that make up most of a skewed join."""


class Spread(NamedTuple):
    """How a variable's values are spread over the rows."""

    distinct: float
    skew: float = 0
    """The standard deviation of the values' counts, over their mean."""
    sample: Sample | None = None
    """Some of the values, if the variable is reached from a constant."""


class Link(NamedTuple):
    """A triple or a path between two variables."""

    start: Variable
    path: Path
    end: Variable


class Estimate(NamedTuple):
    """The size of a pattern's solutions."""

    rows: float
    spreads: Mapping[Variable, Spread]
    is_reflexive: bool = False
    """Whether it is a path that leads from any node to itself, which `rows` leaves out."""
    link: Link | None = None
    """The pattern itself, if a sample can be followed along it."""

    def with_rows(self, rows: float) -> "Estimate":
        """Estimate what is left if the number of rows changes, and rows are dropped at random."""
        rows = min(rows, _MOST_ROWS)
        spreads = {
            variable: Spread(_surviving(distinct, self.rows, rows), skew, sample)
            for variable, (distinct, skew, sample) in self.spreads.items()
        }
        return Estimate(rows, spreads)

    def filtered(self) -> "Estimate":
        """Estimate what a filter leaves, which is taken to be a fixed share."""
        return self.with_rows(self.rows * KEPT_BY_A_FILTER)

    def only(self, variables: Collection[Variable]) -> "Estimate":
        return Estimate(self.rows, {one: spread for one, spread in self.spreads.items() if one in variables})

    def adding(self, variables: Collection[Variable]) -> "Estimate":
        """Add computed variables, of which nothing is known."""
        return Estimate(self.rows, {**dict.fromkeys(variables, Spread(self.rows)), **self.spreads})

    def distinct(self, variables: Collection[Variable]) -> "Estimate":
        """Estimate the different combinations of these variables."""
        kept = self.only(variables).spreads
        rows = min(self.rows, prod(spread.distinct for spread in kept.values()))
        # The heavy values are still there, so their skew still says what a join with them brings.
        return Estimate(
            rows, {one: spread._replace(distinct=min(spread.distinct, rows)) for one, spread in kept.items()}
        )


ONE_ROW = Estimate(1, {})


def _surviving(distinct: float, before: float, after: float) -> float:
    """Estimate how many values are left when rows are dropped at random."""
    if after >= before or distinct <= 0:
        return min(distinct, after)
    left: float = distinct * (1 - (1 - after / before) ** max(1, before / distinct))
    return min(max(left, 1), after)


def are_connected(one: Estimate, other: Estimate) -> bool:
    """Say whether two patterns share a variable."""
    return not one.spreads.keys().isdisjoint(other.spreads)


def joined(left: Estimate, right: Estimate) -> Estimate:
    """Estimate a join. A value that is heavy on one side is taken to be heavy on the other.

    For a column that is joined to itself, that gives exactly the sum of the squares of its counts.
    """
    shared = [variable for variable in left.spreads if variable in right.spreads]
    if len(shared) == 1:
        measured = _followed(left, right, shared[0]) or _followed(right, left, shared[0])
        if measured:
            return measured
    fewer = min(left.rows, right.rows)
    chances = sorted(_chance_to_agree(left.spreads[one], right.spreads[one], fewer) for one in shared)
    # Several shared variables are seldom independent, so all but the most selective count for less.
    rows = left.rows * right.rows * prod(chances[:1]) * sqrt(prod(chances[1:]))
    if len(shared) > 1:
        rows = min(rows, max(left.rows, right.rows))
    for path, other in ((left, right), (right, left)):
        if path.is_reflexive and len(shared) == 1:
            rows += other.rows
    rows = min(rows, _MOST_ROWS)
    spreads = {**left.with_rows(rows).spreads, **right.with_rows(rows).spreads}
    for variable in shared:
        one, two = left.spreads[variable], right.spreads[variable]
        if left.is_reflexive or right.is_reflexive:
            distinct = max(one.distinct, two.distinct)
        else:
            distinct = min(one.distinct, two.distinct)
        sample = (one if left.rows <= right.rows else two).sample
        spreads[variable] = Spread(min(distinct, rows), max(one.skew, two.skew), sample)
    return Estimate(rows, spreads)


def _followed(few: Estimate, other: Estimate, near: Variable) -> Estimate | None:
    """Estimate the join of a few rows with a link, by following the sample of their shared variable.

    Return None if there is no sample or no link, or if the rows are too many for a sample to speak for them.
    """
    sample, link = few.spreads[near].sample, other.link
    if sample is None or link is None or few.rows > _ROWS_TO_MEET_THE_HEAVY:
        return None
    reach = sample.along(link.path, forward=near == link.start)
    if reach is None:
        return None
    far = link.end if near == link.start else link.start
    after = few.with_rows(few.rows * reach.each)
    distinct, skew, _ = other.spreads[far]
    if other.is_reflexive:
        distinct += few.rows
    distinct = min(after.rows, distinct, few.spreads[near].distinct * max(1, reach.each))
    return Estimate(after.rows, {**after.spreads, far: Spread(distinct, skew, reach.sample)})


def _chance_to_agree(one: Spread, other: Spread, rows: float) -> float:
    """Estimate the chance that a row of each side has the same value. The smaller side has `rows`."""
    skew = one.skew * other.skew * min(1, rows / _ROWS_TO_MEET_THE_HEAVY)
    return min(1, (1 + skew) / max(one.distinct, other.distinct, 1))


def left_joined(left: Estimate, right: Estimate) -> Estimate:
    """Estimate an OPTIONAL."""
    return with_unmatched(left, joined(left, right))


def with_unmatched(left: Estimate, both: Estimate) -> Estimate:
    """Add to a join the rows of its left side that found no partner, as OPTIONAL does."""
    return Estimate(max(left.rows, both.rows), {**both.spreads, **left.spreads})


def united(branches: Sequence[Estimate]) -> Estimate:
    """Estimate a UNION, whose branches are taken to have no values in common."""
    spreads: dict[Variable, Spread] = {}
    for branch in branches:
        for variable, (distinct, skew, sample) in branch.spreads.items():
            so_far = spreads.get(variable, Spread(0))
            sample = sample if distinct > so_far.distinct else so_far.sample
            spreads[variable] = Spread(so_far.distinct + distinct, max(so_far.skew, skew), sample)
    return Estimate(sum(one.rows for one in branches), spreads, any(one.is_reflexive for one in branches))
