"""The stages of an update, in the order in which they run, from changed records to a finished draft."""

import math
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scholargraph.archive.records import Archive
from scholargraph.index.claims import ClaimChanges
from scholargraph.index.index import Index
from scholargraph.processes import Pool
from scholargraph.progress import Progress
from scholargraph.reasoning.reasoner import most_inferences
from scholargraph.snapshots.axioms import stored_reasoner
from scholargraph.store.draft import Draft
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import GRAPH_FOLDER
from scholargraph.transform.report import MOST_LISTED, LoadReport
from scholargraph.transform.settings import Settings, is_linking, joining, ontologies, profiles
from scholargraph.transform.steps import make_entities, merge_entities
from scholargraph.update import identity
from scholargraph.update.citations import patch_citation_counts
from scholargraph.update.columns import writing_columns
from scholargraph.update.derived import Derived, Deriving
from scholargraph.update.identity import Affected
from scholargraph.update.joining import join_people, join_twins, kept_apart, switch_joining
from scholargraph.update.matching import corrected_texts, match_texts, switch_linking
from scholargraph.update.merge import Merger, MergeResults, Remaining
from scholargraph.update.own_rdf import SharedDraft, apply_own_rdf, notes_on_own_rdf, notes_on_stranded
from scholargraph.update.records import RecordChanges
from scholargraph.update.search import SearchChanges
from scholargraph.update.staff import keep_credits

# Compacting rewrites the whole store, so it waits until this share of it has changed.
_COMPACT_AFTER = 0.2


class Drafted(NamedTuple):
    """What the manifest must say of a finished draft."""

    totals: Counter[str]
    unoptimized: int
    reasoning: str
    derived: Derived


@dataclass(frozen=True)
class Stages:
    """What every stage of one update works with."""

    archive: Archive
    index: Index
    pool: Pool
    progress: Progress
    report: LoadReport
    parent: Generation | None
    """The generation that the draft is a change to, or None if it is built afresh."""
    former_base_iri: str
    """The base IRI of the graph that this one replaces."""

    def run(self, records: RecordChanges, folder: Path, *, strict: bool) -> Drafted | None:
        """Write a generation's files in a new folder. With `strict`, return None if anything is held back."""
        parent = self.parent
        has_derived = bool(parent and (parent.manifest.reasoning or parent.manifest.profiles))
        draft = Draft(folder / GRAPH_FOLDER, parent.graph_path if parent else None, journalled=has_derived)
        with closing(draft), tempfile.TemporaryFile() as spool:
            merged = MergeResults(self.index, SearchChanges(self.index, records.own_lines, spool))
            self._assert_triples(records, draft, merged)
            self._report_on(merged)
            if strict and self.report.held_back:
                return None
            return self._finish(draft, merged, folder)

    def _assert_triples(self, records: RecordChanges, draft: Draft, merged: MergeResults) -> None:
        """Bring the asserted triples into line with the changed records."""
        index, settings, linking = self.index, Settings.of(self.archive), is_linking(self.archive)

        # 1. The user's own RDF goes in first, so that the later stages know which triples it shares.
        merged.totals["own_triples"] += apply_own_rdf(index, draft, records.own_lines)
        shared = SharedDraft(index, draft, records.own_lines)

        # 2. Identity is resolved where claims have changed, and the affected entities are merged.
        self.progress("Resolving identifiers", 0, None)
        steps = _IndexSteps(
            index, self.pool, Merger(index, shared, settings, self.pool, self.progress, merged)
        )
        affected = Affected(records.described, index.key_set(), is_everything=index.is_new)
        may_change_iris = index.is_new or (linking and not index.texts.is_linking())
        switch_linking(index, affected, on=linking)
        kinds = joining(self.archive)
        is_joining = bool(kinds or index.joins.kinds())
        switch_joining(index, affected, kinds)
        make_entities(steps, records.claims, affected)

        # 3. Texts are matched with the merged entities, and works whose matches changed are merged again.
        # No match changes what can be matched, so once is enough.
        if linking:
            rematched = match_texts(index, merged, corrected_texts(self.archive), self.progress)
            index.descriptions.tidy()
            merge_entities(steps, rematched)

        # 4. Twins are joined, and then people. Each reads only what the stages before it have made.
        if is_joining:
            self._join(steps, merged)

        # 5. Citations are counted, now that every work's references are final.
        merged.totals["triples"] += patch_citation_counts(index, shared, merged.citations, settings.base_iri)
        self.pool.close()

        # 6. Units are credited with their members' works, now that every author is final.
        keep_credits(self.archive, index, draft, merged, records.own_lines)
        self.report.notes += notes_on_own_rdf(index, draft, records.own_lines)
        if may_change_iris:
            self.report.notes += notes_on_stranded(index, draft, {settings.base_iri, self.former_base_iri})

    def _join(self, steps: "_IndexSteps", merged: MergeResults) -> None:
        index = self.index
        apart = kept_apart(index, corrected_texts(self.archive))
        parted = index.joins.exchange_apart(apart)
        self.progress("Joining organisations, venues and works", 0, None)
        index.descriptions.tidy()
        merge_entities(steps, join_twins(index, merged, apart, parted))
        self.progress("Joining people", 0, None)
        index.signatures.add_blocks_of(parted, merged.name_blocks)
        merge_entities(steps, join_people(index, self.pool, merged.name_blocks, apart))

    def _finish(self, draft: Draft, merged: MergeResults, folder: Path) -> Drafted:
        """Put the asserted triples on disk, and make what follows from them."""
        parent = self.parent
        totals = Counter(parent.manifest.totals if parent else {})
        totals.update(merged.totals)

        # 7. The columns, the search files and the index are written while Oxigraph finishes its own files.
        unoptimized = draft.changed + (parent.manifest.unoptimized if parent else 0)
        compact = unoptimized > _COMPACT_AFTER * totals["triples"]
        self.progress("Writing the graph", 0, None)
        with (
            draft.finishing(optimize=compact),
            writing_columns(folder, draft, parent.path if parent else None, totals["triples"]),
        ):
            merged.search.write(folder, draft.store, parent)
            self.index.descriptions.tidy()
            self.index.write_ahead()

        # 8. The inferences and the profiles are derived from those columns.
        deriving = self._deriving(folder, totals)
        derived = deriving.run(parent, draft.journal, compact=compact)
        totals["inferred"] = derived.inferred
        if derived.inconsistencies:
            self.report.notes.append(
                f"Inconsistencies with the ontology: {derived.inconsistencies:,}. "
                "`scholargraph reason` lists them."
            )
        fingerprint = deriving.reasoner.fingerprint if deriving.reasoner else ""
        return Drafted(+totals, 0 if compact else unoptimized, fingerprint, derived)

    def _deriving(self, folder: Path, totals: Counter[str]) -> Deriving:
        archive, before = self.archive, Counter(self.parent.manifest.totals if self.parent else {})
        triples = totals["triples"] + totals["own_triples"]
        # A mere rebuild is never refused, or a store could not be opened.
        is_limited = self.parent or archive.has_changed
        return Deriving(
            folder,
            triples,
            Settings.of(archive).base_iri,
            stored_reasoner(archive, self.index),
            most_inferences(triples, before["inferred"]) if is_limited else math.inf,
            bool(totals["own_triples"] or before["own_triples"] or ontologies(archive)),
            profiles(archive),
            self.progress,
        )

    def _report_on(self, merged: MergeResults) -> None:
        index, report = self.index, self.report
        report.entities = index.entities.count() if index.is_new else merged.entities.count()
        report.findings = index.findings.count_new()
        report.held_back = index.findings.newly_held_back(MOST_LISTED)
        has_new_texts = merged.totals["unlinked_affiliations"] > 0 or merged.totals["unlinked_funders"] > 0
        report.could_link = has_new_texts and not is_linking(self.archive)


class _IndexSteps:
    """The steps of `transform.steps`, on the index.

    Identity is in its aliases, and `Affected` has the rest.
    """

    def __init__(self, index: Index, pool: Pool, merger: Merger) -> None:
        self._index, self._pool, self._merger = index, pool, merger

    def resolve(self, claims: ClaimChanges, affected: Affected) -> Affected:
        identity.resolve(self._index, claims, affected)
        return affected

    def imply_claims(self, affected: Affected) -> ClaimChanges:
        return identity.imply_claims(self._index, self._pool, affected)

    def rekey_awards(self, affected: Affected) -> ClaimChanges:
        return identity.rekey_awards(self._index, affected)

    def merge_works(self, affected: Affected) -> Remaining:
        return self._merger.merge_works(affected)

    def merge_things(self, affected: Affected, remaining: Remaining) -> None:
        self._merger.merge_things(remaining)
