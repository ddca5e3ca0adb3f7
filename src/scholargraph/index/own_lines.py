"""The lines of the user's own RDF. A line can be in several files, and the records can give it as well."""

from collections.abc import Iterable, Sequence

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeySet

SCHEMA = """
-- The lines in each file.
CREATE TABLE own_lines (line TEXT, record INTEGER, PRIMARY KEY (line, record)) WITHOUT ROWID;
CREATE INDEX own_lines_by_record ON own_lines (record);

-- Those that have been put in the graph, each with its object if that is an IRI.
CREATE TABLE own_stored (line TEXT PRIMARY KEY, is_from_records INTEGER NOT NULL, target TEXT) WITHOUT ROWID;
CREATE INDEX own_stored_by_target ON own_stored (target) WHERE target NOT NULL;
"""

_ONLY_OWN = "SELECT line FROM own_stored WHERE NOT is_from_records"


class OwnLines:
    """The user's statements, as lines of N-Quads."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def add_file(self, record: int, lines: list[str]) -> None:
        self._db.run_many("INSERT INTO own_lines VALUES (?, ?)", ((line, record) for line in lines))

    def remove_files(self, records: list[int], changed: KeySet) -> None:
        """Forget the lines of these records, and add those lines to `changed`."""
        listed = as_json(records)
        self._db.run(
            f"INSERT OR IGNORE INTO {changed.table} SELECT line FROM own_lines WHERE record IN {EACH}", listed
        )
        self._db.run(f"DELETE FROM own_lines WHERE record IN {EACH}", listed)

    def has_any(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM own_lines"))

    def in_files(self, lines: list[str]) -> set[str]:
        """Select the lines that some file has."""
        return set(self._db.column(f"SELECT line FROM own_lines WHERE line IN {EACH}", as_json(lines)))

    def holders(self, lines: list[str]) -> dict[str, list[int]]:
        """Select the lines that some record of the user's has, each with the numbers of those records."""
        found: dict[str, list[int]] = {}
        sql = f"SELECT line, record FROM own_lines WHERE line IN {EACH} ORDER BY record"
        for line, record in self._db.run(sql, as_json(lines)):
            found.setdefault(line, []).append(record)
        return found

    def described(self, iris: Iterable[str]) -> list[str]:
        """Select the IRIs that are the subject of some line."""
        sql = """
            SELECT value FROM json_each(?) WHERE EXISTS (
                SELECT 1 FROM own_lines WHERE line > '<' || value || '>' AND line < '<' || value || '>!'
            )
        """
        return self._db.column(sql, as_json(list(iris)))

    def in_graph(self, lines: list[str]) -> dict[str, bool]:
        """Select the lines that are in the graph as the user's, each with whether the records give it too."""
        sql = "SELECT line, is_from_records FROM json_each(?) CROSS JOIN own_stored ON line = value"
        return dict(self._db.run(sql, as_json(lines)))

    def mark_in_graph(self, lines: Iterable[tuple[str, bool]]) -> None:
        """Record that these lines are in the graph, each with whether the records give it too."""
        rows = ((line, is_from_records, _target(line)) for line, is_from_records in lines)
        self._db.run_many("INSERT OR REPLACE INTO own_stored VALUES (?, ?, ?)", rows)

    def unmark_in_graph(self, lines: Iterable[str]) -> None:
        self._db.run_many("DELETE FROM own_stored WHERE line = ?", [(line,) for line in lines])

    def only_own(self, containing: Sequence[str] = (" ",)) -> list[str]:
        """List the lines that no record gives, or those of them that contain one of these texts."""
        condition = " OR ".join("instr(line, ?)" for _ in containing)
        return self._db.column(f"{_ONLY_OWN} AND ({condition})", *containing)

    def only_own_about(self, iri: str, most: int) -> list[str]:
        """List the first lines with this subject that no record gives."""
        return self._db.column(
            f"{_ONLY_OWN} AND line > ? AND line < ? LIMIT ?", f"<{iri}> ", f"<{iri}>!", most
        )

    def only_own_links_to(self, iri: str, most: int) -> list[str]:
        """List the first lines with this object that no record gives."""
        return self._db.column(f"{_ONLY_OWN} AND target = ? ORDER BY line LIMIT ?", iri, most)


def _target(line: str) -> str | None:
    written = line.split(" ", 3)[2]
    return written[1:-1] if written.startswith("<") and written.endswith(">") else None
