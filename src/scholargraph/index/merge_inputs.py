"""Gathering from the index all that some entities are made from."""

from collections import Counter

from scholargraph.archive.records import Archive, Stored
from scholargraph.index.descriptions import DescriptionRow
from scholargraph.index.index import Index
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Work, watched_keys
from scholargraph.resolve.context import Context
from scholargraph.transform import encoding
from scholargraph.transform.batches import Batch
from scholargraph.transform.encoding import decode_description
from scholargraph.transform.entities import MergeInput
from scholargraph.transform.settings import Settings


def read_batch(index: Index, entities: list[str], settings: Settings) -> Batch:
    """Read the inputs and the context of some canonical keys, leaving out those that nothing is known of."""
    inputs = {key: MergeInput(key, [], []) for key in entities}
    for key, alias in index.aliases.of_entities(entities):
        inputs[key].aliases.append(alias)
    rows = index.descriptions.of_entities(entities)
    for row in rows:
        inputs[row.entity].descriptions.append((row.body, row.references))
    for old in index.entities.among(entities):
        inputs[old.key].old_ledger, inputs[old.key].old_triples = old.ledger, old.triples
    known = [one for one in inputs.values() if one.descriptions or one.old_ledger]
    return Batch(settings, _context(index, entities, rows), known)


def _context(index: Index, entities: list[str], rows: list[DescriptionRow]) -> Context:
    context = Context(index.aliases.among_links(row.links for row in rows if row.links))
    # Only a work with several records can have a reference twice.
    records = Counter(row.entity for row in rows if row.flags & encoding.OWN_WORK)
    context.without_doi = index.aliases.without_doi_among_links(
        row.links for row in rows if row.links and records[row.entity] > 1
    )
    watching = (decode_description(row.body) for row in rows if row.flags & encoding.WATCHES)
    watched = {
        context.canonical(key) for one in watching if isinstance(one, Work) for key in watched_keys(one)
    }
    if watched:
        flags = index.descriptions.flags(list(watched))
        context.loaded = {key for key in flags if encoding.is_loaded(flags[key])}
    for first, second in index.claims.kept_apart():
        context.apart |= {(first, second), (second, first)}
    if index.texts.is_linking():
        context.is_linking, context.matches = True, index.texts.matches_of(entities)
    return context


def own_records(index: Index, archive: Archive, key: str) -> list[Stored]:
    """List the records that are about an entity, and the corrections to its fields."""
    described = [decode_description(row.body) for row in index.descriptions.of_entities([key])]
    names = sorted({one.record for one in described if one.level <= descriptions.PARTIAL})
    return [one for name in names for one in archive.find(*name.split(":", 1)) if one.record.kind != "merge"]
