"""Bringing a draft generation into line with the index."""

from collections import Counter

from scholargraph.index.index import EACH, Index, as_json
from scholargraph.processes import Pool
from scholargraph.progress import Progress
from scholargraph.rdf.iris import term_of
from scholargraph.rdf.works import citation_count_line
from scholargraph.store.draft import Draft
from scholargraph.transform.batches import Changes, decode_changes, run_job
from scholargraph.transform.settings import Settings
from scholargraph.update import matching as linking
from scholargraph.update import merge as worklist
from scholargraph.update.identity import settle_awards, settle_identity
from scholargraph.update.own_rdf import SharedDraft
from scholargraph.update.search import Searchable


class Derivation:
    def __init__(
        self,
        index: Index,
        draft: Draft,
        settings: Settings,
        pool: Pool,
        progress: Progress,
        settled: dict[str, str | None] | None,
    ) -> None:
        """`settled` is what corrections say that texts mean; None while linking is off."""
        self._settled = settled
        self._index, self._settings = index, settings
        self._draft = SharedDraft(index, draft)
        self._pool, self._progress = pool, progress
        self.tally: Counter[str] = Counter()
        """By how much each of the graph's totals has changed."""
        self.searchable = Searchable(index)

    def run(self) -> None:
        index = self._index
        self.tally["own_triples"] += self._draft.apply_user_changes()
        self._progress("Resolving identifiers", 0, None)
        linking.turn(index, on=self._settled is not None)
        settle_identity(index, self._pool)
        worklist.mark_watchers(index)
        self._build_all()
        if self._settled is not None:
            # No match changes what can be matched, so one more pass is enough.
            linking.match_texts(index, self._settled, self._progress)
            index.tidy()
            settle_awards(index)
            self._build_all()
        self._count_citations()

    def _build_all(self) -> None:
        # Works go first: people, organisations and the rest are made of what merged works mention.
        self._build("Merging works", works=True)
        # A work that is filed under a journal's ISSN comes up only here, and brings more mentions.
        while worklist.count_dirty(self._index, works=False):
            self._build("Merging people, organisations and subjects", works=False)

    def _build(self, stage: str, *, works: bool) -> None:
        total = worklist.count_dirty(self._index, works=works)
        done = 0
        for encoded in self._pool.map(run_job, worklist.jobs(self._index, self._settings, works=works)):
            changes = decode_changes(encoded)
            self._apply(changes)
            done += len(changes.entities) + len(changes.gone)
            self._progress(stage, done, total)
        self._draft.settle()
        worklist.collect_dirty(self._index)

    def _apply(self, changes: Changes) -> None:
        index = self._index
        self._draft.add(changes.added)
        self._draft.remove(changes.removed)
        index.db.execute(f"DELETE FROM entities WHERE key IN {EACH}", (as_json(changes.rewritten),))
        index.db.executemany("INSERT INTO entities VALUES (?, ?, ?, ?)", changes.entities)
        index.note_merged([*(row[0] for row in changes.entities), *changes.gone])
        index.forget_findings(changes.rewritten)
        index.add_findings(changes.findings)
        index.count_descriptions(changes.mentions, changes.unmentions)
        recounted = {key: 0 for key, _ in changes.publications} | changes.citations
        index.db.execute("INSERT INTO citations SELECT key, value FROM json_each(?)", (as_json(recounted),))
        index.db.executemany(
            "INSERT INTO cited (key, count, is_publication) VALUES (?1, 0, ?2) "
            "ON CONFLICT (key) DO UPDATE SET is_publication = ?2",
            changes.publications,
        )
        self.tally.update(changes.tally)
        self.searchable.note(changes)
        if self._settled is not None:
            linking.note_changes(index, changes)

    def _count_citations(self) -> None:
        """Patch each count that changed. Merging every cited work again would cost far more."""
        db, base = self._index.db, self._settings.base_iri
        db.execute(
            "INSERT INTO cited (key, count) SELECT key, sum(change) FROM citations GROUP BY key "
            "ON CONFLICT (key) DO UPDATE SET count = count + excluded.count"
        )
        changed = "1" if self._index.is_new else "key IN (SELECT key FROM citations)"
        right = "(CASE WHEN is_publication THEN count END)"
        rows = db.execute(f"SELECT key, stated, {right} FROM cited WHERE {changed} AND stated IS NOT {right}")
        while some := rows.fetchmany(5000):
            stale = [citation_count_line(term_of(key, base), old) for key, old, _ in some if old is not None]
            fresh = [citation_count_line(term_of(key, base), new) for key, _, new in some if new is not None]
            self._draft.remove(stale)
            self._draft.add("".join(fresh).encode())
            self.tally["triples"] += len(fresh) - len(stale)
        db.execute(f"UPDATE cited SET stated = {right} WHERE {changed} AND stated IS NOT {right}")
        db.execute(f"DELETE FROM cited WHERE {changed} AND count = 0 AND NOT is_publication")
