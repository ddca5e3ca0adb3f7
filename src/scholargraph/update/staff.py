"""Keeping the staff tables' triples current: the units, the memberships and each work's credits.

A change to a table or to an institution's sub-units can affect any work, so then all are looked at. Otherwise
only the works that were merged are, with those of people who have begun or ceased to be matched.
"""

import re
from collections.abc import Iterator

from pyoxigraph import Store

from scholargraph.archive.records import Archive
from scholargraph.index.index import Index
from scholargraph.index.staff import ROSTER
from scholargraph.index.work_lists import KeySet
from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.iris import has_iri, iri_of
from scholargraph.rdf.namespaces import TERMS
from scholargraph.snapshots.staff import StaffInGraph
from scholargraph.staff.credits import credit_lines
from scholargraph.staff.people import author_name
from scholargraph.staff.roster import Employer
from scholargraph.staff.table import SOURCE, stored_tables
from scholargraph.store.draft import Draft
from scholargraph.transform.settings import Settings
from scholargraph.update.merge import MergeResults
from scholargraph.update.own_rdf import SharedDraft

_BATCH = 5000
_READ = (
    "kg:authorship kg:institution kg:affiliationText dcterms:creator dcterms:issued pro:isHeldBy "
    "pro:relatesToOrganization foaf:name foaf:givenName foaf:familyName"
)
_BEARS_ON_CREDITS = re.compile("|".join(re.escape(TERMS[name]) for name in _READ.split()))
_MEMBER = re.compile(rf"\S+ {re.escape(TERMS['org:member'])} <(\S+)>")


def keep_credits(
    archive: Archive, index: Index, draft: Draft, merged: MergeResults, own_lines: KeySet
) -> None:
    """Bring the staff tables' triples into line with the tables and with the rest of the draft."""
    tables = stored_tables(archive)
    if not (tables or index.staff.digest()):
        return
    draft.apply_removals()
    draft.drain()
    store, base_iri = draft.store, Settings.of(archive).base_iri
    staff = StaffInGraph(tables, index, store, base_iri)

    digest, touched = _digest(archive, staff.employers), index.key_set()
    is_afresh = digest != index.staff.digest() or _bears_on_credits(own_lines)
    if is_afresh:
        index.staff.start_afresh(digest, touched)
        for place in {place for employer in staff.employers for place in employer.inside}:
            touched.add(stored.linking(store, "kg:institution", place))
    else:
        for some in merged.entities.batches(_BATCH):
            touched.add([iri_of(key, base_iri) for key in some if has_iri(key)])
    _note_authors(index, store, staff.employers, touched)

    roster, shared = staff.roster(), SharedDraft(index, draft, own_lines)
    changed = _restate(index, shared, merged, ROSTER, roster.lines())
    merged.search.note_lines(changed)
    rematched = {found[1] for line in changed if (found := _MEMBER.match(line))}
    for author in roster.authors if is_afresh else rematched:
        touched.add(stored.linking(store, "dcterms:creator", author))
    for works in touched.batches(_BATCH):
        for work in works:
            _restate(index, shared, merged, work, credit_lines(store, roster, work))


def _digest(archive: Archive, employers: list[Employer]) -> str:
    tables = sorted((one.record.id, one.digest) for one in archive.of_source(SOURCE))
    places = [(one.iri, sorted(one.inside), sorted(one.above)) for one in employers]
    return keys.digest(repr((tables, places))) if tables else ""


def _bears_on_credits(own_lines: KeySet) -> bool:
    return any(_BEARS_ON_CREDITS.search(line) for lines in own_lines.batches(_BATCH) for line in lines)


def _note_authors(index: Index, store: Store, employers: list[Employer], touched: KeySet) -> None:
    """Record who wrote the touched works at the institutions, and the names of all touched authors."""
    named: set[str] = set()
    for some in touched.batches(_BATCH):
        rows = [row for work in some for row in _authorships(store, employers, work)]
        index.staff.replace_authorships(some, rows)
        authors = {*(author for _, _, author in rows), *index.staff.authors_among(some)} - named
        index.staff.set_names((author, author_name(store, author)) for author in authors)
        named |= authors


def _authorships(store: Store, employers: list[Employer], work: str) -> Iterator[tuple[str, str, str]]:
    named = stored.linked(store, work, "kg:institution")
    if concerned := [one for one in employers if not one.inside.isdisjoint(named)]:
        for authorship in stored.linked(store, work, "kg:authorship"):
            places = stored.linked(store, authorship, "pro:relatesToOrganization")
            for employer in concerned:
                if not employer.inside.isdisjoint(places):
                    yield from (
                        (work, employer.iri, one) for one in stored.linked(store, authorship, "pro:isHeldBy")
                    )


def _restate(index: Index, draft: SharedDraft, merged: MergeResults, owner: str, lines: set[str]) -> set[str]:
    """Give an owner these triples in place of those that it had, and return the lines that came or went."""
    old = index.staff.exchange_lines(owner, lines)
    if lines == old:
        return set()
    draft.remove(sorted(old - lines))
    draft.add("".join(new := sorted(lines - old)).encode(), len(new))
    merged.totals["triples"] += len(lines) - len(old)
    return lines ^ old
