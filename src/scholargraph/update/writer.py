"""Being a store's only writer: the lock, the archive, and what a failure to write is called."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from scholargraph.archive.records import Archive, create_archive, delete_database
from scholargraph.errors import StoreError
from scholargraph.processes import WorkerDied
from scholargraph.snapshots.diagnosis import explain_failure
from scholargraph.store.folder import PATIENCE, StoreFolder


@contextmanager
def writing(folder: StoreFolder, patience: float = PATIENCE) -> Iterator[Archive]:
    """Open the archive for the store's only writer. What is not committed is discarded, even a new store."""
    with _translated_errors(folder):
        if folder.archive_path.is_file():
            folder.require()
        with folder.writing(patience=patience):
            if is_new := not folder.archive_path.exists():
                create_archive(folder.archive_path)
            archive = None
            try:
                with closing(archive := Archive(folder.archive_path, write=True)):
                    folder.make_subfolders()
                    yield archive
            except Exception as error:
                if not is_new:
                    explain_failure(folder, None, error)
                raise
            finally:
                if is_new and not (archive and archive.has_committed):
                    folder.delete_unpublished()
                    delete_database(folder.archive_path)


@contextmanager
def _translated_errors(folder: StoreFolder) -> Iterator[None]:
    kept = "The store is as it was."
    try:
        yield
    except WorkerDied as error:
        raise StoreError(
            f"A worker process was killed, perhaps for want of memory. {kept} Try again."
        ) from error
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Could not write to {folder.path} ({error}). {kept} {_fix(error)}") from error


def _fix(error: OSError | sqlite3.Error) -> str:
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or any(
        sign in str(error) for sign in ("disk is full", "No space left", "File too large", "disk I/O error")
    )
    if is_full:
        return (
            "The disk seems full: free some space, here and in the temporary folder, and run the "
            "command again."
        )
    if "Out of Memory" in str(error):
        return "Try again, and if that fails too, please report it with the size of the store."
    if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
        return "Another program has one of its databases locked. Close that, and try again."
    return "Check the folder and its permissions."
