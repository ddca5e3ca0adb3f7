"""One change to a store, from taking the lock to publishing.

The order of the last steps is what makes a crash harmless: seal the generation, commit the
archive, commit the index, rename CURRENT. Whatever is cut short, the next writer can finish or
discard: the archive's revision tells it which records the published generation has not seen.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from scholargraph.archive.faults import require_whole
from scholargraph.archive.records import Archive, Packed
from scholargraph.errors import DamagedError, StoreError
from scholargraph.index.files import generation_of
from scholargraph.index.index import Index
from scholargraph.index.lookup import Lookup
from scholargraph.loaders import registry
from scholargraph.machine import rare_collections
from scholargraph.notices import warn
from scholargraph.processes import Pool
from scholargraph.progress import Progress
from scholargraph.snapshots.diagnosis import explain_failure
from scholargraph.snapshots.outdated import why_outdated
from scholargraph.staff import table as staff
from scholargraph.store.folder import PATIENCE, StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import BASES, Manifest, is_shared, seal, verify_files
from scholargraph.transform import own_rdf
from scholargraph.transform.records import Contribution, decode_stored, describe_stored
from scholargraph.transform.report import LoadReport, all_totals
from scholargraph.transform.rules import rules_of
from scholargraph.transform.settings import Settings
from scholargraph.update.last_copy import LastCopy
from scholargraph.update.records import RecordChanges
from scholargraph.update.stages import Drafted, Stages
from scholargraph.update.writer import writing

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
    patience: float = PATIENCE,
) -> LoadReport:
    """Let `change` put and remove records, and publish the result.

    `needs_all` refuses to leave a damaged record out. `looks_up` says that the change finds things
    by their identifiers. That takes a finished index, so without one it raises DamagedError.
    `only_of` is the lineage to repair: it waits a little for a writer, which may replace that.
    Otherwise it waits for `patience` seconds.
    """
    started = time.monotonic()
    with (
        writing(folder, patience if only_of is None else _PATIENCE_TO_REPAIR) as archive,
        ExitStack() as stack,
    ):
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
    """One change to a store: the records that it puts and removes, and the generation that results."""

    def __init__(self, folder: StoreFolder, archive: Archive, pool: Pool, progress: Progress) -> None:
        self.folder, self.archive, self.pool, self.progress = folder, archive, pool, progress
        self.settings = Settings.of(archive)
        self.report = LoadReport()
        self.index: Index
        self._records: RecordChanges
        self._number = folder.next_number()
        self._published: Manifest | None = None
        self._last_copy = LastCopy(folder, archive)
        self._parent: Generation | None = None
        """The generation that this one is a change to, or None when building afresh."""
        self._is_looking_up = False
        self._open = ExitStack()

    def close(self) -> None:
        self._open.close()

    @property
    def lookup(self) -> Lookup:
        """The identifiers of the published graph. Use it only while `looking_up`."""
        return Lookup(self.index, self.settings.base_iri)

    @property
    def current(self) -> Generation | None:
        """The published generation, unless the archive has something that it lacks."""
        is_current = self._parent and self._parent.manifest.revision == self.archive.revision
        return self._parent if is_current else None

    @property
    def draft_path(self) -> Path:
        """The next generation's folder. Until `finish` it is free for scratch work."""
        return self.folder.generation_path(self._number)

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
        try:
            current = self._open.enter_context(self.folder.open_current())
        except DamagedError as damage:
            if rebuild or self.folder.is_unbuilt():
                self._begin_afresh(damage.reason)
            else:
                self._recover(damage)
            return
        self._published = old = current.manifest
        if rebuild:
            self._begin_afresh("A rebuild was asked for")
        elif reason := why_outdated(self.folder, old, self.archive):
            self._begin_afresh(reason, announce=True)
        else:
            self._parent = current
            with self._or_afresh():
                self._open_index(self.folder.index_of(old), new=False)
                if self.index.generation != old.number:
                    raise DamagedError(f"The index {self.index.path} does not belong to the graph")
                self.archive.forget_removed(old.revision)
                self._describe_since(old.revision, None)

    def put(self, arrived: Iterable[tuple[Packed, Contribution]], *, replace: bool = False) -> None:
        """Archive each record that is the newest of its id, or with `replace` whatever its date."""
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
        """Draft the next generation and publish it, unless nothing has changed or `strict` refuses."""
        report = self.report
        if self._published:
            report.totals, report.generation = all_totals(self._published.totals), self._published.number
        if self.current:
            return
        if report.problem_count and not (self._published or self.archive.counts()):
            return  # nothing could be read, and a mistake should not leave an empty store
        for _attempt in range(2):
            self._last_copy.account_for_unread(report, needs_all=needs_all)
            if strict and not report.ok:
                return
            with self._or_afresh():
                drafted = self._draft(strict=strict)
                break
        if drafted:
            self._commit(drafted)

    def _reindex(self, changed: Sequence[tuple[int, Contribution | None]]) -> None:
        self._last_copy.note_rewritten(number for number, _ in changed)
        if changed:
            with self._or_afresh():
                self._records.replace(changed)

    @contextmanager
    def _or_afresh(self) -> Iterator[None]:
        """Start again from the archive, which has it all, if what is being updated proves damaged."""
        try:
            try:
                yield
            except DamagedError:
                raise
            except Exception as error:
                if self._parent:
                    explain_failure(self.folder, self._parent.manifest, error)
                raise
        except DamagedError as damage:
            if not self._parent:
                raise
            self._recover(damage)

    def _recover(self, damage: DamagedError) -> None:
        self._begin_afresh(damage.reason)
        self.report.notes.append(f"{damage.reason}, so the graph was made again from the archive.")

    def _begin_afresh(self, reason: str, *, announce: bool = False) -> None:
        if self._is_looking_up:
            raise DamagedError(reason)
        self._refuse_unknown_sources()
        if announce:
            warn(f"{reason}. Rebuilding from the archive.")
        self._open.close()
        self._parent = None
        self._last_copy.verify_archive()
        self._number = self.folder.next_number()
        self._open_index(self.folder.indexes / f"{self._number:06}.sqlite", new=True)
        self._describe_since(-1, sum(self.archive.counts().values()))
        self.index.findings.add(self._last_copy.findings())

    def _refuse_unknown_sources(self) -> None:
        """Raise StoreError if the archive has records that this installation has no loader for."""
        if unknown := sorted(self.archive.sources() - {*registry.BY_NAME, own_rdf.SOURCE, staff.SOURCE}):
            require_whole(self.folder.archive_path)  # or the name is only damage
            raise StoreError(
                f"{self.folder.path} has records from {', '.join(unknown)}, a source that this scholargraph "
                "does not have. Use the version that loaded them. The store was not changed."
            )

    def _open_index(self, path: Path, *, new: bool) -> None:
        self.index = self._open.enter_context(closing(Index(path, write=True, new=new)))
        self._records = RecordChanges(self.index)

    def _describe_since(self, revision: int, total: int | None) -> None:
        records = (one for one in self.archive.since(revision) if one.number not in self._last_copy.unread)
        done = 0
        for encoded in self.pool.map(describe_stored, iter(lambda: list(islice(records, 250)), [])):
            described = decode_stored(encoded)
            self._records.replace(described)
            done += sum(1 for _, contribution in described if contribution)
            self.progress("Reading the archive", done, total)

    def _verify_parent(self, parent: Generation) -> None:
        """Verify what will be copied, whose damage would get a new checksum."""
        copied = [
            name for name in parent.manifest.checksums if not (is_shared(name) or Path(name).name in BASES)
        ]
        verify_files(parent.path, parent.manifest, copied)

    def _draft(self, *, strict: bool) -> Drafted | None:
        """Write the next generation's files, or return None if `strict` refuses it."""
        if self._parent:
            self._verify_parent(self._parent)
        former_base_iri = (self._published or self.settings).base_iri
        stages = Stages(
            self.archive, self.index, self.pool, self.progress, self.report, self._parent, former_base_iri
        )
        return stages.run(self._records, self.draft_path, strict=strict)

    def _manifest(self, drafted: Drafted) -> Manifest:
        return Manifest(
            self._number,
            archive=self.archive.setting("id") or "",
            revision=self.archive.revision,
            index_file=self.index.path.name,
            rules=rules_of(self.settings),
            base_iri=self.settings.base_iri,
            published=datetime.now(UTC).isoformat(timespec="seconds"),
            tally=dict(drafted.totals),
            unoptimized=drafted.unoptimized,
            reasoning=drafted.reasoning,
            unread=self._last_copy.left_out(is_afresh=not self._parent),
            revision_id=self.archive.revision_id(self.archive.revision),
            profiles=drafted.derived.profiles,
            sources=sorted(self.archive.sources()),
        )

    def _commit(self, drafted: Drafted) -> None:
        manifest = self._manifest(drafted)
        if not self._parent:
            self._last_copy.keep_if_needed(self.report)
        seal(
            self.folder.generation_path(manifest.number),
            manifest,
            self._parent.manifest if self._parent else None,
            is_derived_afresh=drafted.derived.is_afresh,
        )
        self.archive.commit()
        self.index.commit(manifest.number)
        self.folder.publish(manifest.number)
        self.report.totals = all_totals(manifest.totals)
        self.report.generation, self.report.published = manifest.number, True


def _finish_interrupted(folder: StoreFolder) -> None:
    """Publish the whole generation that a writer left, if it died between the index's commit and CURRENT."""
    with suppress(DamagedError, sqlite3.DatabaseError, FileNotFoundError, ValueError, TypeError):
        with folder.open_current() as current:
            number = generation_of(folder.index_of(current.manifest))
        if number > current.manifest.number:
            Generation(folder.generation_path(number)).close()
            folder.publish(number)


def _clean_up(folder: StoreFolder) -> None:
    with suppress(OSError):
        _finish_interrupted(folder)
        folder.collect()
