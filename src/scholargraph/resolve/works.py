"""Merging the descriptions of one work."""

from typing import Any

from msgspec.structs import astuple, replace

from scholargraph.cleaning.text import fold
from scholargraph.loaders import registry
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import (
    BY_CORRECTION,
    Grant,
    Organization,
    Override,
    Subject,
    Thing,
    Venue,
    Work,
    watched_keys,
)
from scholargraph.model.findings import Finding
from scholargraph.model.links import things_in
from scholargraph.model.types import WORK_TYPES
from scholargraph.resolve.authors import author_lists, merge_authors
from scholargraph.resolve.conflicts import find_conflicts, shared_identifiers
from scholargraph.resolve.context import Context
from scholargraph.resolve.corrections import add_links, applicable, remove_links, set_fields
from scholargraph.resolve.current_values import retraction_evidence
from scholargraph.resolve.entities import Author, WorkEntity
from scholargraph.resolve.fields import gather, gathering_fields
from scholargraph.resolve.front_matter import has_stock_title
from scholargraph.resolve.licenses import mentioned_licenses
from scholargraph.resolve.matches import apply_matches, unlinked_texts
from scholargraph.resolve.ranking import ranked
from scholargraph.resolve.references import cited_works, longest_list, reference_texts, set_aside_unresolved

_FIELDS = Work.__struct_fields__


def merge_work(
    key: str,
    aliases: list[str],
    described: list[Work],
    corrected: dict[str, Any],
    edits: list[Override],
    context: Context,
) -> WorkEntity:
    """Merge a work's descriptions, and apply the corrections and matches that concern it."""
    works = ranked(described)
    own = [work for work in works if work.level <= descriptions.PARTIAL]
    findings: list[Finding] = []
    work = _combine(works, findings) if len(works) > 1 else works[0]
    lists = author_lists(own)
    authors = merge_authors(lists, context, findings)
    venue, other_venues = _venue(key, own, context)
    relations = {(property, context.canonical(target)) for property, target in work.relations}
    listed = work.cites
    work = replace(
        work,
        venue=venue,
        cites=cited_works(key, listed, context, findings),
        relations=tuple(sorted(one for one in relations if one[1] != key)),
        authors=(),
        authors_cut=bool(lists) and lists[0].authors_cut,
        funders=_funders(work),
    )
    if work.addresses:
        work = _with_addresses(work, authors, context)
    if len(own) > 1:
        findings += shared_identifiers(own)
    if corrected:
        work = set_fields(work, authors, corrected, findings)
        if "venue" in corrected:
            other_venues = []
    cited_by = _citation_counts(own)
    if len(own) > 1 and cited_by and "cited_by" not in corrected:
        work = replace(work, cited_by=cited_by[_counting_source(own)])
    is_output = WORK_TYPES[work.type or "other"].is_output
    if is_output and "type" not in corrected:
        if work.not_output:
            is_output = False
        elif own and not authors:
            is_output = not _is_front_matter(work, findings)
    is_superseded = _is_superseded(key, work, context)
    entity = WorkEntity(
        key,
        aliases,
        findings,
        work,
        is_loaded=bool(own),
        authors=authors,
        sources=sorted({one.source for one in own}),
        cited_by=cited_by,
        is_output=is_output and not is_superseded,
        conflicts=find_conflicts(works) if len(works) > 1 else [],
        mentions=[],
        has_pubmed_iri=any(one.pmid and not registry.is_aggregator(one.source) for one in own),
    )
    if edits:
        edits = applicable(len(authors), edits, findings)
        add_links(entity, edits)
    if context.is_linking and own:
        entity.unlinked = unlinked_texts(entity, context)
        apply_matches(entity, context)
    remove_links(entity, edits, context)
    if len(own) > 1:
        set_aside_unresolved(entity, listed, own, context)
    entity.reference_count = max(longest_list(key, own, context), len(entity.work.cites))
    entity.mentions = [*_mentions(entity.work, authors), *other_venues]
    return entity


def _citation_counts(own: list[Work]) -> dict[str, int]:
    """Return each source's citation count, from its best record.

    The user's exports have no reliable date. Counts only grow, so the highest of theirs is taken as the
    latest.
    """
    counts: dict[str, int] = {}
    for one in reversed(own):
        if one.cited_by is not None:
            keeps_highest = registry.only_fills_gaps(one.source) and one.source in counts
            counts[one.source] = max(counts[one.source], one.cited_by) if keeps_highest else one.cited_by
    return counts


def _counting_source(own: list[Work]) -> str:
    """Choose the source whose citation count is the work's.

    An aggregator is preferred, since a registrar counts only the citations from its own members.
    """
    counting = [one.source for one in own if one.cited_by is not None]
    return min(filter(registry.is_aggregator, counting), key=registry.rank_of, default=counting[0])


def _is_superseded(key: str, work: Work, context: Context) -> bool:
    """Say whether another loaded work counts in this one's place: its article, or another version of it."""
    if any(one in context.aliases for one in work.versions):
        return True
    # Among DataCite's own records the test above has chosen one, even if each names another as its original.
    watched = [
        one
        for one in watched_keys(work)
        if one not in work.originals or keys.deposit(one) not in context.aliases
    ]
    return not context.loaded.isdisjoint(set(map(context.canonical, watched)) - {key})


def _with_addresses(work: Work, authors: list[Author], context: Context) -> Work:
    """Drop a work's unassigned addresses if any author has an affiliation, or else apply corrections."""
    if any(author.affiliations for author in authors):
        return replace(work, addresses=())
    meant = map(context.corrected_meaning, work.addresses)
    corrected = tuple(Organization((key,), BY_CORRECTION) for key in meant if key)
    return replace(work, institutions=work.institutions + corrected)


def _is_front_matter(work: Work, findings: list[Finding]) -> bool:
    """Judge a work that has no authors by its title, and leave a finding if that makes it no output."""
    if not has_stock_title(work):
        return False
    reason = "a stock title and no authors, so it is no research output. To count it, set its type"
    findings.append(Finding("noted", "title", work.title or "", reason, work.record))
    return True


def _combine(works: list[Work], findings: list[Finding]) -> Work:
    """Merge the fields of two or more descriptions of one work, which come best first."""
    columns = zip(_FIELDS, zip(*map(astuple, works), strict=True), strict=True)
    values: dict[str, Any] = {name: _first(column) for name, column in columns}
    for field in gathering_fields(Work):
        values[field.name] = gather(field, works)
    paged = next((work for work in works if work.first_page), None)
    if paged and not paged.last_page:
        # Another record's last page belongs with its own first page.
        values["last_page"] = _first(tuple(w.last_page for w in works if w.first_page == paged.first_page))
    if values["reference_texts"]:
        values["reference_texts"] = reference_texts(works)
    if values["terms"]:
        values["terms"] = _without_repeated_headings(values["terms"])
    values["retracted_on"] = _retraction_date(works, findings)
    return Work(**values)


def _without_repeated_headings(terms: tuple[Subject, ...]) -> tuple[Subject, ...]:
    """Drop each MeSH heading that is known by name alone, if another record gives its id."""
    identified = {one.name for one in terms if one.keys[0].startswith("mesh:")}
    return tuple(one for one in terms if not one.keys[0].startswith("heading:") or one.name not in identified)


def _retraction_date(works: list[Work], findings: list[Finding]) -> str | None:
    """Return the earliest date of a retraction that stands, and note any that a source has taken back."""
    retracting = [work for work in retraction_evidence(works) if work.retracted]
    if retracting:
        return min((work.retracted_on for work in retracting if work.retracted_on), default=None)
    for work in works:
        if work.retracted:
            reason = f"a later or fuller record from {work.source} says that it is not retracted"
            findings.append(Finding("dropped", "retracted", "true", reason, work.record))
    return None


def _first(column: tuple[Any, ...]) -> Any:
    """Return the first value that is given, or else the field's empty value."""
    for value in column:
        if value is not None and value != ():
            return value
    return column[0]


def _venue(key: str, own: list[Work], context: Context) -> tuple[Venue | None, list[Venue]]:
    """Choose the venue, and list the other records' descriptions of it or of its series."""
    venues = [work.venue for work in own if work.venue and context.of(work.venue) != key]
    if not venues:
        return None, []
    venue = venues[0]
    if venue.keys[0].startswith("title:") and not venue.series:
        # An identified journal or conference beats a bare title; the platform that hosts a book does not.
        hosts = ("other",) if venue.kind == "repository" else ("repository", "other")
        identified = (one for one in venues if not one.keys[0].startswith("title:"))
        venue = next((one for one in identified if one.kind not in hosts), venue)
    # The series' key is compared as it is written, since the context may be asked only about linked keys.
    same = [
        replace(other, publisher=None)
        for other in venues
        if other is not venue
        and (
            context.of(other) == context.of(venue) or (venue.series and other.keys[0] == venue.series.keys[0])
        )
    ]
    return venue, same


def _funders(work: Work) -> tuple[Organization, ...]:
    """Drop each funder that is known by name alone, if one of that name has an OpenAlex id."""
    if len(work.funders) < 2:
        return work.funders
    identified = {fold(one.name or "") for one in work.funders if one.keys[0].startswith("openalex:")}
    return tuple(
        one
        for one in work.funders
        if not one.keys[0].startswith("funder:") or fold(one.name or "") not in identified
    )


def _mentions(work: Work, authors: list[Author]) -> list[Thing]:
    """List the things that a merged work mentions, which are to have nodes."""
    found = [*things_in(work), *mentioned_licenses(work)]
    if work.grants:
        # A grant whose funder gave way takes its funder from another source's grant, or from its key.
        kept = {funder.keys for funder in work.funders}
        for place, thing in enumerate(found):
            if isinstance(thing, Grant) and thing.funder and thing.funder.keys not in kept:
                found[place] = replace(thing, funder=None)
    for author in authors:
        if author.person.keys:
            found += (author.person, *author.same_person)
        found += author.institutions
    return found
