"""The steps of merging on the index: building the affected entities, and applying the differences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scholargraph.index.index import Index
from scholargraph.index.merge_inputs import read_batch
from scholargraph.index.work_lists import KeyList, KeySet
from scholargraph.model import keys
from scholargraph.model.descriptions import WATCH
from scholargraph.processes import Pool
from scholargraph.progress import Progress
from scholargraph.transform.batches import Diff, build_batch, decode_diff
from scholargraph.transform.encoding import encode
from scholargraph.transform.settings import Settings
from scholargraph.update.identity import Affected
from scholargraph.update.own_rdf import SharedDraft
from scholargraph.update.search import SearchChanges

_WORKS_IN_BATCH = 300
_THINGS_IN_BATCH = 1500
_KEYS_IN_BATCH = 5000


class MergeResults:
    """What merging has done so far, which the later stages must follow up."""

    def __init__(self, index: Index, search: SearchChanges) -> None:
        self.totals: Counter[str] = Counter()
        """By how much each of the graph's totals has changed."""
        self.entities = index.key_set()
        """The entities that were merged. It stays empty for a new index, where that is all of them."""
        self.citations = index.citations.no_changes()
        self.search = search
        self.candidates = index.candidates.no_changes()
        self.text_uses = index.texts.no_changes()
        self.twin_blocks = index.joins.no_changes()
        self.name_blocks = index.joins.no_changes()


class Remaining(NamedTuple):
    """What is left to merge once the works have been."""

    entities: KeySet
    mentioned: KeyList
    """The keys that works have begun or ceased to mention."""


class Merger:
    """Merges entities in the pool, and writes what differs to the index and the draft."""

    def __init__(
        self,
        index: Index,
        draft: SharedDraft,
        settings: Settings,
        pool: Pool,
        progress: Progress,
        results: MergeResults,
    ) -> None:
        self._index, self._draft, self._settings = index, draft, settings
        self._pool, self._progress, self._results = pool, progress, results

    def merge_works(self, affected: Affected) -> Remaining:
        """Merge each affected entity whose key could be a work's."""
        entities = self._index.key_set()
        self._index.entities.add_affected_by(affected.keys, entities)
        if not affected.is_everything:
            self._add_watchers(entities)
        self._index.joins.add_leaders(entities)
        mentioned = self._merge("Merging works", entities, _WORKS_IN_BATCH, keys.OF_WORKS)
        return Remaining(entities, mentioned)

    def merge_things(self, remaining: Remaining) -> None:
        """Merge the people, the organisations and whatever else is left.

        A work that has a journal's ISSN as its key comes up only here, and may mention more. So this repeats
        until nothing is left.
        """
        entities, mentioned = remaining
        while True:
            self._index.entities.add_affected_by(mentioned, entities)
            self._index.joins.add_leaders(entities)
            if not entities.count():
                return
            mentioned = self._merge("Merging people, organisations and subjects", entities, _THINGS_IN_BATCH)

    def _add_watchers(self, entities: KeySet) -> None:
        """Add the works that depend on whether one of these is loaded, such as its preprint."""
        watchers = self._index.key_list()
        for some in entities.batches(_KEYS_IN_BATCH):
            aliases = [alias for _, alias in self._index.aliases.of_entities(some)]
            self._index.descriptions.add_linking_to((WATCH + key for key in (*some, *aliases)), watchers)
        self._index.entities.add_affected_by(watchers, entities)

    def _merge(self, stage: str, entities: KeySet, size: int, starting: Sequence[str] = ()) -> KeyList:
        """Merge and take out the entities whose keys begin so, and return the keys that they mention anew."""

        def batches() -> Iterator[bytes]:
            for some in entities.batches(size, starting):
                entities.discard(some)
                yield encode(read_batch(self._index, some, self._settings))

        mentioned, total, done = self._index.key_list(), entities.count(starting), 0
        for encoded in self._pool.map(build_batch, batches()):
            diff = decode_diff(encoded)
            self._apply(diff, mentioned)
            done += len(diff.new) + len(diff.replaced)
            self._progress(stage, done, total)
        self._draft.apply_removals()
        return mentioned

    def _apply(self, diff: Diff, mentioned: KeyList) -> None:
        index, results = self._index, self._results
        added = b"".join([*(row.triples for row in diff.new), "".join(diff.added).encode()])
        self._draft.add(added, diff.totals.get("triples", 0) + len(diff.removed))
        self._draft.remove(diff.removed)
        index.entities.replace(diff.replaced, (*diff.new, *diff.changed))
        index.findings.forget(diff.replaced)
        index.findings.add(diff.findings)
        mentioned.add(index.descriptions.change_counts(diff.more_mentions, diff.fewer_mentions))
        index.citations.mark_publications(diff.publications, results.citations)
        if index.texts.is_linking():
            index.candidates.replace(diff.replaced, diff.candidates, results.candidates)
            index.texts.replace_uses(diff.replaced, diff.text_uses, results.text_uses)
        index.joins.replace_traits(diff.replaced, diff.traits, results.twin_blocks)
        index.signatures.replace(diff.replaced, diff.signatures, results.name_blocks)
        results.citations.add(diff.citations)
        results.totals.update(diff.totals)
        results.search.note(diff, added)
        if not index.is_new:
            results.entities.add([*diff.replaced, *(row.key for row in diff.new)])
