"""The archive's table of records, and the rule for which version of a record is kept."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple

from scholargraph import disk
from scholargraph.archive.checksums import Checksums
from scholargraph.archive.database import connect, is_damage
from scholargraph.archive.format import APPLICATION_ID, FORMAT_VERSION, check_version
from scholargraph.errors import DamagedArchiveError, StoreError
from scholargraph.formats.compression import compress, decompress, zstd
from scholargraph.model.records import DELETED, RecordId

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
# The first release keeps no checksums. Each of its commits writes a setting, and so withdraws them.
_WITHDRAW_CHECKSUMS = """
CREATE TRIGGER IF NOT EXISTS withdraw_checksums AFTER INSERT ON settings BEGIN DELETE FROM checksums; END
"""
COLUMNS = "number, source, kind, id, form, stamp, origin, digest, body"
SELF_VERIFYING = ("records.digest", "records.body")

PutResult = Literal["new", "updated", "unchanged", "older", "deleted"]


class Packed(NamedTuple):
    """A record that is ready to be archived."""

    record: RecordId
    stamp: str
    origin: str
    digest: bytes
    body: bytes


class Stored(NamedTuple):
    """A record's row in the archive."""

    number: int
    record: RecordId
    stamp: str
    origin: str
    digest: bytes | None
    packed: bytes | None
    """The compressed body, or None once the record has been removed."""

    @classmethod
    def of(cls, row: tuple[Any, ...]) -> "Stored":
        """Make one from a row of `COLUMNS`."""
        number, source, kind, id, form, *rest = row
        return cls(number, RecordId(source, kind, id, form), *rest)

    @property
    def title(self) -> str:
        """The record's name and where it came from, for a message."""
        return f"{self.record.name} (from {self.origin})"

    @property
    def is_whole(self) -> bool:
        """Whether the body still matches its digest."""
        return _unpacked(self.digest, self.packed) is not None

    @property
    def body(self) -> bytes:
        """The record as it came. Raises DamagedArchiveError if it no longer matches its digest."""
        body = _unpacked(self.digest, self.packed)
        if body is None:
            raise DamagedArchiveError(f"The record {self.title} is damaged. Loading it again would mend it")
        return body


def pack(record: RecordId, stamp: str, origin: str, body: bytes) -> Packed:
    """Hash and compress a record's body for `Archive.put`."""
    return Packed(record, stamp, origin, _digest(body), compress(body))


def _digest(body: bytes) -> bytes:
    return blake2b(body, digest_size=16).digest()


def _unpacked(digest: bytes | None, packed: bytes | None) -> bytes | None:
    """A record's body, which is empty once it has been removed; or None if it is damaged."""
    if digest is None and packed is None:
        return b""
    try:
        body = decompress(packed) if isinstance(packed, bytes) else b""
    except zstd.ZstdError:
        return None
    return body if _digest(body) == digest else None


def create_archive(path: Path) -> None:
    """Make an archive with no records. It takes its name only when whole, so an empty file is damage."""
    draft = path.with_suffix(".new")
    delete_database(draft)
    with closing(connect(draft, write=True, create=True)) as db:
        db.executescript(
            f"PRAGMA page_size = 16384; BEGIN; {_SCHEMA}"
            f"INSERT INTO settings VALUES ('id', '{uuid.uuid4()}');"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            "PRAGMA journal_mode = WAL;"
        )
    disk.replace(draft, path)


def delete_database(path: Path) -> None:
    """Delete an SQLite file that nobody has open, with its logs."""
    for ending in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + ending).unlink(missing_ok=True)


def require_archive(path: Path) -> None:
    """Refuse a missing or empty archive. SQLite would take it for a new one, and delete its log."""
    if not path.is_file():
        raise DamagedArchiveError(f"The archive {path} is missing")
    if not path.stat().st_size:
        raise DamagedArchiveError(f"The archive {path} is empty, as a failed copy leaves it")


class Archive:
    """An open archive, which keeps the newest version of each record.

    A writer's changes form one transaction and one revision, which `commit` makes lasting.
    """

    def __init__(self, path: Path | None, *, write: bool = False) -> None:
        """Open the archive at `path`. With no path, make an empty one in memory."""
        self.path = path or Path(":memory:")
        self.has_committed = False
        if path:
            require_archive(path)
            with self._reading():
                self._db = connect(path, write=write)
        else:
            self._db = sqlite3.connect(":memory:", isolation_level=None)
            self._db.executescript(f"{_SCHEMA} PRAGMA application_id = {APPLICATION_ID}")
        try:
            with self._reading():
                self._begin(write=write)
        except BaseException:
            self._db.close()
            raise

    def _begin(self, *, write: bool) -> None:
        if self._db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is another program's database, or is damaged. Give --store another folder, "
                "or restore a backup."
            )
        check_version(self.path, self._db.execute("PRAGMA user_version").fetchone()[0])
        self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        self._checksums = Checksums(self._db, SELF_VERIFYING)
        # These are small, and decide what every command does.
        if changed := self._checksums.mismatched(among=("sqlite_master", "settings", "harvests")):
            raise DamagedArchiveError(
                f"The archive {self.path} is damaged: a value in its table {changed[0]} has changed"
            )
        self.revision = int(self.setting("revision") or 0)
        self._expect_revision(write=write)
        if write:
            self._checksums.follow()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Blame the archive for damage that SQLite meets here, which might else be taken for the index's."""
        try:
            yield
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            raise DamagedArchiveError(f"The archive {self.path} is damaged ({error})") from error

    def _rows(self, sql: str, *arguments: object) -> list[Any]:
        with self._reading():
            return self._db.execute(sql, arguments).fetchall()

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        """Commit the transaction, with its revision and the tables' checksums."""
        self._db.execute("INSERT OR REPLACE INTO settings VALUES ('revision', ?)", (str(self.revision),))
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS revisions (number INTEGER PRIMARY KEY, id TEXT NOT NULL)"
        )
        if self.has_changed:
            self._db.execute(
                "INSERT OR REPLACE INTO revisions VALUES (?, ?)", (self.revision, self._next_revision_id)
            )
        self._db.execute(_WITHDRAW_CHECKSUMS)
        self._checksums.save()
        self.has_committed = True  # first, so that Ctrl-C cannot make a committed archive look unused
        self._db.execute("COMMIT")

    def checkpoint(self) -> None:
        """Commit, and go on writing in a new revision."""
        self.commit()
        self._db.execute("BEGIN IMMEDIATE")
        self._expect_revision(write=True)

    def _expect_revision(self, *, write: bool) -> None:
        self._next_revision = self.revision + 1
        self._next_revision_id = uuid.uuid4().hex if write else ""

    @property
    def has_changed(self) -> bool:
        """Whether this transaction has changed a record or a setting."""
        return self.revision == self._next_revision

    @property
    def connection(self) -> sqlite3.Connection:
        """The SQLite connection, for the harvest tables, which must share the records' transaction."""
        return self._db

    def setting(self, name: str) -> str | None:
        rows = self._rows("SELECT value FROM settings WHERE name = ?", name)
        return rows[0][0] if rows else None

    def revision_id(self, revision: int) -> str:
        """The random id of a revision, committed or not. The first release gave none."""
        if revision == self._next_revision:
            return self._next_revision_id
        if not self._rows("SELECT 1 FROM sqlite_master WHERE name = 'revisions'"):
            return ""
        rows = self._rows("SELECT id FROM revisions WHERE number = ?", revision)
        return rows[0][0] if rows else ""

    def set_setting(self, name: str, value: str) -> None:
        """Store a setting. A changed value counts as a change in the current revision."""
        if value != self.setting(name):
            self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))
            self.revision = self._next_revision

    def put(self, new: Packed, *, replace: bool = False) -> tuple[PutResult, int, list[int]]:
        """Keep the record if it is the newest, or if `replace` says so.

        Returns what happened, the record's number, and the numbers of any records that it deleted.
        """
        record = new.record
        sql = "SELECT number, kind, form, stamp, digest FROM records WHERE source = ? AND id = ?"
        related = self._rows(sql, record.source, record.id)
        number = 0
        outcome: PutResult = "new"
        for row_number, kind, form, stamp, digest in related:
            if (kind, form) == (record.kind, record.form):
                number = row_number
                if digest:
                    outcome = self._compare(new, number, stamp, digest, replace=replace)
            elif digest and form == DELETED and record.kind != "merge":
                return "deleted", 0, []  # OpenAlex never uses an id again, so dates do not matter
        if outcome not in ("new", "updated"):
            return outcome, number, []
        self.revision = self._next_revision
        row = (
            number or None,
            record.source,
            record.id,
            record.kind,
            record.form,
            new.stamp,
            self.revision,
            new.origin,
            new.digest,
            new.body,
        )
        cursor = self._db.execute("INSERT OR REPLACE INTO records VALUES (?,?,?,?,?,?,?,?,?,?)", row)
        deleted = []
        if record.form == DELETED:
            for row_number, kind, _, _, digest in related:
                if digest and kind not in ("merge", record.kind):
                    self.remove(row_number)
                    deleted.append(row_number)
        return outcome, cursor.lastrowid or number, deleted

    def _compare(self, new: Packed, number: int, stamp: str, digest: bytes, *, replace: bool) -> PutResult:
        """Decide what becomes of a new version of a record, given the row of the one that is kept."""
        if new.digest != digest and (replace or new.stamp != stamp):
            return "updated" if replace or new.stamp > stamp else "older"
        ((packed,),) = self._rows("SELECT body FROM records WHERE number = ?", number)
        if (digest, packed) == (new.digest, new.body):
            return "unchanged"
        if (kept := _unpacked(digest, packed)) is None:
            return "updated"  # which mends a damaged record
        if digest == new.digest:
            return "unchanged"
        # Content breaks a tie, whatever the layout of the two files, so that order cannot matter.
        kept_content, new_content = _content(kept), _content(decompress(new.body))
        if new_content == kept_content:
            return "unchanged"
        return "updated" if new_content > kept_content else "older"

    def remove(self, number: int) -> None:
        """Remove a record. Its row stays, empty, until a generation without it has been published."""
        self.revision = self._next_revision
        self._db.execute(
            "UPDATE records SET digest = NULL, body = NULL, revision = ? WHERE number = ?",
            (self.revision, number),
        )

    def forget_removed(self, revision: int) -> None:
        """Delete the empty rows of the records that this revision removed."""
        self._db.execute("DELETE FROM records WHERE revision = ? AND digest IS NULL", (revision,))

    def since(self, revision: int) -> Iterator[Stored]:
        """Every record that was added, changed or removed after that revision."""
        return self._select("revision > ?", revision)

    def find(self, source: str, id: str) -> list[Stored]:
        """The records that a source has under this id, of any kind and form."""
        return list(self._select("source = ? AND id = ? AND digest NOT NULL ORDER BY kind, form", source, id))

    def numbered(self, number: int) -> Stored:
        return next(self._select("number = ?", number))

    def record_id(self, number: int) -> RecordId:
        return RecordId(*self._rows("SELECT source, kind, id, form FROM records WHERE number = ?", number)[0])

    def of_source(self, source: str) -> list[Stored]:
        return list(self._select("source = ? AND digest NOT NULL ORDER BY number", source))

    def origins(self, source: str) -> list[tuple[int, str]]:
        """The number of each of a source's records, with where it came from."""
        return self._rows("SELECT number, origin FROM records WHERE source = ? AND digest NOT NULL", source)

    def is_whole(self, number: int) -> bool:
        return all(one.is_whole for one in self._select("number = ?", number))

    def origin(self, number: int) -> str:
        """Where the record of this number came from, or "" if there is no such record."""
        rows = self._rows("SELECT origin FROM records WHERE number = ?", number)
        return rows[0][0] if rows else ""

    def sources(self) -> set[str]:
        """Return the name of every source that has a record."""
        sql = """
            SELECT source FROM (SELECT DISTINCT source FROM records) AS listed
            WHERE EXISTS (SELECT 1 FROM records WHERE source = listed.source AND digest NOT NULL)
        """
        return {source for (source,) in self._rows(sql)}

    def counts(self) -> dict[str, int]:
        """How many records there are of each source and kind."""
        rows = self._rows("SELECT source, kind, count(*) FROM records WHERE digest NOT NULL GROUP BY 1, 2")
        return {f"{source} {kind}": count for source, kind, count in rows}

    def dates(self) -> list[tuple[str, int, str, str]]:
        """List each source with its number of records, and the oldest and the newest of their timestamps."""
        sql = """
            SELECT source, count(*), coalesce(min(nullif(stamp, '')), ''), max(stamp)
            FROM records WHERE digest NOT NULL GROUP BY 1
        """
        return self._rows(sql)

    def copy_to(self, path: Path) -> None:
        with self._reading(), closing(connect(path, write=True, create=True)) as copy:
            self._db.backup(copy)

    def _select(self, condition: str, *arguments: object) -> Iterator[Stored]:
        with self._reading():
            for row in self._db.execute(f"SELECT {COLUMNS} FROM records WHERE {condition}", arguments):
                yield Stored.of(row)


def _content(body: bytes) -> tuple[int, str]:
    """A sort key that ranks two versions with one timestamp, so that the one that says more is kept."""
    value = json.loads(body)
    for volatile in ("score", "relevance_score"):  # these belong to the search that found the record
        value.pop(volatile, None)
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return len(text), text
