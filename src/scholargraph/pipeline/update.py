"""One change to a store, from taking the lock to publishing.

The order of the last steps is what makes a crash harmless: seal the generation, commit the
archive, commit the index, rename CURRENT. Whatever is cut short, the next writer can finish or
discard: the archive's revision tells it which records the published generation has not seen.
"""

import errno
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import islice

from scholargraph.archive.records import Archive, Packed
from scholargraph.errors import DamagedError, StoreError
from scholargraph.model.progress import Progress
from scholargraph.pipeline.derive import Derivation
from scholargraph.pipeline.describe import decode_stored, describe_stored
from scholargraph.pipeline.filing import Contribution
from scholargraph.pipeline.index import Index, is_damage
from scholargraph.pipeline.inferring import StaleInferences, keep_inferences, stored_reasoner
from scholargraph.pipeline.link_state import settled_texts
from scholargraph.pipeline.report import LoadReport, all_totals
from scholargraph.pipeline.settings import Settings
from scholargraph.processes import Pool, WorkerDied, rare_collections
from scholargraph.store.draft import Draft
from scholargraph.store.generations import GRAPH_FOLDER, Generation, Manifest, StoreFolder

# Compacting rewrites the whole store, so it waits until this share of it has changed.
_COMPACT_AFTER = 0.2


def change_store(
    folder: StoreFolder,
    change: Callable[["Update"], None],
    *,
    progress: Progress,
    settings: dict[str, str] | None = None,
    rebuild: bool = False,
    strict: bool = False,
    workers: int | None = None,
) -> LoadReport:
    """Let `change` put and remove records, and publish the result."""
    started = time.monotonic()
    with writing(folder) as archive, ExitStack() as stack:
        _finish_interrupted(folder)
        folder.collect()
        stack.callback(_clean_up, folder)
        for name, value in (settings or {}).items():
            archive.set_setting(name, value)
        stack.enter_context(rare_collections())
        pool = stack.enter_context(Pool(workers))
        update = stack.enter_context(closing(Update(folder, archive, pool, progress)))
        update.begin(rebuild=rebuild)
        change(update)
        update.finish(strict=strict)
    update.report.seconds = time.monotonic() - started
    return update.report


@contextmanager
def writing(folder: StoreFolder) -> Iterator[Archive]:
    """The archive, for the store's only writer. What is not committed is discarded."""
    with _translated_errors(folder):
        if folder.archive_path.is_file():
            folder.require()
        with folder.writing(), closing(Archive(folder.archive_path, write=True)) as archive:
            yield archive


class Update:
    def __init__(self, folder: StoreFolder, archive: Archive, pool: Pool, progress: Progress) -> None:
        self.folder, self.archive, self.pool, self.progress = folder, archive, pool, progress
        self.settings = Settings.of(archive)
        self.report = LoadReport()
        self.index: Index
        self._number = folder.next_number()
        self._published: Manifest | None = None
        self._parent: Manifest | None = None
        """The generation that this one is a change to; None when building afresh."""
        self._open = ExitStack()

    def close(self) -> None:
        self._open.close()

    def begin(self, *, rebuild: bool) -> None:
        """Bring the index up to date with what the archive already holds."""
        with suppress(DamagedError), self.folder.open_current() as current:
            self._published = current.manifest
        old = self._published
        is_ours = old and old.archive == self.archive.setting("id") and old.revision <= self.archive.revision
        if old and is_ours and old.rules == self.settings.rules and not rebuild:
            with suppress(sqlite3.DatabaseError):
                self.index = self._open.enter_context(
                    closing(Index(self.folder.indexes / old.index_file, write=True))
                )
                if self.index.generation == old.number:
                    self._parent = old
        if self._parent:
            self.archive.forget_removed(self._parent.revision)
            with self._or_afresh():
                self._describe_since(self._parent.revision)
        else:
            self._begin_afresh()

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

    def finish(self, *, strict: bool) -> None:
        report = self.report
        if self._published:
            report.totals, report.generation = all_totals(self._published.tally), self._published.number
        if (self._parent and self._parent.revision == self.archive.revision) or (strict and not report.ok):
            return
        for _attempt in range(2):
            with self._or_afresh():
                manifest = self._derive(strict=strict)
                break
        self._commit(manifest)

    def _reindex(self, changed: Sequence[tuple[int, Contribution | None]]) -> None:
        if changed:
            with self._or_afresh():
                self.index.replace_records(changed)

    @contextmanager
    def _or_afresh(self) -> Iterator[None]:
        """If what is being updated proves damaged, start again from the archive, which has it all."""
        try:
            yield
        except StaleInferences:
            self._begin_afresh()
        except (DamagedError, sqlite3.DatabaseError, OSError, RuntimeError) as error:
            damaged = is_damage(error) if isinstance(error, sqlite3.Error) else "orruption" in str(error)
            if not self._parent or not (damaged or isinstance(error, DamagedError)):
                raise
            self.report.notes.append("The graph was damaged, and has been rebuilt from the archive.")
            self._begin_afresh()

    def _begin_afresh(self) -> None:
        self._open.close()
        self._parent = None
        self._number = self.folder.next_number()
        path = self.folder.indexes / f"{self._number:06}.sqlite"
        self.index = self._open.enter_context(closing(Index(path, write=True, new=True)))
        self._describe_since(-1)

    def _describe_since(self, revision: int) -> None:
        records = self.archive.since(revision)
        done = 0
        for encoded in self.pool.map(describe_stored, iter(lambda: list(islice(records, 250)), [])):
            described = decode_stored(encoded)
            self.index.replace_records(described)
            done += len(described)
            self.progress("Reading the archive", done, None)

    def _derive(self, *, strict: bool) -> Manifest | None:
        """Write the next generation's graph. None if `strict` refuses it."""
        parent, report, index = self._parent, self.report, self.index
        path = self.folder.generation_path(self._number)
        parent_path = parent and self.folder.generation_path(parent.number)
        parent_graph = parent_path and parent_path / GRAPH_FOLDER
        has_inferences = bool(parent and parent.reasoning)
        with closing(Draft(path / GRAPH_FOLDER, parent_graph, journalled=has_inferences)) as draft:
            derivation = Derivation(
                index, draft, self.settings, self.pool, self.progress, settled_texts(self.archive)
            )
            derivation.run()
            self.pool.close()
            report.findings, report.entities = dict(index.noted), derivation.entities
            report.held_back = index.held_back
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
            files={},
            reasoning=reasoner.fingerprint if reasoner else "",
        )

    def _commit(self, manifest: Manifest | None) -> None:
        if manifest:
            self.folder.seal(manifest)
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
    with suppress(DamagedError, sqlite3.DatabaseError, FileNotFoundError, ValueError):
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


@contextmanager
def _translated_errors(folder: StoreFolder) -> Iterator[None]:
    kept = "The store is as it was."
    try:
        yield
    except WorkerDied as error:
        raise StoreError(
            f"A worker process was killed, perhaps for want of memory. {kept} Try again."
        ) from error
    except (OSError, sqlite3.Error) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or any(
            sign in str(error)
            for sign in ("disk is full", "No space left", "File too large", "disk I/O error")
        )
        if is_full:
            fix = (
                "The disk seems full: free some space, here and in the temporary folder, and run the "
                "command again."
            )
        elif isinstance(error, sqlite3.Error) and is_damage(error):
            fix = "If the archive is damaged, restore the store from a backup."
        elif isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        else:
            fix = "Check the folder and its permissions."
        raise StoreError(f"Could not write to {folder.path} ({error}). {kept} {fix}") from error
