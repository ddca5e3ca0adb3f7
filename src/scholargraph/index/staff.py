"""What the staff tables have added to the graph, and the authors whom their names are matched with."""

from collections import defaultdict
from collections.abc import Iterable

from scholargraph.formats.compression import compress, decompress
from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeySet
from scholargraph.joining.names import Name
from scholargraph.rdf.terms import split_lines

SCHEMA = """
-- A digest of all that every work's credits depend on.
CREATE TABLE staff_state (digest TEXT NOT NULL);

-- The triples of each credited work, by its IRI; and those of the units and memberships.
CREATE TABLE staff_lines (owner TEXT PRIMARY KEY, lines BLOB NOT NULL);

-- Who has written which work at an institution that has a staff table, and their names. All are IRIs.
CREATE TABLE staff_authorships (
    work TEXT, institution TEXT, author TEXT, PRIMARY KEY (work, institution, author)
) WITHOUT ROWID;
CREATE INDEX staff_authorships_by_author ON staff_authorships (author, institution);
CREATE TABLE staff_authors (
    author TEXT PRIMARY KEY, surname TEXT NOT NULL, given TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX staff_authors_by_surname ON staff_authors (surname);
"""
ROSTER = "roster"
"""The owner of the triples of units and memberships."""


class Staff:
    """The tables that let an update credit only the works which it touches."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def digest(self) -> str:
        """Return the digest of the last update, which is empty if it had no staff table."""
        return self._db.one("SELECT digest FROM staff_state") or ""

    def start_afresh(self, digest: str, works: KeySet) -> None:
        """Forget the authors, and add every credited work to `works`."""
        for table in ("staff_state", "staff_authorships", "staff_authors"):
            self._db.run(f"DELETE FROM {table}")
        self._db.run("INSERT INTO staff_state VALUES (?)", digest)
        self._db.run(
            f"INSERT OR IGNORE INTO {works.table} SELECT owner FROM staff_lines WHERE owner != ?", ROSTER
        )

    def exchange_lines(self, owner: str, lines: set[str]) -> set[str]:
        """Keep these as an owner's triples, and return those that it had."""
        packed = self._db.one("SELECT lines FROM staff_lines WHERE owner = ?", owner)
        old = set(split_lines(decompress(packed))) if packed else set()
        if lines and lines != old:
            packed = compress("".join(sorted(lines)).encode())
            self._db.run("INSERT OR REPLACE INTO staff_lines VALUES (?, ?)", owner, packed)
        elif old and not lines:
            self._db.run("DELETE FROM staff_lines WHERE owner = ?", owner)
        return old

    def replace_authorships(self, works: list[str], rows: Iterable[tuple[str, str, str]]) -> None:
        """Give these works new rows, each of a work, an institution and an author."""
        self._db.run(f"DELETE FROM staff_authorships WHERE work IN {EACH}", as_json(works))
        self._db.run_many("INSERT OR IGNORE INTO staff_authorships VALUES (?, ?, ?)", rows)

    def authors_among(self, iris: list[str]) -> list[str]:
        """Select the IRIs of those who have written at one of the institutions."""
        sql = f"SELECT DISTINCT author FROM staff_authorships WHERE author IN {EACH}"
        return self._db.column(sql, as_json(iris))

    def set_names(self, names: Iterable[tuple[str, Name | None]]) -> None:
        rows = (
            (author, *((name.surname, " ".join(name.given)) if name else ("", ""))) for author, name in names
        )
        self._db.run_many("INSERT OR REPLACE INTO staff_authors VALUES (?, ?, ?)", rows)

    def authors_called(self, institution: str, surnames: Iterable[str]) -> dict[str, list[tuple[str, Name]]]:
        """Find the institution's authors who have these surnames, by surname."""
        sql = f"""
            SELECT author, surname, given FROM staff_authors AS named WHERE surname IN {EACH}
            AND EXISTS (SELECT 1 FROM staff_authorships WHERE author = named.author AND institution = ?)
        """
        found = defaultdict(list)
        for author, surname, given in self._db.run(sql, as_json(list(surnames)), institution):
            found[surname].append((author, Name(surname, tuple(given.split()))))
        return found
