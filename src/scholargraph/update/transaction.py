"""One change to a store, from taking the lock to publishing.

The order of the last steps is what makes a crash harmless: seal the generation, commit the
archive, commit the index, rename CURRENT. Whatever is cut short, the next writer can finish or
discard: the archive's revision tells it which records the published generation has not seen.
"""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from itertools import islice

from scholargraph.archive.records import Archive, Packed
from scholargraph.commands.link import settled_texts
from scholargraph.commands.reason import StaleInferences, is_reasoning_on, keep_inferences, stored_reasoner
from scholargraph.errors import DamagedError
from scholargraph.index.index import Index
from scholargraph.processes import Pool, rare_collections
from scholargraph.progress import Progress
from scholargraph.snapshots.diagnosis import explain_failure
from scholargraph.store.draft import Draft
from scholargraph.store.folder import PATIENCE, StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import GRAPH_FOLDER, Manifest, is_shared, seal, verify_files
from scholargraph.transform.contributions import Contribution
from scholargraph.transform.records import decode_stored, describe_stored
from scholargraph.transform.report import MOST_LISTED, LoadReport, all_totals
from scholargraph.transform.settings import Settings
from scholargraph.update.last_copy import LastCopy
from scholargraph.update.stages import Derivation
from scholargraph.update.writer import stems_from, writing

# Compacting rewrites the whole store, so it waits until this share of it has changed.
_COMPACT_AFTER = 0.2
_PATIENCE_TO_REPAIR = 3  # seconds, in which a writer that has committed its archive will publish


def change_store(
    folder: StoreFolder,
    change: Callable[["Update"], None] = lambda update: None,
    *,
    progress: Progress,
    settings: dict[str, str] | None = None,
    rebuild: bool = False,
    strict: bool = False,
    workers: int | None = None,
    needs_all: bool = False,
    looks_up: bool = False,
    only_of: str | None = None,
) -> LoadReport:
    """Let `change` put and remove records, and publish the result.

    `needs_all` refuses to leave a damaged record out. `looks_up` says that the change finds things
    by their identifiers. That takes a finished index, so without one it raises DamagedError.
    `only_of` is the lineage to repair: it waits a little for a writer, which may replace that.
    """
    started = time.monotonic()
    patience = PATIENCE if only_of is None else _PATIENCE_TO_REPAIR
    with writing(folder, patience) as archive, ExitStack() as stack:
        _finish_interrupted(folder)
        if only_of not in (None, folder.lineage()):
            return LoadReport()
        folder.collect()
        stack.callback(_clean_up, folder)
        for name, value in (settings or {}).items():
            archive.set_setting(name, value)
        stack.enter_context(rare_collections())
        pool = stack.enter_context(Pool(workers))
        update = stack.enter_context(closing(Update(folder, archive, pool, progress)))
        with update.looking_up() if looks_up else nullcontext():
            update.begin(rebuild=rebuild)
            change(update)
        update.finish(strict=strict, needs_all=needs_all)
    update.report.seconds = time.monotonic() - started
    return update.report


class Update:
    def __init__(self, folder: StoreFolder, archive: Archive, pool: Pool, progress: Progress) -> None:
        self.folder, self.archive, self.pool, self.progress = folder, archive, pool, progress
        self.settings = Settings.of(archive)
        self.report = LoadReport()
        self.index: Index
        self._number = folder.next_number()
        self._published: Manifest | None = None
        self._last_copy = LastCopy(folder, archive)
        self._parent: Manifest | None = None
        """The generation that this one is a change to; None when building afresh."""
        self._is_looking_up = False
        self._open = ExitStack()

    def close(self) -> None:
        self._open.close()

    @contextmanager
    def looking_up(self) -> Iterator[None]:
        """Raise DamagedError rather than begin afresh, since a new index knows no aliases until the end."""
        self._is_looking_up = True
        try:
            with self._or_afresh():
                yield
        finally:
            self._is_looking_up = False

    def begin(self, *, rebuild: bool) -> None:
        """Bring the index up to date with what the archive already holds."""
        reason = f"The graph in {self.folder.path} was built by another version of scholargraph"
        try:
            with self.folder.open_current() as current:
                self._published = old = current.manifest
        except DamagedError as damage:
            if rebuild or self.folder.is_unbuilt():
                self._begin_afresh(damage.reason)
            else:
                self._recover(damage)
            return
        if rebuild or old.rules != self.settings.rules or not stems_from(old, self.archive):
            self._begin_afresh(reason)
            return
        self._parent = old
        with self._or_afresh():
            path = self.folder.index_of(old)
            self.index = self._open.enter_context(closing(Index(path, write=True)))
            if self.index.generation != old.number:
                raise DamagedError(f"The index {path} does not belong to the graph")
            self.archive.forget_removed(old.revision)
            self._describe_since(old.revision)

    def put(self, arrived: Iterable[tuple[Packed, Contribution]], *, replace: bool = False) -> None:
        changed: list[tuple[int, Contribution | None]] = []
        for packed, contribution in arrived:
            outcome, number, deleted = self.archive.put(packed, replace=replace)
            self.report.read[f"{packed.record.source} {packed.record.kind}"] += 1
            self.report.outcomes[outcome] += 1
            if outcome in ("new", "updated"):
                changed += [(number, contribution), *((other, None) for other in deleted)]
            if deleted:
                self.report.outcomes["removed"] += len(deleted)
        self._reindex(changed)

    def remove(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            self.archive.remove(number)
            self.report.outcomes["removed"] += 1
        self._reindex([(number, None) for number in numbers])

    def finish(self, *, strict: bool, needs_all: bool) -> None:
        report = self.report
        if self._published:
            report.totals, report.generation = all_totals(self._published.tally), self._published.number
        if self._parent and self._parent.revision == self.archive.revision:
            return
        if report.problem_count and not (self._published or self.archive.counts()):
            return  # nothing could be read, and a mistake should not leave an empty store
        for _attempt in range(2):
            self._last_copy.account_for_unread(report, needs_all=needs_all)
            if strict and not report.ok:
                return
            with self._or_afresh():
                manifest = self._derive(strict=strict)
                break
        self._commit(manifest)

    def _reindex(self, changed: Sequence[tuple[int, Contribution | None]]) -> None:
        self._last_copy.note_rewritten(number for number, _ in changed)
        if changed:
            with self._or_afresh():
                self.index.replace_records(changed)

    @contextmanager
    def _or_afresh(self) -> Iterator[None]:
        """If what is being updated proves damaged, start again from the archive, which has it all."""
        try:
            try:
                yield
            except (StaleInferences, DamagedError):
                raise
            except Exception as error:
                if self._parent:
                    explain_failure(self.folder, self._parent, error)
                raise
        except StaleInferences:
            self._begin_afresh("The inferences are out of date")
        except DamagedError as damage:
            if not self._parent:
                raise
            self._recover(damage)

    def _recover(self, damage: DamagedError) -> None:
        self._begin_afresh(damage.reason)
        self.report.notes.append(f"{damage.reason}, so the graph was made again from the archive.")

    def _begin_afresh(self, reason: str) -> None:
        if self._is_looking_up:
            raise DamagedError(reason)
        self._open.close()
        self._parent = None
        self._last_copy.verify_archive()
        self._number = self.folder.next_number()
        path = self.folder.indexes / f"{self._number:06}.sqlite"
        self.index = self._open.enter_context(closing(Index(path, write=True, new=True)))
        self._describe_since(-1)
        self.index.add_findings(self._last_copy.findings())

    def _describe_since(self, revision: int) -> None:
        records = (one for one in self.archive.since(revision) if one.number not in self._last_copy.unread)
        done = 0
        for encoded in self.pool.map(describe_stored, iter(lambda: list(islice(records, 250)), [])):
            described = decode_stored(encoded)
            self.index.replace_records(described)
            done += len(described)
            self.progress("Reading the archive", done, None)

    def _verify_parent(self, parent: Manifest) -> None:
        """Verify what will be copied, whose damage would get a new checksum; and all, before reasoning."""
        is_reasoning = is_reasoning_on(self.archive)
        names = [name for name in parent.checksums if is_reasoning or not is_shared(name)]
        verify_files(self.folder.generation_path(parent.number), parent, names)

    def _derive(self, *, strict: bool) -> Manifest | None:
        """Write the next generation's graph. None if `strict` refuses it."""
        parent, report, index = self._parent, self.report, self.index
        path = self.folder.generation_path(self._number)
        parent_path = parent and self.folder.generation_path(parent.number)
        parent_graph = parent_path and parent_path / GRAPH_FOLDER
        if parent:
            self._verify_parent(parent)
        has_inferences = bool(parent and parent.reasoning)
        with closing(Draft(path / GRAPH_FOLDER, parent_graph, journalled=has_inferences)) as draft:
            derivation = Derivation(
                index, draft, self.settings, self.pool, self.progress, settled_texts(self.archive)
            )
            derivation.run()
            self.pool.close()
            report.findings, report.entities = index.new_findings(), index.count_merged()
            report.held_back = index.newly_held_back(MOST_LISTED)
            if strict and report.held_back:
                return None
            tally = Counter(parent.tally if parent else {})
            tally.update(derivation.tally)
            report.could_link = settled_texts(self.archive) is None and any(
                derivation.tally[f"unlinked_{name}"] > 0 for name in ("affiliations", "funders")
            )
            reasoner = stored_reasoner(self.archive, index)
            tally["inferred"] += keep_inferences(reasoner, draft, parent, parent_graph, self.progress)
            if reasoner and (found := len(reasoner.inconsistencies(draft.store))):
                report.notes.append(
                    f"Inconsistencies with the ontology: {found:,}. `scholargraph reason` lists them."
                )
            unoptimized = draft.changed + (parent.unoptimized if parent else 0)
            compact = unoptimized > _COMPACT_AFTER * (tally["triples"] + tally["inferred"])
            self.progress("Writing the graph", 0, None)
            with draft.finishing(optimize=compact):
                derivation.searchable.write(path, draft.store, parent_path)
                index.tidy()
                index.write_ahead()
        return Manifest(
            self._number,
            archive=self.archive.setting("id") or "",
            revision=self.archive.revision,
            index_file=index.path.name,
            rules=self.settings.rules,
            base_iri=self.settings.base_iri,
            published=datetime.now(UTC).isoformat(timespec="seconds"),
            tally=dict(+tally),
            unoptimized=0 if compact else unoptimized,
            reasoning=reasoner.fingerprint if reasoner else "",
            unread=self._last_copy.left_out(is_afresh=not parent),
            revision_id=self.archive.revision_id(self.archive.revision),
        )

    def _commit(self, manifest: Manifest | None) -> None:
        if manifest:
            if not self._parent:
                self._last_copy.keep_if_needed(self.report)
            seal(self.folder.generation_path(manifest.number), manifest, self._parent)
            self.archive.commit()
            self.index.commit(manifest.number)
            self.folder.publish(manifest.number)
            self.report.totals, self.report.generation, self.report.published = (
                all_totals(manifest.tally),
                manifest.number,
                True,
            )


def _finish_interrupted(folder: StoreFolder) -> None:
    """A writer that died between committing the index and renaming CURRENT left a whole generation."""
    with suppress(DamagedError, sqlite3.DatabaseError, FileNotFoundError, ValueError, TypeError):
        with (
            folder.open_current() as current,
            closing(Index(folder.indexes / current.manifest.index_file)) as index,
        ):
            number = index.generation
        if number > current.manifest.number:
            Generation(folder.generation_path(number)).close()
            folder.publish(number)


def _clean_up(folder: StoreFolder) -> None:
    with suppress(OSError):
        _finish_interrupted(folder)
        folder.collect()
