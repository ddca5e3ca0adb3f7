"""A whole report: its heading, its key figures, its sections and its sources."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.archive.records import Archive
from scholargraph.invented import NOTICE, is_invented
from scholargraph.loaders import registry
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.plurals import counted
from scholargraph.queries.criteria import condition_in_words, value_in_words
from scholargraph.queries.header import SELECTION
from scholargraph.report import lists, output, partners, units
from scholargraph.report.figures import Column, Figure, Row, Section, whole_base_text
from scholargraph.report.measures import KEY_FIGURES, Measure, Measured
from scholargraph.report.rankings import leader
from scholargraph.report.scope import Period, Scope
from scholargraph.report.works import Graph, Work
from scholargraph.staff import table as staff
from scholargraph.staff.units import employer_of, members_of, stored_units
from scholargraph.store.manifest import Manifest
from scholargraph.version import VERSION

_SUBJECTS = ("unit", "person", "institution", "funder", "venue", "publisher", "topic")
"""The parameters whose values can head a report, best first."""
_USERS_FILES = {staff.SOURCE: "Staff tables", corrections.SOURCE: "Corrections", "user": "Own RDF files"}


class Report(NamedTuple):
    """All that the page and the workbook show."""

    title: str
    period: Period
    selection: list[tuple[str, str]]
    """Each criterion, with its values in words."""
    coverage: str
    compared: list[Period]
    key_figures: list[tuple[Measure, list[Measured]]]
    """Each measure, with its result for each compared period."""
    notes: list[str]
    sections: list[Section]
    provenance: str
    works: list[Work]
    """The works of the period, and then those of any other that is compared."""
    units: dict[str, str]
    """The name of each unit that a work is credited to."""
    warning: str = ""
    """What every reader must see first, which is that the records are invented. It is otherwise empty."""

    @property
    def figures(self) -> list[Figure]:
        return [figure for section in self.sections for figure in section.figures]

    @property
    def leaders(self) -> list[tuple[str, str]]:
        """The headline of each ranking that has one, with what leads it, in words."""
        selected = {name for _, words in self.selection for name in words.split(" or ")}
        leaders = []
        for figure in self.figures:
            passed_over = {*selected, *figure.not_leading}
            rows = [row for row in figure.rows if row.label not in passed_over]
            if figure.headline and rows:
                leaders.append((figure.headline, leader(rows)))
        return leaders

    @property
    def advice(self) -> list[str]:
        """What would make the report better, which is for its maker alone."""
        return list(dict.fromkeys(one for figure in self.figures for one in figure.advice))


def make_report(
    scope: Scope,
    iris: Iterable[str],
    store: Store,
    archive: Archive,
    manifest: Manifest,
    corrected: frozenset[str],
    title: str | None = None,
) -> Report:
    """Work out a report. `iris` are the works that the scope's query gives.

    `corrected` has the IRIs of the things that the user's corrections are about.
    """
    graph, this_year = Graph(store, scope, corrected), int(manifest.published[:4])
    with_earlier = list(map(graph.work, sorted(iris)))
    works = [work for work in with_earlier if scope.period.has(work.year)]
    compared = _compared(scope, works, this_year)
    groups = [[work for work in with_earlier if period.has(work.year)] for period in compared]

    def name_of(iri: str) -> str:
        return graph.thing(iri).name

    selection = {
        name: " or ".join(value_in_words(SELECTION[name], value, name_of) for value in values)
        for name, values in scope.chosen.items()
        if name not in ("include", "also")
    }
    conditions = [condition_in_words(one, name_of) for one in scope.chosen.get("also", ())]
    untitled = "Selected works" if selection or conditions else "All works"
    if works:
        sections = _sections(works, with_earlier, graph, this_year)
        sections.append(Section("The data", [lists.completeness(works), _sources(works, archive)]))
    else:
        sections = [Section("The data", [_sources(works, archive)])]
    listed = list(dict.fromkeys(work for group in groups for work in group))
    return Report(
        title=title or next((selection[name] for name in _SUBJECTS if name in selection), untitled),
        period=scope.period,
        selection=[
            *_above_units(graph),
            *((name.capitalize(), words) for name, words in selection.items()),
            *conditions,
        ],
        coverage=_coverage(scope, works),
        compared=compared,
        key_figures=[(measure, list(map(measure.of, groups))) for measure in KEY_FIGURES],
        notes=[*_notes_on_units(graph), *_notes_on_periods(scope, compared, groups, this_year)],
        sections=sections,
        provenance=f"Made by scholargraph {VERSION} from generation {manifest.number} of the store, "
        f"which was published on {manifest.published[:10]}.",
        works=listed,
        units={unit: graph.thing(unit).name for work in listed for unit in work.shares},
        warning=NOTICE if is_invented(store) else "",
    )


def _sections(works: list[Work], with_earlier: list[Work], graph: Graph, this_year: int) -> list[Section]:
    """Make the sections on the works themselves, in the order in which they are shown."""
    by_year = output.by_year(works, with_earlier, graph.scope.period)
    return [
        Section("Output", [by_year, output.by_type(works), *units.by_unit(works, graph)]),
        Section("Open access", [output.by_route(works)]),
        Section("Impact", [output.impact(works, this_year)]),
        Section(
            "Collaboration",
            [
                partners.collaboration(works),
                partners.countries(works, graph),
                partners.institutions(works, graph),
            ],
        ),
        Section("Funders", [partners.funders(works, graph)]),
        Section("Publishers and charges", [partners.publishers(works), partners.charges(works, graph)]),
        Section("Leading works and topics", [lists.most_cited(works), partners.topics(works)]),
        Section("Retractions", [lists.retractions(works)]),
    ]


def _compared(scope: Scope, works: list[Work], this_year: int) -> list[Period]:
    """Choose the periods of the key figures: the report's own, and the one before it.

    A period with no first year has none before it, so it is set beside its own last two whole years.
    """
    if scope.previous:
        return [scope.period, scope.previous]
    last = max((work.year for work in works if work.year and work.year < this_year), default=None)
    if last is None:
        return [scope.period]
    return [scope.period, Period(last, last), Period(last - 1, last - 1)]


def _above_units(graph: Graph) -> Iterator[tuple[str, str]]:
    """Say what each selected unit is part of."""
    paths = stored_units(graph.store) if graph.units else {}
    for unit in sorted(graph.units):
        yield "Part of", " / ".join((graph.thing(employer_of(graph.store, unit)).name, *paths[unit][:-1]))


def _coverage(scope: Scope, works: list[Work]) -> str:
    """Say how many works the report covers, and of what kinds."""
    if not works:
        return "The selection has no works in this store."
    if scope.chosen.get("include") == ["all"]:
        kinds = "They are of every kind, including notices, parts of works, and preprints of loaded articles."
    else:
        kinds = "Notices, parts of works, and preprints whose article is loaded are not counted."
    text = f"The report covers {counted(len(works), 'work')}. {kinds}"
    if scope.chosen.keys() & {"institution", "unit"}:
        text += " An institution or a unit includes those below it."
    return text


def _notes_on_units(graph: Graph) -> Iterator[str]:
    """Yield a note for each selected unit that has members who were not found among the authors."""
    for unit in sorted(graph.units):
        found, members = members_of(graph.store, unit)
        if found < members:
            people = counted(members, "person")
            yield (
                f"Of the {people} in {graph.thing(unit).name}, {found:,} could be found among the authors. "
                "The works of anyone who was not found are not counted."
            )


def _notes_on_periods(
    scope: Scope, compared: list[Period], groups: list[list[Work]], this_year: int
) -> Iterator[str]:
    """Yield a note for each reason why the compared periods may mislead. `groups` has their works."""
    if not groups[0]:
        yield "No works were selected. Check the years and the other parameters."
        return
    if scope.previous:
        first = min((work.year for work in groups[1] if work.year), default=None)
        if first is None:
            yield f"No works of {compared[1]} are loaded, so there is nothing to compare with."
        elif first != scope.previous.first:
            yield (
                f"The earliest loaded work of {compared[1]} is from {first}, so that period may be "
                "incomplete."
            )
        if scope.period.has(this_year):
            yield f"The year {this_year} was not over when the data was loaded."


def _sources(works: list[Work], archive: Archive) -> Figure:
    """Make the figure of the store's sources, with their numbers of works and records and their dates."""
    counts, rows = Counter(source for work in works for source in work.sources), []
    for source, records, oldest, newest in archive.dates():
        if source == staff.SOURCE and not any(work.shares for work in works):
            continue
        name = _USERS_FILES.get(source) or registry.title_of(source)
        is_of_works = source in (*registry.sources_of_works(), corrections.SOURCE)
        described = counts[source] if is_of_works else None
        rows.append(Row(name, (described, records, oldest[:10] or None, newest[:10] or None)))
    return Figure(
        "Sources",
        "The dates are those on which each source last changed the oldest and the newest of its records in "
        "the store. Where sources describe the same work, it counts once. A correction of a work "
        "outranks every source. The records include those of organisations and of cited works' ids.",
        whole_base_text(len(works)),
        (
            Column("Source", "text"),
            Column("Works in this report"),
            Column("Records in the store"),
            Column("Oldest record", "date"),
            Column("Newest record", "date"),
        ),
        sorted(rows, key=lambda row: (row.values[0] is None, row.label in _USERS_FILES.values(), row.label)),
    )
