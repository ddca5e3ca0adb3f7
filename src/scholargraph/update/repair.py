"""Making a graph again for a reader that found it missing, outdated or damaged."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock

from scholargraph.archive.records import require_archive
from scholargraph.errors import DamagedArchiveError, StoreError
from scholargraph.notices import warn
from scholargraph.progress import Progress
from scholargraph.store.folder import StoreFolder
from scholargraph.update.transaction import change_store

_this_thread = threading.local()


def repair(folder: StoreFolder, failed: str, reason: str, progress: Progress, workers: int | None) -> None:
    """Rebuild, unless that has been done since the lineage `failed` was found wanting.

    Readers that meet the same damage wait for the first of them. None waits for a load or a
    harvest, which may take hours. It never leaves a damaged record out, since nobody would be told.
    """
    try:
        require_archive(folder.archive_path)
        with _taking_turns(folder):
            if folder.lineage() != failed:
                return
            if folder.is_unbuilt():
                warn(f"{reason}. Building it from the archive.")
            else:
                warn(f"{reason}. Rebuilding from the archive.")
            done = change_store(
                folder, progress=progress, workers=workers, rebuild=True, needs_all=True, only_of=failed
            )
            for note in (*done.problems, *done.notes):
                warn(note)
    except DamagedArchiveError:
        raise
    except StoreError as error:
        raise StoreError(f"{reason}, and it could not be rebuilt. {error}") from error
    except OSError as error:
        raise StoreError(
            f"{reason}, and it could not be rebuilt ({error.strerror}). Somebody who may write to the "
            "store should run `scholargraph rebuild`."
        ) from error


@contextmanager
def _taking_turns(folder: StoreFolder) -> Iterator[None]:
    if getattr(_this_thread, "is_repairing", False):  # a query from a progress callback
        yield
        return
    with filelock.FileLock(folder.repair_lock):
        _this_thread.is_repairing = True
        try:
            yield
        finally:
            _this_thread.is_repairing = False
            with suppress(OSError):
                folder.repair_lock.unlink()
