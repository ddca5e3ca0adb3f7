"""Matching text in the index: which texts need another look, and which works must then be merged again."""

import json
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import msgspec

from scholargraph.index.index import EACH, Index, as_json
from scholargraph.linking import references
from scholargraph.linking.affected_texts import indexed_words, organisation_clues, work_clues
from scholargraph.linking.affiliations import AffiliationMatcher
from scholargraph.linking.candidates import Candidate, Organisation, Publication
from scholargraph.linking.directory import Directory
from scholargraph.linking.funders import FunderMatcher
from scholargraph.model.matches import AFFILIATION, CORRECTION, FUNDER, REFERENCE, Match, Outcome
from scholargraph.progress import Progress
from scholargraph.snapshots import keys as lookup
from scholargraph.transform.batches import Changes

C = TypeVar("C", Organisation, Publication)

# With more changed candidates than this, it is quicker to match every text again than to find those affected.
_MANY = 5000
_BATCH = 5000
_decode: Callable[[bytes], Any] = msgspec.msgpack.Decoder(Candidate).decode


def match_texts(index: Index, corrections: dict[str, str | None], progress: Progress) -> None:
    """Bring each text's outcome up to date, and mark as dirty the works whose outcomes changed.

    `corrections` has the key of each text that the user has settled, with what it means.
    """
    db, matchers = index.db, _Matchers(index)
    _forget_unused(index)
    settled = {key: value and lookup.canonical(index, value) for key, value in corrections.items()}
    before = json.loads(index.one("SELECT corrections FROM linking"))
    db.execute("UPDATE linking SET corrections = ?", (json.dumps(settled),))
    changed = [key for key in before.keys() | settled.keys() if before.get(key, "") != settled.get(key, "")]
    db.execute(f"INSERT OR IGNORE INTO stale SELECT id FROM texts WHERE key IN {EACH}", (as_json(changed),))
    if index.one("SELECT 1 FROM texts WHERE outcome IS NOT NULL"):
        _mark_stale(index, matchers)
    new = db.execute(
        "SELECT id, kind, text FROM texts WHERE outcome IS NULL AND kind != ? ORDER BY id", (FUNDER,)
    )
    db.executemany(
        "INSERT INTO text_words (rowid, words) VALUES (?, ?)",
        ((id, indexed_words(*text)) for id, *text in new),
    )
    db.execute("INSERT OR IGNORE INTO stale SELECT id FROM texts WHERE outcome IS NULL")

    total, done, last = index.one("SELECT count(*) FROM stale"), 0, 0
    rows = (
        "SELECT id, kind, text, key, outcome, matches FROM stale CROSS JOIN texts USING (id) WHERE id > ? "
        "ORDER BY id LIMIT ?"
    )
    while some := db.execute(rows, (last, _BATCH)).fetchall():
        progress("Matching text", done, total)
        last, done = some[-1][0], done + len(some)
        updates, moved = [], []
        for id, kind, text, key, old, old_matches in some:
            if key in settled:
                outcome = Outcome(
                    (Match(meant, CORRECTION, 1),) if (meant := settled[key]) and kind == REFERENCE else ()
                )
            else:
                outcome = matchers.match(kind, text)
            matches = as_json(outcome.matches) if outcome.matches else None
            if (doubtful := as_json(outcome.doubtful)) != old or matches != old_matches:
                updates.append((doubtful, matches, id))
            if matches != old_matches:
                moved.append(id)
        db.executemany("UPDATE texts SET outcome = ?, matches = ? WHERE id = ?", updates)
        db.execute(
            f"INSERT OR IGNORE INTO dirty SELECT work FROM text_uses WHERE text IN {EACH}", (as_json(moved),)
        )
        _enlist_awards(index, f"id IN {EACH}", as_json(moved))
    # A work that has only now come to use a text was merged without its matches.
    db.execute(
        "INSERT OR IGNORE INTO dirty SELECT work FROM new_uses CROSS JOIN texts ON id = new_uses.text "
        "WHERE matches NOT NULL"
    )


def note_changes(index: Index, changes: Changes) -> None:
    """Keep the candidates and the texts in step with the entities, and remember what they were."""
    db, rewritten = index.db, (as_json(changes.rewritten),)
    db.execute(
        f"INSERT OR IGNORE INTO old_candidates SELECT * FROM candidates WHERE key IN {EACH}", rewritten
    )
    db.execute(f"DELETE FROM candidates WHERE key IN {EACH}", rewritten)
    db.executemany(
        "INSERT OR IGNORE INTO old_candidates VALUES (?, ?, NULL)", [row[:2] for row in changes.candidates]
    )
    db.executemany("INSERT OR REPLACE INTO candidates VALUES (?, ?, ?)", changes.candidates)
    before = set(db.execute(f"SELECT text, work FROM text_uses WHERE work IN {EACH}", rewritten))
    after = {(id, work) for work, id, *_ in changes.unlinked}
    db.executemany("DELETE FROM text_uses WHERE text = ? AND work = ?", before - after)
    db.executemany("INSERT OR IGNORE INTO old_uses VALUES (?, ?)", before - after)
    db.executemany("INSERT OR IGNORE INTO text_uses VALUES (?, ?)", after - before)
    db.executemany("INSERT INTO new_uses VALUES (?, ?)", after - before)
    db.executemany(
        "INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?, NULL, NULL)",
        [row[1:] for row in changes.unlinked if (row[1], row[0]) not in before],
    )


def turn(index: Index, *, on: bool) -> None:
    """Mark what must be merged again because linking has been turned on or off."""
    db = index.db
    if on == bool(index.one("SELECT 1 FROM linking")):
        return
    if on:
        db.execute("INSERT INTO linking VALUES ('{}')")
        kinds = " OR ".join(f"key GLOB '{start}*'" for start in ("doi:", "ror:", "openalex:[WIF]"))
        db.execute(f"INSERT OR IGNORE INTO dirty SELECT key FROM entities WHERE {kinds}")
        return
    db.execute(
        "INSERT OR IGNORE INTO dirty SELECT work FROM texts CROSS JOIN text_uses u ON u.text = id "
        "WHERE matches NOT NULL"
    )
    _enlist_awards(index, "matches NOT NULL")
    for table in ("linking", "texts", "text_uses", "candidates"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO text_words (text_words) VALUES ('delete-all')")


class _Matchers:
    """Each is made when it is first needed, since that reads every candidate."""

    def __init__(self, index: Index) -> None:
        self._index = index

    @cached_property
    def directory(self) -> Directory:
        return Directory(self._candidates(Organisation))

    @cached_property
    def _affiliations(self) -> AffiliationMatcher:
        return AffiliationMatcher(self.directory)

    @cached_property
    def _funders(self) -> FunderMatcher:
        return FunderMatcher(self.directory)

    @cached_property
    def _references(self) -> references.ReferenceMatcher:
        return references.ReferenceMatcher(self._candidates(Publication))

    def match(self, kind: str, text: str) -> Outcome:
        if kind == REFERENCE:
            return self._references.match(text)
        return (self._affiliations if kind == AFFILIATION else self._funders).match(text)

    def _candidates(self, kind: type[C]) -> Iterator[C]:
        rows = self._index.db.execute("SELECT body FROM candidates WHERE is_work = ?", (kind is Publication,))
        return (_decode(body) for (body,) in rows)


def _forget_unused(index: Index) -> None:
    unused = "id IN (SELECT text FROM old_uses) AND NOT EXISTS (SELECT 1 FROM text_uses u WHERE u.text = id)"
    _enlist_awards(index, unused)
    rows = index.db.execute(
        f"SELECT id, kind, text FROM texts WHERE {unused} AND outcome NOT NULL AND kind != ? ORDER BY id",
        (FUNDER,),
    )
    index.db.executemany(
        "INSERT INTO text_words (text_words, rowid, words) VALUES ('delete', ?, ?)",
        ((id, indexed_words(*text)) for id, *text in rows),
    )
    index.db.execute(f"DELETE FROM texts WHERE {unused}")


def _enlist_awards(index: Index, condition: str, *arguments: object) -> None:
    """A grant's key follows its funder's match."""
    index.db.execute(
        f"INSERT OR IGNORE INTO awards SELECT weak FROM (SELECT key FROM texts WHERE kind = '{FUNDER}' "
        f"AND {condition}) "
        "CROSS JOIN claims ON weak >= 'award:' || key || '|' AND weak < 'award:' || key || '}'",
        arguments,
    )


def _mark_stale(index: Index, matchers: _Matchers) -> None:
    """The texts on which a candidate that has come, gone or changed could have a bearing."""
    db = index.db
    for kind, is_work in ((AFFILIATION, False), (REFERENCE, True)):
        rows = db.execute(
            "SELECT old, body FROM old_candidates LEFT JOIN candidates USING (key, is_work) WHERE "
            "is_work = ? AND old IS NOT body",
            (is_work,),
        )
        pairs = [[body and _decode(body) for body in row] for row in islice(rows, _MANY + 1)]
        rows.close()
        if pairs and not is_work:
            db.execute("INSERT OR IGNORE INTO stale SELECT id FROM texts WHERE kind = ?", (FUNDER,))
        if len(pairs) > _MANY:
            db.execute("INSERT OR IGNORE INTO stale SELECT id FROM texts WHERE kind = ?", (kind,))
        elif pairs:
            clues = work_clues(pairs) if is_work else organisation_clues(pairs, matchers.directory)
            db.executemany(
                "INSERT OR IGNORE INTO stale SELECT id FROM text_words CROSS JOIN texts ON id = "
                "text_words.rowid "
                "WHERE text_words MATCH ? AND kind = ?",
                ((" ".join(clue), kind) for clue in set(clues) if clue),
            )
