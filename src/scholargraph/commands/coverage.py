"""Whether a store's harvests asked for the institution and the years that a report is about.

A store also has some works of every co-author's institution, and a few from other years. A report on those
looks whole, and is not.
"""

from collections.abc import Iterator

from pyoxigraph import Store

from scholargraph.archive.harvests import remembered
from scholargraph.archive.records import Archive
from scholargraph.harvest.selection import Selection
from scholargraph.model import keys
from scholargraph.queries.conditions import PARENT
from scholargraph.rdf import stored
from scholargraph.report.scope import Period, Scope
from scholargraph.staff.units import employer_of


def notes_on_coverage(store: Store, archive: Archive, scope: Scope, this_year: int) -> Iterator[str]:
    """Yield a note for each institution and period that no harvest covers, if any harvest is by ROR id."""
    selections = (Selection.from_json(one.selection) for one in remembered(archive.connection))
    if not (by_institution := [one for one in selections if one.rors]):
        return
    employers = (employer_of(store, unit) for unit in scope.chosen.get("unit", ()))
    for institution in sorted({*scope.chosen.get("institution", ()), *employers}):
        ids = set(map(keys.parse, stored.lineage(store, institution, PARENT)))
        harvested = [
            Period(one.from_year, one.to_year) for one in by_institution if ids.intersection(one.rors)
        ]
        periods = [one for one in (scope.period, scope.previous) if one]
        if harvested and all(_is_covered(one, harvested, this_year) for one in periods):
            continue
        name = stored.text(store, institution, "rdfs:label") or institution
        if harvested:
            asked = (
                f"were harvested only for these years: {'; '.join(sorted(set(map(str, harvested)))).lower()}"
            )
        else:
            asked = "were not harvested by its ROR id"
        yield (
            f"The works of {name} {asked}. Unless the others were loaded from files, the store has only "
            "those that came with other works, so figures may be far too low."
        )


def _is_covered(period: Period, harvested: list[Period], this_year: int) -> bool:
    """Say whether each year of a period was harvested. One with no first year passes."""
    if period.first is None:
        return True
    years = range(period.first, min(period.last or this_year, this_year) + 1)
    return all(any(one.has(year) for one in harvested) for year in years)
