"""The findings, each under the record, identity or entity that gave it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from scholargraph.index.database import EACH, Database, as_json
from scholargraph.model.findings import Finding

SCHEMA = """
CREATE TABLE findings (owner NOT NULL, action, field, value, reason, record, entity);
CREATE INDEX findings_by_owner ON findings (owner);
"""

Owner = int | str
"""What gave a finding: a record's number, an entity's key, or the `identity_of` a key."""


def identity_of(key: str) -> str:
    """Name the owner of the findings about which thing a key stands for."""
    return "=" + key


class FindingGroup(NamedTuple):
    """How many findings have one action, field and reason."""

    action: str
    field: str
    reason: str
    total: int


class Findings:
    """Every finding that stands."""

    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def _new_owners(self) -> str:
        """The table of the owners that have been given findings since the index was opened."""
        return self._db.temporary_table("(owner PRIMARY KEY) WITHOUT ROWID")

    def add(self, owned: Iterable[tuple[Owner, Finding]]) -> None:
        rows = [(owner, f.action, f.field, f.value, f.reason, f.record, f.entity) for owner, f in owned]
        self._db.run_many("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._db.run_many(f"INSERT OR IGNORE INTO {self._new_owners} VALUES (?)", {row[:1] for row in rows})

    def forget(self, owners: Iterable[Owner]) -> None:
        if listed := list(owners):
            self._db.run(f"DELETE FROM findings WHERE owner IN {EACH}", as_json(listed))

    def count_new(self) -> dict[str, int]:
        """Count this update's findings that still stand, by action. An entity may be merged twice."""
        sql = f"""
            SELECT action, count(*) FROM {self._new_owners} CROSS JOIN findings USING (owner)
            GROUP BY action
        """
        return dict(self._db.run(sql))

    def newly_held_back(self, most: int) -> list[Finding]:
        """List the first of this update's findings that keep an entity out of the graph."""
        new = f"owner IN (SELECT owner FROM {self._new_owners})"
        return [
            one for _, one in self._select(f"{new} AND action = 'held back' ORDER BY rowid LIMIT ?", most)
        ]

    def count_by_action(self) -> dict[str, int]:
        return dict(self._db.run("SELECT action, count(*) FROM findings GROUP BY action"))

    def groups(self) -> list[FindingGroup]:
        """Count the findings that are alike, with the commonest first."""
        sql = "SELECT action, field, reason, count(*) FROM findings GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3"
        return list(map(FindingGroup._make, self._db.run(sql)))

    def gravest_first(self, action: str | None) -> Iterator[tuple[Owner, Finding]]:
        """Yield all the findings, or those with one action."""
        condition = """
            action = coalesce(?, action)
            ORDER BY instr('held back dropped repaired warning noted', action), record, entity, field, value
        """
        return self._select(condition, action)

    def like(self, action: str, field: str, reason: str, *, start: int, most: int) -> list[Finding]:
        """List a page of one group's findings. An empty reason stands for all those of that action."""
        condition = """
            action = ?1 AND (?3 = '' OR field = ?2 AND reason = ?3)
            ORDER BY record, entity, value LIMIT ?4, ?5
        """
        return [one for _, one in self._select(condition, action, field, reason, start, most)]

    def owned_by(self, owners: list[Owner]) -> Iterator[tuple[Owner, Finding]]:
        return self._select(f"owner IN {EACH}", as_json(owners))

    def _select(self, condition: str, *arguments: object) -> Iterator[tuple[Owner, Finding]]:
        for owner, *fields in self._db.run(f"SELECT * FROM findings WHERE {condition}", *arguments):
            yield owner, Finding(*fields)
