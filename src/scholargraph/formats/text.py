"""Where bytes become text: UTF-8, UTF-16 or UTF-32, and in tables and lists also Windows-1252.

The standard library tells the Unicode encodings apart, and a line that is not UTF-8 is Windows-1252.
Two libraries that guess were tried, and both misread ordinary files. charset-normalizer took one short
UTF-8 table of real titles in seventy for Windows-1252, and ftfy's `guess_bytes` loses an "À" that ends
a line.
"""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, TextIO

from scholargraph.errors import InputError
from scholargraph.formats.containers import Stream
from scholargraph.formats.folders import STANDARD_INPUT
from scholargraph.formats.items import MAX_RECORD_BYTES, MEGABYTE

NOT_TEXT = (b"PK", b"%PDF", b"\xd0\xcf")
"""How a spreadsheet or a document begins."""
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def as_text(stream: Stream) -> "io.TextIOWrapper[Any]":
    """Open a stream as text. Bytes that are not UTF-8 survive, to be judged record by record."""
    return _opened(io.BufferedReader(stream, MEGABYTE), stream.head(4))


def head_of(stream: Stream, size: int) -> str:
    """Return the text of a stream's first bytes, without consuming them."""
    return _opened(io.BytesIO(stream.head(size)), stream.head(4)).read()


def _opened(data: IO[bytes], start: bytes) -> "io.TextIOWrapper[Any]":
    encoding = json.detect_encoding(start if any(start) else b"")  # zeros alone are damage, not UTF-32
    return io.TextIOWrapper(data, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def text_lines(source: TextIO) -> Iterator[str]:
    """Yield the lines of a table or a list. Each may be in Windows-1252, as Excel's plain "CSV" is."""
    while line := source.readline(MAX_RECORD_BYTES):
        if len(line) >= MAX_RECORD_BYTES:
            raise InputError(
                "has a line far longer than any real record, so the rest was not read. Check the file"
            )
        yield without_stray_bytes(line).removeprefix("\ufeff")


def without_stray_bytes(text: str) -> str:
    """Read a line or a record again as Windows-1252, if it was not UTF-8."""
    if _STRAY_BYTE.search(text):
        return text.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    return text


def read_text(path: Path) -> str:
    """Read a small text file, in whatever encoding an editor or a spreadsheet gave it."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else path.open("rb") as file:
            stream = Stream(file)
            if stream.head(4).startswith(NOT_TEXT):
                raise InputError(
                    f"{path} is a spreadsheet or a document, not text. Save it as CSV or plain text."
                )
            return "".join(text_lines(as_text(stream)))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
