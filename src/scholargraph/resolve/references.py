"""Making one list of references from sources that name the cited works by different identifiers.

Crossref lists DOIs, and OpenAlex and PubMed their own ids. Until something says which DOI an id has, two such
lists cannot be united without counting most references twice.
"""

from msgspec.structs import replace

from scholargraph.loaders import registry
from scholargraph.model import keys
from scholargraph.model.descriptions import Strings, Work
from scholargraph.model.fields import fields_of
from scholargraph.model.findings import Finding
from scholargraph.resolve.context import Context
from scholargraph.resolve.current_values import current_on
from scholargraph.resolve.entities import WorkEntity

# The sources that cite by ids of their own, with how those keys begin.
_CITING_BY_ID = {"pubmed": "pmid:", "openalex": "openalex:"}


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
    """Return the length of a work's longest list of references, or else a count that a record states."""
    aliases = context.aliases
    current = current_on(fields_of(Work)["cites"], own)
    current += [one for one in own if one.reference_texts and registry.only_fills_gaps(one.source)]
    lengths = [
        len({aliases.get(cited, cited) for cited in work.cites} - {key}) + len(work.reference_texts)
        for work in current
    ]
    return max(lengths, default=0) or next((work.reference_count for work in own if work.reference_count), 0)


def reference_texts(ranked: list[Work]) -> Strings:
    """Choose the texts of a work's references, from one record alone so that none is there twice.

    That is the best record with a list, other than an aggregator's, which has only ids. Of the user's files,
    one that has DOIs goes first.
    """
    listing = [
        work
        for work in current_on(fields_of(Work)["reference_texts"], ranked)
        if work.reference_texts or (work.cites and not registry.is_aggregator(work.source))
    ]
    from_services = [work for work in listing if not registry.only_fills_gaps(work.source)]
    best = from_services or sorted(listing, key=lambda work: not work.cites)
    return best[0].reference_texts if best else ()


def set_aside_unresolved(entity: WorkEntity, listed: Strings, own: list[Work], context: Context) -> None:
    """Move the ids that may repeat another citation from `cites` to `unresolved_references`.

    These are PubMed's and OpenAlex's ids. `listed` has the keys as the sources give them. An id stays if its
    work is known to have no DOI, or if its source's list is known to hold every work that is cited in another
    way.
    """
    aliases, current = context.aliases, set(listed)
    matched = {link.match.target for link in entity.matched_links}
    for source, start in _CITING_BY_ID.items():
        work = entity.work
        theirs = {
            aliases.get(cited, cited): cited
            for one in own
            if one.source == source
            for cited in one.cites
            if cited in current
        }
        if not theirs or all(cited in theirs for cited in work.cites):
            continue
        unresolved = {
            cited: None
            for cited in work.cites
            if cited.startswith(start)
            and cited in theirs
            and theirs[cited] not in context.without_doi
            and cited not in matched
        }
        entity.unresolved_references += tuple(unresolved)
        entity.work = replace(work, cites=tuple(cited for cited in work.cites if cited not in unresolved))
