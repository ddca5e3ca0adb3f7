"""Making writes last, and locking files, on each operating system."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

T = TypeVar("T")

_WINDOWS_PATIENCE = 5  # seconds


def sync(descriptor: int) -> None:
    """Wait until what was written to an open file is on the disk itself."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        import contextlib
        import fcntl

        with contextlib.suppress(OSError):  # network disks do not have it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_file(path: Path) -> None:
    with path.open("rb+") as file:
        sync(file.fileno())


def sync_folder(path: Path) -> None:
    """Make the names in a folder last. Windows cannot, and has no need."""
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def patiently(action: Callable[[], T]) -> T:
    """Do something to a file, waiting on Windows for another process to let go of it."""
    deadline = time.monotonic() + _WINDOWS_PATIENCE
    while True:
        try:
            return action()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def replace(draft: Path, path: Path) -> None:
    """Give a finished file its name, in a way that survives a power cut."""
    patiently(lambda: os.replace(draft, path))
    sync_folder(path.parent)


def write_durably(path: Path, text: str) -> None:
    """Write a small file so that a reader finds all of the old text or all of the new."""
    draft = path.with_suffix(".new")
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        sync(file.fileno())
    replace(draft, path)


def link_or_copy(source: Path, target: Path) -> None:
    """Share a file that never changes: by a hard link, or by a copy on a disk that has no links."""
    try:
        os.link(source, target)
    except OSError:
        import shutil

        shutil.copy2(source, target)
        sync_file(target)


def lock(file: IO[Any], *, exclusive: bool) -> None:
    """Lock an open file until it is closed. An exclusive lock raises OSError rather than wait.

    filelock has no shared lock. On Windows an open file is lock enough, since it cannot be deleted.
    """
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
