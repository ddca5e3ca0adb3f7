"""Checksums of a database's tables, which find the damage that SQLite's own check cannot.

SQLite checks how pages fit together, but a changed byte inside a value passes. So the table
`checksums` holds, for each other table, the sum of its rows' CRC-32s. A sum can be kept current
by adding and subtracting rows, so a change costs only what it touches; and damage is never
forgiven, because deleting a damaged row subtracts another number than was once added.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection
from zlib import crc32

import msgspec

from scholargraph.archive.database import is_circumstance

_MODULUS = 1 << 62
_SCHEMA_ROWS = "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'"
_EVENTS = {"INSERT": (("new", 1),), "DELETE": (("old", -1),), "UPDATE": (("old", -1), ("new", 1))}
_encode = msgspec.msgpack.Encoder().encode


class Checksums:
    """The checksums of one open database. `without` names columns that are verified in another way."""

    def __init__(self, db: sqlite3.Connection, without: Collection[str] = ()) -> None:
        self._db, self._without = db, without
        self._sums: Counter[str] = Counter()
        self._followed: set[str] = set()
        """The tables whose changes reach `_sums` through triggers."""
        self._scanned: dict[str, int] = {}
        """What each other table summed to when it was last read."""

    def follow(self) -> None:
        """Follow this connection's changes from now on. Without this, `save` reads every table."""
        if stored := self._stored():
            self._sums.update(stored)
            self._add_triggers()
            self._scanned = {table: self._sum(table) for table in self._tables() - self._followed}

    def save(self) -> None:
        """Write the checksums, as the last step before a commit."""
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS checksums (name TEXT PRIMARY KEY, sum INTEGER NOT NULL) WITHOUT ROWID"
        )
        self._db.execute("SAVEPOINT flush")  # which makes FTS5 write what it holds in memory
        self._db.execute("RELEASE flush")
        for table in self._tables() - self._followed:
            now = self._sum(table)
            self._sums[table] += now - self._scanned.get(table, 0)
            self._scanned[table] = now
        self._add_triggers()
        rows = [(table, total % _MODULUS) for table, total in self._sums.items()]
        self._db.executemany("INSERT OR REPLACE INTO checksums VALUES (?, ?)", rows)

    def are_kept(self) -> bool:
        """Whether the database has checksums. The first release wrote none."""
        return bool(self._stored())

    def mismatched(self, among: Collection[str] | None = None) -> list[str]:
        """The tables that no longer hold what was written to them."""
        stored = self._stored()
        tables = stored.keys() | self._tables() if stored else set()
        tables = tables if among is None else tables.intersection(among)
        return sorted(str(table) for table in tables if not self._matches(table, stored.get(table)))

    def _matches(self, table: str, expected: int | None) -> bool:
        try:
            return self._sum(table) == expected
        except (sqlite3.Error, UnicodeError) as error:
            if is_circumstance(error):
                raise
            return False

    def _stored(self) -> dict[str, int]:
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'checksums'").fetchone():
            return {}
        return dict(self._db.execute("SELECT name, sum FROM checksums"))

    def _tables(self) -> set[str]:
        rows = self._db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
            "AND name != 'checksums' AND name NOT LIKE 'sqlite_stat%'"
        )
        return {"sqlite_master", *(name for (name,) in rows)}

    def _columns(self, table: str) -> list[str]:
        rows = self._db.execute("SELECT name FROM pragma_table_info(?, 'main')", (table,))
        return [f'"{name}"' for (name,) in rows if f"{table}.{name}" not in self._without]

    def _sum(self, table: str) -> int:
        if table == "sqlite_master":
            rows = self._db.execute(_SCHEMA_ROWS)
        else:
            rows = self._db.execute(f'SELECT {", ".join(self._columns(table))} FROM main."{table}"')
        return sum(map(crc32, map(_encode, rows))) % _MODULUS

    def _add_triggers(self) -> None:
        """Follow each table that can have triggers. SQLite's own, and those behind FTS5, cannot."""
        virtual = self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0")
        unfollowable = ("sqlite_", *(f"{name}_" for (name,) in virtual))
        tables = [name for name in self._tables() - self._followed if not name.startswith(unfollowable)]
        if tables and not self._followed:
            self._db.create_function("note_row", -1, _noting(self._sums))
            self._db.execute("PRAGMA recursive_triggers = ON")  # or REPLACE would delete unnoticed
        for table in tables:
            columns = self._columns(table)
            for event, versions in _EVENTS.items():
                calls = ", ".join(
                    f"note_row('{table}', {sign}, {', '.join(f'{version}.{name}' for name in columns)})"
                    for version, sign in versions
                )
                self._db.execute(
                    f'CREATE TEMP TRIGGER "{table} {event}" AFTER {event} ON main."{table}" '
                    f"BEGIN SELECT {calls}; END"
                )
            self._followed.add(table)


def _noting(sums: Counter[str]) -> Callable[..., None]:
    def note_row(table: str, sign: int, *row: object) -> None:
        sums[table] += sign * crc32(_encode(row))

    return note_row
