"""The signature of every authorship, and whose each is taken to be, while people are joined."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.joins import ChangedBlocks
from scholargraph.model import keys
from scholargraph.model.matches import Match
from scholargraph.transform.batches import SignatureRow

SCHEMA = """
CREATE TABLE signatures (
    key TEXT NOT NULL UNIQUE,  -- `keys.author`
    work TEXT NOT NULL,
    block INTEGER NOT NULL,
    person TEXT,               -- NULL if the author has no identifier
    body BLOB NOT NULL,
    match TEXT                 -- a JSON array, or NULL if it has none
);
CREATE INDEX signatures_by_work ON signatures (work);
CREATE INDEX signatures_by_block ON signatures (block, person);
CREATE INDEX signatures_by_person ON signatures (person, block) WHERE person NOT NULL;
"""


class Signatures:
    """Every authorship that has a person's name, in the block of its surname and first initial."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, works: list[str], new: list[SignatureRow], changed: ChangedBlocks) -> None:
        """Make `new` the only signatures of these works, add those of any others, and note the blocks."""
        db = self._db
        sql = f"SELECT key, work, block, person, body FROM signatures WHERE work IN {EACH}"
        before, after = set(map(SignatureRow._make, db.run(sql, as_json(works)))), set(new)
        staying = {row.key for row in new}
        db.run_many(
            "DELETE FROM signatures WHERE key = ?", [row[:1] for row in before if row.key not in staying]
        )
        # One that changes keeps its match, which its work has just been built with.
        upsert = """
            INSERT INTO signatures VALUES (?1, ?2, ?3, ?4, ?5, NULL)
            ON CONFLICT (key) DO UPDATE SET block = ?3, person = ?4, body = ?5
        """
        db.run_many(upsert, [row for row in new if row not in before])
        db.run_many(
            f"INSERT OR IGNORE INTO {changed.table} VALUES (?)", {(row.block,) for row in before ^ after}
        )
        # Which of a person's names is the usual one may have changed.
        self.add_blocks_of({row.person for row in before ^ after if row.person}, changed)

    def add_blocks_of(self, authors: Iterable[str], changed: ChangedBlocks) -> None:
        """Add to `changed` the blocks in which these authors or people have a signature."""
        if listed := list(authors):
            for column in ("key", "person"):
                sql = f"SELECT block FROM signatures WHERE {column} IN {EACH}"
                self._db.run(f"INSERT OR IGNORE INTO {changed.table} {sql}", as_json(listed))

    def open_blocks(self, changed: ChangedBlocks) -> Iterator[list[bytes]]:
        """Yield the encoded signatures of each changed block in which an author could be joined.

        An identified person counts only under their usual name, since sources put ids on the wrong authors.
        """
        sql = f"""
            SELECT block, person, body FROM {changed.table} AS changed CROSS JOIN signatures USING (block)
            WHERE EXISTS (SELECT 1 FROM signatures WHERE block = changed.block AND person IS NULL)
            ORDER BY changed.block
        """
        for block, group in groupby(self._db.run(sql), lambda row: row[0]):
            if len(rows := list(group)) > 1:
                strangers = self._usually_elsewhere({person for _, person, _ in rows if person}, block)
                yield [body for _, person, body in rows if person not in strangers]

    def _usually_elsewhere(self, people: set[str], block: int) -> set[str]:
        """Select the people who have as many signatures in some other block as in this one."""
        sql = f"SELECT person, block, count(*) FROM signatures WHERE person IN {EACH} GROUP BY 1, 2"
        counts = self._db.run(sql, as_json(list(people))).fetchall() if people else []
        here = {person: count for person, other, count in counts if other == block}
        return {person for person, other, count in counts if other != block and count >= here[person]}

    def exchange_matches(self, changed: ChangedBlocks, found: Iterable[list[tuple[str, Match]]]) -> list[str]:
        """Make these the only matches in the changed blocks, and return the works whose matches differ."""
        db = self._db
        new = db.temporary_table("(key TEXT PRIMARY KEY, match TEXT) WITHOUT ROWID")
        for some in found:
            db.run_many(f"INSERT INTO {new} VALUES (?, ?)", [(key, as_json(match)) for key, match in some])
        sql = f"""
            SELECT new.match, key, work FROM {changed.table} CROSS JOIN signatures USING (block)
            LEFT JOIN {new} AS new USING (key) WHERE signatures.match IS NOT new.match
        """
        differing = db.run(sql).fetchall()
        db.run_many("UPDATE signatures SET match = ? WHERE key = ?", [row[:2] for row in differing])
        return [work for _, _, work in differing]

    def matches_of(self, works: list[str]) -> dict[str, dict[int, Match]]:
        """Return the matches of these works' authors, by work and then by position."""
        found: dict[str, dict[int, Match]] = {}
        sql = f"SELECT work, key, match FROM signatures WHERE work IN {EACH} AND match NOT NULL"
        for work, key, match in self._db.run(sql, as_json(works)):
            found.setdefault(work, {})[keys.author_parts(key)[1]] = Match(*json.loads(match))
        return found

    def person_of(self, author: str) -> str | None:
        """Return the key of the person to whom an author with no identifier is joined."""
        person: str | None = self._db.one(
            "SELECT json_extract(match, '$[0]') FROM signatures WHERE key = ?", author
        )
        return person

    def count_joined(self) -> int:
        return int(self._db.one("SELECT count(match) FROM signatures"))
