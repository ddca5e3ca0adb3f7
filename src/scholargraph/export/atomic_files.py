"""Writing a file so that nobody sees half of it."""

import gzip
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from scholargraph import disk
from scholargraph.errors import StoreError

_DRAFT_ENDING = ".scholargraph-partial"


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for writing that appears under its name only when it is complete.

    If the name ends in .gz, the content is compressed.
    """
    try:
        is_regular = path.is_file() or not path.exists()  # /dev/stdout and pipes cannot be renamed over
        with _replacing(path.resolve()) if is_regular else path.open("wb") as file:
            if path.suffix == ".gz":
                with gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=file, mtime=0) as output:
                    yield cast("IO[bytes]", output)
            else:
                yield file
    except OSError as error:
        raise StoreError(
            f"Could not write {path} ({error.strerror or error}). Check the folder and its free space."
        ) from error


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    """Open a hidden draft beside the target, and rename it over the target at the end.

    The draft stays locked for as long as it is being written.
    """
    _delete_abandoned_drafts(target.parent)
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}{_DRAFT_ENDING}")
    old = target.stat() if target.exists() else None
    mode = 0o600 if old else 0o666  # a replacement is private until it has the old file's permissions
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with suppress(OSError):  # some network disks have no locks
                disk.lock(file, exclusive=False)
            if old:
                _copy_permissions(old, draft)
            yield file
            file.flush()
            disk.sync(file.fileno())
            if os.name == "nt":  # Windows cannot rename an open file
                file.close()
            disk.patiently(lambda: draft.replace(target))
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    """Give a draft the old file's owner, group and mode, so that nobody new can read it."""
    mode = stat.S_IMODE(old.st_mode)
    if hasattr(os, "chown"):
        with suppress(OSError):  # only root can give a file away
            os.chown(draft, old.st_uid, -1)
        try:
            os.chown(draft, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    with suppress(OSError):  # FAT has no modes
        draft.chmod(mode)


def _delete_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that killed writers have left, which are those that nobody has locked."""
    for draft in folder.glob(f".*{_DRAFT_ENDING}"):
        with suppress(OSError), draft.open("rb") as file:
            disk.lock(file, exclusive=True)
            if os.fstat(file.fileno()).st_size or _is_old(draft):  # an empty one may be about to be locked
                file.close()
                draft.unlink()


def _is_old(draft: Path) -> bool:
    return time.time() - draft.stat().st_mtime > 1
