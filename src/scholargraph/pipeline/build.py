"""The second pure step: from an entity's descriptions to the change in its validated triples."""

from collections import Counter
from functools import lru_cache

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from scholargraph.linking.candidates import candidate
from scholargraph.model import keys
from scholargraph.model.claims import Claim
from scholargraph.model.compression import compress, decompress
from scholargraph.model.descriptions import Organization, Thing, Work
from scholargraph.model.findings import Finding, excerpt
from scholargraph.model.matches import text_key
from scholargraph.pipeline.filing import Filed, Reference, encode, file, file_mention, unfile
from scholargraph.pipeline.settings import Settings
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.mapping import entity_nodes
from scholargraph.rdf.namespaces import compact
from scholargraph.rdf.terms import Nodes, lines
from scholargraph.resolve.context import Context, nested
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.inference import inferred_claims
from scholargraph.resolve.merge import merge
from scholargraph.search.documents import Document, affected_by, documents_in
from scholargraph.validation.checker import Breach, built_in_checker
from scholargraph.validation.values import lexical

_SMALL = 700
_KINDS = {
    "Person": "people",
    "Organization": "organisations",
    "Venue": "venues",
    "Grant": "grants",
    "Subject": "subjects",
    "Event": "conferences",
}


class EntityLedger(Struct, array_like=True, gc=False):
    """What an entity added to the index beside its triples, so that it can be taken out again."""

    tally: dict[str, int] = {}
    mentions: list[Reference] = []
    cites: tuple[str, ...] = ()


class Task(Struct, array_like=True, gc=False):
    key: str
    aliases: list[str]
    descriptions: list[tuple[bytes, int]]
    old_ledger: bytes | None = None
    old_triples: bytes | None = None


class Job(Struct, array_like=True):
    settings: Settings
    context: Context
    tasks: list[Task]


class Changes(Struct, array_like=True):
    """What a job changes, in the graph and in the index."""

    added: bytes = b""
    removed: list[str] = []
    entities: list[tuple[str, str, bytes, bytes]] = []
    """Key, IRI, ledger and triples."""
    gone: list[str] = []
    rewritten: list[str] = []
    """The keys that had findings or triples before."""
    findings: list[tuple[str, Finding]] = []
    mentions: list[tuple[Filed, int]] = []
    unmentions: list[tuple[Reference, int]] = []
    citations: dict[str, int] = field(default_factory=Counter)
    publications: list[tuple[str, bool]] = []
    """Keys that became, or ceased to be, publications in the graph."""
    tally: dict[str, int] = field(default_factory=Counter)
    documents: bytes = b""
    """For the search index: the documents of the new entities, encoded."""
    retold: list[str] = []
    """Likewise: the IRIs whose documents have changed."""
    candidates: list[tuple[str, bool, bytes]] = []
    """While linking is on: the key of each, whether it is a work, and what the matchers should know."""
    unlinked: list[tuple[str, int, str, str, str]] = []
    """Likewise: a work, and the id, kind, text and key of something in it to match."""


decode_changes = msgspec.msgpack.Decoder(Changes).decode
decode_entity_ledger = msgspec.msgpack.Decoder(EntityLedger).decode
_decode_job = msgspec.msgpack.Decoder(Job).decode
_NOTHING = EntityLedger()


def infer_claims(works: list[tuple[str, list[bytes]]]) -> list[tuple[str, list[Claim]]]:
    return [(key, sorted(inferred_claims([unfile(body) for body in bodies]))) for key, bodies in works]


def merged(task: Task, context: Context, settings: Settings) -> WorkEntity | ThingEntity | None:
    entity = merge(
        task.key, task.aliases, [(unfile(body), count) for body, count in task.descriptions], context
    )
    if isinstance(entity, WorkEntity) and "abstracts" in settings.omit:
        entity.work = replace(entity.work, abstract=None)
    return entity


def _packed(triples: bytes) -> bytes:
    # Most entities are a few lines, which take longer to compress than to write.
    return compress(triples) if len(triples) > _SMALL else triples


def stored_lines(triples: bytes | None) -> list[str]:
    # Not splitlines(), which also breaks at separators that a literal may hold.
    text = decompress(triples) if triples and not triples.startswith(b"<") else triples or b""
    return [line + "\n" for line in text.decode().split("\n")[:-1]]


def build_entities(encoded_job: bytes) -> bytes:
    job = _decode_job(encoded_job)
    builder = _Builder(job)
    for task in job.tasks:
        builder.build(task)
    return encode(builder.finish())


class _Builder:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._changes = Changes()
        self._added: list[bytes] = []
        self._documents: list[Document] = []
        self._filed: dict[Reference, Filed] = {}
        self._mentions: Counter[Reference] = Counter()
        self._citations: Counter[str] = Counter()
        self._tally: Counter[str] = Counter()

    def build(self, task: Task) -> None:
        changes, key = self._changes, task.key
        entity = merged(task, self._job.context, self._job.settings)
        iri = iri_of(key, self._job.settings.base_iri) if entity else ""
        nodes = entity_nodes(entity, self._job.context, self._job.settings.base_iri) if entity else {}
        new_lines, ledger = self._validated(entity, nodes, iri) if entity else ([], _NOTHING)
        text = "".join(new_lines).encode()
        if ledger is not _NOTHING:
            changes.entities.append((key, iri, encode(ledger), _packed(text)))
        if entity and self._job.context.is_linking:
            self._offer(entity, task, is_held_back="held back" in ledger.tally)
        old = _NOTHING
        if task.old_ledger is None:
            self._added.append(text)
            self._documents += documents_in(nodes) if text else ()
        else:
            old = decode_entity_ledger(task.old_ledger)
            before = set(stored_lines(task.old_triples))
            added, removed = [line for line in new_lines if line not in before], before.difference(new_lines)
            self._added.append("".join(added).encode())
            changes.removed += removed
            changes.retold += affected_by((*added, *removed))
            changes.rewritten.append(key)
            if ledger is _NOTHING:
                changes.gone.append(key)
            self._mentions.subtract(old.mentions)
            self._citations.subtract(old.cites)
            self._tally.subtract(old.tally)
        if ledger.mentions or ledger.cites:
            self._mentions.update(ledger.mentions)
            self._citations.update(ledger.cites)
        for name, count in ledger.tally.items():
            self._tally[name] += count
        if ("publications" in ledger.tally) != ("publications" in old.tally):
            changes.publications.append((key, "publications" in ledger.tally))

    def _offer(self, entity: WorkEntity | ThingEntity, task: Task, *, is_held_back: bool) -> None:
        is_work = isinstance(entity, WorkEntity)
        is_organisation = isinstance(entity, ThingEntity) and isinstance(entity.thing, Organization)
        described = [(unfile(body), count) for body, count in task.descriptions] if is_organisation else []
        if not is_held_back and (found := candidate(entity, described, self._job.context)):
            self._changes.candidates.append((entity.key, is_work, encode(found)))
        for kind, text in entity.unlinked if isinstance(entity, WorkEntity) else ():
            id = int(keys.digest(f"{kind} {text}")[:15], 16) + 1
            self._changes.unlinked.append((entity.key, id, kind, text, text_key(kind, text)))

    def _validated(
        self, entity: WorkEntity | ThingEntity, nodes: Nodes, iri: str
    ) -> tuple[list[str], EntityLedger]:
        breaches = built_in_checker().check_entity(nodes)
        if breaches or entity.findings:
            record = entity.work.record if isinstance(entity, WorkEntity) and entity.is_loaded else ""
            findings = dict.fromkeys(
                (*entity.findings, *(_finding(breach, iri, record) for breach in breaches))
            )
            self._changes.findings += [(entity.key, replace(finding, entity=iri)) for finding in findings]
        if any(breach.is_violation for breach in breaches):
            return [], EntityLedger({"held back": 1})
        found = lines(nodes)
        if not found and not entity.findings:
            return [], _NOTHING
        if isinstance(entity, ThingEntity):
            kind = {_KINDS[type(entity.thing).__name__]: 1} if entity.is_described else {}
            return found, EntityLedger({"triples": len(found), **kind})
        if not entity.is_loaded:
            return found, EntityLedger({"triples": len(found)})
        return found, EntityLedger(
            _work_tally(entity, len(found)), self._file(entity.mentions), entity.work.cites
        )

    def _file(self, mentions: list[Thing]) -> list[Reference]:
        """A work's mentions, each once however many of its authors share it."""
        context, filed = self._job.context, {}
        for mention in mentions:
            filed.update(_with_nested(encode(mention), context.filed_key(mention)))
        self._filed.update(filed)
        return list(filed)

    def finish(self) -> Changes:
        changes = self._changes
        changes.added = b"".join(self._added)
        changes.mentions = [(self._filed[one], count) for one, count in self._mentions.items() if count > 0]
        changes.unmentions = [(one, -count) for one, count in self._mentions.items() if count < 0]
        changes.citations = {key: count for key, count in self._citations.items() if count}
        changes.documents = encode(self._documents)
        changes.tally = dict(self._tally)
        return changes


@lru_cache(maxsize=20_000)
def _with_nested(encoded: bytes, key: str) -> dict[Reference, Filed]:
    """Encoding a description and hashing that is quicker than hashing the description."""
    mention = unfile(encoded)
    filed = [file(mention, key), *(file_mention(inner, inner.keys[0]) for inner in nested(mention))]
    return {(one.key, one.digest): one for one in filed}


def _work_tally(entity: WorkEntity, triples: int) -> dict[str, int]:
    work: Work = entity.work
    return {
        "triples": triples,
        "publications": 1,
        "in both sources": int("crossref" in entity.sources and "openalex" in entity.sources),
        "authorships": len(entity.authors),
        "citations": len(work.cites),
        "conflicts": len(entity.conflicts),
        "matches": len({(mark.property, mark.match.target) for mark in entity.marks if mark.is_new_to_work}),
        "unlinked affiliations": sum(
            bool(one.affiliations) and not one.institutions for one in entity.authors
        ),
        "unlinked funders": sum(one.keys[0].startswith("funder:") for one in work.funders),
    }


def _finding(breach: Breach, iri: str, record: str) -> Finding:
    # A breach on one of the entity's own nodes is named by that node: authorship/…/3.
    value = lexical(breach.value) if breach.value else lexical(breach.focus).removeprefix(iri)
    action = "held back" if breach.is_violation else "warning"
    return Finding(action, compact(breach.path or ""), excerpt(value), breach.message, record)  # type: ignore[arg-type]
