"""The archive's table of records, and the rule for which version of a record is kept."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from pathlib import Path
from typing import Literal, NamedTuple

from scholargraph.archive.database import connect
from scholargraph.model.compression import compress, decompress
from scholargraph.model.format import FORMAT_VERSION, check_version
from scholargraph.model.records import DELETED, RecordId

_APPLICATION_ID = 0x53434847  # "SCHG"

_SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE records (
    number   INTEGER PRIMARY KEY AUTOINCREMENT,
    source   TEXT NOT NULL,
    id       TEXT NOT NULL,
    kind     TEXT NOT NULL,
    form     TEXT NOT NULL,
    stamp    TEXT NOT NULL,
    revision INTEGER NOT NULL,
    origin   TEXT NOT NULL,
    digest   BLOB,
    body     BLOB
);
CREATE UNIQUE INDEX records_by_id ON records (source, id, kind, form);
CREATE INDEX records_by_revision ON records (revision);
"""
_COLUMNS = "number, source, kind, id, form, stamp, origin, body"

Outcome = Literal["new", "updated", "unchanged", "older", "deleted"]


class Packed(NamedTuple):
    """A record that is ready to be archived."""

    record: RecordId
    stamp: str
    origin: str
    digest: bytes
    body: bytes


class Stored(NamedTuple):
    number: int
    record: RecordId
    stamp: str
    origin: str
    packed: bytes | None
    """None once the record has been removed."""

    @property
    def body(self) -> bytes:
        return decompress(self.packed) if self.packed else b""


def pack(record: RecordId, stamp: str, origin: str, body: bytes) -> Packed:
    return Packed(record, stamp, origin, blake2b(body, digest_size=16).digest(), compress(body))


class Archive:
    """A writer's changes form one transaction and one revision, which `commit` makes lasting."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self._db = connect(path, write=write)
        try:
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            check_version(path, version)
            if write and not version:
                self._create()
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            self.revision = int(self.setting("revision") or 0)
        except BaseException:
            self._db.close()
            raise
        self._next_revision = self.revision + 1

    def _create(self) -> None:
        self._db.executescript(
            f"PRAGMA page_size = 8192; BEGIN; {_SCHEMA}"
            f"INSERT INTO settings VALUES ('id', '{uuid.uuid4()}');"
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            "PRAGMA journal_mode = WAL;"
        )

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.execute("INSERT OR REPLACE INTO settings VALUES ('revision', ?)", (str(self.revision),))
        self._db.execute("COMMIT")

    def checkpoint(self) -> None:
        """Commit, and go on writing in a new revision."""
        self.commit()
        self._db.execute("BEGIN IMMEDIATE")
        self._next_revision = self.revision + 1

    @property
    def connection(self) -> sqlite3.Connection:
        """For the tables of harvests, which must change in the same transaction as the records."""
        return self._db

    def setting(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_setting(self, name: str, value: str) -> None:
        if value != self.setting(name):
            self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))
            self.revision = self._next_revision

    def put(self, new: Packed, *, replace: bool = False) -> tuple[Outcome, int, list[int]]:
        """Keep the record if it is the newest, or if `replace` says so.

        Returns what happened, the record's number, and the numbers of any records that it deleted.
        """
        record = new.record
        related = self._db.execute(
            "SELECT number, kind, form, stamp, digest FROM records WHERE source = ? AND id = ?",
            (record.source, record.id),
        ).fetchall()
        number, outcome = 0, "new"
        for row_number, kind, form, stamp, digest in related:
            if (kind, form) == (record.kind, record.form):
                number = row_number
                if digest == new.digest:
                    return "unchanged", number, []
                if digest:
                    outcome = "updated" if replace else self._compare(new, number, stamp)
            elif digest and form == DELETED and record.kind != "merge":
                return "deleted", 0, []  # OpenAlex never uses an id again, so dates do not matter
        if outcome not in ("new", "updated"):
            return outcome, number, []  # type: ignore[return-value]
        self.revision = self._next_revision
        row = (
            record.source,
            record.id,
            record.kind,
            record.form,
            new.stamp,
            self.revision,
            new.origin,
            new.digest,
        )
        cursor = self._db.execute(
            "INSERT OR REPLACE INTO records VALUES (?,?,?,?,?,?,?,?,?,?)", (number or None, *row, new.body)
        )
        deleted = []
        if record.form == DELETED:
            deleted = [row[0] for row in related if row[4] and row[1] not in ("merge", record.kind)]
            for other in deleted:
                self.remove(other)
        return outcome, cursor.lastrowid or number, deleted  # type: ignore[return-value]

    def _compare(self, new: Packed, number: int, stamp: str) -> Outcome:
        if new.stamp != stamp:
            return "updated" if new.stamp > stamp else "older"
        # Content breaks a tie, whatever the layout of the two files, so that order cannot matter.
        (kept,) = self._db.execute("SELECT body FROM records WHERE number = ?", (number,)).fetchone()
        ours, theirs = _content(kept), _content(new.body)
        return "unchanged" if ours == theirs else "updated" if theirs > ours else "older"

    def remove(self, number: int) -> None:
        """The row stays, empty, until a generation without the record has been published."""
        self.revision = self._next_revision
        self._db.execute(
            "UPDATE records SET digest = NULL, body = NULL, revision = ? WHERE number = ?",
            (self.revision, number),
        )

    def forget_removed(self, revision: int) -> None:
        self._db.execute("DELETE FROM records WHERE revision = ? AND digest IS NULL", (revision,))

    def since(self, revision: int) -> Iterator[Stored]:
        """Every record that was added, changed or removed after that revision."""
        return self._select("revision > ?", revision)

    def find(self, source: str, id: str) -> list[Stored]:
        return list(self._select("source = ? AND id = ? AND digest NOT NULL ORDER BY kind, form", source, id))

    def of_source(self, source: str) -> list[Stored]:
        return list(self._select("source = ? AND digest NOT NULL ORDER BY number", source))

    def origin(self, number: int) -> str:
        row = self._db.execute("SELECT origin FROM records WHERE number = ?", (number,)).fetchone()
        return row[0] if row else ""

    def counts(self) -> dict[str, int]:
        """How many records there are of each source and kind."""
        rows = self._db.execute(
            "SELECT source, kind, count(*) FROM records WHERE digest NOT NULL GROUP BY 1, 2"
        )
        return {f"{source} {kind}": count for source, kind, count in rows}

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def _select(self, condition: str, *arguments: object) -> Iterator[Stored]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM records WHERE {condition}", arguments)
        for number, source, kind, id, form, stamp, origin, body in rows:
            yield Stored(number, RecordId(source, kind, id, form), stamp, origin, body)


def _content(packed: bytes) -> tuple[int, str]:
    """Of two versions with one timestamp, the one that says more is kept."""
    value = json.loads(decompress(packed))
    for volatile in ("score", "relevance_score"):  # these belong to the search that found the record
        value.pop(volatile, None)
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return len(text), text
