"""Reading an archive that may be damaged: what is wrong with it, and what is still whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scholargraph.archive.checksums import Checksums
from scholargraph.archive.database import connect, is_circumstance
from scholargraph.archive.format import APPLICATION_ID, FORMAT_VERSION
from scholargraph.archive.records import COLUMNS, SELF_VERIFYING, Stored, require_archive
from scholargraph.errors import DamagedArchiveError

_MOST_NAMED = 10
_SMALLEST_ROW_BYTES = 40


@dataclass
class ArchiveFaults:
    """What is wrong with an archive. It is false if nothing is."""

    structure: list[str] = field(default_factory=list)
    """The faults in the pages, or in values that no digest covers."""
    tables: list[str] = field(default_factory=list)
    """The tables that do not match their checksums."""
    records: dict[int, str] = field(default_factory=dict)
    """The name of each record that cannot be read, by its number."""

    def __bool__(self) -> bool:
        return bool(self.structure or self.records)

    def error(self, path: Path) -> DamagedArchiveError:
        """The error that reports these faults to the user."""
        parts = self.structure[:1]
        if self.records:
            names = list(self.records.values())
            more = f", and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            parts.append(f"these records cannot be read: {', '.join(names[:_MOST_NAMED])}{more}")
        advice = "" if self.structure else ". Loading them again would mend them"
        return DamagedArchiveError(f"The archive {path} is damaged: {'; '.join(parts)}{advice}")


@contextmanager
def noting(faults: list[str]) -> Iterator[None]:
    """Add to `faults` an error that a database's content causes, and go on."""
    try:
        yield
    except (sqlite3.Error, UnicodeError) as error:
        if is_circumstance(error):
            raise
        faults.append(f"{error!s:.200}")


def page_faults(db: sqlite3.Connection) -> list[str]:
    """Run SQLite's own integrity check, and return what it finds as one line at most."""
    faults: list[str] = []
    with noting(faults):
        (found,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if found != "ok":
            faults.append(f"its pages do not fit together ({found.splitlines()[-1]})")
    return faults


def archive_faults(path: Path) -> ArchiveFaults:
    """Verify every page, checksum and digest of what has been committed. It takes no lock."""
    with inspected(path) as inspection:
        for _ in inspection.whole_records():
            pass
        return inspection.faults


def require_whole(path: Path) -> None:
    """Raise DamagedArchiveError if the archive has any fault."""
    if faults := archive_faults(path):
        raise faults.error(path)


@contextmanager
def inspected(path: Path) -> Iterator["Inspection"]:
    """Open an archive at one moment, as far as it can be opened, and check its structure."""
    require_archive(path)
    faults = ArchiveFaults()
    db = None
    with noting(faults.structure):
        db = connect(path, write=False)
    if db is None:
        db = sqlite3.connect(path.resolve().as_uri() + "?mode=ro", uri=True, isolation_level=None)
        db.execute("PRAGMA writable_schema = ON")  # which lets SQLite read a file that is cut off
    with closing(db):
        db.execute("BEGIN")
        yield Inspection(db, faults, path.stat().st_size)


class Inspection:
    """An open archive that may be damaged. Reading it adds to `faults` instead of raising."""

    def __init__(self, db: sqlite3.Connection, faults: ArchiveFaults, size: int) -> None:
        self._db, self.faults = db, faults
        self._most_rows = size // _SMALLEST_ROW_BYTES
        faults.structure += page_faults(db)
        with noting(faults.structure):
            (application_id,) = db.execute("PRAGMA application_id").fetchone()
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if (application_id, version) != (APPLICATION_ID, FORMAT_VERSION):
                faults.structure.append("its header is not that of an archive")
            faults.tables = Checksums(db, SELF_VERIFYING).mismatched()
            faults.structure += [f"a value in its table {name} has changed" for name in faults.tables]

    def rows(self, table: str, columns: str) -> list[Any] | None:
        """The rows of a small table. The list is empty if there is no such table; None means unreadable."""
        with noting([]):
            if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
                return []
            return self._db.execute(f"SELECT {columns} FROM {table}").fetchall()
        return None

    def whole_records(self) -> Iterator[Stored]:
        """Yield each record that matches its digest. Afterwards `faults` names the others."""
        read, unread = set[int](), set[int]()
        for number, row in self._all_rows(read):
            if row is None or not all(isinstance(text, str) for text in row[1:7]):
                unread.add(number)
                continue
            if self.faults.structure:  # else the set is not needed, and it could be large
                read.add(number)
            if not (stored := Stored.of(row)).is_whole:
                self.faults.records[number] = stored.title
            elif stored.packed:
                yield stored
        if unread := unread - read:
            if not self.faults.structure:
                self.faults.structure = ["some of its rows cannot be read"]
            self.faults.records |= self._names(sorted(unread))

    def may_hide_records(self) -> bool:
        """Whether records may be missing or mislabelled that `whole_records` neither gives nor names."""
        with noting([]):
            is_vouched_for = Checksums(self._db).are_kept() and "records" not in self.faults.tables
            return bool(self.faults.structure) and not is_vouched_for
        return True

    def _all_rows(self, read: set[int]) -> Iterator[tuple[int, Any]]:
        """Yield the rows in order, and then any others that an index lists.

        A damaged page can end the ordered scan early.
        """
        yield from self._record_rows()
        listed: set[int] = set()
        indexes = ("records_by_id", "records_by_revision") if self.faults.structure else ()
        for index in indexes:
            with noting([]):
                for (number,) in self._db.execute(f"SELECT number FROM records INDEXED BY {index}"):
                    listed.add(number)
        for number in sorted(one for one in listed - read if isinstance(one, int)):
            row = None
            with noting([]):
                sql = f"SELECT {COLUMNS} FROM records WHERE number = ?"
                row = self._db.execute(sql, (number,)).fetchone()
            yield number, row

    def _record_rows(self) -> Iterator[tuple[int, Any]]:
        """Yield each row with its number. Where reading fails, try each next number, with None as its row."""
        last = failures = 0
        highest = self._highest_number()
        while failures <= self._most_rows:
            errors: list[str] = []
            with noting(errors):
                # One at a time, since Python reads a row ahead and would lose a good one to a bad one.
                sql = f"SELECT {COLUMNS} FROM records WHERE number > ? ORDER BY number LIMIT 1"
                row = self._db.execute(sql, (last,)).fetchone()
                if row is None:
                    return
            if not errors and isinstance(row[0], int) and row[0] > last:
                last, failures = row[0], 0
                yield last, row
                continue
            last, failures = last + 1, failures + 1
            if last > highest:
                return
            yield last, None

    def _highest_number(self) -> float:
        with suppress(sqlite3.Error, TypeError, ValueError):
            row = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'records'").fetchone()
            return int(row[0])
        return float("inf")

    def _names(self, numbers: list[int]) -> dict[int, str]:
        """The names of unreadable rows, from the index on ids. Where that is damaged too, their numbers."""
        names = {number: f"row {number}" for number in numbers}
        with noting([]):
            listed = set()
            rows = self._db.execute("SELECT number, source, id FROM records INDEXED BY records_by_id")
            for number, source, id in rows:
                if number in names:
                    names[number] = f"{source}:{id}"
                    listed.add(number)
            return {number: name for number, name in names.items() if number in listed}
        return names
