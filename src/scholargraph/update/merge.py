"""Which entities must be merged again, and what the index has on each."""

import json
from collections.abc import Iterator

from scholargraph.archive.records import Archive, Stored
from scholargraph.index.index import EACH, Index, as_json
from scholargraph.model import descriptions
from scholargraph.model.claims import DIFFERENT
from scholargraph.model.keys import OF_WORKS
from scholargraph.model.matches import Match
from scholargraph.resolve.context import WATCH, Context
from scholargraph.transform import contributions as filing
from scholargraph.transform.batches import Job
from scholargraph.transform.entities import Task
from scholargraph.transform.settings import Settings

_WORKS_IN_JOB = 300
_OTHERS_IN_JOB = 1500

# Each of the keys in a JSON array, as `entity`, with itself and each of its aliases as `key`.
_MEMBERS = """
WITH wanted (entity) AS (SELECT value FROM json_each(?)),
members (entity, key) AS (
    SELECT entity, entity FROM wanted WHERE entity NOT IN (SELECT key FROM aliases)
    UNION ALL SELECT entity, key FROM wanted CROSS JOIN aliases ON canonical = entity
)
"""
_DESCRIBED = "members m CROSS JOIN descriptions d ON d.key = m.key AND d.count > 0"


def collect_dirty(index: Index) -> None:
    """Turn touched keys into dirty entities."""
    index.db.execute(
        "INSERT OR IGNORE INTO dirty SELECT coalesce(canonical, key) "
        "FROM (SELECT key FROM touched GROUP BY key) LEFT JOIN aliases USING (key) ORDER BY 1"
    )
    index.db.execute("DELETE FROM touched")


def mark_watchers(index: Index) -> None:
    """A preprint stops being output when its article is loaded, and starts again when that goes."""
    if not index.is_new:
        index.db.execute(
            "INSERT INTO touched SELECT d.key FROM "
            "(SELECT key FROM dirty UNION ALL SELECT a.key FROM dirty CROSS JOIN aliases a ON "
            "canonical = dirty.key) m "
            "CROSS JOIN links l ON l.target = ? || m.key CROSS JOIN descriptions d ON d.id = l.description",
            (WATCH,),
        )
        collect_dirty(index)


def _flags(index: Index, keys: list[str]) -> dict[str, int]:
    """For each entity, the flags of all its descriptions."""
    flags: dict[str, int] = {}
    for key, some in index.db.execute(
        f"{_MEMBERS} SELECT entity, flags FROM {_DESCRIBED} WHERE flags", (as_json(keys),)
    ):
        flags[key] = flags.get(key, 0) | some
    return flags


def _dirty(index: Index, size: int, condition: str = "1") -> Iterator[list[str]]:
    last = ""
    while keys := index.column(f"SELECT key FROM dirty WHERE key > ? AND {condition} LIMIT ?", last, size):
        yield keys
        last = keys[-1]


_MAYBE_WORK = "(" + " OR ".join(f"key GLOB '{start}*'" for start in OF_WORKS) + ")"


def inference_batches(index: Index) -> Iterator[list[tuple[str, list[bytes]]]]:
    batch: dict[str, list[bytes]] = {}
    for keys in _dirty(index, _WORKS_IN_JOB, _MAYBE_WORK):
        wanted = as_json([key for key, flags in _flags(index, keys).items() if filing.can_infer(flags)])
        for key, body in index.db.execute(
            f"{_MEMBERS} SELECT entity, body FROM {_DESCRIBED} WHERE flags", (wanted,)
        ):
            batch.setdefault(key, []).append(body)
        if len(batch) >= _WORKS_IN_JOB:
            yield list(batch.items())
            batch = {}
    if batch:
        yield list(batch.items())


def count_dirty(index: Index, *, works: bool) -> int:
    return int(index.one(f"SELECT count(*) FROM dirty WHERE {_MAYBE_WORK if works else 1}"))


def jobs(index: Index, settings: Settings, *, works: bool) -> Iterator[bytes]:
    """Encoded jobs for the dirty entities that may be works, or for all. They cease to be dirty."""
    for keys in _dirty(index, _WORKS_IN_JOB if works else _OTHERS_IN_JOB, _MAYBE_WORK if works else "1"):
        index.db.execute(f"DELETE FROM dirty WHERE key IN {EACH}", (as_json(keys),))
        yield filing.encode(job(index, keys, settings))


def job(index: Index, keys: list[str], settings: Settings) -> Job:
    listed = (as_json(keys),)
    tasks = {key: Task(key, [], []) for key in keys}
    for key, alias in index.db.execute(
        f"SELECT canonical, key FROM aliases WHERE canonical IN {EACH}", listed
    ):
        tasks[key].aliases.append(alias)
    arrays = []
    for key, body, count, links in index.db.execute(
        f"{_MEMBERS} SELECT entity, body, count, links FROM {_DESCRIBED}", listed
    ):
        tasks[key].descriptions.append((body, count))
        if links:
            arrays.append(links[1:-1])
    for key, ledger, triples in index.db.execute(
        f"SELECT key, ledger, triples FROM entities WHERE key IN {EACH}", listed
    ):
        tasks[key].old_ledger, tasks[key].old_triples = ledger, triples
    wanted = [task for task in tasks.values() if task.descriptions or task.old_ledger]
    context = _context(index, "[" + ",".join(arrays) + "]")
    if index.one("SELECT 1 FROM linking"):
        context.is_linking = True
        for kind, text, matches in index.db.execute(
            "SELECT kind, t.text, matches FROM text_uses u CROSS JOIN texts t ON id = u.text WHERE "
            f"work IN {EACH} AND matches NOT NULL",
            listed,
        ):
            context.matches.setdefault(kind, {})[text] = [Match(*one) for one in json.loads(matches)]
    return Job(settings, context, wanted)


def _context(index: Index, links: str) -> Context:
    aliases = dict(
        index.db.execute(
            "SELECT a.key, canonical FROM json_each(?) CROSS JOIN aliases a ON a.key = value", (links,)
        )
    )
    context = Context(aliases)
    if f'"{WATCH}' in links:
        watched = index.column(
            "SELECT substr(value, 2) FROM json_each(?) WHERE substr(value, 1, 1) = ?", links, WATCH
        )
        flags = _flags(index, list({context.canonical(key) for key in watched}))
        context.loaded = {key for key, found in flags.items() if filing.is_loaded(found)}
    for first, second in index.db.execute(
        "SELECT coalesce(a.canonical, weak), coalesce(b.canonical, strong) FROM claims "
        f"LEFT JOIN aliases a ON a.key = weak LEFT JOIN aliases b ON b.key = strong WHERE grade = {DIFFERENT}"
    ):
        context.apart |= {(first, second), (second, first)}
    return context


def own_records(index: Index, archive: Archive, key: str) -> list[Stored]:
    """The records that are about this entity, and the corrections to its fields."""
    tasks = job(index, [key], Settings()).tasks
    described = [filing.unfile(body) for task in tasks for body, _ in task.descriptions]
    names = sorted({one.record for one in described if one.level <= descriptions.PARTIAL})
    return [one for name in names for one in archive.find(*name.split(":", 1)) if one.record.kind != "merge"]
