"""The second pure step: from an entity's descriptions to its validated triples."""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Work
from scholargraph.model.findings import Finding, excerpt
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.mapping import entity_nodes
from scholargraph.rdf.namespaces import compact
from scholargraph.rdf.terms import Nodes, lines
from scholargraph.resolve.context import Context, nested
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.implied_claims import inferred_claims
from scholargraph.resolve.merge import merge
from scholargraph.transform.contributions import Filed, Reference, encode, file, file_mention, unfile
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


class Task(Struct, array_like=True, gc=False):
    key: str
    aliases: list[str]
    descriptions: list[tuple[bytes, int]]
    old_ledger: bytes | None = None
    old_triples: bytes | None = None


class Built(Struct, gc=False):
    """All that one entity gives. One that is held back has findings and nothing else."""

    entity: WorkEntity | ThingEntity | None = None
    iri: str = ""
    findings: list[Finding] = []
    tally: dict[str, int] = {}
    """What it adds to the graph's totals. Empty if it leaves no trace."""
    nodes: Nodes = {}
    lines: list[str] = []
    mentions: dict[Reference, Filed] = {}
    """Each once, however many of a work's authors share it."""
    cites: tuple[str, ...] = ()


def infer_claims(works: list[tuple[str, list[bytes]]]) -> list[tuple[str, list[Claim]]]:
    return [(key, sorted(inferred_claims([unfile(body) for body in bodies]))) for key, bodies in works]


def merged(task: Task, context: Context, settings: Settings) -> WorkEntity | ThingEntity | None:
    entity = merge(
        task.key, task.aliases, [(unfile(body), count) for body, count in task.descriptions], context
    )
    if isinstance(entity, WorkEntity) and "abstracts" in settings.omit:
        entity.work = replace(entity.work, abstract=None)
    return entity


def build(task: Task, context: Context, settings: Settings) -> Built:
    entity = merged(task, context, settings)
    if entity is None:
        return Built()
    iri = iri_of(task.key, settings.base_iri)
    nodes = entity_nodes(entity, context, settings.base_iri)
    breaches = built_in_checker().check_entity(nodes)
    findings = _findings(entity, breaches, iri) if breaches or entity.findings else []
    if breaches and any(breach.is_violation for breach in breaches):
        return Built(entity, iri, findings, {"held_back": 1})
    built = Built(entity, iri, findings, {}, nodes, lines(nodes))
    if built.lines or entity.findings:
        built.tally["triples"] = len(built.lines)
        if isinstance(entity, ThingEntity) and entity.is_described:
            built.tally[_KINDS[type(entity.thing).__name__]] = 1
    if isinstance(entity, WorkEntity) and entity.is_loaded:
        built.tally |= _work_tally(entity)
        built.cites = entity.work.cites
        for mention in entity.mentions:
            built.mentions.update(_with_nested(encode(mention), context.filed_key(mention)))
    return built


@lru_cache(maxsize=20_000)
def _with_nested(encoded: bytes, key: str) -> dict[Reference, Filed]:
    """Encoding a description and hashing that is quicker than hashing the description."""
    mention = unfile(encoded)
    filed = [file(mention, key), *(file_mention(inner, inner.keys[0]) for inner in nested(mention))]
    return {(one.key, one.digest): one for one in filed}


def _work_tally(entity: WorkEntity) -> dict[str, int]:
    work: Work = entity.work
    return {
        "publications": 1,
        "in_both_sources": int("crossref" in entity.sources and "openalex" in entity.sources),
        "authorships": len(entity.authors),
        "citations": len(work.cites),
        "conflicts": len(entity.conflicts),
        "matches": len({(mark.property, mark.match.target) for mark in entity.marks if mark.is_new_to_work}),
        "unlinked_affiliations": sum(
            bool(one.affiliations) and not one.institutions for one in entity.authors
        ),
        "unlinked_funders": sum(one.keys[0].startswith("funder:") for one in work.funders),
    }


def _findings(entity: WorkEntity | ThingEntity, breaches: list[Breach], iri: str) -> list[Finding]:
    record = entity.work.record if isinstance(entity, WorkEntity) and entity.is_loaded else ""
    found = dict.fromkeys((*entity.findings, *(_finding(breach, iri, record) for breach in breaches)))
    return [replace(finding, entity=iri) for finding in found]


def _finding(breach: Breach, iri: str, record: str) -> Finding:
    # A breach on one of the entity's own nodes is named by that node: authorship/…/3.
    value = lexical(breach.value) if breach.value else lexical(breach.focus).removeprefix(iri)
    action = "held back" if breach.is_violation else "warning"
    return Finding(action, compact(breach.path or ""), excerpt(value), breach.message, record)  # type: ignore[arg-type]
