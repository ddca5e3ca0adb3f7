"""The claims about keys, each with a reference count, and those that each work or journal implies."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.index.work_lists import KeySet
from scholargraph.model.claims import DIFFERENT, Claim
from scholargraph.transform.encoding import encode

SCHEMA = f"""
CREATE TABLE claims (
    weak TEXT,
    strong TEXT,
    grade INTEGER,
    label TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (weak, strong, grade, label)
) WITHOUT ROWID;
CREATE INDEX claims_by_strong ON claims (strong);
CREATE INDEX claims_that_part ON claims (weak) WHERE grade = {DIFFERENT};

CREATE TABLE implied (work TEXT PRIMARY KEY, claims BLOB NOT NULL) WITHOUT ROWID;
"""

_decode = msgspec.msgpack.Decoder(list[Claim]).decode


class ClaimChanges(NamedTuple):
    """Where claims have come or gone since identity was last resolved."""

    keys: KeySet
    """At least one key of each component that has changed."""
    parted: set[str]
    """The keys that a correction has begun or ceased to keep apart."""


class Claims:
    """Every claim that records state or imply."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def no_changes(self) -> ClaimChanges:
        return ClaimChanges(KeySet(self._db), set())

    def change_counts(self, counts: Counter[Claim], changes: ClaimChanges) -> None:
        """Add these numbers, which may be negative, to the reference counts, and note that in `changes`."""
        changed = sorted([(*claim, count) for claim, count in counts.items() if count])
        upsert = """
            INSERT INTO claims VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (weak, strong, grade, label) DO UPDATE SET count = count + excluded.count
        """
        self._db.run_many(upsert, changed)
        withdrawn = [claim for claim, count in counts.items() if count < 0]
        self._db.run_many(
            "DELETE FROM claims WHERE weak = ? AND strong = ? AND grade = ? AND label = ? AND count = 0",
            withdrawn,
        )
        # A claim that stands leads from its weak key to its strong one; a withdrawn one no longer does.
        changes.keys.add({*(row[0] for row in changed), *(claim.strong for claim in withdrawn)})
        changes.parted.update(key for row in changed if row[2] == DIFFERENT for key in row[:2])

    def about(self, keys: list[str]) -> dict[Claim, int]:
        """Return the claims that have one of these keys at either end, with how often each is made."""
        sql = f"""
            SELECT weak, strong, grade, label, count FROM claims WHERE weak IN {EACH}
            UNION ALL
            SELECT weak, strong, grade, label, count FROM claims WHERE strong IN {EACH}
        """
        listed = as_json(keys)
        return {Claim._make(row[:4]): row[4] for row in set(self._db.run(sql, listed, listed))}

    def made_for(self, weak_keys: list[str]) -> list[Claim]:
        """List the claims that have one of these as their weak key."""
        sql = f"SELECT weak, strong, grade, label FROM claims WHERE weak IN {EACH}"
        return list(map(Claim._make, self._db.run(sql, as_json(weak_keys))))

    def kept_apart(self) -> set[tuple[str, str]]:
        """Return the pairs of canonical keys that corrections keep apart, in both orders."""
        sql = f"""
            SELECT coalesce(first.canonical, weak), coalesce(second.canonical, strong)
            FROM claims
            LEFT JOIN aliases AS first ON first.key = weak
            LEFT JOIN aliases AS second ON second.key = strong
            WHERE grade = {DIFFERENT}
        """
        return {pair for first, second in self._db.run(sql) for pair in ((first, second), (second, first))}

    def add_awards_of(self, funders: Iterable[str], awards: KeySet) -> None:
        """Add to `awards` each award key that is made from one of these funders' keys."""
        sql = f"""
            INSERT OR IGNORE INTO {awards.table}
            SELECT weak FROM json_each(?)
            CROSS JOIN claims ON weak >= 'award:' || value || '|' AND weak < 'award:' || value || '}}'
        """
        self._db.run(sql, as_json(list(funders)))

    def add_implied(self, by_work: Iterable[tuple[str, list[Claim]]]) -> None:
        """Remember which claims each work implies, so that they can be taken out again."""
        rows = [(work, encode(claims)) for work, claims in by_work if claims]
        self._db.run_many("INSERT INTO implied VALUES (?, ?)", rows)

    def take_implied(self, works: KeySet) -> Counter[Claim]:
        """Forget which claims these works imply, and return how often each was implied."""
        implied: Counter[Claim] = Counter()
        for (encoded,) in self._db.run(f"SELECT claims FROM {works.table} CROSS JOIN implied ON work = key"):
            implied.update(_decode(encoded))
        self._db.run(f"DELETE FROM implied WHERE work IN (SELECT key FROM {works.table})")
        return implied
