"""Building a batch of entities in a worker process, and finding how they differ from the store's."""

from collections import Counter
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from scholargraph.joining.traits import AnyTraits, block_of
from scholargraph.linking.candidates import Publication, candidate
from scholargraph.linking.references import blocks_of_work
from scholargraph.model import keys
from scholargraph.model.descriptions import Organization
from scholargraph.model.findings import Finding
from scholargraph.model.matches import text_key
from scholargraph.rdf.terms import split_lines
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.search.documents import Document, affected_by, documents_in
from scholargraph.transform.encoding import DescriptionId, Encoded, decode_description, encode, short_hash
from scholargraph.transform.entities import Built, MergeInput, build
from scholargraph.transform.joined import Joiner
from scholargraph.transform.settings import Settings


class EntityLedger(Struct, array_like=True, gc=False):
    """What an entity added to the index beside its triples, so that it can be taken out again."""

    totals: dict[str, int] = {}
    mentions: list[DescriptionId] = []
    cites: tuple[str, ...] = ()


class Batch(Struct, array_like=True):
    """Some entities to build, with all that building them needs."""

    settings: Settings
    context: Context
    inputs: list[MergeInput]


class EntityRow(NamedTuple):
    """A built entity, as the index keeps it."""

    key: str
    iri_hash: int
    ledger: bytes
    triples: bytes


class CandidateRow(NamedTuple):
    """An entity that a text could be matched to, as the index keeps it."""

    key: str
    body: bytes
    blocks: list[int] | None
    """The `short_hash` of each of a work's blocking keys, or None for an organisation."""


class TextUse(NamedTuple):
    """One work's use of a text that could be matched."""

    work: str
    id: int
    kind: str
    text: str
    key: str
    """The key by which a correction knows the text."""


class SignatureRow(NamedTuple):
    """One authorship's signature, as the index keeps it."""

    key: str
    work: str
    block: int
    person: str | None
    body: bytes


class Diff(Struct, array_like=True):
    """What a batch changes, in the graph and in the index."""

    new: list[EntityRow] = []
    """The entities that the store did not have. All their triples are to be added."""
    changed: list[EntityRow] = []
    replaced: list[str] = []
    """The keys of the entities that the store had. Those that are not in `changed` have gone."""
    added: list[str] = []
    """The lines that the replaced entities have gained."""
    removed: list[str] = []
    findings: list[tuple[str, Finding]] = []
    more_mentions: list[tuple[Encoded, int]] = []
    fewer_mentions: list[tuple[DescriptionId, int]] = []
    citations: dict[str, int] = field(default_factory=dict)
    """By how much each cited key's count has changed."""
    publications: list[tuple[str, bool]] = []
    """The keys that have become, or ceased to be, publications in the graph."""
    totals: dict[str, int] = field(default_factory=dict)
    documents: bytes = b""
    """The search documents of the new entities, encoded."""
    document_count: int = 0
    changed_documents: list[str] = []
    """The IRIs in replaced entities whose search documents have changed."""
    candidates: list[CandidateRow] = []
    """What texts could be matched to. Like `text_uses`, it is empty while linking is off."""
    text_uses: list[TextUse] = []
    traits: list[AnyTraits] = []
    """What could have a twin. Like `signatures`, it has only the kinds that are joined."""
    signatures: list[SignatureRow] = []


decode_diff = msgspec.msgpack.Decoder(Diff).decode
decode_entity_ledger = msgspec.msgpack.Decoder(EntityLedger).decode
_decode_batch = msgspec.msgpack.Decoder(Batch).decode


def build_batch(encoded: bytes) -> bytes:
    """Turn an encoded `Batch` into an encoded `Diff`."""
    batch = _decode_batch(encoded)
    differ = _Differ(batch)
    for given in batch.inputs:
        differ.add(given)
    return encode(differ.finish())


class _Differ:
    def __init__(self, batch: Batch) -> None:
        self._context, self._settings = batch.context, batch.settings
        self._joiner = Joiner(batch.context, batch.settings)
        self._diff = Diff()
        self._documents: list[Document] = []
        self._encoded: dict[DescriptionId, Encoded] = {}
        self._mentions: Counter[DescriptionId] = Counter()
        self._citations: Counter[str] = Counter()
        self._totals: Counter[str] = Counter()

    def add(self, given: MergeInput) -> None:
        diff, key = self._diff, given.key
        built = build(given, self._context, self._settings)
        if built.entity and self._context.is_linking:
            self._offer_for_matching(built.entity, given, is_held_back="held_back" in built.totals)
            built = self._joined(given, built)
        mentions = list(built.mentions)
        if built.totals:
            ledger = encode(EntityLedger(built.totals, mentions, built.cites))
            row = EntityRow(key, short_hash(built.iri), ledger, "".join(built.lines).encode())
            (diff.new if given.old_ledger is None else diff.changed).append(row)
        was_publication = False
        if given.old_ledger is None:
            self._documents += documents_in(built.nodes)
        else:
            old = decode_entity_ledger(given.old_ledger)
            self._replace(given, old, built)
            was_publication = "publications" in old.totals
        if ("publications" in built.totals) != was_publication:
            diff.publications.append((key, not was_publication))
        if built.findings:
            diff.findings += [(key, finding) for finding in built.findings]
        if mentions or built.cites:
            self._encoded.update(built.mentions)
            self._mentions.update(mentions)
            self._citations.update(built.cites)
        for name, count in built.totals.items():
            self._totals[name] += count

    def _replace(self, given: MergeInput, old: EntityLedger, built: Built) -> None:
        before = set(split_lines(given.old_triples))
        added = [line for line in built.lines if line not in before]
        removed = before.difference(built.lines)
        self._diff.replaced.append(given.key)
        self._diff.added += added
        self._diff.removed += removed
        self._diff.changed_documents += affected_by((*added, *removed))
        self._mentions.subtract(old.mentions)
        self._citations.subtract(old.cites)
        self._totals.subtract(old.totals)

    def _offer_for_matching(
        self, entity: WorkEntity | ThingEntity, given: MergeInput, *, is_held_back: bool
    ) -> None:
        described = []
        if isinstance(entity, WorkEntity):
            for kind, text in entity.unlinked:
                id = int(keys.digest(f"{kind} {text}")[:15], 16) + 1
                self._diff.text_uses.append(TextUse(entity.key, id, kind, text, text_key(kind, text)))
        elif isinstance(entity.thing, Organization):
            described = [(decode_description(body), count) for body, count in given.descriptions]
        if is_held_back:
            return
        if traits := self._joiner.traits(given, entity):
            self._diff.traits.append(traits)
        if found := candidate(entity, described, self._context):
            blocks = (
                sorted(set(map(short_hash, blocks_of_work(found))))
                if isinstance(found, Publication)
                else None
            )
            self._diff.candidates.append(CandidateRow(entity.key, encode(found), blocks))

    def _joined(self, given: MergeInput, alone: Built) -> Built:
        built, signatures = self._joiner.build(given, alone)
        self._diff.signatures += [
            SignatureRow(
                keys.author(one.work, one.position),
                one.work,
                block_of(one.name.short),
                one.person,
                encode(one),
            )
            for one in signatures
        ]
        return built

    def finish(self) -> Diff:
        diff = self._diff
        diff.more_mentions = [(self._encoded[id], count) for id, count in self._mentions.items() if count > 0]
        diff.fewer_mentions = [(id, -count) for id, count in self._mentions.items() if count < 0]
        diff.citations = {key: count for key, count in self._citations.items() if count}
        diff.documents, diff.document_count = encode(self._documents), len(self._documents)
        diff.totals = dict(self._totals)
        return diff
