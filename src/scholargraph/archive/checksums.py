"""Checksums of a database's tables, which find the damage that SQLite's own check cannot.

SQLite checks how pages fit together, but a changed byte inside a value passes. So the table
`checksums` holds, for each other table, the sum of a 32-bit hash of each row. A sum can be kept current
by adding and subtracting rows, so a change costs only what it touches; and damage is never
forgiven, because deleting a damaged row subtracts another number than was once added.
"""

import sqlite3
from collections.abc import Collection
from zlib import crc32

from scholargraph.archive.database import is_circumstance

_PRIME = 2**32 - 5
_CHANGES = {"INSERT": "+ {new}", "DELETE": "- {old}", "UPDATE": "+ {new} - {old}"}


class Checksums:
    """The checksums of one open database. `without` names columns that are verified in another way."""

    def __init__(self, db: sqlite3.Connection, without: Collection[str] = ()) -> None:
        self._db, self._without = db, without
        self._followed: set[str] = set()
        """The tables whose changes reach the temporary table `sums` through triggers."""
        self._scanned: dict[str, int] = {}
        """What each other table summed to when it was last read."""
        # A function that was written in Python could be hit by Ctrl-C, which SQLite would swallow.
        db.create_function("crc32", 2, crc32, deterministic=True)

    def follow(self) -> None:
        """Follow this connection's changes from now on, so that `save` need not read every table."""
        self._db.execute("CREATE TEMP TABLE sums (name TEXT PRIMARY KEY, sum INTEGER NOT NULL) WITHOUT ROWID")
        self._db.execute("PRAGMA recursive_triggers = ON")  # or REPLACE would delete unnoticed
        if stored := self._stored():
            self._db.executemany("INSERT INTO sums VALUES (?, ?)", stored.items())
            self._add_triggers()
            self._scanned = {table: self._sum(table) for table in self._tables() - self._followed}

    def save(self) -> None:
        """Write the checksums, as the last step before a commit. `follow` must have been called."""
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS checksums (name TEXT PRIMARY KEY, sum INTEGER NOT NULL) WITHOUT ROWID"
        )
        self._db.execute("SAVEPOINT flush")  # which makes FTS5 write what it holds in memory
        self._db.execute("RELEASE flush")
        for table in self._tables() - self._followed:
            now = self._sum(table)
            self._db.execute(
                "INSERT INTO sums VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET sum = sum + ?2",
                (table, now - self._scanned.get(table, 0)),
            )
            self._scanned[table] = now
        self._add_triggers()
        self._db.execute("INSERT OR REPLACE INTO checksums SELECT name, sum FROM sums")

    def are_kept(self) -> bool:
        """Whether the database has checksums. The first release wrote none."""
        return bool(self._stored())

    def mismatched(self, among: Collection[str] | None = None) -> list[str]:
        """List the tables that no longer hold what was written to them."""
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

    def _of_row(self, table: str, row: str) -> str:
        """Write SQL for the checksum of one row. Each value goes in, and the initial of its type."""
        checksum = "0"
        columns = self._db.execute("SELECT name, type FROM pragma_table_info(?, 'main')", (table,))
        for name, declared in columns:
            # VACUUM moves a table's root page.
            if f"{table}.{name}" not in (*self._without, "sqlite_master.rootpage"):
                value = f'{row}."{name}"'
                seed = f"unicode(typeof({value})) + {checksum}"
                if declared == "INTEGER":  # most values are, and arithmetic is five times as fast as a call
                    checksum = f"(({seed}) * 31 + ifnull({value} % {_PRIME}, 0) + {_PRIME}) % {_PRIME}"
                else:
                    checksum = f"crc32(ifnull(CAST({value} AS BLOB), x''), {seed})"
        return checksum

    def _sum(self, table: str) -> int:
        ours = "WHERE name NOT LIKE 'sqlite_%'" if table == "sqlite_master" else ""
        sql = f'SELECT sum({self._of_row(table, "kept")}) FROM main."{table}" AS kept {ours}'
        return self._db.execute(sql).fetchone()[0] or 0

    def _add_triggers(self) -> None:
        """Follow each table that can have triggers. SQLite's own, and those behind FTS5, cannot."""
        virtual = self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0")
        unfollowable = ("sqlite_", *(f"{name}_" for (name,) in virtual))
        for table in self._tables() - self._followed:
            if table.startswith(unfollowable):
                continue
            rows = {row: self._of_row(table, row) for row in ("old", "new")}
            for event, change in _CHANGES.items():
                self._db.execute(
                    f'CREATE TEMP TRIGGER "{table} {event}" AFTER {event} ON main."{table}" BEGIN '
                    f"UPDATE sums SET sum = sum {change.format(**rows)} WHERE name = '{table}'; END"
                )
            self._followed.add(table)
