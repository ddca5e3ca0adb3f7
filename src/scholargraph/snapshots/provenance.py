"""Where each of an entity's values came from.

The merge keeps no provenance, which would slow every load. Instead each description is mapped
alone, and a value is credited to the descriptions that give it.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from scholargraph.archive.records import Archive, Stored
from scholargraph.index.index import EACH, Index, as_json
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model import claims, descriptions, keys
from scholargraph.model.descriptions import Description, Override
from scholargraph.model.findings import Finding
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.mapping import entity_nodes
from scholargraph.rdf.namespaces import TERMS, compact
from scholargraph.rdf.terms import Nodes
from scholargraph.resolve.context import Context, links
from scholargraph.resolve.entities import Conflict, WorkEntity
from scholargraph.transform.batches import Job, decode_entity_ledger
from scholargraph.transform.contributions import unfile
from scholargraph.transform.entities import Task, merged
from scholargraph.transform.settings import Settings
from scholargraph.update import merge as worklist
from scholargraph.validation.values import lexical

_FROM_IDENTITY = {TERMS[name] for name in ("owl:sameAs", "kg:openalexId", "bibo:issn")}
_EVIDENCE = {
    claims.OWN: "its own record",
    claims.STATED: "a record that gives both ids",
    claims.INFERRED: "one work's records in both sources",
    claims.LISTED: "its ROR id and name",
    claims.TOGETHER: "listed together",
    claims.MERGED: "merged by OpenAlex",
    claims.REKEYED: "the funder's other id",
    claims.ALIASED: "Crossref's redirect",
    claims.SAME: "correction",
}


class Value(NamedTuple):
    node: str
    """Empty for the entity itself; else one of its own nodes, such as "authorship 3"."""
    property: str
    value: str
    sources: tuple[str, ...]


class Alias(NamedTuple):
    id: str
    evidence: str


class Record(NamedTuple):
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
    """"in the graph", "held back", "left out by a correction" or "only linked to"."""
    values: list[Value]
    aliases: list[Alias]
    conflicts: list[Conflict]
    findings: list[Finding]
    records: list[Record]


def trace(index: Index, archive: Archive, key: str) -> Trace:
    settings = Settings.of(archive)
    job = worklist.job(index, [key], settings)
    aliases = index.column("SELECT key FROM aliases WHERE canonical = ? ORDER BY key", key)
    task = job.tasks[0] if job.tasks else Task(key, aliases, [])
    entity = merged(task, job.context, settings)
    described = [unfile(body) for body, _ in task.descriptions]
    made = _claims(index, [key, *aliases])
    stored = [
        *worklist.own_records(index, archive, key),
        *_link_corrections(archive, {key, *aliases}, described),
    ]
    values = _values(job, task, _nodes(job, task)) if entity else []
    if (count := index.one("SELECT count FROM cited WHERE key = ?", key)) is not None:
        values.append(Value("", "kg:localCitationCount", str(count), ("derived",)))
    if task.old_ledger and "held_back" in decode_entity_ledger(task.old_ledger).tally:
        state = "held back"
    elif any(isinstance(one, Override) and one.field == descriptions.LEAVE_OUT for one in described):
        state = "left out by a correction"
    else:
        state = "in the graph" if entity else "only linked to"
    owners = [
        key,
        *("=" + one for one in (key, *aliases, *(c.weak for c in made))),
        *(one.number for one in stored),
    ]
    return Trace(
        iri_of(key, settings.base_iri),
        next((one.value for one in values if not one.node and one.property == "rdfs:label"), None),
        state,
        values,
        [Alias(one, _evidence(one, made)) for one in aliases if keys.scheme(one) != "text"],
        entity.conflicts if isinstance(entity, WorkEntity) else [],
        [with_origin(archive, *found) for found in index.findings(f"owner IN {EACH}", as_json(owners))],
        [
            Record(one.record.name, one.record.form or "full", one.stamp, one.origin, json.loads(one.body))
            for one in stored
        ],
    )


def with_origin(archive: Archive, owner: int | str, finding: Finding) -> Finding:
    if isinstance(owner, int):
        return msgspec.structs.replace(finding, origin=archive.origin(owner))
    records = archive.find(*finding.record.split(":", 1)) if finding.record else []
    return msgspec.structs.replace(finding, origin=records[0].origin) if records else finding


def _claims(index: Index, members: list[str]) -> list[claims.Claim]:
    listed = as_json(members)
    sql = f"SELECT weak, strong, grade, label FROM claims WHERE weak IN {EACH} OR strong IN {EACH}"
    return [claims.Claim(*row) for row in index.db.execute(sql, (listed, listed))]


def _evidence(alias: str, made: list[claims.Claim]) -> str:
    grades = {claim.grade for claim in made if claim.weak == alias} & _EVIDENCE.keys()
    grades = grades or {claim.grade for claim in made if claim.strong == alias} & _EVIDENCE.keys()
    return "; ".join(_EVIDENCE[grade] for grade in sorted(grades))


def _link_corrections(archive: Archive, members: set[str], described: list[Description]) -> list[Stored]:
    """The corrections that join or part this entity, or say what its affiliation texts mean."""
    texts = {key for one in described for key in links(one) if key.startswith("text:")}
    rows = ((one, corrections.decode_correction(one.body)) for one in archive.of_source(corrections.SOURCE))
    return [
        one
        for one, row in rows
        if row.action not in ("set", "exclude") and ({row.key, row.meaning} & members or row.key in texts)
    ]


def _nodes(job: Job, task: Task, context: Context | None = None) -> Nodes:
    entity = merged(task, context or job.context, job.settings)
    return entity_nodes(entity, context or job.context, job.settings.base_iri) if entity else {}


def _values(job: Job, task: Task, nodes: Nodes) -> list[Value]:
    uncorrected = [
        (body, count) for body, count in task.descriptions if not isinstance(unfile(body), Override)
    ]
    aliases = {key: value for key, value in job.context.aliases.items() if not key.startswith("text:")}
    context = msgspec.structs.replace(job.context, aliases=aliases, is_linking=False)
    unmatched = _nodes(job, task, msgspec.structs.replace(job.context, is_linking=False))
    before = _nodes(job, Task(task.key, task.aliases, uncorrected), context)

    # By node where the node is the same, else by value alone: a source may list authors in another order.
    exact: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    loose: defaultdict[tuple[str, ...], dict[str, int]] = defaultdict(dict)
    for body, count in uncorrected:
        description = unfile(body)
        source = description.record or description.source
        for node, properties in _nodes(job, Task(task.key, task.aliases, [(body, count)]), context).items():
            for predicate, objects in properties.items():
                for value in objects:
                    for credit in (exact[node, predicate, value], loose[predicate, value]):
                        credit[source] = credit.get(source, 0) + (0 if description.record else count)

    found = []
    subject = next(iter(nodes))
    for node, properties in nodes.items():
        for predicate, objects in properties.items():
            for value in objects:
                if (
                    value in nodes
                    and value != subject
                    and predicate not in (TERMS["pro:isHeldBy"], TERMS["dcterms:creator"])
                ):
                    continue  # the link to an own node, which is listed itself
                credit = exact.get((node, predicate, value)) or loose.get((predicate, value), {})
                sources = tuple(
                    f"{name} ({n} mention{'s' * (n > 1)})" if n else name
                    for name, n in sorted(credit.items())
                )
                if value not in unmatched.get(node, {}).get(predicate, ()):
                    sources = ("link",)
                elif value not in before.get(node, {}).get(predicate, ()):
                    sources = ("correction",)
                elif predicate in _FROM_IDENTITY and task.aliases:
                    sources = ("identifiers",)
                shown = compact(value) if value[0] == "<" else lexical(value)
                found.append(
                    Value(_node_name(node, subject), compact(predicate), shown, sources or ("derived",))
                )
    return found


def _node_name(node: str, subject: str) -> str:
    if node == subject:
        return ""
    kind, _, name = node[:-1].split("/")[-3:]
    return f"{kind} {name}"
