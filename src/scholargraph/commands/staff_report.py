"""What `staff` tells of a table: who was found, which works were credited, and the review file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.export.sheets import write_table
from scholargraph.rdf import stored
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.snapshots.staff import StaffInGraph
from scholargraph.staff.credits import Reason, verdicts
from scholargraph.staff.people import MatchStatus, Member, are_unrelated
from scholargraph.staff.reading import StaffFile
from scholargraph.staff.roster import Roster
from scholargraph.staff.table import stored_tables
from scholargraph.staff.units import comparable

_REVIEW_COLUMNS = (
    "line",
    "name",
    "unit",
    "outcome",
    "candidate",
    "candidate_name",
    "works",
    "latest_title",
    "note",
)
_ADVICE = {
    MatchStatus.AMBIGUOUS: (
        "If this author is the person, put the candidate in the table's OpenAlex id column."
    ),
    MatchStatus.NOT_FOUND: (
        "No author at the institution has just this name. Give the person's ORCID iD or OpenAlex id, or "
        "harvest their works."
    ),
    MatchStatus.BY_NAME: (
        "Another author could also be the person. If so, put both in the OpenAlex id column."
    ),
    MatchStatus.BY_IDENTIFIER: (
        "This author could also be the person. If so, add them to the OpenAlex id column."
    ),
}
_OTHER_NAME = "The identifier is that of an author with quite another name. Check it."


class Unmatched(NamedTuple):
    """A person of a staff table who is none of the graph's authors."""

    line: int
    name: str
    unit: str
    candidates: tuple[str, ...]


@dataclass(frozen=True)
class StaffReport:
    """What became of a staff table. The counts of works are of research outputs."""

    institution: str | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The headings of the columns that were read, by their roles."""
    unused_columns: list[str] = field(default_factory=list)
    rows: int = 0
    units: int = 0
    people: int = 0
    by_identifier: int = 0
    by_name: int = 0
    ambiguous: list[Unmatched] = field(default_factory=list)
    not_found: list[Unmatched] = field(default_factory=list)
    grace_months: int = 0
    credited: int = 0
    without_institution: int = 0
    """Of the credited works, those on which no credited member is known to be at the institution."""
    elsewhere: int = 0
    """The works that members wrote while they were members, but at other institutions alone."""
    outside_membership: int = 0
    """The works of members that appeared before they came, too long after they left, or with no date."""
    notes: list[str] = field(default_factory=list)
    generation: int = 0
    seconds: float = 0.0


def staff_report(
    snapshot: Snapshot, name: str, file: StaffFile, review: Path | None, seconds: float
) -> StaffReport:
    """Count what the table of this name has come to, and write its doubtful people to `review`."""
    (index, archive), store = snapshot.with_archive(), snapshot.store
    tables = stored_tables(archive)
    staff = StaffInGraph(tables, index, store, snapshot.manifest.base_iri)
    roster, institution = staff.roster(), staff.institution_of[name]
    everyone = (member for members in roster.staff.values() for member in members)
    members = [
        one._replace(rows=rows) for one in everyone if (rows := [r for r in one.rows if r.file == name])
    ]
    members.sort(key=_line)
    if review:
        near = partial(staff.near_misses, institution)
        write_table(
            review, _REVIEW_COLUMNS, (row for one in members for row in _review_rows(store, one, near))
        )
    outcomes, works = Counter(one.outcome for one in members), _count_works(store, roster, members, name)
    others = [other for other, at in staff.institution_of.items() if at == institution and other != name]
    return StaffReport(
        institution=institution,
        columns=file.columns,
        unused_columns=file.unused,
        rows=len({one.line for one in file.appointments}),
        units=len(_units(file)),
        people=len(members),
        by_identifier=outcomes[MatchStatus.BY_IDENTIFIER],
        by_name=outcomes[MatchStatus.BY_NAME],
        ambiguous=[_unmatched(one) for one in members if one.outcome is MatchStatus.AMBIGUOUS],
        not_found=[_unmatched(one) for one in members if one.outcome is MatchStatus.NOT_FOUND],
        grace_months=tables[name].grace_months,
        credited=works[Reason.HERE] + works[Reason.UNSTATED] + works[Reason.TEXT_ONLY],
        without_institution=works[Reason.UNSTATED] + works[Reason.TEXT_ONLY],
        elsewhere=works[Reason.ELSEWHERE],
        outside_membership=works[Reason.NOT_THEN] + works[Reason.UNDATED],
        notes=[
            *_notes_on_institution(store, roster, institution, others),
            *_notes_on_rows(store, file, members),
        ],
        generation=snapshot.manifest.number,
        seconds=seconds,
    )


def _line(member: Member) -> int:
    return min(row.appointment.line for row in member.rows)


def _unmatched(member: Member) -> Unmatched:
    units = dict.fromkeys(row.appointment.units[-1] for row in member.rows)
    return Unmatched(_line(member), member.name or member.ids[0], "; ".join(units), member.candidates)


def _units(file: StaffFile) -> dict[tuple[str, ...], tuple[str, ...]]:
    paths = {one.units[: depth + 1] for one in file.appointments for depth in range(len(one.units))}
    return {comparable(path): path for path in sorted(paths)}


def _count_works(store: Store, roster: Roster, members: list[Member], file: str) -> Counter[Reason]:
    """Count the members' research outputs, each by the most favourable of its verdicts."""
    works = {
        w
        for one in members
        for author in one.authors
        for w in stored.linking(store, "dcterms:creator", author)
    }
    counts: Counter[Reason] = Counter()
    for work in works:
        if stored.is_a(store, work, "kg:ResearchOutput"):
            given = {one.reason for one in verdicts(store, roster, work) if one.membership.row.file == file}
            counts.update([reason for reason in Reason if reason in given][:1])
    return counts


def _review_rows(
    store: Store, member: Member, near_misses: Callable[[Member], list[str]]
) -> Iterator[tuple[object, ...]]:
    person, advice = _unmatched(member)[:3], _ADVICE[member.outcome]
    outcome = f"matched by {member.outcome}" if member.authors else member.outcome.value
    candidates = near_misses(member) if member.outcome is MatchStatus.NOT_FOUND else member.candidates
    if not (candidates or member.authors):
        yield *person, outcome, None, None, None, None, advice
    advised = dict.fromkeys(_strangers(store, member), _OTHER_NAME) | dict.fromkeys(candidates, advice)
    for author, note in advised.items():
        works = stored.linking(store, "dcterms:creator", author)
        latest = max(works, key=lambda work: (stored.text(store, work, "dcterms:issued") or "", work))
        name, title = stored.text(store, author, "rdfs:label"), stored.text(store, latest, "dcterms:title")
        yield *person, outcome, author, name, len(works), title, note


def _strangers(store: Store, member: Member) -> list[str]:
    """List the authors whom a member's identifiers find, though none of their names is like the member's."""

    def is_stranger(author: str) -> bool:
        names = [name for one in ("rdfs:label", "skos:altLabel") for name in stored.texts(store, author, one)]
        return bool(names) and all(are_unrelated(member.name, name) for name in names)

    return list(filter(is_stranger, member.authors)) if member.outcome is MatchStatus.BY_IDENTIFIER else []


def _notes_on_institution(store: Store, roster: Roster, institution: str, others: list[str]) -> Iterator[str]:
    inside = next(employer.inside for employer in roster.staff if employer.iri == institution)
    if not any(stored.is_linked_to(store, "kg:institution", one) for one in inside):
        yield (
            f"No loaded work names {institution} yet. Check the identifier. The table is kept for later "
            "loads."
        )
    for other in others:
        yield f"The table {other} is in force for this institution too. If this one replaces it, withdraw it."


def _notes_on_rows(store: Store, file: StaffFile, members: list[Member]) -> Iterator[str]:
    for member in members:
        for author in _strangers(store, member):
            yield (
                f"The identifier of {member.name} (line {_line(member)}) is that of "
                f"{stored.text(store, author, 'rdfs:label')}, whose works were credited. Check it."
            )
    if not file.columns.keys() & {"start", "end"}:
        yield "No column gives a start or an end, so everyone counts as a member at all times."
    homes = defaultdict(list)
    for folded, path in _units(file).items():
        homes[folded[-1]].append(" / ".join(path))
    for paths in homes.values():
        if len(paths) > 1:
            yield f"These are taken as different units of one name: {'; '.join(paths)}."
    for member in members:
        units = {comparable(row.appointment.units) for row in member.rows}
        numbers = sorted({row.appointment.line for row in member.rows})
        if member.outcome is MatchStatus.BY_NAME and len(units) > 1 and len(numbers) > 1 and not member.ids:
            lines = " and ".join(map(str, numbers))
            yield (
                f"Lines {lines} are taken as one {member.name}. If they are namesakes, give each an "
                "identifier."
            )
