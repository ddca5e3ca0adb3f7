"""The connection that the index's tables share."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import msgspec

EACH = "(SELECT value FROM json_each(?))"
"""SQL for a list of values, which is passed as one argument through `as_json`."""


def as_json(values: object) -> str:
    return msgspec.json.encode(values).decode()


class Database:
    """An SQLite connection, with short ways to ask it for one value or one column."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._numbers = count(1)

    def run(self, sql: str, *arguments: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, arguments)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def one(self, sql: str, *arguments: object) -> Any:
        """Return the first value of the first row, or None if there is no row."""
        row = self.run(sql, *arguments).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *arguments)]

    def temporary_table(self, definition: str) -> str:
        """Make a table that lasts as long as the connection, and return its name."""
        name = f"work_list_{next(self._numbers)}"
        self.run(f"CREATE TEMP TABLE {name} {definition}")
        return name
