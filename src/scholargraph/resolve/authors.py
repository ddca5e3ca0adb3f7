"""One author list from both sources' lists."""

from collections import defaultdict

from msgspec.structs import replace

from scholargraph.cleaning.text import fold, same_person_name
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import Authorship, Organization, Person, Work
from scholargraph.model.findings import Finding
from scholargraph.resolve.alignment import align
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author


def author_lists(ranked: list[Work]) -> tuple[Work | None, Work | None]:
    """The record that gives names and order, and the other source's, which adds to it."""
    listing = [work for work in ranked if work.authors]
    if not listing:
        return None, None
    leading = listing[0]
    if leading.authors_cut:
        leading = next((work for work in listing if len(work.authors) > len(leading.authors)), leading)
    is_openalex = leading.source == "openalex"
    return leading, next((work for work in listing if (work.source == "openalex") != is_openalex), None)


def merge_authors(
    leading: Work | None, other: Work | None, context: Context, findings: list[Finding]
) -> list[Author]:
    if leading is None:
        return []
    others = other.authors if other else ()
    pairs = align(leading.authors, others) if others else {}
    authors = [
        _author(one, others[pairs[position]] if position in pairs else None, context, findings)
        for position, one in enumerate(leading.authors)
    ]
    if other and len(pairs) < len(others):
        for position in sorted(set(range(len(others))) - set(pairs.values())):
            reason = f"matches nobody in the author list from {leading.source}"
            findings.append(Finding("dropped", "author", others[position].byline or "", reason, other.record))
    _part_namesakes(authors, context, findings)
    return authors


def _author(own: Authorship, twin: Authorship | None, context: Context, findings: list[Finding]) -> Author:
    if twin is None:
        author = Author(own.person, own.byline, own.institutions, own.affiliations, own.corresponding)
    else:
        texts = {fold(text): text for text in (*twin.affiliations, *own.affiliations)}
        person, other = _person(own, twin, context, findings)
        author = Author(
            person,
            own.byline or twin.byline,
            own.institutions + twin.institutions,
            tuple(texts.values()),
            own.corresponding or twin.corresponding,
            other,
        )
    for text in author.affiliations:
        if meant := context.aliases.get(keys.named("text", text)):
            author.institutions += (Organization((meant,), "correction"),)
    return author


def _person(
    own: Authorship, twin: Authorship, context: Context, findings: list[Finding]
) -> tuple[Person, Person | None]:
    deposited, profiled = (
        (twin.person, own.person) if own.person.source == "openalex" else (own.person, twin.person)
    )
    if deposited.is_group or not profiled.keys:
        return (deposited if deposited.name or deposited.keys else profiled), None
    if not deposited.keys:
        return profiled, replace(deposited, keys=profiled.keys)
    if context.of(deposited) == context.of(profiled):
        return deposited, profiled
    reason = f"the publisher deposited {keys.value(deposited.keys[0])} for {own.byline}"
    findings.append(Finding("dropped", "author.id", keys.value(profiled.keys[0]), reason))
    return deposited, None


def _part_namesakes(authors: list[Author], context: Context, findings: list[Finding]) -> None:
    """Aliases can bring two differently named authors of one work to one node, as no record alone did."""
    by_person: defaultdict[str, list[Author]] = defaultdict(list)
    for author in authors:
        if author.person.keys:
            by_person[context.of(author.person)].append(author)
    for key, sharing in by_person.items():
        if all(same_person_name(sharing[0].byline or "", other.byline or "") for other in sharing[1:]):
            continue
        reason = "would make one person of differently named authors of this work"
        findings.append(Finding("dropped", "author.id", keys.value(key), reason))
        for author in sharing:
            if author.person.source == "openalex":
                author.person = replace(author.twin or author.person, keys=(), name=author.byline)
                author.twin = None


def reassign(author: Author, key: str | None) -> None:
    """A correction says who this author is, or that the sources' id is not theirs."""
    ids = (key,) if key else ()
    known = author.twin or author.person
    author.person = Person(
        ids, "correction", descriptions.MENTION, name=author.byline, given=known.given, family=known.family
    )
    author.twin = None
