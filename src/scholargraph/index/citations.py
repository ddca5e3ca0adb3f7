"""How many loaded works cite each key, and which count the graph states."""

from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.index.database import Database, as_json

SCHEMA = """
CREATE TABLE cited (
    key TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    is_publication INTEGER NOT NULL DEFAULT 0,
    stated INTEGER  -- only a publication has its count in the graph
) WITHOUT ROWID;
"""

_RIGHT = "(CASE WHEN is_publication THEN count END)"
_BATCH = 5000


class CitationChanges:
    """The citations that an update has added and removed, until they are counted in all at once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.table = db.temporary_table("(key TEXT NOT NULL, change INTEGER NOT NULL)")

    def add(self, changes: dict[str, int]) -> None:
        self._db.run(f"INSERT INTO {self.table} SELECT key, value FROM json_each(?)", as_json(changes))


class Restated(NamedTuple):
    """A key whose count in the graph must change. None stands for no triple."""

    key: str
    old: int | None
    new: int | None


class Citations:
    """The local citation count of every cited key."""

    def __init__(self, db: Database, *, is_new: bool) -> None:
        self._db, self._is_new = db, is_new

    def no_changes(self) -> CitationChanges:
        return CitationChanges(self._db)

    def count_of(self, key: str) -> int | None:
        """Return how many loaded works cite a key, or None if it is neither cited nor a publication."""
        count: int | None = self._db.one("SELECT count FROM cited WHERE key = ?", key)
        return count

    def mark_publications(self, marks: list[tuple[str, bool]], changes: CitationChanges) -> None:
        """Record whether each key is now a publication, and note in `changes` that it needs a look."""
        upsert = """
            INSERT INTO cited (key, count, is_publication) VALUES (?1, 0, ?2)
            ON CONFLICT (key) DO UPDATE SET is_publication = ?2
        """
        self._db.run_many(upsert, marks)
        changes.add({key: 0 for key, _ in marks})

    def count_in(self, changes: CitationChanges) -> Iterator[list[Restated]]:
        """Apply the changes, and yield in batches the counts that the graph must now state differently."""
        upsert = f"""
            INSERT INTO cited (key, count) SELECT key, sum(change) FROM {changes.table} GROUP BY key
            ON CONFLICT (key) DO UPDATE SET count = count + excluded.count
        """
        self._db.run(upsert)
        changed = "1" if self._is_new else f"key IN (SELECT key FROM {changes.table})"
        wrong = f"{changed} AND stated IS NOT {_RIGHT}"
        rows = self._db.run(f"SELECT key, stated, {_RIGHT} FROM cited WHERE {wrong}")
        while batch := rows.fetchmany(_BATCH):
            yield list(map(Restated._make, batch))
        self._db.run(f"UPDATE cited SET stated = {_RIGHT} WHERE {wrong}")
        self._db.run(f"DELETE FROM cited WHERE {changed} AND count = 0 AND NOT is_publication")
