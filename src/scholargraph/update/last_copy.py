"""Making sure that a new graph never replaces the last copy of something.

The archive normally holds all that a graph does. It does not when a record in it is damaged, or
when an older backup has been restored, and then the old graph is worth keeping.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from scholargraph.archive.faults import ArchiveFaults, archive_faults
from scholargraph.archive.records import Archive
from scholargraph.errors import DamagedError
from scholargraph.index.files import copy_index
from scholargraph.model.findings import Finding
from scholargraph.snapshots.outdated import stems_from
from scholargraph.store.folder import StoreFolder
from scholargraph.store.manifest import Manifest
from scholargraph.transform.report import LoadReport, add_problem

_UNREAD = "the record is damaged in the archive, so it is not in the graph. Load it again"


class LastCopy:
    """What one update knows of the graph that it will replace, and of the records that it cannot read."""

    def __init__(self, folder: StoreFolder, archive: Archive) -> None:
        self._folder, self._archive = folder, archive
        self._last = last = folder.last_manifest()
        """The old graph's manifest, even if its files are damaged or CURRENT has been lost."""
        self._lacking = set(last.unread if last else ())
        """The damaged records that the old graph lacks already, and that have not been mended since."""
        self.unread: dict[int, str] = {}
        """The name of each damaged record that building afresh has to pass over, by its number."""
        is_unpublished = archive.revision == 0 and not folder.current_name()
        if last and is_unpublished and last.archive == archive.setting("id"):
            self._last = None  # it is from a first load that was killed just before its end

    def verify_archive(self) -> None:
        """Fill `unread`, before relying on the archive alone. Damage beyond single records is an error."""
        faults = archive_faults(self._folder.archive_path)
        if faults.structure:
            raise faults.error(self._folder.archive_path)
        # That was the archive as committed, and this update may have mended some since.
        self.unread = {n: name for n, name in faults.records.items() if not self._archive.is_whole(n)}

    def note_rewritten(self, numbers: Iterable[int]) -> None:
        """Take note that these records have been replaced or removed, so that none is damaged now."""
        for number in numbers:
            self.unread.pop(number, None)
            self._lacking.discard(number)

    def findings(self) -> list[tuple[int, Finding]]:
        """List a finding for each unread record, with the record's number."""
        return [(number, Finding("dropped", "record", name, _UNREAD)) for number, name in self.unread.items()]

    def left_out(self, *, is_afresh: bool) -> list[int]:
        """List the numbers of the damaged records that the new graph lacks."""
        return sorted(self.unread if is_afresh else self._lacking)

    def account_for_unread(self, report: LoadReport, *, needs_all: bool) -> None:
        """Report the unread records; or refuse to go on, if all are needed or a whole graph has them."""
        if self._would_lose_records() and (needs_all or self._is_whole()):
            raise ArchiveFaults(records=self.unread).error(self._folder.archive_path)
        for name in self.unread.values():
            add_problem(report, f"{name}: {_UNREAD}.")

    def keep_if_needed(self, report: LoadReport) -> None:
        """Set the old graph aside, if it may hold what a graph that is built afresh does not."""
        if self._last and (self._would_lose_records() or not stems_from(self._last, self._archive)):
            kept = _set_aside(self._folder, self._last)
            report.notes.append(
                "The old graph may hold what the archive no longer has, so it is kept. `query` and `export` "
                f"can read it with --store {kept}, until you delete that folder."
            )

    def _would_lose_records(self) -> bool:
        return not self.unread.keys() <= self._lacking

    def _is_whole(self) -> bool:
        with suppress(DamagedError), self._folder.open_last_graph() as last:
            last.verify()
            return True
        return False


def _set_aside(folder: StoreFolder, manifest: Manifest) -> Path:
    """Keep a generation for good, with its index if that can be read. Returns the folder that has them."""
    kept = folder.set_aside(manifest.number)
    kept.make_subfolders()
    with suppress(DamagedError):
        copy_index(folder.index_of(manifest), kept.indexes / manifest.index_file)
    return kept.path
