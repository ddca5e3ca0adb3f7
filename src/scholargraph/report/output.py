"""The figures on output: by year and type, by route of open access, and by impact."""

from collections import Counter
from collections.abc import Callable, Sequence

from scholargraph.plurals import counted
from scholargraph.report import measures
from scholargraph.report.figures import (
    SHARE,
    WORKS,
    Column,
    Figure,
    Row,
    Value,
    base_text,
    grouped,
    percent,
    whole_base_text,
)
from scholargraph.report.scope import Period
from scholargraph.report.works import Work

_PRINTED_YEARS = 10
_DRAWN_YEARS = 25
_FWCI_YEARS = 4  # the FWCI counts the citations of a work's own year and the next three
_ROUTES = {
    "diamond": "Diamond: in an open journal with no charge",
    "gold": "Gold: in an open journal",
    "hybrid": "Hybrid: openly licensed in a subscription journal",
    "bronze": "Bronze: free at the publisher, with no open licence",
    "green": "Green: free in a repository",
    "open": "Open, by a route that is not stated",
    "closed": "Closed",
}


def by_year(works: list[Work], with_earlier: list[Work], period: Period) -> Figure:
    """Count works by year. The chart also has those of `with_earlier` that are before the period."""

    def values(some: Sequence[Work]) -> tuple[Value, ...]:
        access = measures.open_share(some)
        return len(some), access.value, len(access.base)

    counts = Counter(work.year for work in with_earlier if work.year is not None)
    last = max(counts, default=0)
    years = range(max(min(counts, default=1), last - _DRAWN_YEARS + 1), last + 1)
    chart, notes = [], []
    if len(years) > 1:
        chart = [(year, counts[year], period.has(year)) for year in years]
        if len(with_earlier) > len(works):
            notes.append("The pale columns are the years before the report's period.")
        if min(counts) < years[0]:
            notes.append(f"The chart shows the last {_DRAWN_YEARS} years.")
    return Figure(
        "Works by year",
        "A work counts in its year of publication. Crossref gives the year in which it first appeared, "
        "online or in print, and other sources mostly that of its issue. The open share is of the "
        "works whose access is known.",
        whole_base_text(len(works)),
        (Column("Year", "text"), WORKS, Column("Open access", "percent"), Column("Access known")),
        _year_rows(works, values),
        printed=_year_rows(works, values, _PRINTED_YEARS),
        chart=chart,
        notes=tuple(notes),
    )


def _year_rows(
    works: list[Work], values: Callable[[Sequence[Work]], tuple[Value, ...]], most: int | None = None
) -> list[Row]:
    """Make a row for each year that has works, and one for the works with no date.

    With `most`, only that many of the latest years have rows of their own, and the earlier ones share a row.
    """
    groups = grouped(works, lambda work: [work.year])
    years = sorted(year for year in groups if year is not None)
    earlier = years[:-most] if most and len(years) > most + 1 else []
    rows = [Row(str(year), values(groups[year]), groups[year]) for year in years[len(earlier) :]]
    if old := [work for year in earlier for work in groups[year]]:
        rows.insert(0, Row(f"{earlier[0]}–{earlier[-1]}", values(old), old))
    if undated := groups.get(None):
        rows.append(Row("No date", values(undated), undated, is_aside=True))
    return rows


def by_type(works: list[Work]) -> Figure:
    groups = sorted(grouped(works, lambda work: [work.type]).items(), key=lambda one: (-len(one[1]), one[0]))
    return Figure(
        "Works by type",
        "Each work has one type, as its sources give it.",
        whole_base_text(len(works)),
        (Column("Type", "text"), WORKS, SHARE),
        [
            Row(word.replace("-", " ").capitalize(), (len(some), percent(len(some), len(works))), some)
            for word, some in groups
        ],
        bar=0,
    )


def by_route(works: list[Work]) -> Figure:
    groups, access = grouped(works, lambda work: [work.route]), measures.open_share(works)
    other_routes = sorted(route for route in groups if route and route not in _ROUTES)
    rows = []
    for route in (*_ROUTES, *other_routes):
        if some := groups.get(route):
            values = len(some), percent(len(some), len(access.base))
            rows.append(Row(_ROUTES.get(route, route), values, some))
    if access.base:
        rows.append(
            Row("Open by any route", (len(access.counted), access.value), access.counted, is_aside=True)
        )
    if unknown := groups.get(None):
        rows.append(Row("Not known", (len(unknown), None), unknown, is_aside=True))
    return Figure(
        "Open access by route",
        "The route is OpenAlex's, and each work has one. The shares are of the works whose access is known.",
        base_text(len(access.base), len(works), "whose access is known"),
        (Column("Route", "text"), WORKS, SHARE),
        rows,
        bar=0,
    )


def impact(works: list[Work], this_year: int) -> Figure:
    def values(some: Sequence[Work]) -> tuple[Value, ...]:
        mean, top = measures.mean_fwci(some), measures.top_tenth_share(some)
        return (
            len(some),
            len(mean.base),
            mean.value,
            measures.median_fwci(some).value,
            len(top.base),
            top.value,
        )

    rated = measures.mean_fwci(works).base
    first_open_year = this_year - _FWCI_YEARS + 1
    recent = sum(1 for work in rated if work.year and work.year >= first_open_year)
    provisional = (
        f"The FWCI counts citations for a work's own year and the next three, so it is provisional for "
        f"the {counted(recent, 'work')} that appeared since {first_open_year}."
    )
    return Figure(
        "Citation impact by year",
        "The field-weighted citation impact (FWCI) is a work's citations divided by the average for works "
        "of its field, type and year, so 1 is the world's average. The top tenth is of the ranked works, "
        "by their citation percentile. Both measures are OpenAlex's.",
        base_text(len(rated), len(works), "that OpenAlex rates"),
        (
            Column("Year", "text"),
            WORKS,
            Column("Rated"),
            Column("Mean FWCI", "decimal"),
            Column("Median FWCI", "decimal"),
            Column("Ranked"),
            Column("In the top tenth", "percent"),
        ),
        _year_rows(works, values),
        printed=_year_rows(works, values, _PRINTED_YEARS),
        notes=(provisional,) if recent else (),
    )
