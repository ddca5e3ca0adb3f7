"""A query worker's temporary folder. A worker that is killed cannot delete it, so others do."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import IO

from scholargraph import disk

_START, _PIN = "scholargraph-worker-", "in-use"
_pins: list[IO[bytes]] = []
"""The locked files of this process's folders. They stay open, since closing one would drop its lock."""


def new_scratch() -> Path:
    """Make a folder that counts as in use for as long as this process lives."""
    delete_abandoned()
    folder = Path(tempfile.mkdtemp(prefix=_START))
    pin = (folder / _PIN).open("wb", buffering=0)
    disk.lock(pin, exclusive=False)
    _pins.append(pin)
    pin.write(b"locked")  # an empty pin means that the folder is still being made, and must be left alone
    return folder


def delete_abandoned() -> None:
    """Delete the folders of the workers that have ended."""
    for path in Path(tempfile.gettempdir()).glob(f"{_START}*/{_PIN}"):
        with contextlib.suppress(OSError), path.open("rb") as pin:
            if pin.read():
                disk.lock(pin, exclusive=True)  # which fails while the worker lives
                shutil.rmtree(path.parent, ignore_errors=True)
