"""Unwrapping compression and archives, by their first bytes, as streams."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from scholargraph.errors import InputError
from scholargraph.formats.compression import zstd
from scholargraph.formats.items import (
    FREE_EXPANSION_BYTES,
    MAX_CONTAINER_DEPTH,
    MAX_EXPANSION,
    MEGABYTE,
    Problem,
)

_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # pzstd starts with a skippable frame
}
_NOTES = ("readme", "license", "licence", "release_notes", "changelog", "manifest")


def is_passed_over(name: str) -> bool:
    """Say whether a file is to be skipped: a hidden one, or a note that comes with a download."""
    stem = name.lower().partition(".")[0]
    is_note = stem in _NOTES or stem.startswith("readme") or name.lower().endswith(".md")
    return (
        is_note
        or name.startswith((".", "~$"))
        or name in ("__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS")
    )


class Meter:
    """Counts the bytes of one file, packed and unpacked, and stops a decompression bomb."""

    def __init__(self, on_read: Callable[[int], None]) -> None:
        self._on_read = on_read
        self._packed = self._unpacked = 0

    def packed(self, size: int) -> None:
        self._packed += size
        self._on_read(size)

    def unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > FREE_EXPANSION_BYTES + MAX_EXPANSION * self._packed:
            raise InputError(
                f"expands to more than {MAX_EXPANSION} times its size, which real records never do, so the "
                "rest was not read. If you trust it, unpack it and load the result"
            )


class Stream(io.RawIOBase):
    """Bytes that can be looked at before they are read. Damage ends them early, and is remembered."""

    def __init__(self, source: Any, count: Callable[[int], None] | None = None) -> None:
        self._read = getattr(source, "read1", source.read)
        self._count = count
        self._head = b""
        self.damage: str | None = None

    def readable(self) -> bool:
        return True

    def head(self, size: int) -> bytes:
        """Return up to `size` of the next bytes, without consuming them."""
        while len(self._head) < size and (more := self._more(size - len(self._head))):
            self._head += more
        return self._head[:size]

    def readinto(self, buffer: Any) -> int:
        if self._head:
            data, self._head = self._head[: len(buffer)], self._head[len(buffer) :]
        else:
            data = self._more(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _more(self, size: int) -> bytes:
        if self.damage:
            return b""
        try:
            data: bytes = self._read(size)
        except _DAMAGE as error:
            self.damage = str(error)
            return b""
        if self._count:
            self._count(len(data))
        return data


def unwrap(name: str, stream: Stream, meter: Meter, depth: int = 0) -> Iterator[tuple[str, Stream] | Problem]:
    """Yield each plain stream inside this one, with its name. Read one before asking for the next."""
    head = stream.head(512)
    decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)
    is_zip, is_tar = head.startswith((b"PK\x03\x04", b"PK\x05\x06")), head[257:262] == b"ustar"
    if (decompress or is_zip or is_tar) and depth >= MAX_CONTAINER_DEPTH:
        yield Problem(
            name, f"packed more than {MAX_CONTAINER_DEPTH} layers deep. Unpack it and load the result"
        )
        return
    try:
        if decompress:
            with decompress(io.BufferedReader(stream, 65536)) as inner:
                yield from unwrap(name, Stream(inner, meter.unpacked), meter, depth + 1)
        elif is_zip:
            yield from _zip_members(name, stream, meter, depth)
        elif is_tar:
            yield from _tar_members(name, stream, meter, depth)
        else:
            yield name, stream
    except _DAMAGE as error:
        stream.damage = stream.damage or str(error)
    if stream.damage:
        yield Problem(
            name, f"cut off or damaged ({stream.damage}); what came before was read. Fetch it again"
        )


def is_wanted(member: str) -> bool:
    """Say whether to read an archive's member: no part of its path may be a name that is skipped."""
    return not any(is_passed_over(part) for part in PurePosixPath(member).parts if part != "..")


def _tar_members(
    name: str, stream: Stream, meter: Meter, depth: int
) -> Iterator[tuple[str, Stream] | Problem]:
    with tarfile.open(fileobj=io.BufferedReader(stream, MEGABYTE), mode="r|") as archive:
        while member := archive.next():
            if member.isfile() and is_wanted(member.name):
                # A sparse member expands without any decompressor.
                inner = Stream(archive.extractfile(member), meter.unpacked if member.issparse() else None)
                yield from unwrap(f"{name}/{member.name}", inner, meter, depth + 1)
            archive.members.clear()  # type: ignore[attr-defined]  # a dump has too many to remember


def _zip_members(
    name: str, stream: Stream, meter: Meter, depth: int
) -> Iterator[tuple[str, Stream] | Problem]:
    # A zip's directory is at its end, so it cannot be read as a stream.
    with tempfile.SpooledTemporaryFile(16 * MEGABYTE) as copy:
        shutil.copyfileobj(stream, copy, MEGABYTE)
        with zipfile.ZipFile(copy) as archive:
            members = [one for one in archive.namelist() if not one.endswith("/") and is_wanted(one)]
            if "[Content_Types].xml" in members or "content.xml" in members:
                yield Problem(
                    name,
                    "a spreadsheet or office document. Save the sheet as CSV (UTF-8), or load a staff table "
                    "with `scholargraph staff`",
                )
                return
            for member in members:
                # The ROR dump repeats each JSON file as a CSV with fewer fields.
                if member.endswith(".csv") and member.removesuffix("csv") + "json" in members:
                    continue
                try:
                    inner: IO[bytes] = archive.open(member)
                except (RuntimeError, NotImplementedError) as error:
                    yield Problem(
                        f"{name}/{member}", f"cannot be unpacked ({error}). Unzip it and load the result"
                    )
                    continue
                with inner:
                    yield from unwrap(f"{name}/{member}", Stream(inner, meter.unpacked), meter, depth + 1)
