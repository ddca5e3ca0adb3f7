"""`check`: reading the archive, the generation and the index whole, to find any damage."""

from contextlib import closing
from dataclasses import dataclass, field

from scholargraph.archive.faults import archive_faults
from scholargraph.archive.records import Archive
from scholargraph.errors import DamagedArchiveError, DamagedError
from scholargraph.index.files import generation_of, verify_index
from scholargraph.progress import Progress
from scholargraph.snapshots.outdated import stems_from
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.update.repair import repair


@dataclass
class CheckReport:
    """The outcome of `check`. Each part has the damage that was found in it, or None."""

    archive: str | None = None
    generation: str | None = None
    index: str | None = None
    damaged_records: list[str] = field(default_factory=list)
    """Every record of the archive that cannot be read."""
    repaired: bool = False
    """Whether the generation and the index were made again."""
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether the store is whole now."""
        return not self.archive and (self.repaired or not (self.generation or self.index))


def check(folder: StoreFolder, progress: Progress, workers: int | None, *, mend: bool) -> CheckReport:
    """Verify a store, and perhaps repair it. Only a repair takes the lock, so a load can go on meanwhile."""
    report, lineage = CheckReport(), folder.lineage()
    _check_archive(folder, report, progress)
    if folder.is_unbuilt():
        report.notes.append("The store has no graph yet. It is built when it is first needed.")
        return report
    try:
        with folder.open_current() as generation:
            lineage = generation.manifest.index_file
            _check_index(folder, generation, report, progress)
            _check_generation(folder, generation, report, progress)
    except DamagedError as damage:
        report.generation = damage.reason
    if mend and not report.archive and (reason := report.generation or report.index):
        repair(folder, lineage, reason, progress, workers)
        report.repaired = True
    return report


def _check_archive(folder: StoreFolder, report: CheckReport, progress: Progress) -> None:
    progress("Checking the archive", 0, None)
    try:
        if faults := archive_faults(folder.archive_path):
            report.damaged_records = list(faults.records.values())
            raise faults.error(folder.archive_path)
    except DamagedArchiveError as damage:
        report.archive = damage.reason


def _check_index(
    folder: StoreFolder, generation: Generation, report: CheckReport, progress: Progress
) -> None:
    progress("Checking the index", 0, None)
    try:
        verify_index(folder.index_of(generation.manifest), generation.manifest)
    except DamagedError as damage:
        report.index = damage.reason
        return
    is_ahead = generation_of(folder.index_of(generation.manifest)) > generation.manifest.number
    if is_ahead and folder.current_name() == generation.path.name:
        report.notes.append("A later generation has not been published. The next change will do that.")


def _check_generation(
    folder: StoreFolder, generation: Generation, report: CheckReport, progress: Progress
) -> None:
    progress("Checking the graph", 0, None)
    generation.verify()
    if not generation.manifest.checksums:
        generation.read_triples()
        report.notes.append(
            "An earlier release made this graph without checksums, so some damage could pass unseen. "
            "`scholargraph rebuild` adds them."
        )
    if not report.archive:
        with closing(Archive(folder.archive_path)) as archive:
            if not stems_from(generation.manifest, archive):
                raise DamagedError("The graph was made from another archive, or from a later state of this")
