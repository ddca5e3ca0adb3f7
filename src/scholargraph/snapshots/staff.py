"""The staff tables as they bear on a graph: who is which author, and why a work is credited."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.index.index import Index
from scholargraph.index.lookup import Lookup
from scholargraph.plurals import counted
from scholargraph.rdf import stored
from scholargraph.rdf.iris import iri_of
from scholargraph.staff.credits import Verdict, verdicts
from scholargraph.staff.people import Member, Row, matched, names_of, near_misses, people_in
from scholargraph.staff.roster import Employer, Membership, Roster
from scholargraph.staff.table import StaffTable


class Credit(NamedTuple):
    """Why one author's membership of one unit does or does not credit that unit with a work."""

    unit: str
    is_credited: bool
    reason: str


class StaffInGraph:
    """Staff tables, with the graph and the index in which their people are looked for."""

    def __init__(self, tables: dict[str, StaffTable], index: Index, store: Store, base_iri: str) -> None:
        self._index, self._store, self._base_iri = index, store, base_iri
        self._lookup = Lookup(index, base_iri)
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.institution_of: dict[str, str] = {}
        """The IRI of each file's institution, through its aliases."""
        for file, table in tables.items():
            institution = self.institution_of[file] = self._canonical(table.institution) or table.institution
            self._rows[institution] += (Row(file, table.grace_months, one) for one in table.appointments)
        self.employers = [Employer.of(store, institution) for institution in sorted(self._rows)]

    def roster(self) -> Roster:
        """Match the people. The index must have the institutions' authors as the graph has them."""
        return Roster({one: self._members(one) for one in self.employers}, self._base_iri)

    def _members(self, employer: Employer) -> list[Member]:
        people = people_in(self._rows[employer.iri])
        surnames = {name.surname for person in people for name in names_of(person)}
        return matched(people, self._author, self._index.staff.authors_called(employer.iri, surnames))

    def near_misses(self, institution: str, member: Member) -> list[str]:
        """List the institution's authors whose names come close to that of a member who was not found."""
        words = {word for name in names_of(member) for word in (name.surname, *name.given[:1])}
        return near_misses(member, self._index.staff.authors_called(institution, words))

    def _canonical(self, identifier: str) -> str | None:
        key = self._lookup.canonical_key(identifier)
        return key and iri_of(key, self._base_iri)

    def _author(self, identifier: str) -> str | None:
        """Return the IRI of the author who has an identifier, or None if no loaded work is theirs."""
        given = identifier if identifier.startswith("http") else iri_of(identifier, self._base_iri)
        possible = filter(None, (given, self._canonical(given)))
        return next(
            (one for one in possible if stored.is_linked_to(self._store, "dcterms:creator", one)), None
        )

    def credits(self, work: str) -> Iterator[Credit]:
        """Explain what each membership of a work's authors means for it."""
        if stored.linked(self._store, work, "kg:authorship"):
            yield from (_explained(self._store, one) for one in verdicts(self._store, self.roster(), work))


def _explained(store: Store, verdict: Verdict) -> Credit:
    membership, reason = verdict.membership, verdict.reason
    row, member = membership.row, membership.member
    return Credit(
        " / ".join(stored.text(store, unit, "rdfs:label") or unit for unit in membership.units),
        reason.credits,
        f"{member.name or membership.person} (author {verdict.authorship.rpartition('/')[2]}, matched by "
        f"{member.outcome}; {os.path.basename(row.file)}, line {row.appointment.line}) is a member"
        f"{_period(membership)}, {'and' if reason.credits else 'but'} {reason.value}",
    )


def _period(membership: Membership) -> str:
    start, end = membership.row.appointment.start, membership.row.appointment.end
    months = membership.row.grace_months
    grace = f" with {counted(months, 'more month')} allowed" if months else ""
    return (f" from {start}" if start else "") + (f" until {end}{grace}" if end else "")
