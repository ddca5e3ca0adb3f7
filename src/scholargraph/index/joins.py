"""The entities that may have twins, the joins that their blocks propose, and those that stand."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeySet
from scholargraph.joining.traits import KIND_OF, AnyTraits, decode_traits
from scholargraph.model.joins import Join
from scholargraph.transform.encoding import encode, short_hash, unpack_hashes

SCHEMA = """
-- What was to be joined, and which pairs kept apart, when joins were last made. Both are JSON arrays.
CREATE TABLE joining (kinds TEXT NOT NULL, apart TEXT NOT NULL);
INSERT INTO joining VALUES ('[]', '[]');

CREATE TABLE traits (key TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE namesakes (block INTEGER, key TEXT, PRIMARY KEY (block, key)) WITHOUT ROWID;

CREATE TABLE proposals (
    follower, leader, name, method, score, block, PRIMARY KEY (block, follower)
) WITHOUT ROWID;
CREATE INDEX proposals_by_follower ON proposals (follower);
CREATE INDEX proposals_by_leader ON proposals (leader);

CREATE TABLE joins (follower PRIMARY KEY, leader, name, method, score, hash) WITHOUT ROWID;
CREATE INDEX joins_by_leader ON joins (leader);
CREATE INDEX joins_by_hash ON joins (hash);
"""

_JOIN = "follower, leader, name, method, score"


class ChangedBlocks:
    """The blocks whose members have come, gone or changed in an update."""

    def __init__(self, db: Database) -> None:
        self.table = db.temporary_table("(block INTEGER PRIMARY KEY)")


class Joins:
    """The joins of organisations, venues and works."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def no_changes(self) -> ChangedBlocks:
        return ChangedBlocks(self._db)

    def kinds(self) -> tuple[str, ...]:
        return tuple(json.loads(self._db.one("SELECT kinds FROM joining")))

    def set_kinds(self, kinds: tuple[str, ...]) -> None:
        self._db.run("UPDATE joining SET kinds = ?", as_json(kinds))

    def exchange_apart(self, apart: set[tuple[str, str]]) -> set[str]:
        """Record which pairs must not be joined, and return the keys for which that has changed."""
        before = set(map(tuple, json.loads(self._db.one("SELECT apart FROM joining"))))
        if before != apart:
            self._db.run("UPDATE joining SET apart = ?", as_json(sorted(apart)))
        return {key for pair in before ^ apart for key in pair}

    def replace_traits(self, old: list[str], new: list[AnyTraits], changed: ChangedBlocks) -> None:
        """Make `new` the only traits of the `old` keys, add those of any others, and note the blocks."""
        db = self._db
        before, after = set(self.traits_of(old)), set(new)
        gone, come = before - after, after - before
        db.run_many("DELETE FROM traits WHERE key = ?", [(one.key,) for one in gone])
        db.run_many("INSERT INTO traits VALUES (?, ?)", [(one.key, encode(one)) for one in come])
        for traits, sql in (
            (gone, "DELETE FROM namesakes WHERE block = ? AND key = ?"),
            (come, "INSERT INTO namesakes VALUES (?, ?)"),
        ):
            rows = [(block, one.key) for one in traits for block in one.blocks]
            db.run_many(sql, rows)
            db.run_many(f"INSERT OR IGNORE INTO {changed.table} VALUES (?)", [row[:1] for row in rows])

    def traits_of(self, keys: Iterable[str]) -> list[AnyTraits]:
        bodies = self._db.column(f"SELECT body FROM traits WHERE key IN {EACH}", as_json(list(keys)))
        return list(map(decode_traits, bodies))

    def shared_blocks(self, changed: ChangedBlocks) -> Iterator[tuple[int, list[AnyTraits]]]:
        """Yield each changed block that has several members, with them."""
        sql = f"""
            SELECT block, body FROM {changed.table} AS changed CROSS JOIN namesakes USING (block)
            CROSS JOIN traits USING (key)
            WHERE (SELECT count(*) FROM namesakes WHERE block = changed.block) > 1 ORDER BY changed.block
        """
        for block, rows in groupby(self._db.run(sql), lambda row: row[0]):
            yield block, [decode_traits(body) for _, body in rows]

    def withdraw_proposals(self, changed: ChangedBlocks, touched: KeySet) -> None:
        """Delete what the changed blocks had proposed, and add both ends of each proposal to `touched`."""
        in_changed = f"FROM proposals WHERE block IN (SELECT block FROM {changed.table})"
        for end in ("follower", "leader"):
            self._db.run(f"INSERT OR IGNORE INTO {touched.table} SELECT {end} {in_changed}")
        self._db.run(f"DELETE {in_changed}")

    def propose(self, block: int, proposed: list[Join]) -> None:
        self._db.run_many(
            "INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?)", [(*one, block) for one in proposed]
        )

    def proposals_about(self, keys: Iterable[str]) -> set[Join]:
        sql = " UNION ".join(
            f"SELECT {_JOIN} FROM proposals WHERE {end} IN {EACH}" for end in ("follower", "leader")
        )
        listed = as_json(list(keys))
        return set(map(Join._make, self._db.run(sql, listed, listed)))

    def replace(self, old: Iterable[Join], new: Iterable[Join]) -> None:
        self._db.run_many("DELETE FROM joins WHERE follower = ?", [(one.follower,) for one in old])
        rows = [(*one, short_hash(one.follower)) for one in new]
        self._db.run_many("INSERT INTO joins VALUES (?, ?, ?, ?, ?, ?)", rows)

    def has_any(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM joins"))

    def among(self, keys: Iterable[str]) -> dict[str, Join]:
        """Return the join of each of these canonical keys that follows another."""
        return self._select("follower", list(keys))

    def among_links(self, links: Iterable[bytes]) -> dict[str, Join]:
        """Return the joins of keys that some descriptions may link to, given each one's `Encoded.links`."""
        return self._select("hash", sorted(set(unpack_hashes(b"".join(links)))))

    def led_by(self, leaders: list[str]) -> dict[str, Join]:
        return self._select("leader", leaders)

    def _select(self, column: str, values: list[str] | list[int]) -> dict[str, Join]:
        rows = self._db.run(f"SELECT {_JOIN} FROM joins WHERE {column} IN {EACH}", as_json(values))
        return {row[0]: Join._make(row) for row in rows}

    def add_leaders(self, entities: KeySet) -> None:
        """Add to `entities` the leader of each of them that follows one."""
        if self.has_any():
            sql = f"SELECT leader FROM {entities.table} CROSS JOIN joins ON follower = key"
            self._db.run(f"INSERT OR IGNORE INTO {entities.table} {sql}")

    def count_by_kind(self) -> Counter[str]:
        """Count the followers of each of the `joins.KINDS`."""
        bodies = self._db.run("SELECT body FROM joins CROSS JOIN traits ON key = follower")
        return Counter(KIND_OF[type(decode_traits(body))] for (body,) in bodies)
