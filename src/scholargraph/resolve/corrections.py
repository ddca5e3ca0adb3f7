"""Applying the user's corrections to a merged work."""

from typing import Any

from msgspec.structs import replace

from scholargraph.model import keys
from scholargraph.model.descriptions import BY_CORRECTION, Edit, Grant, Organization, Override, Venue, Work
from scholargraph.model.findings import Finding
from scholargraph.model.matches import FUNDER
from scholargraph.resolve.authors import reassign
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import NO_SUCH_FIELD, Author, WorkEntity


def set_fields(work: Work, authors: list[Author], corrected: dict[str, Any], findings: list[Finding]) -> Work:
    """Return a work with its corrected fields set. Corrections to authors change `authors` in place."""
    for field, value in corrected.items():
        position = int(field.removeprefix("author_")) if field.startswith("author_") else 0
        if 0 < position <= len(authors):
            reassign(authors[position - 1], value)
        elif field == "venue":
            work = replace(work, venue=value and Venue((value,), BY_CORRECTION))
        elif field == "publisher":
            work = replace(work, publisher=value and Organization((value,), BY_CORRECTION))
        elif field in Work.__struct_fields__ or field == "name":
            work = replace(work, **{"title" if field == "name" else field: value})
        else:
            findings.append(Finding("dropped", field, str(value), NO_SUCH_FIELD))
    return work


def add_links(entity: WorkEntity, edits: list[Override]) -> None:
    """Apply the edits that add a link. They come before matching, which then need not make it."""
    for edit in edits:
        work, key = entity.work, str(edit.value)
        author = entity.authors[edit.position - 1] if edit.position else None
        if edit.field == Edit.ADD_FUNDER:
            entity.work = replace(
                work, funders=(*work.funders, Organization((key,), BY_CORRECTION, is_funder=True))
            )
        elif edit.field == Edit.ADD_INSTITUTION and author:
            author.institutions += (Organization((key,), BY_CORRECTION),)
        elif edit.field == Edit.ADD_INSTITUTION:
            entity.work = replace(
                work, institutions=(*work.institutions, Organization((key,), BY_CORRECTION))
            )
        elif edit.field == Edit.SHARE_AUTHOR and author and not author.person.keys:
            reassign(author, key)
            author.is_joined = True


def remove_links(entity: WorkEntity, edits: list[Override], context: Context) -> None:
    """Apply the edits that remove a link, whether a source or a match made it."""
    for edit in edits:
        key = context.canonical(str(edit.value))
        if edit.field == Edit.REMOVE_FUNDER:
            was_there = _remove_funder(entity, key, context)
        elif edit.field == Edit.REMOVE_INSTITUTION:
            was_there = _remove_institution(entity, key, edit.position, context)
        else:
            continue
        if not was_there:
            reason = "the work does not name it, so nothing was removed. It may name one of its units"
            entity.findings.append(Finding("noted", edit.field, keys.value(key), reason, edit.record))


def _remove_funder(entity: WorkEntity, key: str, context: Context) -> bool:
    """Remove a funder and its grants from a work, and say whether the work named that funder."""

    def is_its_grant(grant: Grant) -> bool:
        if grant.funder is None:
            return False
        funder = context.of(grant.funder)
        matches = context.matches.get(FUNDER, {}) if (FUNDER, grant.funder.name) in entity.unlinked else {}
        return key in (funder, *(match.target for match in matches.get(grant.funder.name or "", ())))

    work = entity.work
    funders = _without(key, work.funders, context)
    entity.work = replace(
        work, funders=funders, grants=tuple(one for one in work.grants if not is_its_grant(one))
    )
    _unmark(entity, "frapo:hasFundingAgency", key, 0)
    return funders != work.funders


def _remove_institution(entity: WorkEntity, key: str, position: int, context: Context) -> bool:
    """Remove an institution from one author, or at position 0 from the whole work.

    Returns whether it was there.
    """
    work, was_there = entity.work, False
    for author in [entity.authors[position - 1]] if position else entity.authors:
        kept = _without(key, author.institutions, context)
        was_there |= kept != author.institutions
        author.institutions = kept
    if not position:
        entity.work = replace(work, institutions=_without(key, work.institutions, context))
    _unmark(entity, "kg:institution", key, position)
    return was_there or entity.work.institutions != work.institutions


def _without(key: str, organizations: tuple[Organization, ...], context: Context) -> tuple[Organization, ...]:
    return tuple(one for one in organizations if context.of(one) != key)


def _unmark(entity: WorkEntity, property: str, key: str, position: int) -> None:
    """Drop the matches that made a link which has now been removed."""
    entity.matched_links = [
        link
        for link in entity.matched_links
        if (link.property, link.match.target) != (property, key) or position not in (0, link.position)
    ]


def applicable(author_count: int | None, edits: list[Override], findings: list[Finding]) -> list[Override]:
    """Select the edits that can apply to an entity, and leave a finding for each of the others.

    `author_count` is None for an entity that is not a work. Such a one can only be parted from another.
    """
    fitting = []
    for edit in edits:
        if author_count is None:
            fits = edit.field == Edit.PART and edit.position == 0
        else:
            fits = edit.position <= author_count
        if fits:
            fitting.append(edit)
        else:
            target = keys.value(str(edit.value))
            findings.append(Finding("dropped", edit.field, target, NO_SUCH_FIELD, edit.record))
    return fitting
