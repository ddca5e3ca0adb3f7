"""The index: what the records say, by key, and what was last made of it.

It is what lets an update cost only what changed. Like a generation, it is derived from the
archive, so its layout is free to change between releases.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from scholargraph.archive.checksums import Checksums
from scholargraph.archive.database import connect
from scholargraph.model.claims import DIFFERENT, Claim
from scholargraph.model.findings import Finding
from scholargraph.transform.contributions import Contribution, Filed, Reference, decode_ledger

_SCHEMA = f"""
CREATE TABLE state (generation INTEGER NOT NULL);
INSERT INTO state VALUES (0);

-- What each archived record contributed.
CREATE TABLE records (number INTEGER PRIMARY KEY, ledger BLOB NOT NULL);

-- Equal descriptions and equal claims are counted, so an institution that a million works
-- mention has a handful of rows.
CREATE TABLE descriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, digest INTEGER NOT NULL,
    count INTEGER NOT NULL, flags INTEGER NOT NULL, links TEXT, body BLOB NOT NULL
);
CREATE UNIQUE INDEX descriptions_by_key ON descriptions (key, digest);
CREATE INDEX descriptions_unused ON descriptions (id) WHERE count = 0;
CREATE TABLE claims (
    weak TEXT, strong TEXT, grade INTEGER, label TEXT, count INTEGER NOT NULL,
    PRIMARY KEY (weak, strong, grade, label)
) WITHOUT ROWID;
CREATE INDEX claims_by_strong ON claims (strong);
CREATE INDEX claims_that_part ON claims (weak) WHERE grade = {DIFFERENT};
CREATE TABLE inferred (key TEXT PRIMARY KEY, claims BLOB NOT NULL) WITHOUT ROWID;

-- `descriptions.links` the other way round: who must be merged again when a key's identity changes.
CREATE TABLE links (target TEXT, description INTEGER, PRIMARY KEY (target, description)) WITHOUT ROWID;
CREATE TABLE aliases (key TEXT PRIMARY KEY, canonical TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX aliases_by_canonical ON aliases (canonical);

CREATE TABLE entities (
    key TEXT NOT NULL UNIQUE, iri TEXT NOT NULL, ledger BLOB NOT NULL, triples BLOB NOT NULL
);
CREATE INDEX entities_by_iri ON entities (iri);

-- How many loaded works cite each key, and the count that the graph states, if it is a publication.
CREATE TABLE cited (
    key TEXT PRIMARY KEY, count INTEGER NOT NULL, is_publication INTEGER NOT NULL DEFAULT 0, stated INTEGER
) WITHOUT ROWID;

-- The user's own RDF. A line can be in several files, and can be one of our triples as well.
CREATE TABLE user_lines (line TEXT, record INTEGER, PRIMARY KEY (line, record)) WITHOUT ROWID;
CREATE INDEX user_lines_by_record ON user_lines (record);
CREATE TABLE user_stored (line TEXT PRIMARY KEY, is_ours INTEGER NOT NULL) WITHOUT ROWID;

-- Linking is on while `linking` has a row. A text's outcome holds its doubtful candidates, and is null until
-- it has been matched; `text_words` finds the texts on which a new candidate could have a bearing.
CREATE TABLE linking (corrections TEXT NOT NULL);
CREATE TABLE candidates (key TEXT PRIMARY KEY, is_work INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, text TEXT NOT NULL, key TEXT NOT NULL,
    outcome TEXT, matches TEXT
);
CREATE INDEX texts_by_key ON texts (key);
CREATE INDEX texts_to_match ON texts (id) WHERE outcome IS NULL;
CREATE TABLE text_uses (text INTEGER, work TEXT, PRIMARY KEY (work, text)) WITHOUT ROWID;
CREATE INDEX text_uses_by_text ON text_uses (text);
CREATE VIRTUAL TABLE text_words USING fts5 (
    words, content = '', detail = none, columnsize = 0, tokenize = ascii
);

-- The owner is a record's number, "=" and a key for identity, or an entity's key.
CREATE TABLE findings (owner NOT NULL, action, field, value, reason, record, entity);
CREATE INDEX findings_by_owner ON findings (owner);
"""

# The work lists of one update.
_WORK_LISTS = """
CREATE TEMP TABLE touched (key TEXT NOT NULL);
CREATE TEMP TABLE unsettled (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE awards (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE dirty (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE user_changed (line TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE citations (key TEXT NOT NULL, change INTEGER NOT NULL);
CREATE TEMP TABLE old_candidates (key TEXT, is_work INTEGER, old BLOB, PRIMARY KEY (key, is_work));
CREATE TEMP TABLE old_uses (text INTEGER, work TEXT, PRIMARY KEY (work, text)) WITHOUT ROWID;
CREATE TEMP TABLE new_uses (text INTEGER, work TEXT);
CREATE TEMP TABLE stale (id INTEGER PRIMARY KEY);
CREATE TEMP TABLE documents (encoded BLOB NOT NULL);
CREATE TEMP TABLE owners (owner PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE merged (key TEXT PRIMARY KEY) WITHOUT ROWID;
"""

EACH = "(SELECT value FROM json_each(?))"
"""SQL for a list of keys, passed as one argument through `as_json`."""


def as_json(values: object) -> str:
    return msgspec.json.encode(values).decode()


class Index:
    def __init__(self, path: Path, *, write: bool = False, new: bool = False) -> None:
        self.path = path
        self.is_new = new
        self.has_links = not new
        """Whether entities have been made from it, which a change of identity could affect."""
        self.db = connect(path, write=write, create=new)
        self._checksums = Checksums(self.db)
        self.parted_changed: set[str] = set()
        """Keys that a correction has begun or ceased to keep apart, in this update."""
        try:
            if new:
                # Nobody reads it until it is published, and a crash discards it.
                self.db.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;" + _SCHEMA)
            if write:
                self.db.executescript(
                    "PRAGMA cache_size = -65536; PRAGMA temp.cache_size = -16384;" + _WORK_LISTS
                )
            self.db.execute("BEGIN")
            if write:
                self._checksums.follow()
            self.generation: int = self.one("SELECT generation FROM state")
            self._last_description: int = self.one("SELECT coalesce(max(id), 0) FROM descriptions")
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    def one(self, sql: str, *arguments: object) -> Any:
        row = self.db.execute(sql, arguments).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, arguments)]

    def enlist(self, work_list: str, keys: Iterable[str]) -> None:
        if listed := sorted(keys):  # a B-tree takes keys faster in order
            self.db.execute(
                f"INSERT OR IGNORE INTO {work_list} SELECT value FROM json_each(?)", (as_json(listed),)
            )

    def replace_records(self, changed: Sequence[tuple[int, Contribution | None]]) -> None:
        """Take out what these records contributed before, and put in what they do now."""
        latest = dict(changed)
        numbers = as_json(list(latest))
        described: Counter[Reference] = Counter()
        claimed: Counter[Claim] = Counter()
        for (old,) in self.db.execute(
            f"SELECT ledger FROM records WHERE number IN {EACH}", (numbers,)
        ).fetchall():
            ledger = decode_ledger(old)
            described.subtract(ledger.descriptions)
            claimed.subtract(ledger.claims)
        self.db.execute(f"DELETE FROM records WHERE number IN {EACH}", (numbers,))
        self.forget_findings(latest)
        current = [(number, new) for number, new in latest.items() if new]
        self.db.execute(
            f"INSERT OR IGNORE INTO user_changed SELECT line FROM user_lines WHERE record IN {EACH}",
            (numbers,),
        )
        self.db.execute(f"DELETE FROM user_lines WHERE record IN {EACH}", (numbers,))
        filed = {}
        for number, new in current:
            if new.quads:
                lines = [line + "\n" for line in new.quads.decode().split("\n")[:-1]]
                self.db.executemany(
                    "INSERT INTO user_lines VALUES (?, ?)", ((line, number) for line in lines)
                )
                self.enlist("user_changed", lines)
            claimed.update(new.claims)
            for one in new.descriptions:
                filed[one.key, one.digest] = one
                described[one.key, one.digest] += 1
        self.db.executemany(
            "INSERT INTO records VALUES (?, ?)", [(number, new.ledger) for number, new in current]
        )
        self.add_findings((number, finding) for number, new in current for finding in new.findings)
        self.count_descriptions(
            [(filed[one], count) for one, count in described.items() if count > 0],
            [(one, -count) for one, count in described.items() if count < 0],
        )
        self.count_claims(claimed)

    def count_descriptions(self, more: list[tuple[Filed, int]], fewer: list[tuple[Reference, int]]) -> None:
        self.db.executemany(
            "INSERT INTO descriptions (key, digest, flags, links, body, count) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (key, digest) DO UPDATE SET count = count + excluded.count",
            sorted([(*one, count) for one, count in more]),
        )
        self.db.executemany(
            "UPDATE descriptions SET count = count - ? WHERE key = ? AND digest = ?",
            [(count, *one) for one, count in fewer],
        )
        self.enlist("touched", {*(one.key for one, _ in more), *(key for (key, _), _ in fewer)})

    def count_claims(self, changes: Counter[Claim]) -> None:
        changed = sorted([(*claim, count) for claim, count in changes.items() if count])
        self.db.executemany(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (weak, strong, grade, label) DO UPDATE SET count = count + excluded.count",
            changed,
        )
        withdrawn = [row[:4] for row in changed if row[4] < 0]
        self.db.executemany(
            "DELETE FROM claims WHERE weak = ? AND strong = ? AND grade = ? AND label = ? AND count = 0",
            withdrawn,
        )
        # A claim that stands leads from its weak key to its strong one; a withdrawn one no longer does.
        self.enlist("unsettled", {*(row[0] for row in changed), *(row[1] for row in withdrawn)})
        self.parted_changed.update(key for row in changed if row[2] == DIFFERENT for key in row[:2])
        self.enlist("awards", {row[0] for row in changed if row[0].startswith("award:")})

    def add_findings(self, owned: Iterable[tuple[int | str, Finding]]) -> None:
        rows = [(owner, f.action, f.field, f.value, f.reason, f.record, f.entity) for owner, f in owned]
        self.db.executemany("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self.db.executemany("INSERT OR IGNORE INTO owners VALUES (?)", {row[:1] for row in rows})

    def new_findings(self) -> dict[str, int]:
        """How many of this update's findings still stand, by action. An entity may be merged twice."""
        sql = "SELECT action, count(*) FROM owners CROSS JOIN findings USING (owner) GROUP BY action"
        return dict(self.db.execute(sql))

    def newly_held_back(self, most: int) -> list[Finding]:
        """The first of this update's findings that keep an entity out of the graph."""
        condition = "owner IN (SELECT owner FROM owners) AND action = 'held back' ORDER BY rowid LIMIT ?"
        return [finding for _, finding in self.findings(condition, most)]

    def note_merged(self, keys: Iterable[str]) -> None:
        if not self.is_new:
            self.enlist("merged", keys)

    def count_merged(self) -> int:
        """How many entities this update has merged, once or more."""
        return int(self.one(f"SELECT count(*) FROM {'entities' if self.is_new else 'merged'}"))

    def forget_findings(self, owners: Iterable[int | str]) -> None:
        if listed := list(owners):
            self.db.execute(f"DELETE FROM findings WHERE owner IN {EACH}", (as_json(listed),))

    def findings(self, condition: str = "1", *arguments: object) -> Iterator[tuple[int | str, Finding]]:
        for owner, *fields in self.db.execute(f"SELECT * FROM findings WHERE {condition}", arguments):
            yield owner, Finding(*fields)

    def tidy(self) -> None:
        """Bring `links` up to date. It can wait until now, since new descriptions are merged anyway."""
        self.db.execute(
            "INSERT OR IGNORE INTO links SELECT j.value, d.id FROM descriptions d, json_each(d.links) j "
            "WHERE d.id > ? ORDER BY 1, 2",
            (self._last_description,),
        )
        unused = "SELECT j.value, d.id FROM descriptions d, json_each(d.links) j WHERE d.count = 0"
        self.db.executemany("DELETE FROM links WHERE target = ? AND description = ?", self.db.execute(unused))
        self.db.execute("DELETE FROM descriptions WHERE count = 0")
        self._last_description = self.one("SELECT coalesce(max(id), 0) FROM descriptions")
        self.has_links = True

    def write_ahead(self) -> None:
        """Do now the writing that `commit` would wait for, if no reader could see it."""
        if self.is_new:
            self._checksums.save()
            self.db.execute("COMMIT")
            self.db.execute("BEGIN")

    def commit(self, generation: int) -> None:
        self.db.execute("UPDATE state SET generation = ?", (generation,))
        self._checksums.save()
        self.db.execute("COMMIT")
        if self.is_new:
            self.db.execute("PRAGMA journal_mode = WAL")
