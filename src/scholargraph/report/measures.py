"""The measures of a group of works, each with the works that it rests on."""

from collections.abc import Callable, Sequence
from statistics import fmean, median
from typing import NamedTuple

from scholargraph.report.figures import Kind, percent
from scholargraph.report.works import INTERNATIONAL, Work


class Measured(NamedTuple):
    """A measure's value, which is None if no work has what it needs."""

    value: float | None
    base: Sequence[Work]
    """The works for which the measure is known."""
    counted: Sequence[Work]
    """The works that make up the value. For a share they are those in the share, and else the whole base."""


def _share(works: Sequence[Work], test: Callable[[Work], bool | None]) -> Measured:
    """Measure the share of works that pass a test, among those for which it does not return None."""
    base = [work for work in works if test(work) is not None]
    counted = list(filter(test, base))
    return Measured(percent(len(counted), len(base)), base, counted)


def _of_fwci(works: Sequence[Work], average: Callable[[list[float]], float]) -> Measured:
    rated = {work: work.fwci for work in works if work.fwci is not None}
    return Measured(average(list(rated.values())) if rated else None, list(rated), list(rated))


def work_count(works: Sequence[Work]) -> Measured:
    """Count works. No works gives an unknown value and not zero, since the period may not be loaded."""
    return Measured(len(works) or None, works, works)


def open_share(works: Sequence[Work]) -> Measured:
    return _share(works, lambda work: work.is_open)


def international_share(works: Sequence[Work]) -> Measured:
    return _share(works, lambda work: work.collaboration == INTERNATIONAL if work.collaboration else None)


def top_tenth_share(works: Sequence[Work]) -> Measured:
    return _share(works, lambda work: work.is_top_tenth)


def mean_fwci(works: Sequence[Work]) -> Measured:
    return _of_fwci(works, fmean)


def median_fwci(works: Sequence[Work]) -> Measured:
    return _of_fwci(works, median)


def citations(works: Sequence[Work]) -> Measured:
    counts = {work: work.citations for work in works if work.citations is not None}
    return Measured(sum(counts.values()) if counts else None, list(counts), list(counts))


def retracted(works: Sequence[Work]) -> Measured:
    found = [work for work in works if work.is_retracted]
    return Measured(len(found) if works else None, works, found)


class Measure(NamedTuple):
    """One of a report's key figures."""

    name: str
    kind: Kind
    method: str
    of: Callable[[Sequence[Work]], Measured]


KEY_FIGURES = (
    Measure("Works", "count", "Each work counts once, whatever its number of authors.", work_count),
    Measure(
        "Open access", "percent", "Free to read by any route, of the works whose access is known.", open_share
    ),
    Measure(
        "International collaboration",
        "percent",
        "With institutions in two or more countries, of the works for which that is known.",
        international_share,
    ),
    Measure(
        "Mean citation impact",
        "decimal",
        "Field-weighted (FWCI), where 1 is the world's average. A few works can raise it a long way.",
        mean_fwci,
    ),
    Measure("Median citation impact", "decimal", "Half of the rated works have a higher FWCI.", median_fwci),
    Measure(
        "In the most cited tenth",
        "percent",
        "Among the world's works of the same field and year, of the works that are ranked.",
        top_tenth_share,
    ),
    Measure(
        "Citations", "count", "All citations so far. Older works have had longer to gather them.", citations
    ),
    Measure(
        "Retracted works", "count", "The works of the period that a source marks as retracted.", retracted
    ),
)
