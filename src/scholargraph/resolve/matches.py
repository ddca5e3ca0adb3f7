"""Applying matches to a merged work. They add to what the sources say, and never replace it."""

from collections.abc import Iterator

from msgspec.structs import replace

from scholargraph.model.descriptions import BY_CORRECTION, Organization
from scholargraph.model.matches import AFFILIATION, CORRECTION, FUNDER, REFERENCE, Match
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author, MatchedLink, WorkEntity

SOURCE = "link"
"""The `source` of a mention that a match made."""


def unlinked_texts(entity: WorkEntity, context: Context) -> list[tuple[str, str]]:
    """List the kind and text of each thing that could be matched. Call it before `apply_matches`."""
    found = [
        (AFFILIATION, text) for author in entity.authors for text in _unlinked_affiliations(author, context)
    ]
    found += [(AFFILIATION, text) for text in _unlinked_addresses(entity, context)]
    found += [
        (FUNDER, funder.name)
        for funder in entity.work.funders
        if funder.name and _is_unlinked(funder, context)
    ]
    found += [(REFERENCE, text) for text in entity.work.reference_texts]
    return list(dict.fromkeys(found))


def apply_matches(entity: WorkEntity, context: Context) -> None:
    """Add the links that a work's matched affiliations, funders and references give it."""
    _match_affiliations(entity, context)
    _match_funders(entity, context)
    _match_references(entity, context)


def _unlinked_affiliations(author: Author, context: Context) -> list[str]:
    """List an author's affiliations that no source and no correction has linked."""
    if any(institution.source != BY_CORRECTION for institution in author.institutions):
        return []
    return [text for text in author.affiliations if not context.corrected_meaning(text)]


def _unlinked_addresses(entity: WorkEntity, context: Context) -> list[str]:
    return [text for text in entity.work.addresses if not context.corrected_meaning(text)]


def _is_unlinked(funder: Organization, context: Context) -> bool:
    return context.of(funder).startswith("funder:")


def _matches(context: Context, kind: str, text: str | None) -> Iterator[Match]:
    return iter(context.matches.get(kind, {}).get(text or "", ()))


def _match_affiliations(entity: WorkEntity, context: Context) -> None:
    given = (*entity.work.institutions, *(one for author in entity.authors for one in author.institutions))
    asserted = set(map(context.of, given))
    for position, author in enumerate(entity.authors, 1):
        own = set(map(context.of, author.institutions))
        for text in _unlinked_affiliations(author, context):
            for match in _matches(context, AFFILIATION, text):
                if match.target not in own:
                    author.institutions += (Organization((match.target,), SOURCE),)
                    entity.matched_links.append(
                        MatchedLink("kg:institution", text, match, position, match.target not in asserted)
                    )
    for text in _unlinked_addresses(entity, context):
        for match in _matches(context, AFFILIATION, text):
            if match.target not in asserted:
                asserted.add(match.target)
                institutions = (*entity.work.institutions, Organization((match.target,), SOURCE))
                entity.work = replace(entity.work, institutions=institutions)
                entity.matched_links.append(MatchedLink("kg:institution", text, match))


def _match_funders(entity: WorkEntity, context: Context) -> None:
    work = entity.work
    asserted = set(map(context.of, work.funders))
    replaced = {}
    for funder in work.funders:
        if not _is_unlinked(funder, context):
            continue
        for match in _matches(context, FUNDER, funder.name):
            replaced[funder] = Organization((match.target,), SOURCE, is_funder=True)
            if match.target not in asserted:
                entity.matched_links.append(MatchedLink("frapo:hasFundingAgency", funder.name or "", match))
    if replaced:
        entity.work = replace(work, funders=tuple(replaced.get(funder, funder) for funder in work.funders))


def _match_references(entity: WorkEntity, context: Context) -> None:
    work = entity.work
    found = [(text, match) for text in work.reference_texts for match in _matches(context, REFERENCE, text)]
    known = {entity.key, *work.cites}
    new = [(text, match) for text, match in found if match.target not in known]
    corrected = {match.target for _, match in new if match.method == CORRECTION}
    entity.matched_links += [
        MatchedLink("cito:cites", text, match) for text, match in new if match.target not in corrected
    ]
    if new:
        entity.work = replace(
            work, cites=tuple(dict.fromkeys((*work.cites, *(match.target for _, match in new))))
        )
