"""The triples that an update adds and removes, kept in files until the columns are written from them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from pyoxigraph import Quad, RdfFormat, Store

from scholargraph.formats.compression import zstd

_FILE_BYTES = 1 << 23
_LEVEL = -1  # as quick as writing the lines as they are, in a tenth of the space


class ChangeLog:
    """Added and removed N-Quads, in numbered files in a folder that exists.

    Where several files have the same line, the last of them decides whether it is added or removed.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[Path] = []
        self.longest_line = 0
        """No line has more bytes than this."""
        self._unwritten = bytearray()

    def add(self, lines: bytes) -> None:
        """Note added lines, whose literals must be as Oxigraph stores them."""
        self._write(lines, "added")

    def remove(self, lines: bytes) -> None:
        self._write(lines, "removed")

    def add_all(self, store: Store) -> None:
        """Note every quad of a store as added."""
        with self.taking() as file:
            store.dump(file, RdfFormat.N_QUADS)

    @contextmanager
    def taking(self) -> Iterator[IO[bytes]]:
        """Give a binary file whose lines are noted as added, for Oxigraph to dump into."""
        yield cast("IO[bytes]", self)  # `write` and `flush` are enough
        self.add(bytes(self._unwritten))
        self._unwritten.clear()

    def write(self, data: bytes) -> int:
        """Take in part of a dump, as the file that `taking` gives. A log file gets only whole lines."""
        self._unwritten += data
        if len(self._unwritten) >= _FILE_BYTES and b"\n" in data:
            end = self._unwritten.rindex(b"\n") + 1
            self.add(bytes(self._unwritten[:end]))
            del self._unwritten[:end]
        return len(data)

    def flush(self) -> None:
        """Do nothing: `taking` writes what is left when it ends."""

    def _write(self, lines: bytes, suffix: str) -> None:
        if lines:
            self.files.append(self.folder / f"{len(self.files) + 1:09}.{suffix}")
            self.files[-1].write_bytes(zstd.compress(lines, _LEVEL))
            self.longest_line = max(self.longest_line, _longest_line(lines))


def as_stored(quads: list[Quad]) -> bytes:
    """Write quads as N-Quads, with each literal in the form that Oxigraph gives it, such as 1 for 01."""
    store = Store()
    store.extend(quads)
    return store.dump(format=RdfFormat.N_QUADS) or b""


def _longest_line(lines: bytes) -> int:
    """Return a length that no line exceeds, without looking at each line.

    If every stretch of `stride` bytes has a line break, no line is longer than two such stretches.
    """
    stride = 1 << 19
    has_long_line = any(
        lines.find(b"\n", start, start + stride) < 0 for start in range(0, len(lines), stride)
    )
    return len(lines) if has_long_line else 2 * stride
