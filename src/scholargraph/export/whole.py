"""Writing a file so that nobody sees half of it."""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from scholargraph.errors import StoreError


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only when it is complete. A name ending in .gz compresses it."""
    is_regular = path.is_file() or not path.exists()  # /dev/stdout and pipes cannot be renamed over
    target = path.resolve() if is_regular else path
    draft = target.with_name(f".{target.name}.{os.getpid()}.partial") if is_regular else path
    try:
        with draft.open("wb") as file:
            packer = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else nullcontext(file)
            with packer as output:
                yield cast("IO[bytes]", output)
        if is_regular:
            draft.replace(target)
    except OSError as error:
        raise StoreError(
            f"Could not write {path} ({error.strerror or error}). Check the folder and its free space."
        ) from error
    finally:
        if is_regular:
            draft.unlink(missing_ok=True)
