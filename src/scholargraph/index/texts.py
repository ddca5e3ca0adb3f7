"""The texts that could be matched, the works that use them, and their matches, while linking is on."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeyList
from scholargraph.linking.affected_texts import indexed_words
from scholargraph.model.matches import FUNDER, Match, MatchResult
from scholargraph.transform.batches import TextUse

SCHEMA = f"""
-- Linking is on while this has a row. It holds what the corrections said when texts were last matched.
CREATE TABLE linking (corrections TEXT NOT NULL);

CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    doubtful TEXT,  -- a JSON array of candidates, or NULL until the text has been matched
    matches TEXT    -- likewise, or NULL if it has none
);
CREATE INDEX texts_by_key ON texts (key);
CREATE INDEX texts_to_match ON texts (id) WHERE doubtful IS NULL;
CREATE INDEX texts_of_funders ON texts (id) WHERE kind = '{FUNDER}';
CREATE TABLE text_uses (text INTEGER, work TEXT, PRIMARY KEY (work, text)) WITHOUT ROWID;
CREATE INDEX text_uses_by_text ON text_uses (text);

-- It finds the affiliations and references whose match a changed candidate could change.
CREATE VIRTUAL TABLE text_words USING fts5 (
    words, content = '', detail = none, columnsize = 0, tokenize = ascii
);
"""

_BATCH = 5000


class Text(NamedTuple):
    """One distinct text, with what matching it last gave."""

    id: int
    kind: str
    text: str
    key: str
    result: MatchResult | None


class UseChanges:
    """The uses of texts that an update has ended and begun."""

    def __init__(self, db: Database) -> None:
        self.ended = db.temporary_table("(text INTEGER PRIMARY KEY)")
        self.begun = db.temporary_table("(text INTEGER, work TEXT)")


class TextSet:
    """Some texts that are to be matched."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._table = db.temporary_table("(id INTEGER PRIMARY KEY)")
        self._add = f"INSERT OR IGNORE INTO {self._table} SELECT id FROM"

    def add_unmatched(self) -> None:
        self._db.run(f"{self._add} texts WHERE doubtful IS NULL")

    def add_with_keys(self, keys: list[str]) -> None:
        self._db.run(f"{self._add} texts WHERE key IN {EACH}", as_json(keys))

    def add_kind(self, kind: str) -> None:
        self._db.run(f"{self._add} texts WHERE kind = '{kind}'")  # written out, for the partial index

    def add_found_by(self, expressions: Iterable[str], kind: str) -> None:
        """Add the texts of one kind whose words any of these FTS5 expressions finds."""
        sql = f"""
            {self._add} text_words CROSS JOIN texts ON id = text_words.rowid
            WHERE text_words MATCH ? AND kind = ?
        """
        self._db.run_many(sql, ((expression, kind) for expression in set(expressions) if expression))

    def count_by_kind(self) -> Counter[str]:
        sql = f"SELECT kind, count(*) FROM {self._table} CROSS JOIN texts USING (id) GROUP BY kind"
        return Counter(dict(self._db.run(sql)))

    def batches(self) -> Iterator[list[Text]]:
        sql = f"""
            SELECT id, kind, text, key, doubtful, matches FROM {self._table} CROSS JOIN texts USING (id)
            WHERE id > ? ORDER BY id LIMIT ?
        """
        last = 0
        while rows := self._db.run(sql, last, _BATCH).fetchall():
            last = rows[-1][0]
            yield [
                Text(id, kind, text, key, doubtful and MatchResult(_matches(matches), _matches(doubtful)))
                for id, kind, text, key, doubtful, matches in rows
            ]


class Uncertain(NamedTuple):
    """A text that has candidates and no match."""

    kind: str
    text: str
    candidates: tuple[Match, ...]
    works: int


class Texts:
    """Every text that a work has left unlinked."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def no_changes(self) -> UseChanges:
        return UseChanges(self._db)

    def empty_set(self) -> TextSet:
        return TextSet(self._db)

    def is_linking(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM linking"))

    def begin_linking(self) -> None:
        self._db.run("INSERT INTO linking VALUES ('{}')")

    def end_linking(self, works: KeyList) -> list[str]:
        """Forget every text.

        It adds the works that had matches to `works`, and returns the matched funders.
        """
        matched = f"""
            INSERT INTO {works.table}
            SELECT work FROM texts CROSS JOIN text_uses ON text_uses.text = id WHERE matches NOT NULL
        """
        self._db.run(matched)
        funders = self._db.column(f"SELECT key FROM texts WHERE kind = '{FUNDER}' AND matches NOT NULL")
        for table in ("linking", "texts", "text_uses"):
            self._db.run(f"DELETE FROM {table}")
        self._db.run("INSERT INTO text_words (text_words) VALUES ('delete-all')")
        return funders

    def exchange_corrections(self, corrections: dict[str, str | None]) -> dict[str, str | None]:
        """Record what the corrections say that texts mean, and return what they said before."""
        before: dict[str, str | None] = json.loads(self._db.one("SELECT corrections FROM linking"))
        self._db.run("UPDATE linking SET corrections = ?", json.dumps(corrections))
        return before

    def replace_uses(self, works: list[str], uses: list[TextUse], changes: UseChanges) -> None:
        """Make `uses` the only ones of these works, add those of any others, and note that in `changes`."""
        db = self._db
        before = set(db.run(f"SELECT text, work FROM text_uses WHERE work IN {EACH}", as_json(works)))
        after = {(use.id, use.work) for use in uses}
        db.run_many("DELETE FROM text_uses WHERE text = ? AND work = ?", before - after)
        db.run_many(f"INSERT OR IGNORE INTO {changes.ended} VALUES (?)", [(id,) for id, _ in before - after])
        db.run_many("INSERT OR IGNORE INTO text_uses VALUES (?, ?)", after - before)
        db.run_many(f"INSERT INTO {changes.begun} VALUES (?, ?)", after - before)
        new = [(use.id, use.kind, use.text, use.key) for use in uses if (use.id, use.work) not in before]
        db.run_many("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?, NULL, NULL)", new)

    def forget_unused(self, changes: UseChanges) -> list[str]:
        """Delete the texts that no work has any more, and return the keys of the funders among them."""
        unused = f"""
            id IN (SELECT text FROM {changes.ended})
            AND NOT EXISTS (SELECT 1 FROM text_uses WHERE text_uses.text = id)
        """
        funders = self._db.column(f"SELECT key FROM texts WHERE {unused} AND +kind = '{FUNDER}'")
        self._db.run_many(
            "INSERT INTO text_words (text_words, rowid, words) VALUES ('delete', ?, ?)",
            self._words(f"{unused} AND doubtful NOT NULL"),
        )
        self._db.run(f"DELETE FROM texts WHERE {unused}")
        return funders

    def index_new_words(self) -> None:
        """Make the texts that have not been matched yet findable by their words."""
        self._db.run_many(
            "INSERT INTO text_words (rowid, words) VALUES (?, ?)", self._words("doubtful IS NULL")
        )

    def _words(self, condition: str) -> Iterator[tuple[int, str]]:
        sql = f"SELECT id, kind, text FROM texts WHERE {condition} AND kind != '{FUNDER}' ORDER BY id"
        return ((id, indexed_words(kind, text)) for id, kind, text in self._db.run(sql))

    def any_has_been_matched(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM texts WHERE doubtful NOT NULL"))

    def set_results(self, results: list[tuple[int, MatchResult]]) -> None:
        rows = [
            (as_json(one.doubtful), as_json(one.matches) if one.matches else None, id) for id, one in results
        ]
        self._db.run_many("UPDATE texts SET doubtful = ?, matches = ? WHERE id = ?", rows)

    def add_users_of(self, texts: list[int], works: KeyList) -> None:
        """Add to `works` each work that has one of these texts."""
        self._db.run(
            f"INSERT INTO {works.table} SELECT work FROM text_uses WHERE text IN {EACH}", as_json(texts)
        )

    def matched_to(self, targets: list[str]) -> dict[int, str]:
        """Return the key of each text that is matched to one of these, by its id. It reads every text."""
        sql = f"""
            SELECT texts.id, texts.key FROM texts, json_each(matches) AS one
            WHERE matches NOT NULL AND json_extract(one.value, '$[0]') IN {EACH}
        """
        return dict(self._db.run(sql, as_json(targets)))

    def add_new_users_of_matched(self, changes: UseChanges, works: KeyList) -> None:
        """Add to `works` each work that has only now come to have a text that has matches."""
        sql = f"""
            INSERT INTO {works.table}
            SELECT work FROM {changes.begun} AS begun CROSS JOIN texts ON id = begun.text
            WHERE matches NOT NULL
        """
        self._db.run(sql)

    def matches_of(self, works: list[str]) -> dict[str, dict[str, list[Match]]]:
        """Return the matches of these works' texts, by kind and then by text."""
        sql = f"""
            SELECT kind, texts.text, matches FROM text_uses CROSS JOIN texts ON id = text_uses.text
            WHERE work IN {EACH} AND matches NOT NULL
        """
        found: dict[str, dict[str, list[Match]]] = {}
        for kind, text, matches in self._db.run(sql, as_json(works)):
            found.setdefault(kind, {})[text] = list(_matches(matches))
        return found

    def matched_funders(self, keys: Iterable[str]) -> dict[str, str]:
        """Return the match of each of these keys that is a matched funder's name."""
        sql = f"SELECT key, matches FROM texts WHERE key IN {EACH} AND matches NOT NULL"
        return {key: _matches(matches)[0].target for key, matches in self._db.run(sql, as_json(list(keys)))}

    def count(self, kind: str) -> tuple[int, int, int]:
        """Count the texts of a kind: all, the matched, and those with only doubtful candidates."""
        sql = "SELECT count(*), count(matches), count(nullif(doubtful, '[]')) FROM texts WHERE kind = ?"
        counts: tuple[int, int, int] = self._db.run(sql, kind).fetchone()
        return counts

    def uncertain(self) -> Iterator[Uncertain]:
        """Yield the texts that are worth a look, with those that most works have first."""
        sql = """
            SELECT kind, min(t.text), min(doubtful), count(DISTINCT work)
            FROM texts AS t CROSS JOIN text_uses ON text_uses.text = id
            WHERE doubtful != '[]'
            GROUP BY key
            HAVING count(DISTINCT kind) = 1
               AND NOT EXISTS (SELECT 1 FROM texts WHERE texts.key = t.key AND texts.matches NOT NULL)
            ORDER BY 4 DESC, 1, 2
        """
        for kind, text, doubtful, works in self._db.run(sql):
            yield Uncertain(kind, text, _matches(doubtful), works)


def _matches(stored: str | None) -> tuple[Match, ...]:
    return tuple(map(Match._make, json.loads(stored))) if stored else ()
