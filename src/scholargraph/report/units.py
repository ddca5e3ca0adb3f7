"""The figure of works by the units of a staff table."""

from collections.abc import Iterator

from scholargraph.plurals import counted
from scholargraph.rdf import stored
from scholargraph.report import measures
from scholargraph.report.figures import WORKS, Column, Figure, Row, Value, base_text, grouped
from scholargraph.report.works import Graph, Work
from scholargraph.staff.units import Path, members_of, stored_units

_COLUMNS = (
    Column("Unit", "text"),
    WORKS,
    Column("Fractional", "decimal"),
    Column("Open access", "percent"),
    Column("Access known"),
    Column("Mean FWCI", "decimal"),
    Column("Rated"),
    Column("Staff found", "phrase"),
)


def by_unit(works: list[Work], graph: Graph) -> Iterator[Figure]:
    """Yield the figure of works by unit, unless the selection has no units to list."""
    paths, groups = stored_units(graph.store), grouped(works, lambda work: work.shares)
    listed = _listed_units(paths, groups, graph)
    if not listed:
        return
    top = min(len(paths[unit]) for unit in listed)
    rows = []
    for unit in listed:
        some, path = groups.get(unit, []), paths[unit]
        rows.append(Row(path[-1], _values(unit, some, graph), some, unit, depth=len(path) - top))
    rest = [work for work in works if work.shares.keys().isdisjoint(listed)]
    if rest:
        blanks = [None] * (len(_COLUMNS) - 2)
        rows.append(Row("Credited to no unit", (len(rest), *blanks), rest, is_aside=True))
    yield Figure(
        "Works by unit",
        "A work counts once for each unit that an author belonged to when it appeared, or had lately left, "
        "unless that author gave only other institutions. It counts once for each parent too, so the rows "
        "overlap. In the fractional count, each author has an equal part of the work. A unit has dashes if "
        "none of its members was found among the authors.",
        base_text(len(works) - len(rest), len(works), "credited to a unit"),
        _COLUMNS,
        rows,
        bar=0,
        notes=tuple(_left_out(works, listed, graph)),
    )


def _listed_units(paths: dict[str, Path], groups: dict[str, list[Work]], graph: Graph) -> list[str]:
    """Choose the units to list, in order of institution, with each unit after its parent.

    They are those in the selected units, or else in the selected institutions, or else those that have works.
    """

    def employers(unit: str) -> list[str]:
        return sorted(graph.lineage(unit, "org:unitOf") - paths.keys())

    def is_listed(unit: str) -> bool:
        if graph.units:
            return not graph.units.isdisjoint(graph.lineage(unit, "org:unitOf"))
        if graph.institutions:
            return any(map(graph.is_ours, employers(unit)))
        return unit in groups

    def place(unit: str) -> tuple[list[str], list[str]]:
        return employers(unit), [name.casefold() for name in paths[unit]]

    return sorted(filter(is_listed, paths), key=place)


def _values(unit: str, works: list[Work], graph: Graph) -> tuple[Value, ...]:
    """Work out a unit's row. Its measures are unknown if none of its members was found among the authors."""
    access, impact = measures.open_share(works), measures.mean_fwci(works)
    fraction = float(sum(work.shares[unit] for work in works))
    values: list[Value] = [
        len(works),
        fraction,
        access.value,
        len(access.base),
        impact.value,
        len(impact.base),
    ]
    found, members = members_of(graph.store, unit)
    if not found:
        values = [None] * len(values)
    return (*values, f"{found:,} of {members:,}")


def _left_out(works: list[Work], units: list[str], graph: Graph) -> Iterator[str]:
    """Say why an institution's report may count fewer works for a unit than the unit's own does."""
    scope, store = graph.scope, graph.store
    if not graph.institutions:
        return
    why = "A credited work is left out here if it does not name the institution, say for want of affiliations"
    # Such works can be counted only if the institution and the years are all that selects works.
    if scope.chosen.keys() > {"institution", "include"} or scope.chosen.get("include") == ["all"]:
        yield f"{why}. A unit's own report counts it."
        return

    def would_count(work: str) -> bool:
        year = stored.number(store, work, "kg:year")
        return stored.is_a(store, work, "kg:ResearchOutput") and scope.period.has(int(year) if year else None)

    credited = {work for unit in units for work in stored.linking(store, "kg:creditedTo", unit)}
    not_selected = credited.difference(work.iri for work in works)
    if further := sum(map(would_count, not_selected)):
        yield f"{why}. That holds for {counted(further, 'work')}, which the units' own reports count."
