"""Where each of an entity's values came from.

The merge keeps no provenance, which would slow every load. Instead each description is mapped
alone, and a value is credited to the descriptions that give it.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import msgspec
from pyoxigraph import NamedNode

from scholargraph.archive.records import Archive, Stored
from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import NotFoundError
from scholargraph.index.findings import Owner, identity_of
from scholargraph.index.index import Index
from scholargraph.index.merge_inputs import own_records, read_batch
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model import claims, descriptions, keys
from scholargraph.model.descriptions import Description, Override
from scholargraph.model.findings import Finding
from scholargraph.model.links import linked_keys
from scholargraph.model.pasted import as_written
from scholargraph.rdf.iris import has_iri, iri_of
from scholargraph.rdf.mapping import entity_nodes
from scholargraph.rdf.namespaces import TERMS, compact
from scholargraph.rdf.terms import Nodes
from scholargraph.resolve.conflicts import Conflict
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import WorkEntity
from scholargraph.search.results import label_of
from scholargraph.snapshots.findings import with_origin
from scholargraph.snapshots.identifiers import occurs, unknown_identifier
from scholargraph.snapshots.own_values import Value, derived_values, own_values
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.snapshots.staff import Credit, StaffInGraph
from scholargraph.staff.table import stored_tables
from scholargraph.transform.batches import Batch, decode_entity_ledger
from scholargraph.transform.encoding import decode_description
from scholargraph.transform.entities import MergeInput, merged
from scholargraph.transform.joined import Joiner
from scholargraph.transform.settings import Settings
from scholargraph.validation.values import lexical

_FROM_IDENTITY = {TERMS[name] for name in ("owl:sameAs", "kg:openalexId", "bibo:issn")}
_OF_OTHERS = {TERMS["owl:sameAs"], TERMS["owl:differentFrom"]}  # all that a work states of a shared person
_WHEN_ALONE = {TERMS["kg:unresolvedReference"]: TERMS["cito:cites"]}  # what one record by itself would give
_OF_STAFF = ("unit", "membership", "credit", "staff")
_EVIDENCE = {
    claims.OWN: "its own record",
    claims.STATED: "a record that gives both ids",
    claims.IMPLIED: "one work's records in both sources",
    claims.LISTED: "its ROR id and name",
    claims.TOGETHER: "listed together",
    claims.MERGED: "merged by OpenAlex",
    claims.REKEYED: "the funder's other id",
    claims.ALIASED: "Crossref's redirect",
    claims.PARTNER: "its usual partner on works and ISSNs, under the same name",
    claims.SAME: "correction",
}


class Alias(NamedTuple):
    """Another identifier of an entity, with the reason to believe that."""

    id: str
    evidence: str


class Record(NamedTuple):
    """One of an entity's records, as the archive has it."""

    name: str
    form: str
    timestamp: str
    origin: str
    content: Any


@dataclass(frozen=True)
class Trace:
    """One entity, with the source of each value."""

    iri: str
    label: str | None
    state: str
    """One of "in the graph", "held back", "left out by a correction" and "only linked to"."""
    values: list[Value]
    aliases: list[Alias]
    conflicts: list[Conflict]
    findings: list[Finding]
    records: list[Record]
    credits: list[Credit] = field(default_factory=list)
    """For a work, why each unit of its authors is credited with it or is not."""


def show(snapshot: Snapshot, identifier: str) -> Trace:
    """Trace the entity that has an identifier."""
    index, archive = snapshot.with_archive()
    key, base = snapshot.lookup.canonical_key(identifier), snapshot.manifest.base_iri
    if key and snapshot.lookup.is_known(key):
        trace = _trace(index, archive, key)
        staff = StaffInGraph(stored_tables(archive), index, snapshot.store, base)
        aliases = (iri_of(one.id, base) for one in trace.aliases if has_iri(one.id))
        values = [*trace.values, *own_values(snapshot, archive, dict.fromkeys((trace.iri, *aliases)))]
        return replace(trace, values=values, credits=list(staff.credits(trace.iri)))
    written = as_written(identifier)
    for iri in filter(is_iri, (written, iri_of(key, base) if key else "")):
        if found := _trace_without_record(snapshot, archive, iri):
            return found
    if key is None and not is_iri(written):
        raise NotFoundError(
            f"{identifier!r} is not an identifier. Give a DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI."
        )
    raise unknown_identifier(identifier)


def _trace_without_record(snapshot: Snapshot, archive: Archive, iri: str) -> Trace | None:
    """Trace a thing of the user's, or a node of a staff table or of a work."""
    is_staff = iri.startswith(tuple(f"{snapshot.manifest.base_iri}id/{kind}/" for kind in _OF_STAFF))
    values = derived_values(snapshot, iri, "staff table" if is_staff else "derived")
    values += own_values(snapshot, archive, [iri])
    if not (values or occurs(snapshot.store, iri)):
        return None
    is_described = any(snapshot.store.quads_for_pattern(NamedNode(iri), None, None))
    state = "in the graph" if is_described else "only linked to"
    return Trace(iri, label_of(snapshot.store, iri), state, values, [], [], [], [])


def _trace(index: Index, archive: Archive, key: str) -> Trace:
    settings = Settings.of(archive)
    batch = read_batch(index, [key], settings)
    aliases = sorted(alias for _, alias in index.aliases.of_entities([key]))
    given = batch.inputs[0] if batch.inputs else MergeInput(key, aliases, [])
    entity, context = Joiner(batch.context, settings).entity(given)
    described = [decode_description(body) for body, _ in given.descriptions]
    made = sorted(index.claims.about([key, *aliases]))
    stored = own_records(index, archive, key)
    stored += [one for one in _link_corrections(archive, {key, *aliases}, described) if one not in stored]
    values = _values(batch, given, entity_nodes(entity, context, settings.base_iri)) if entity else []
    if (count := index.citations.count_of(key)) is not None:
        after_its_own = sum(1 for one in values if not one.node)
        values.insert(after_its_own, Value("", "kg:localCitationCount", str(count), ("derived",)))
    if given.old_ledger and "held_back" in decode_entity_ledger(given.old_ledger).totals:
        state = "held back"
    elif any(isinstance(one, Override) and one.field == descriptions.LEAVE_OUT for one in described):
        state = "left out by a correction"
    else:
        state = "in the graph" if entity else "only linked to"
    owners: list[Owner] = [
        key,
        *map(identity_of, (key, *aliases, *(claim.weak for claim in made))),
        *(one.number for one in stored),
    ]
    return Trace(
        iri_of(key, settings.base_iri),
        next((one.value for one in values if not one.node and one.property == "rdfs:label"), None),
        state,
        values,
        [Alias(one, _evidence(one, made)) for one in aliases if keys.scheme(one) != "text"]
        + [Alias(one.follower, f"link: {one.method}") for one in index.joins.led_by([key]).values()],
        entity.conflicts if isinstance(entity, WorkEntity) else [],
        [with_origin(archive, *found) for found in index.findings.owned_by(owners)],
        [
            Record(one.record.name, one.record.form or "full", one.stamp, one.origin, json.loads(one.body))
            for one in stored
        ],
    )


def _evidence(alias: str, made: list[claims.Claim]) -> str:
    grades = {claim.grade for claim in made if claim.weak == alias} & _EVIDENCE.keys()
    grades = grades or {claim.grade for claim in made if claim.strong == alias} & _EVIDENCE.keys()
    if alias.startswith("openalex:W") and grades == {claims.IMPLIED}:
        return "OpenAlex's answer for a cited id"
    return "; ".join(_EVIDENCE[grade] for grade in sorted(grades))


def _link_corrections(archive: Archive, members: set[str], described: list[Description]) -> list[Stored]:
    """Find the corrections that join or part this entity, or say what its affiliation texts mean."""
    texts = {key for one in described for key in linked_keys(one) if key.startswith("text:")}
    rows = ((one, corrections.decode_correction(one.body)) for one in archive.of_source(corrections.SOURCE))
    return [
        one
        for one, row in rows
        if row.action not in ("set", "exclude") and ({row.key, row.meaning} & members or row.key in texts)
    ]


def _nodes(batch: Batch, given: MergeInput, context: Context | None = None) -> Nodes:
    entity = merged(given, context or batch.context, batch.settings)
    return entity_nodes(entity, context or batch.context, batch.settings.base_iri) if entity else {}


def _values(batch: Batch, given: MergeInput, nodes: Nodes) -> list[Value]:
    uncorrected = [
        (body, count)
        for body, count in given.descriptions
        if not isinstance(decode_description(body), Override)
    ]
    aliases = {key: value for key, value in batch.context.aliases.items() if not key.startswith("text:")}
    context = msgspec.structs.replace(batch.context, aliases=aliases, is_linking=False)
    unmatched = _nodes(batch, given, msgspec.structs.replace(batch.context, is_linking=False))
    before = _nodes(batch, MergeInput(given.key, given.aliases, uncorrected), context)

    # By node where the node is the same, else by value alone: a source may list authors in another order.
    exact: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    loose: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for body, count in uncorrected:
        description = decode_description(body)
        source = description.record or description.source
        for node, properties in _nodes(
            batch, MergeInput(given.key, given.aliases, [(body, count)]), context
        ).items():
            for predicate, objects in properties.items():
                for value in objects:
                    for credit in (exact[node, predicate, value], loose[predicate, value]):
                        credit[source] = credit.get(source, 0) + (0 if description.record else count)

    found = []
    subject = next(iter(nodes))
    for node, properties in nodes.items():
        if node != subject and properties.keys() <= _OF_OTHERS:
            continue
        for predicate, objects in properties.items():
            for value in objects:
                if (
                    value in nodes
                    and value != subject
                    and predicate not in (TERMS["pro:isHeldBy"], TERMS["dcterms:creator"])
                ):
                    continue  # the link to an own node, which is listed itself
                alone = _WHEN_ALONE.get(predicate, predicate)
                credit = exact.get((node, alone, value)) or loose.get((alone, value), {})
                sources = tuple(_credited(name, mentions) for name, mentions in sorted(credit.items()))
                if value not in unmatched.get(node, {}).get(predicate, ()):
                    sources = ("link",)
                elif value not in before.get(node, {}).get(predicate, ()):
                    sources = (descriptions.BY_CORRECTION,)
                elif predicate in _FROM_IDENTITY and given.aliases:
                    sources = ("identifiers",)
                shown = compact(value) if value[0] == "<" else lexical(value)
                found.append(
                    Value(_node_name(node, subject), compact(predicate), shown, sources or ("derived",))
                )
    return found


def _credited(source: str, mentions: int) -> str:
    if mentions == 1:
        return f"{source} (1 mention)"
    return f"{source} ({mentions} mentions)" if mentions else source


def _node_name(node: str, subject: str) -> str:
    if node == subject:
        return ""
    kind, _, name = node[:-1].split("/")[-3:]
    return f"{kind} {name}"
