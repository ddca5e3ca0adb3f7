"""Cutting RIS, Web of Science's, EndNote's and MEDLINE's tagged text into records."""

import re
from collections.abc import Iterator
from typing import TextIO

from scholargraph.errors import InputError
from scholargraph.formats.items import MAX_RECORD_BYTES, Piece
from scholargraph.formats.text import text_lines

ANY_FIRST_LINE = re.compile(r"^(?:TY  - |PT [A-Z]$|PMID- |%0 |@[A-Za-z]+\{)", re.MULTILINE)
_TYPESET_TAG = re.compile(r"[A-Z][A-Z0-9]{1,3}[ \xa0]*[-–][ \xa0]?|(?:%\S|[A-Z][A-Z0-9])?\xa0[ \xa0]*")
OTHER_FORMAT = "an entry in another format than the file began with, so it needs a file of its own"


def delimited_records(source: TextIO, first: re.Pattern[str], last: re.Pattern[str]) -> Iterator[Piece]:
    """Yield each run of lines from a `first` to a `last`. What stands between two records is passed over."""
    record, is_foreign = _Lines(), False
    for number, line in enumerate(_lines(source), 1):
        if first.match(line):
            is_foreign = False
            if record.lines:
                yield record.take()._replace(fault="it has no ER line at its end")
            record.add(number, line)
        elif record.lines:
            record.add(number, line)
            if last.match(line):
                yield record.take()
        elif last.match(line) and not is_foreign:
            yield Piece(number, "", "the entry that ends here has lost its first line")
        elif ANY_FIRST_LINE.match(line):
            is_foreign = True
            yield Piece(number, "", OTHER_FORMAT)
    if record.lines:
        yield record.take()._replace(fault="it has no ER line at its end, so the file may be cut off")


def spaced_records(source: TextIO, tag: re.Pattern[str], once: tuple[str, ...]) -> Iterator[Piece]:
    """Yield each record of a file that has a blank line between records.

    A line that begins like one of `once` also starts a record, if the last has such a line already. A blank
    line with no `tag` after it is a break within a value.
    """
    record, follows_blank = _Lines(), False
    seen: set[str] = set()
    for number, line in enumerate(_lines(source), 1):
        if line.isspace():
            follows_blank = True
            continue
        if ANY_FIRST_LINE.match(line) and not line.startswith(once):
            yield Piece(number, "", OTHER_FORMAT)
        mark = next((start for start in once if line.startswith(start)), None)
        is_tagged = bool(tag.match(line))
        if record.lines and (mark in seen or (follows_blank and is_tagged and seen)):
            yield record.take()
            seen.clear()
        if is_tagged or record.lines:
            record.add(number, line)
        if mark:
            seen.add(mark)
        follows_blank = False
    if record.lines:
        yield record.take()


def _lines(source: TextIO) -> Iterator[str]:
    """Yield the lines, with the spaces and the hyphen of each tag as they were before a word processor."""
    for line in text_lines(source):
        typeset = not line[:6].isascii() and _TYPESET_TAG.match(line)
        yield typeset[0].replace("\xa0", " ").replace("–", "-") + line[typeset.end() :] if typeset else line


class _Lines:
    """The lines of the record that is being read."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._start = self._size = 0

    def add(self, number: int, line: str) -> None:
        if not self.lines:
            self._start, self._size = number, 0
        self.lines.append(line.rstrip("\n") + "\n")
        self._size += len(line)
        if self._size > MAX_RECORD_BYTES:
            raise InputError(
                f"has an entry far larger than any real one at line {self._start}. Check the file"
            )

    def take(self) -> Piece:
        text, self.lines = "".join(self.lines), []
        return Piece(self._start, text)
