"""The descriptions of each key, and which of them link to which keys.

Equal descriptions share a row with a reference count, so an institution that a million works
mention has a handful of rows. Links are kept as short hashes, so a search by them may find a
description too many, and never one too few.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from scholargraph.index.compression import Compression
from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeyList
from scholargraph.model.links import linked_keys
from scholargraph.transform.encoding import (
    OWN_WORK,
    DescriptionId,
    Encoded,
    decode_description,
    short_hash,
    unpack_hashes,
)

SCHEMA = """
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    digest INTEGER NOT NULL,
    count INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    links BLOB,
    body BLOB NOT NULL
);
CREATE UNIQUE INDEX descriptions_by_key ON descriptions (key, digest);
CREATE INDEX descriptions_unused ON descriptions (id) WHERE count = 0;

-- `descriptions.links` the other way round.
CREATE TABLE links (target INTEGER, description INTEGER, PRIMARY KEY (target, description)) WITHOUT ROWID;
"""

# The descriptions of each entity in a JSON array, under its own key or one of its aliases.
_OF_ENTITIES = """
    WITH wanted (entity) AS (SELECT value FROM json_each(?)),
    members (entity, key) AS (
        SELECT entity, entity FROM wanted WHERE entity NOT IN (SELECT key FROM aliases)
        UNION ALL
        SELECT entity, key FROM wanted CROSS JOIN aliases ON canonical = entity
    )
    SELECT entity, {columns}
    FROM members CROSS JOIN descriptions ON descriptions.key = members.key AND count > 0
"""


class DescriptionRow(NamedTuple):
    """One description of an entity."""

    entity: str
    references: int
    flags: int
    links: bytes | None
    body: bytes


class Descriptions:
    """Every description, under its key."""

    def __init__(self, db: Database, compression: Compression) -> None:
        self._db, self._compression = db, compression
        # Each batch of works mentions many of the same things again.
        self._compressed_thing = lru_cache(20_000)(partial(compression.compress, "things"))
        self._last_linked = self._last_id()
        """The id up to which `links` has the descriptions."""

    def change_counts(
        self, more: list[tuple[Encoded, int]], fewer: list[tuple[DescriptionId, int]]
    ) -> set[str]:
        """Add and take away references to descriptions, and return the keys that they describe."""
        upsert = """
            INSERT INTO descriptions (key, digest, flags, links, body, count) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (key, digest) DO UPDATE SET count = count + excluded.count
        """
        rows = [
            (key, digest, flags, links, self._compressed(key, flags, body), count)
            for (key, digest, flags, links, body), count in more
        ]
        self._db.run_many(upsert, sorted(rows))
        self._db.run_many(
            "UPDATE descriptions SET count = count - ? WHERE key = ? AND digest = ?",
            [(count, key, digest) for (key, digest), count in fewer],
        )
        return {row[0] for row in rows} | {key for (key, _), _ in fewer}

    def _compressed(self, key: str, flags: int, body: bytes) -> bytes:
        if flags & OWN_WORK:
            return self._compression.compress("works", key, body)
        return self._compressed_thing(key, body)

    def of_entities(self, entities: list[str]) -> list[DescriptionRow]:
        """List the descriptions of these canonical keys and their aliases."""
        decompress = self._compression.decompress
        rows = self._db.run(_OF_ENTITIES.format(columns="count, flags, links, body"), as_json(entities))
        return [
            DescriptionRow(key, count, flags, links, decompress(body))
            for key, count, flags, links, body in rows
        ]

    def flags(self, entities: list[str]) -> dict[str, list[int]]:
        """Return the flags of each entity's descriptions, leaving out those that have none."""
        found: dict[str, list[int]] = {}
        for key, flags in self._db.run(
            _OF_ENTITIES.format(columns="flags") + "WHERE flags", as_json(entities)
        ):
            found.setdefault(key, []).append(flags)
        return found

    def add_linking_to(self, targets: Iterable[str], keys: KeyList) -> None:
        """Add to `keys` the key of each description that may link to one of the targets."""
        sql = f"""
            INSERT INTO {keys.table}
            SELECT key FROM links CROSS JOIN descriptions ON id = description WHERE target IN {EACH}
        """
        self._db.run(sql, as_json(list(map(short_hash, targets))))

    def refer_to(self, key: str) -> bool:
        """Say whether any description is of this key, or links to it."""
        if self._db.one("SELECT 1 FROM descriptions WHERE key = ?", key):
            return True
        sql = "SELECT body FROM links CROSS JOIN descriptions ON id = description WHERE target = ?"
        bodies = (self._compression.decompress(body) for (body,) in self._db.run(sql, short_hash(key)))
        return any(key in linked_keys(decode_description(body)) for body in bodies)

    def tidy(self) -> None:
        """Delete the descriptions that nothing refers to, and bring `links` up to date.

        That can wait until the entities are merged, since those with new descriptions are merged anyway.
        """
        unused = "SELECT id, key, links FROM descriptions WHERE count = 0 LIMIT 1000"
        while rows := self._db.run(unused).fetchall():
            for id, key, links in rows:
                self._db.run("DELETE FROM descriptions WHERE id = ?", id)
                if links and id <= self._last_linked:
                    self._hand_over_links(id, key, set(unpack_hashes(links)))

        # A B-tree takes the new links far faster in order, and there may be too many to sort in memory.
        unsorted = self._db.temporary_table("(target INTEGER, description INTEGER)")
        new = self._db.run(
            "SELECT id, links FROM descriptions WHERE id > ? AND links NOT NULL", self._last_linked
        )
        self._db.run_many(
            f"INSERT INTO {unsorted} SELECT value, ?1 FROM json_each(?2)",
            ((id, as_json(unpack_hashes(links))) for id, links in new),
        )
        self._db.run(f"INSERT OR IGNORE INTO links SELECT * FROM {unsorted} ORDER BY 1, 2")
        self._last_linked = self._last_id()

    def _hand_over_links(self, id: int, key: str, old: set[int]) -> None:
        """Give a deleted description's id to a new one of its key, so that their common links can stay."""
        new: set[int] = set()
        sql = """
            SELECT id, links FROM descriptions
            WHERE key = ? AND +id > ? AND count > 0 AND links NOT NULL LIMIT 1
        """
        for successor, links in self._db.run(sql, key, self._last_linked).fetchall():
            self._db.run("UPDATE descriptions SET id = ? WHERE id = ?", id, successor)
            new.update(unpack_hashes(links))
        self._db.run_many(
            "DELETE FROM links WHERE target = ? AND description = ?", [(one, id) for one in old - new]
        )
        self._db.run_many("INSERT INTO links VALUES (?, ?)", [(one, id) for one in new - old])

    def _last_id(self) -> int:
        return int(self._db.one("SELECT coalesce(max(id), 0) FROM descriptions"))
