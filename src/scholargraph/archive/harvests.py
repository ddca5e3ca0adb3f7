"""The archive's tables of harvests: what each asks for, and how far it has come.

These tables change in the same transaction as the records of each page, so a harvest can be killed at any
moment and resumed.
"""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

_SCHEMA = (
    """harvests (
        number INTEGER PRIMARY KEY AUTOINCREMENT, selection TEXT NOT NULL UNIQUE,
        run INTEGER NOT NULL DEFAULT 0, started TEXT, since TEXT, completed TEXT,
        is_running INTEGER NOT NULL DEFAULT 0)""",
    """harvest_lists (
        number INTEGER PRIMARY KEY, harvest INTEGER NOT NULL, listing TEXT NOT NULL, depth INTEGER NOT NULL,
        since TEXT, position TEXT NOT NULL DEFAULT '', announced INTEGER, received INTEGER NOT NULL DEFAULT 0,
        state TEXT NOT NULL DEFAULT 'open', UNIQUE (harvest, listing))""",
    "harvest_seen (list INTEGER, key TEXT, PRIMARY KEY (list, key)) WITHOUT ROWID",
    """harvest_items (
        harvest INTEGER, service TEXT, key TEXT, depth INTEGER NOT NULL, state TEXT NOT NULL,
        work TEXT, listed INTEGER, PRIMARY KEY (harvest, service, key)) WITHOUT ROWID""",
    "harvest_changes (harvest INTEGER, what TEXT, key TEXT, PRIMARY KEY (harvest, what, key)) WITHOUT ROWID",
)
_INDEXES = (
    "harvest_items_by_state ON harvest_items (harvest, service, state)",
    "harvest_items_by_work ON harvest_items (harvest, work)",
)

# The states of an item, which is one key at one service.
WANTED = "wanted"
ALONE = "alone"  # wanted, by a request of its own
RECHECK = "recheck"  # wanted only if it has changed
STALE = "stale"  # found by an earlier run, and not yet by this one
FOUND = "found"
MISSING = "missing"
FAILED = "failed"

RELATED_DEPTH = -1
"""The depth of an item that is not a work. The selection is at 0, and expansion goes on from 1."""


class Remembered(NamedTuple):
    """One harvest's row: its selection as JSON, and the state of its latest run."""

    number: int
    selection: str
    run: int
    started: str | None
    since: str | None
    """The day from which the current run asks for changes; None if it asks for everything."""
    completed: str | None
    """When the last complete run started."""
    is_running: bool


class OpenList(NamedTuple):
    """How far the current run has paged through one listing."""

    number: int
    listing: str
    depth: int
    since: str | None
    position: str
    announced: int | None
    received: int
    state: str
    """One of "open", "done", "limited" (by the user) and "short" (of the announced total)."""


def remembered(db: sqlite3.Connection) -> list[Remembered]:
    """Every harvest that the archive has, oldest first."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'harvests'").fetchone():
        return []
    return [Remembered(*row) for row in db.execute("SELECT * FROM harvests ORDER BY number")]


def selected_works(db: sqlite3.Connection, harvest: int) -> set[str]:
    """The keys of a harvest's works, without those that expansion added."""
    sql = "SELECT work FROM harvest_items WHERE harvest = ? AND depth = 0 AND work NOT NULL"
    return {work for (work,) in db.execute(sql, (harvest,))}


class HarvestLedger:
    """Reads and writes one harvest's rows: its lists, its items and what its run has changed."""

    def __init__(self, db: sqlite3.Connection, selection: str) -> None:
        """Open the harvest that has this selection, and add it if it is new."""
        self._db = db
        for table in _SCHEMA:
            db.execute("CREATE TABLE IF NOT EXISTS " + table)
        for index in _INDEXES:
            db.execute("CREATE INDEX IF NOT EXISTS " + index)
        if not db.execute("SELECT 1 FROM harvests WHERE selection = ?", (selection,)).fetchone():
            db.execute("INSERT INTO harvests (selection) VALUES (?)", (selection,))
        row = db.execute("SELECT * FROM harvests WHERE selection = ?", (selection,)).fetchone()
        self.harvest = Remembered(*row)

    def _execute(self, sql: str, *arguments: object) -> sqlite3.Cursor:
        """Execute SQL in which ?1 is this harvest's number, and the arguments begin at ?2."""
        return self._db.execute(sql, (self.harvest.number, *arguments))

    def begin(self, now: str, since: str | None) -> None:
        """Start a run. If one is unfinished, resume it instead, and try again whatever failed."""
        if self.harvest.is_running:
            self.move(FAILED, ALONE)
            for one in self.lists():
                if one.state == "short":
                    self.restart(one.number, one.since)
            return
        self._clear_run()
        self._execute(
            "UPDATE harvest_items SET state = ?2 WHERE harvest = ?1 AND state = ?3 AND work NOT NULL",
            STALE,
            FOUND,
        )
        self._execute("DELETE FROM harvest_items WHERE harvest = ?1 AND depth = ?2", RELATED_DEPTH)
        self.move(MISSING, WANTED)
        self._execute(
            "UPDATE harvests SET run = run + 1, started = ?2, since = ?3, is_running = 1 WHERE number = ?1",
            now,
            since,
        )
        self.harvest = self.harvest._replace(
            run=self.harvest.run + 1, started=now, since=since, is_running=True
        )

    def complete(self) -> None:
        """Mark the run as complete, and delete its lists and its changes."""
        self._execute("UPDATE harvests SET is_running = 0, completed = started WHERE number = ?1")
        self._clear_run()

    def forget(self) -> None:
        """Delete the harvest. The records that it fetched stay in the archive."""
        self._clear_run()
        self._execute("DELETE FROM harvest_items WHERE harvest = ?1")
        self._execute("DELETE FROM harvests WHERE number = ?1")

    def _clear_run(self) -> None:
        self._execute(
            "DELETE FROM harvest_seen WHERE list IN (SELECT number FROM harvest_lists WHERE harvest = ?1)"
        )
        self._execute("DELETE FROM harvest_lists WHERE harvest = ?1")
        self._execute("DELETE FROM harvest_changes WHERE harvest = ?1")

    # Lists

    def add_list(self, listing: str, depth: int, since: str | None) -> None:
        """Add a listing to the current run, unless the run already has it."""
        self._execute(
            "INSERT OR IGNORE INTO harvest_lists (harvest, listing, depth, since) VALUES (?1, ?2, ?3, ?4)",
            listing,
            depth,
            since,
        )

    def lists(self, state: str | None = None) -> list[OpenList]:
        """The current run's lists in the order of adding, or only those in this state."""
        columns = ", ".join(OpenList._fields)
        sql = f"""
            SELECT {columns}
            FROM harvest_lists
            WHERE harvest = ?1 AND state = coalesce(?2, state)
            ORDER BY number
        """
        return [OpenList(*row) for row in self._execute(sql, state)]

    def save_list(self, open_list: OpenList) -> None:
        self._db.execute(
            "UPDATE harvest_lists SET position = ?, announced = ?, received = ?, state = ? WHERE number = ?",
            (open_list.position, open_list.announced, open_list.received, open_list.state, open_list.number),
        )

    def restart(self, number: int, since: str | None) -> None:
        """Put a list back to its first page, asking for changes from `since`, or for all if it is None."""
        self._db.execute("DELETE FROM harvest_seen WHERE list = ?", (number,))
        sql = """
            UPDATE harvest_lists
            SET position = '', announced = NULL, received = 0, state = 'open', since = ?
            WHERE number = ?
        """
        self._db.execute(sql, (since, number))

    def see(self, number: int, key: str) -> bool:
        """Note that a list has given this key, and return whether it is the first time."""
        cursor = self._db.execute("INSERT OR IGNORE INTO harvest_seen VALUES (?, ?)", (number, key))
        return cursor.rowcount > 0

    # Items

    def want(self, service: str, keys: Iterable[str], depth: int) -> None:
        """Add these keys as wanted items. Keys that this harvest already knows keep their state."""
        rows = ((self.harvest.number, service, key, depth, WANTED) for key in keys)
        self._db.executemany("INSERT OR IGNORE INTO harvest_items VALUES (?, ?, ?, ?, ?, NULL, NULL)", rows)

    def mark(
        self,
        service: str,
        key: str,
        state: str,
        depth: int = 0,
        work: str | None = None,
        *,
        listed: bool = False,
    ) -> None:
        """Upsert an item with this state. It keeps its least depth, and its work if none is given.

        `listed` says that one of the current run's lists gave it.
        """
        sql = """
            INSERT INTO harvest_items
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT (harvest, service, key) DO UPDATE
            SET state = ?5, depth = min(depth, ?4), work = coalesce(?6, work), listed = coalesce(?7, listed)
        """
        self._execute(sql, service, key, depth, state, work, self.harvest.run if listed else None)

    def set_state(self, service: str, keys: Iterable[str], state: str) -> None:
        """Set the state of these items. Keys that this harvest does not know are ignored."""
        rows = ((state, self.harvest.number, service, key) for key in keys)
        self._db.executemany(
            "UPDATE harvest_items SET state = ? WHERE harvest = ? AND service = ? AND key = ?", rows
        )

    def move(self, old: str, new: str, service: str | None = None, *, only_listed: bool = False) -> None:
        """Move the items in one state to another: all of them, one service's, or only listed ones."""
        sql = """
            UPDATE harvest_items
            SET state = ?3
            WHERE harvest = ?1
                AND state = ?2
                AND service = coalesce(?4, service)
                AND (listed NOT NULL OR NOT ?5)
        """
        self._execute(sql, old, new, service, only_listed)

    def drop(self, service: str, key: str) -> None:
        self._execute(
            "DELETE FROM harvest_items WHERE harvest = ?1 AND service = ?2 AND key = ?3", service, key
        )

    def state(self, service: str, key: str) -> str | None:
        """An item's state, or None if this harvest does not know the key."""
        sql = "SELECT state FROM harvest_items WHERE harvest = ?1 AND service = ?2 AND key = ?3"
        row = self._execute(sql, service, key).fetchone()
        return row[0] if row else None

    def in_state(self, service: str, state: str, most: int = -1) -> dict[str, int]:
        """The first `most` keys that a service has in this state, each with its depth. -1 gives all."""
        sql = """
            SELECT key, depth
            FROM harvest_items INDEXED BY harvest_items_by_state
            WHERE harvest = ?1 AND service = ?2 AND state = ?3
            ORDER BY key
            LIMIT ?4
        """
        return dict(self._execute(sql, service, state, most))

    def states(self) -> dict[str, int]:
        """How many items there are in each state."""
        sql = "SELECT state, count(*) FROM harvest_items WHERE harvest = ?1 GROUP BY state"
        return dict(self._execute(sql))

    # Works: an item that has a record names its work, by DOI if it has one.

    def has_work(self, work: str) -> bool:
        sql = "SELECT 1 FROM harvest_items WHERE harvest = ?1 AND work = ?2"
        return bool(self._execute(sql, work).fetchone())

    def count_works(self, *, expanded: bool | None = None) -> int:
        """Count the distinct works: all, only those that expansion added, or only the selection's."""
        sql = """
            SELECT count(*)
            FROM (
                SELECT min(depth) AS least
                FROM harvest_items
                WHERE harvest = ?1 AND work NOT NULL
                GROUP BY work
            )
            WHERE ?2 IS NULL OR (least > 0) = ?2
        """
        return int(self._execute(sql, expanded).fetchone()[0])

    def records(self, service: str, depth: int | None = None) -> list[str]:
        """The keys of the work records that a service has given."""
        sql = """
            SELECT key
            FROM harvest_items
            WHERE harvest = ?1 AND service = ?2 AND work NOT NULL AND depth = coalesce(?3, depth)
        """
        return [key for (key,) in self._execute(sql, service, depth)]

    def works_of(self, service: str) -> list[tuple[str, str]]:
        """The key of each work record that a service has given, with its work."""
        sql = "SELECT key, work FROM harvest_items WHERE harvest = ?1 AND service = ?2 AND work NOT NULL"
        return self._execute(sql, service).fetchall()

    def no_longer_listed(self, service: str) -> list[Any]:
        """The key and work of each record that an earlier run listed and this one has not."""
        sql = "SELECT key, work FROM harvest_items WHERE harvest = ?1 AND service = ?2 AND listed < ?3"
        return self._execute(sql, service, self.harvest.run).fetchall()

    def unlist(self, service: str, key: str) -> None:
        """Forget that a list has given this item."""
        self._execute(
            "UPDATE harvest_items SET listed = NULL WHERE harvest = ?1 AND service = ?2 AND key = ?3",
            service,
            key,
        )

    def is_listed(self, work: str) -> bool:
        """Whether any of this work's items still counts as given by a list."""
        sql = "SELECT 1 FROM harvest_items WHERE harvest = ?1 AND work = ?2 AND listed NOT NULL"
        return bool(self._execute(sql, work).fetchone())

    def drop_work(self, work: str) -> None:
        """Delete a work's items, at every service."""
        self._execute("DELETE FROM harvest_items WHERE harvest = ?1 AND (work = ?2 OR key = ?2)", work)

    # What this run has changed

    def note(self, what: str, key: str) -> None:
        """Note that this run found a key to be "new", "changed", "merged", "gone" or "unknown"."""
        self._execute("INSERT OR IGNORE INTO harvest_changes VALUES (?1, ?2, ?3)", what, key)

    def noted(self, what: str) -> list[str]:
        """The keys that this run has noted under this word."""
        sql = "SELECT key FROM harvest_changes WHERE harvest = ?1 AND what = ?2"
        return [key for (key,) in self._execute(sql, what)]
