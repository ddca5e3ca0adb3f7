"""The organisations and works that texts can be matched to. They are kept only while linking is on."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.linking.candidates import Candidate, Organisation, Publication
from scholargraph.transform.batches import CandidateRow
from scholargraph.transform.encoding import short_hash

SCHEMA = """
CREATE TABLE organisations (key TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE works (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    blocks TEXT NOT NULL,  -- a JSON array of hashes
    body BLOB NOT NULL
);

-- `works.blocks` the other way round, so that a few references can be matched without reading every work.
CREATE TABLE blocks (hash INTEGER, work INTEGER, PRIMARY KEY (hash, work)) WITHOUT ROWID;
"""

C = TypeVar("C", Organisation, Publication)

_TABLES = {Organisation: "organisations", Publication: "works"}
_decode: Callable[[bytes], Any] = msgspec.msgpack.Decoder(Candidate).decode


class FormerCandidates:
    """What each candidate that an update has rewritten was before it, with NULL for one that is new."""

    def __init__(self, db: Database) -> None:
        self.table = db.temporary_table("(key TEXT, kind TEXT, old BLOB, PRIMARY KEY (key, kind))")


class Candidates:
    """Every candidate, by its canonical key."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def no_changes(self) -> FormerCandidates:
        return FormerCandidates(self._db)

    def replace(self, old: list[str], new: list[CandidateRow], former: FormerCandidates) -> None:
        """Remove the candidates with the `old` keys, add the `new` ones, and note both in `former`."""
        db, listed = self._db, as_json(old)
        blocks = (
            f"SELECT block.value, works.id FROM works, json_each(blocks) AS block WHERE works.key IN {EACH}"
        )
        db.run_many("DELETE FROM blocks WHERE hash = ? AND work = ?", db.run(blocks, listed))
        for table in _TABLES.values():
            remember = f"INSERT OR IGNORE INTO {former.table} SELECT key, '{table}', body FROM {table}"
            db.run(f"{remember} WHERE key IN {EACH}", listed)
            db.run(f"DELETE FROM {table} WHERE key IN {EACH}", listed)

        organisations = [(one.key, one.body) for one in new if one.blocks is None]
        works = [(one.key, as_json(one.blocks), one.body) for one in new if one.blocks is not None]
        for table, rows in (("organisations", organisations), ("works", works)):
            db.run_many(
                f"INSERT OR IGNORE INTO {former.table} VALUES (?, '{table}', NULL)", [row[:1] for row in rows]
            )
        db.run_many("INSERT OR REPLACE INTO organisations VALUES (?, ?)", organisations)
        db.run_many("INSERT INTO works (key, blocks, body) VALUES (?, ?, ?)", works)
        db.run(f"INSERT INTO blocks {blocks}", as_json([key for key, _, _ in works]))

    def clear(self) -> None:
        for table in ("organisations", "works", "blocks"):
            self._db.run(f"DELETE FROM {table}")

    def changed(self, kind: type[C], former: FormerCandidates, most: int) -> list[tuple[C | None, C | None]]:
        """List the first candidates of a kind that have changed, each as it was and as it is."""
        table = _TABLES[kind]
        sql = f"""
            SELECT old, body FROM {former.table} LEFT JOIN {table} USING (key)
            WHERE kind = '{table}' AND old IS NOT body LIMIT ?
        """
        return [(old and _decode(old), new and _decode(new)) for old, new in self._db.run(sql, most)]

    def every(self, kind: type[C]) -> Iterator[C]:
        return (_decode(body) for (body,) in self._db.run(f"SELECT body FROM {_TABLES[kind]}"))

    def roughly_count_works(self) -> int:
        """Return a number that is at least that of the works, without reading them."""
        return int(self._db.one("SELECT coalesce(max(id), 0) FROM works"))

    def works_in(self, blocks: Iterable[str]) -> Iterator[Publication]:
        """Yield every work in these blocks, and perhaps a few more."""
        sql = f"SELECT body FROM works WHERE id IN (SELECT work FROM blocks WHERE hash IN {EACH})"
        return (_decode(body) for (body,) in self._db.run(sql, as_json(list(set(map(short_hash, blocks))))))

    def with_key(self, key: str) -> Candidate | None:
        sql = "SELECT body FROM organisations WHERE key = ?1 UNION ALL SELECT body FROM works WHERE key = ?1"
        body = self._db.one(sql, key)
        return _decode(body) if body else None
