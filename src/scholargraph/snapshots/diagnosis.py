"""Telling damage from other failures, so that only damage leads to a rebuild.

SQLite and Oxigraph name some damage themselves. Other damage shows as any error at all, such as
a value that will not decode, and then the checksums decide.
"""

import sqlite3

from scholargraph.archive.database import is_circumstance
from scholargraph.archive.faults import require_whole
from scholargraph.errors import DamagedError, ScholarGraphError, StoreError
from scholargraph.index.files import verify_index
from scholargraph.processes import WorkerDied
from scholargraph.store.errors import is_corruption
from scholargraph.store.folder import StoreFolder
from scholargraph.store.manifest import Manifest, verify_files


def explain_failure(folder: StoreFolder, manifest: Manifest | None, error: Exception) -> None:
    """Raise the damage that is behind an error, if there is any. `manifest` is of the generation in use."""
    if isinstance(error, ScholarGraphError | MemoryError | WorkerDied) or is_circumstance(error):
        return
    if isinstance(error, OSError) and error.errno:
        return  # the system's own; those that Oxigraph raises have no number
    try:
        if manifest and is_corruption(error):
            raise DamagedError(f"The graph in {folder.path} is damaged ({error})")
        if manifest:
            verify_files(folder.generation_path(manifest.number), manifest, manifest.checksums)
        if not isinstance(error, OSError):
            if manifest:
                verify_index(folder.index_of(manifest), manifest)
            require_whole(folder.archive_path)
    except StoreError as damage:
        raise damage from error


def explain_read_failure(folder: StoreFolder, manifest: Manifest | None, error: Exception) -> None:
    """Raise the damage that is behind a reader's error, or else the trouble with a lock or the disk."""
    explain_failure(folder, manifest, error)
    if isinstance(error, sqlite3.OperationalError):
        raise StoreError(
            f"The store at {folder.path} cannot be read just now ({error}). Check its permissions and "
            "its disk, and try again."
        ) from error
