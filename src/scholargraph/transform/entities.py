"""The second pure step: from an entity's descriptions to its validated triples."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import License
from scholargraph.model.findings import Finding, excerpt
from scholargraph.model.links import nested_things
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.mapping import entity_nodes
from scholargraph.rdf.namespaces import compact
from scholargraph.rdf.terms import Nodes, lines
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.implied_claims import implied_claims
from scholargraph.resolve.merge import merge
from scholargraph.transform.encoding import (
    DescriptionId,
    Encoded,
    decode_description,
    encode,
    encode_description,
    encode_mention,
)
from scholargraph.transform.settings import Settings
from scholargraph.validation.checker import Breach, built_in_checker
from scholargraph.validation.values import lexical

_KINDS = {
    "Person": "people",
    "Organization": "organizations",
    "Venue": "venues",
    "Grant": "grants",
    "Subject": "subjects",
    "Event": "conferences",
}


class MergeInput(Struct, array_like=True, gc=False):
    """What one entity is made from, and what was last made of it."""

    key: str
    aliases: list[str]
    descriptions: list[tuple[bytes, int]]
    """Each encoded description, with the number of records or works that give it."""
    old_ledger: bytes | None = None
    old_triples: bytes = b""
    followers: list["MergeInput"] = []
    """The entities that are joined to it."""


class Built(Struct, gc=False):
    """All that one entity gives. One that is held back has findings and nothing else."""

    entity: WorkEntity | ThingEntity | None = None
    iri: str = ""
    findings: list[Finding] = []
    totals: dict[str, int] = {}
    """What it adds to the graph's totals. It is empty if the entity leaves no trace."""
    nodes: Nodes = {}
    lines: list[str] = []
    mentions: dict[DescriptionId, Encoded] = {}
    """What it mentions, each once however many of a work's authors share it."""
    cites: tuple[str, ...] = ()


def claims_implied_by(works: list[tuple[str, list[bytes]]]) -> list[tuple[str, list[Claim]]]:
    """Find the claims that each work's encoded descriptions imply."""
    return [(key, sorted(implied_claims(list(map(decode_description, bodies))))) for key, bodies in works]


def merged(given: MergeInput, context: Context, settings: Settings) -> WorkEntity | ThingEntity | None:
    """Merge an entity, without making its triples."""
    described = [(decode_description(body), count) for body, count in given.descriptions]
    entity = merge(given.key, given.aliases, described, context)
    if isinstance(entity, WorkEntity) and "abstracts" in settings.omit:
        entity.work = replace(entity.work, abstract=None)
    return entity


def build(given: MergeInput, context: Context, settings: Settings) -> Built:
    """Merge an entity, make its triples, and check them against the shapes."""
    entity = merged(given, context, settings)
    return checked(entity, context, settings) if entity else Built()


def checked(entity: WorkEntity | ThingEntity, context: Context, settings: Settings) -> Built:
    """Make a merged entity's triples, and check them against the shapes."""
    iri = iri_of(entity.key, settings.base_iri)
    nodes = entity_nodes(entity, context, settings.base_iri)
    breaches = built_in_checker().check_entity(nodes)
    findings = _findings(entity, breaches, iri) if breaches or entity.findings else []
    if breaches and any(breach.is_violation for breach in breaches):
        return Built(entity, iri, findings, {"held_back": 1})
    built = Built(entity, iri, findings, {}, nodes, lines(nodes))
    if built.lines or entity.findings:
        built.totals["triples"] = len(built.lines)
        if isinstance(entity, ThingEntity) and entity.is_described and not isinstance(entity.thing, License):
            built.totals[_KINDS[type(entity.thing).__name__]] = 1
    if isinstance(entity, WorkEntity) and entity.is_loaded:
        built.totals |= _work_totals(entity)
        built.cites = entity.work.cites
        for mention in entity.mentions:
            built.mentions.update(_with_nested(encode(mention), context.key_of(mention)))
    return built


@lru_cache(maxsize=20_000)
def _with_nested(body: bytes, key: str) -> dict[DescriptionId, Encoded]:
    """Encode a mention and those inside it. Its bytes are quicker to hash than the description is."""
    mention = decode_description(body)
    inner = (encode_mention(thing, thing.keys[0]) for thing in nested_things(mention))
    return {(one.key, one.digest): one for one in (encode_description(mention, key), *inner)}


def _work_totals(entity: WorkEntity) -> dict[str, int]:
    work = entity.work
    matches = {(link.property, link.match.target) for link in entity.matched_links if link.is_new_to_work}
    totals = {
        "publications": 1,
        "in_several_sources": int(len(entity.sources) > 1),
        "in_both_sources": int("crossref" in entity.sources and "openalex" in entity.sources),
        "authorships": len(entity.authors),
        "citations": len(work.cites),
        "unresolved_references": len(entity.unresolved_references),
        "conflicts": len(entity.conflicts),
        "matches": len(matches),
        "unlinked_affiliations": sum(
            1 for one in entity.authors if one.affiliations and not one.institutions
        ),
        "unlinked_funders": sum(1 for one in work.funders if one.keys[0].startswith("funder:")),
    }
    return {name: count for name, count in totals.items() if count}


def _findings(entity: WorkEntity | ThingEntity, breaches: list[Breach], iri: str) -> list[Finding]:
    record = entity.work.record if isinstance(entity, WorkEntity) and entity.is_loaded else ""
    found = dict.fromkeys((*entity.findings, *(_finding(breach, iri, record) for breach in breaches)))
    return [replace(finding, entity=iri) for finding in found]


def _finding(breach: Breach, iri: str, record: str) -> Finding:
    # A breach on one of the entity's own nodes is named by that node: authorship/…/3.
    value = lexical(breach.value) if breach.value else lexical(breach.focus).removeprefix(iri)
    action = "held back" if breach.is_violation else "warning"
    return Finding(action, compact(breach.path or ""), excerpt(value), breach.message, record)  # type: ignore[arg-type]
