"""The figures on output: by year, type and unit, its open access, and its impact."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from scholargraph.rdf import stored
from scholargraph.report import measures
from scholargraph.report.figures import Column, Figure, Row, Value, base_text, grouped, percent, works_text
from scholargraph.report.scope import Period
from scholargraph.report.works import Graph, Work
from scholargraph.staff.units import members_of, stored_units

_PRINTED_YEARS = 10
_DRAWN_YEARS = 25
_WORKS, _SHARE = Column("Works"), Column("Share", "percent")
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
    is_cut = bool(counts) and min(counts) < years[0]
    notes = (
        *(
            ["The pale columns are the years before the report's period."]
            if len(with_earlier) > len(works)
            else []
        ),
        *([f"The chart shows the last {_DRAWN_YEARS} years."] if is_cut else []),
    )
    return Figure(
        "Works by year",
        "A work counts in its year of publication. Crossref gives the year in which it first appeared, "
        "online or in print, and other sources mostly that of its issue. The open share is of the "
        "works whose access is known.",
        base_text(len(works), len(works), ""),
        (Column("Year", "text"), _WORKS, Column("Open access", "percent"), Column("Access known")),
        _year_rows(works, values),
        printed=_year_rows(works, values, _PRINTED_YEARS),
        chart=[(year, counts[year], period.has(year)) for year in years] if len(years) > 1 else (),
        notes=notes if len(years) > 1 else (),
    )


def _year_rows(
    works: list[Work], values: Callable[[Sequence[Work]], tuple[Value, ...]], most: int | None = None
) -> list[Row]:
    """Make a row for each year that has works; or for the `most` latest, and one for all that are earlier."""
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
        base_text(len(works), len(works), ""),
        (Column("Type", "text"), _WORKS, _SHARE),
        [
            Row(word.replace("-", " ").capitalize(), (len(some), percent(len(some), len(works))), some)
            for word, some in groups
        ],
        bar=0,
    )


def by_unit(works: list[Work], graph: Graph) -> Iterator[Figure]:
    """Yield the figure of the units that the selection bears on, if there are any."""
    units, groups = stored_units(graph.store), grouped(works, lambda work: work.shares)

    def is_listed(unit: str) -> bool:
        above = graph.lineage(unit, "org:unitOf")
        if graph.units:
            return not graph.units.isdisjoint(above)
        return any(map(graph.is_ours, above - units.keys())) if graph.institutions else unit in groups

    def place(unit: str) -> tuple[object, ...]:
        return sorted(graph.lineage(unit, "org:unitOf") - units.keys()), [
            name.casefold() for name in units[unit]
        ]

    if not (listed := sorted(filter(is_listed, units), key=place)):
        return
    top, rows = min(len(units[unit]) for unit in listed), []
    for unit in listed:
        some = groups.get(unit, [])
        access, impact = measures.open_share(some), measures.mean_fwci(some)
        fraction = float(sum(work.shares[unit] for work in some))
        values = len(some), fraction, access.value, len(access.base), impact.value, len(impact.base)
        found, members = members_of(graph.store, unit)
        known = *(values if found else (None,) * len(values)), f"{found:,} of {members:,}"
        rows.append(Row(units[unit][-1], known, some, unit, len(units[unit]) - top))
    rest = [work for work in works if work.shares.keys().isdisjoint(listed)]
    if rest:
        rows.append(Row("Credited to no unit", (len(rest), *[None] * 6), rest, is_aside=True))
    yield Figure(
        "Works by unit",
        "A work counts once for each unit that an author belonged to when it appeared, or had lately left, "
        "unless that author gave only other institutions. It counts once for each parent too, so the rows "
        "overlap. In the fractional count, each author has an equal part of the work. A unit has dashes if "
        "none of its members was found among the authors.",
        base_text(len(works) - len(rest), len(works), "credited to a unit"),
        (
            Column("Unit", "text"),
            _WORKS,
            Column("Fractional", "decimal"),
            Column("Open access", "percent"),
            Column("Access known"),
            Column("Mean FWCI", "decimal"),
            Column("Rated"),
            Column("Staff found", "phrase"),
        ),
        rows,
        bar=0,
        notes=tuple(_left_out(works, listed, graph)),
    )


def _left_out(works: list[Work], units: list[str], graph: Graph) -> Iterator[str]:
    """Say why an institution's report may count fewer works for a unit than the unit's own does."""
    scope, store = graph.scope, graph.store
    if not graph.institutions:
        return
    why = "A credited work is left out here if it does not name the institution, say for want of affiliations"
    if scope.chosen.keys() > {"institution", "include"} or scope.chosen.get("include") == ["all"]:
        yield f"{why}. A unit's own report counts it."
        return
    credited = {work for unit in units for work in stored.linking(store, "kg:creditedTo", unit)}
    further = [
        work
        for work in credited.difference(work.iri for work in works)
        if stored.is_a(store, work, "kg:ResearchOutput")
        if scope.period.has(int(year) if (year := stored.number(store, work, "kg:year")) else None)
    ]
    if further:
        yield f"{why}. That holds for {works_text(len(further))}, which the units' own reports count."


def by_route(works: list[Work]) -> Figure:
    groups, access = grouped(works, lambda work: [work.route]), measures.open_share(works)
    routes = [
        route
        for route in (*_ROUTES, *sorted(filter(None, groups.keys() - _ROUTES.keys())))
        if route in groups
    ]
    rows = [
        Row(
            _ROUTES.get(route, route),
            (len(groups[route]), percent(len(groups[route]), len(access.base))),
            groups[route],
        )
        for route in routes
    ]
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
        (Column("Route", "text"), _WORKS, _SHARE),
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
    recent = sum(1 for work in rated if work.year and work.year > this_year - 4)
    provisional = (
        f"The FWCI counts citations for a work's own year and the next three, so it is provisional for "
        f"the {works_text(recent)} that appeared since {this_year - 3}."
    )
    return Figure(
        "Citation impact by year",
        "The field-weighted citation impact (FWCI) is a work's citations divided by the average for works "
        "of its field, type and year, so 1 is the world's average. The top tenth is of the ranked works, "
        "by their citation percentile. Both measures are OpenAlex's.",
        base_text(len(rated), len(works), "that OpenAlex rates"),
        (
            Column("Year", "text"),
            _WORKS,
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
