"""A job builds a batch of entities in a worker process, and says how they differ from the store's."""

from collections import Counter

import msgspec
from msgspec import Struct, field

from scholargraph.formats.compression import compress, decompress
from scholargraph.linking.candidates import candidate
from scholargraph.model import keys
from scholargraph.model.descriptions import Organization
from scholargraph.model.findings import Finding
from scholargraph.model.matches import text_key
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.search.documents import Document, affected_by, documents_in
from scholargraph.transform.contributions import Filed, Reference, encode, unfile
from scholargraph.transform.entities import Built, Task, build
from scholargraph.transform.settings import Settings

_SMALL = 700


class EntityLedger(Struct, array_like=True, gc=False):
    """What an entity added to the index beside its triples, so that it can be taken out again."""

    tally: dict[str, int] = {}
    mentions: list[Reference] = []
    cites: tuple[str, ...] = ()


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


def _packed(triples: bytes) -> bytes:
    # Most entities are a few lines, which take longer to compress than to write.
    return compress(triples) if len(triples) > _SMALL else triples


def _stored_lines(triples: bytes | None) -> list[str]:
    # Not splitlines(), which also breaks at separators that a literal may hold.
    text = decompress(triples) if triples and not triples.startswith(b"<") else triples or b""
    return [line + "\n" for line in text.decode().split("\n")[:-1]]


def run_job(encoded_job: bytes) -> bytes:
    job = _decode_job(encoded_job)
    changes = _Gathering(job)
    for task in job.tasks:
        changes.add(task)
    return encode(changes.finish())


class _Gathering:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._changes = Changes()
        self._added: list[bytes] = []
        self._documents: list[Document] = []
        self._filed: dict[Reference, Filed] = {}
        self._mentions: Counter[Reference] = Counter()
        self._citations: Counter[str] = Counter()
        self._tally: Counter[str] = Counter()

    def add(self, task: Task) -> None:
        changes, key = self._changes, task.key
        built = build(task, self._job.context, self._job.settings)
        text, mentions = "".join(built.lines).encode(), list(built.mentions)
        if built.tally:
            ledger = encode(EntityLedger(built.tally, mentions, built.cites))
            changes.entities.append((key, built.iri, ledger, _packed(text)))
        if built.entity and self._job.context.is_linking:
            self._offer(built.entity, task, is_held_back="held_back" in built.tally)
        was_publication = False
        if task.old_ledger is None:
            self._added.append(text)
            self._documents += documents_in(built.nodes)
        else:
            old = decode_entity_ledger(task.old_ledger)
            self._replace(task, old, built)
            was_publication = "publications" in old.tally
        if ("publications" in built.tally) != was_publication:
            changes.publications.append((key, not was_publication))
        if built.findings:
            changes.findings += [(key, finding) for finding in built.findings]
        if mentions or built.cites:
            self._filed.update(built.mentions)
            self._mentions.update(mentions)
            self._citations.update(built.cites)
        for name, count in built.tally.items():
            self._tally[name] += count

    def _replace(self, task: Task, old: EntityLedger, built: Built) -> None:
        changes, before = self._changes, set(_stored_lines(task.old_triples))
        added, removed = [line for line in built.lines if line not in before], before.difference(built.lines)
        self._added.append("".join(added).encode())
        changes.removed += removed
        changes.retold += affected_by((*added, *removed))
        changes.rewritten.append(task.key)
        if not built.tally:
            changes.gone.append(task.key)
        self._mentions.subtract(old.mentions)
        self._citations.subtract(old.cites)
        self._tally.subtract(old.tally)

    def _offer(self, entity: WorkEntity | ThingEntity, task: Task, *, is_held_back: bool) -> None:
        is_work = isinstance(entity, WorkEntity)
        is_organisation = isinstance(entity, ThingEntity) and isinstance(entity.thing, Organization)
        described = [(unfile(body), count) for body, count in task.descriptions] if is_organisation else []
        if not is_held_back and (found := candidate(entity, described, self._job.context)):
            self._changes.candidates.append((entity.key, is_work, encode(found)))
        for kind, text in entity.unlinked if isinstance(entity, WorkEntity) else ():
            id = int(keys.digest(f"{kind} {text}")[:15], 16) + 1
            self._changes.unlinked.append((entity.key, id, kind, text, text_key(kind, text)))

    def finish(self) -> Changes:
        changes = self._changes
        changes.added = b"".join(self._added)
        changes.mentions = [(self._filed[one], count) for one, count in self._mentions.items() if count > 0]
        changes.unmentions = [(one, -count) for one, count in self._mentions.items() if count < 0]
        changes.citations = {key: count for key, count in self._citations.items() if count}
        changes.documents = encode(self._documents)
        changes.tally = dict(self._tally)
        return changes
