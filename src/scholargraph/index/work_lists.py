"""Collections that one stage of an update hands to the next. They can outgrow memory, so they are tables."""

from collections.abc import Iterable, Iterator, Sequence

from scholargraph.index.database import EACH, Database, as_json


class KeyList:
    """Keys in no order, with repeats. Adding to it is quicker than adding to a `KeySet`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.table = db.temporary_table("(key TEXT NOT NULL)")

    def add(self, keys: Iterable[str]) -> None:
        if listed := list(keys):
            self._db.run(f"INSERT INTO {self.table} SELECT value FROM json_each(?)", as_json(listed))


class KeySet:
    """Distinct keys, or other texts, in order."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.table = db.temporary_table("(key TEXT PRIMARY KEY) WITHOUT ROWID")

    def add(self, keys: Iterable[str]) -> None:
        if listed := sorted(keys):  # a B-tree takes keys faster in order
            self._db.run(
                f"INSERT OR IGNORE INTO {self.table} SELECT value FROM json_each(?)", as_json(listed)
            )

    def discard(self, keys: Iterable[str]) -> None:
        self._db.run(f"DELETE FROM {self.table} WHERE key IN {EACH}", as_json(list(keys)))

    def count(self, starting: Sequence[str] = ()) -> int:
        """Count the keys, or only those that begin with one of these texts."""
        return int(self._db.one(f"SELECT count(*) FROM {self.table} WHERE {begins_with(starting)}"))

    def batches(self, size: int, starting: Sequence[str] = ()) -> Iterator[list[str]]:
        """Yield the keys in order, or only those that begin with one of these texts.

        The set may be changed between two batches.
        """
        sql = f"SELECT key FROM {self.table} WHERE key > ? AND {begins_with(starting)} ORDER BY key LIMIT ?"
        last = ""
        while keys := self._db.column(sql, last, size):
            last = keys[-1]
            yield keys


def begins_with(starts: Sequence[str]) -> str:
    """Write SQL that is true if the column `key` begins with one of these texts, or if there are none."""
    # The plus keeps SQLite on the order of the keys, where it would else sort a union of ranges.
    return "(" + " OR ".join(f"+key GLOB '{start}*'" for start in starts) + ")" if starts else "1"
