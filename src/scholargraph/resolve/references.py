"""Making one list of references from sources that name the cited works by different identifiers.

Crossref lists DOIs and OpenAlex its own ids. Until something says which DOI an id has, the two lists cannot
be united without counting most references twice.
"""

from msgspec.structs import replace

from scholargraph.model import keys
from scholargraph.model.descriptions import Strings, Work
from scholargraph.model.fields import fields_of
from scholargraph.model.findings import Finding
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import WorkEntity
from scholargraph.resolve.versions import current_on

_OPENALEX = "openalex:"


def cited_works(key: str, listed: Strings, context: Context, findings: list[Finding]) -> Strings:
    """Return the canonical key of each listed work, once, and without the citing work's own."""
    aliases = context.aliases
    cites = {aliases.get(cited, cited): cited for cited in listed}
    if itself := cites.pop(key, None):
        findings.append(
            Finding("dropped", "reference", keys.value(itself), "the work cites itself under another id")
        )
    return tuple(cites)


def longest_list(key: str, own: list[Work], context: Context) -> int:
    """Count the references in the longest list that a work's records give, or state the length of."""
    aliases = context.aliases
    lengths = [
        len({aliases.get(cited, cited) for cited in work.cites} - {key}) + len(work.reference_texts)
        for work in current_on(fields_of(Work)["cites"], own)
    ]
    return max(lengths, default=0) or next((work.reference_count for work in own if work.reference_count), 0)


def set_aside_unresolved(entity: WorkEntity, listed: Strings, context: Context) -> None:
    """Move the OpenAlex ids that may repeat one of the work's DOIs out of its citations.

    `listed` has the keys as the sources give them. An id stays if its work is known to have no DOI, or if
    OpenAlex's list is known to hold every work that is cited in another way.
    """
    work, aliases = entity.work, context.aliases
    by_id = {aliases.get(cited, cited): cited for cited in listed if cited.startswith(_OPENALEX)}
    if not by_id or all(cited in by_id for cited in work.cites):
        return
    matched = {link.match.target for link in entity.matched_links}
    unresolved = {
        cited: None
        for cited in work.cites
        if cited.startswith(_OPENALEX)
        and cited in by_id
        and by_id[cited] not in context.without_doi
        and cited not in matched
    }
    entity.unresolved_references = tuple(unresolved)
    entity.work = replace(work, cites=tuple(cited for cited in work.cites if cited not in unresolved))
