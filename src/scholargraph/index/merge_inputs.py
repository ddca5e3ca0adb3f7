"""Gathering from the index all that some entities are made from."""

from collections import Counter

from scholargraph.archive.records import Archive, Stored
from scholargraph.index.descriptions import DescriptionRow
from scholargraph.index.index import Index
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Work, watched_keys
from scholargraph.model.joins import PEOPLE, Join
from scholargraph.resolve.context import Context
from scholargraph.transform import encoding
from scholargraph.transform.batches import Batch
from scholargraph.transform.encoding import decode_description
from scholargraph.transform.entities import MergeInput
from scholargraph.transform.settings import Settings


def read_batch(index: Index, entities: list[str], settings: Settings) -> Batch:
    """Read the inputs and the context of some canonical keys, leaving out those that nothing is known of."""
    led = index.joins.led_by(entities)
    inputs = {key: MergeInput(key, [], []) for key in (*entities, *led)}
    for key, alias in index.aliases.of_entities(list(inputs)):
        inputs[key].aliases.append(alias)
    rows = index.descriptions.of_entities(list(inputs))
    for row in rows:
        inputs[row.entity].descriptions.append((row.body, row.references))
    for old in index.entities.among(entities):
        inputs[old.key].old_ledger, inputs[old.key].old_triples = old.ledger, old.triples
    for key, join in sorted(led.items()):
        inputs[join.leader].followers.append(MergeInput(key, inputs[key].aliases, inputs[key].descriptions))
    known = [one for key in entities if (one := inputs[key]).descriptions or one.old_ledger]
    return Batch(settings, _context(index, list(inputs), rows, led), known)


def _context(index: Index, entities: list[str], rows: list[DescriptionRow], led: dict[str, Join]) -> Context:
    context = Context(index.aliases.among_links(row.links for row in rows if row.links))
    # Only a work with several records can have a reference twice.
    records = Counter(row.entity for row in rows if row.flags & encoding.OWN_WORK)
    records.update(key for join in led.values() for key in (join.follower, join.leader))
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
    context.apart = index.claims.kept_apart()
    if index.texts.is_linking():
        context.is_linking, context.matches = True, index.texts.matches_of(entities)
        _add_joins(index, entities, rows, context)
    return context


def _add_joins(index: Index, entities: list[str], rows: list[DescriptionRow], context: Context) -> None:
    context.joining = index.joins.kinds()
    if index.joins.has_any():
        matches = (one for by_text in context.matches.values() for some in by_text.values() for one in some)
        context.joins = index.joins.among_links(row.links for row in rows if row.links)
        context.joins |= index.joins.among(
            {*entities, *context.aliases.values(), *(one.target for one in matches)}
        )
    if PEOPLE in context.joining:
        context.people = index.signatures.matches_of(entities)


def own_records(index: Index, archive: Archive, key: str) -> list[Stored]:
    """List the records that are about an entity, and the corrections to its fields."""
    rows = index.descriptions.of_entities([key, *index.joins.led_by([key])])
    described = [decode_description(row.body) for row in rows]
    names = sorted({one.record for one in described if one.level <= descriptions.PARTIAL})
    return [one for name in names for one in archive.find(*name.split(":", 1)) if one.record.kind != "merge"]
