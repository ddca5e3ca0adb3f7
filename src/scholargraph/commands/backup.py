"""`backup`: copying a store's archive, whole and verified, or as much of it as can be saved."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scholargraph import disk
from scholargraph.archive.faults import Inspection, archive_faults, inspected, require_whole
from scholargraph.archive.harvests import HarvestLedger
from scholargraph.archive.records import Archive, Packed, Stored, create_archive, delete_database
from scholargraph.errors import DamagedArchiveError, StoreError
from scholargraph.store.folder import StoreFolder
from scholargraph.transform.records import contribution


def back_up(folder: StoreFolder, destination: Path) -> None:
    """Copy the archive as it is at one moment. It takes no lock, so a load can go on meanwhile."""
    with _new_archive(folder, destination) as draft:
        try:
            with closing(Archive(folder.archive_path)) as archive:
                archive.copy_to(draft)
        except DamagedArchiveError:
            require_whole(folder.archive_path)  # which can name the records
            raise
        if archive_faults(draft):
            require_whole(folder.archive_path)
            raise StoreError(
                f"The copy in {destination} was damaged as it was written, so it has been deleted. "
                "The store itself is whole. Check that disk, or use another."
            )


def salvage(folder: StoreFolder, destination: Path) -> list[str]:
    """Copy every record, setting and harvest that is still whole. Returns what was left behind."""
    nothing = StoreError(f"No record in {folder.archive_path} can be read. Restore a backup.")
    if not folder.archive_path.is_file() or not folder.archive_path.stat().st_size:
        raise nothing
    with _new_archive(folder, destination) as draft, inspected(folder.archive_path) as damaged:
        create_archive(draft)
        with closing(Archive(draft, write=True)) as copy:
            lost = _copy_records(damaged, copy) + _copy_settings(damaged, copy)
            if not copy.counts():
                raise nothing
            copy.commit()
        require_whole(draft)
    return lost


@contextmanager
def _new_archive(folder: StoreFolder, destination: Path) -> Iterator[Path]:
    """Give a path to write an archive to, which makes `destination` a store if the body succeeds."""
    folder.refuse_as_output(destination)
    copy, draft = StoreFolder(destination), destination / "archive.partial"
    occupied = StoreError(f"{destination} already exists. Give a new or empty folder for the backup.")
    try:
        if not copy.is_vacant():
            raise occupied
        with copy.writing(keep_lock_file=False):
            if not copy.is_vacant():  # another backup has finished meanwhile
                raise occupied
            try:
                delete_database(draft)
                draft.touch(0o600)
                yield draft
                shutil.copymode(folder.archive_path, draft)
                draft.chmod(draft.stat().st_mode | 0o600)
                disk.replace(draft, copy.archive_path)
            finally:
                delete_database(draft)
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error):
            require_whole(folder.archive_path)
        raise StoreError(
            f"Could not write the backup to {destination} ({error}). Check the space and permissions."
        ) from error


def _copy_records(damaged: Inspection, copy: Archive) -> list[str]:
    faults = damaged.faults
    is_doubted = bool(faults.structure)
    for stored in damaged.whole_records():
        if is_doubted and not _can_be_loaded(stored):
            faults.records[stored.number] = stored.title
        elif stored.digest and stored.packed:
            copy.put(Packed(stored.record, stored.stamp, stored.origin, stored.digest, stored.packed))
    lost = [f"the record {name}" for name in faults.records.values()]
    if damaged.may_hide_records():
        lost.append(
            "perhaps other records, which cannot be named; and the id, date or origin of a copied one may "
            f"be wrong. The copy has {sum(copy.counts().values()):,}. Keep the damaged store until you have "
            "compared their graphs"
        )
    return lost


def _can_be_loaded(stored: Stored) -> bool:
    """Whether a record's source, kind and id, which its digest does not cover, still make sense."""
    try:
        contribution(stored.record, stored.stamp, stored.body)
    except Exception:  # damage can show as any error
        return False
    return True


def _copy_settings(damaged: Inspection, copy: Archive) -> list[str]:
    lost = []
    settings = None if "settings" in damaged.faults.tables else damaged.rows("settings", "name, value")
    if settings is None:
        lost.append("the settings: give --base-iri and --omit, and run `link` and `reason`, if you use them")
    for name, value in settings or ():
        if name not in ("id", "revision"):
            copy.set_setting(name, value)
    if (harvests := damaged.rows("harvests", "selection")) is None:
        lost.append("the list of harvests: repeat each one, so that `sync` knows it")
    for (selection,) in harvests or ():
        if "harvests" in damaged.faults.tables:
            lost.append(f"the harvest {selection!s:.300}, which may have changed: check it, and repeat it")
        else:
            HarvestLedger(copy.connection, selection)  # whose next run asks for everything again
    return lost
