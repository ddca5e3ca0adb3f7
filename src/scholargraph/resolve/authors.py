"""Making one author list from each source's list."""

from collections import defaultdict

from msgspec.structs import replace

from scholargraph.cleaning.text import fold, same_person_name
from scholargraph.loaders import registry
from scholargraph.loaders.source import Role
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import BY_CORRECTION, Authorship, Organization, Person, Work
from scholargraph.model.findings import Finding
from scholargraph.resolve.alignment import align
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author


def author_lists(ranked: list[Work]) -> list[Work]:
    """Choose one record with authors from each source. The first gives the names and the order."""
    listing = [work for work in ranked if work.authors]
    if len(listing) < 2:
        return listing
    leading = listing[0]
    if leading.authors_cut:
        leading = next((work for work in listing if len(work.authors) > len(leading.authors)), leading)
    by_source = {leading.source: leading}
    for work in listing:
        by_source.setdefault(work.source, work)
    return list(by_source.values())


def aligned(lists: list[Work], findings: list[Finding]) -> list[list[Authorship]]:
    """Group each author of the first list with the same author in the others, and note who is left over."""
    leading, *others = lists
    groups = [[author] for author in leading.authors]
    for other in others:
        pairs = align(leading.authors, other.authors)
        for position, theirs in pairs.items():
            groups[position].append(other.authors[theirs])
        reason = f"matches nobody in the author list from {leading.source}"
        for position in sorted(set(range(len(other.authors))) - set(pairs.values())):
            findings.append(
                Finding("dropped", "author", other.authors[position].byline or "", reason, other.record)
            )
    return groups


def merge_authors(lists: list[Work], context: Context, findings: list[Finding]) -> list[Author]:
    """Merge the lists that `author_lists` chose."""
    if not lists:
        return []
    authors = [_author(group, context, findings) for group in aligned(lists, findings)]
    _part_conflated(authors, context, findings)
    return authors


def _author(group: list[Authorship], context: Context, findings: list[Finding]) -> Author:
    """Merge what the sources say of one author. The leading source's authorship comes first."""
    own = group[0]
    author = Author(own.person, own.byline, own.institutions, own.affiliations, own.corresponding)
    author.printed = own.person
    if len(group) > 1:
        _choose_person(author, [one.person for one in group], context, findings)
        named = next((one for one in group if one.byline), own)
        if registry.only_fills_gaps(own.person.source):
            # One export may have only initials where the next has full names, so the longest wins.
            named = max(group, key=lambda one: len(fold(one.byline or "")))
            if not author.person.keys:
                author.person = named.person
        author.byline, author.printed = named.byline, named.person
        author.institutions = tuple(institution for one in group for institution in one.institutions)
        texts = {fold(text): text for one in reversed(group) for text in one.affiliations}
        author.affiliations = tuple(texts.values())
        author.corresponding = any(one.corresponding for one in group)
    for text in author.affiliations:
        if meant := context.corrected_meaning(text):
            author.institutions += (Organization((meant,), BY_CORRECTION),)
    return author


def _choose_person(author: Author, people: list[Person], context: Context, findings: list[Finding]) -> None:
    """Decide which source's person an author is, and note each id that disagrees.

    An id that came with the work outranks an aggregator's, which outranks one from the user's files.
    """
    author.person, *others = sorted(
        people, key=lambda one: (registry.only_fills_gaps(one.source), registry.is_aggregator(one.source))
    )
    for other in others:
        chosen = author.person
        if chosen.is_group or not other.keys:
            if not chosen.name and not chosen.keys:
                author.person = other
        elif not chosen.keys:
            author.person = other
            author.same_person += (replace(chosen, keys=other.keys),)
        elif context.of(chosen) == context.of(other):
            author.same_person += (other,)
        else:
            reason = f"{_giver(chosen)} {keys.value(chosen.keys[0])} for {author.byline}"
            findings.append(Finding("dropped", "author.id", keys.value(other.keys[0]), reason))


def _giver(person: Person) -> str:
    """Return the words with which a finding says where a person's id came from."""
    source = registry.BY_NAME[person.source]
    return "the publisher deposited" if source.role is Role.REGISTRAR else f"{source.title} gives"


def _part_conflated(authors: list[Author], context: Context, findings: list[Finding]) -> None:
    """Drop an aggregator's ids where aliases would make one person of two differently named authors."""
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
            if registry.is_aggregator(author.person.source):
                author.person = replace(_fullest_name(author), keys=(), name=author.byline)
                author.same_person = ()


def _fullest_name(author: Author) -> Person:
    """Pick the description that splits the name into given and family, if any does."""
    described = (*author.same_person, author.person)
    return next((one for one in described if one.family), described[0])


def reassign(author: Author, key: str | None) -> None:
    """Apply a correction that says who an author is, or that the sources' id is not theirs."""
    ids = (key,) if key else ()
    known = _fullest_name(author)
    author.person = Person(
        ids, BY_CORRECTION, descriptions.MENTION, name=author.byline, given=known.given, family=known.family
    )
    author.same_person = ()
