"""Finding the records in JSON: lines, arrays, concatenated values and the services' envelopes.

Lists are streamed, so their size does not matter, and damage costs only the record that it is in.
"""

import json
import re
from collections.abc import Iterator
from typing import TextIO

import msgspec

from scholargraph.formats.items import MAX_NESTING, MEGABYTE, Item, Problem
from scholargraph.formats.json_text import CUT_OFF, TOO_DEEP, TOO_LARGE, JsonText, Malformed
from scholargraph.model import keys

_LISTS = ("items", "results", "works", "records", "data")
_WRAPPERS = ("message", "_source", "data")
_NEXT_TOP_LEVEL = re.compile(r"\n(?=[{\[])")
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_BRACKETS = bytes.maketrans(b"[]{}", b"()()")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class _Identified(msgspec.Struct):
    id: msgspec.Raw = msgspec.Raw()
    DOI: msgspec.Raw = msgspec.Raw()
    doi: msgspec.Raw = msgspec.Raw()


_identified = msgspec.json.Decoder(_Identified)


def json_records(name: str, source: TextIO) -> Iterator[Item | Problem]:
    """Yield each record in a stream of JSON, and a Problem for each part that cannot be read."""
    return _Walk(name, JsonText(source)).top_level()


def is_too_deep(body: bytes) -> bool:
    """Say whether JSON is nested more than MAX_NESTING levels deep, without parsing it."""
    skeleton = body.translate(_BRACKETS, _NOT_BRACKETS)
    if len(skeleton) <= MAX_NESTING:
        return False
    for _ in range(10):  # each pass removes one level, and real records are gone by the last
        skeleton = skeleton.replace(b"()", b"")
    if len(skeleton) < MAX_NESTING - 10:
        return False
    depth = 0
    for bracket in _STRING.sub(b"", body).translate(_BRACKETS, _NOT_BRACKETS):
        depth += 1 if bracket == ord("(") else -1
        if depth > MAX_NESTING:
            return True
    return False


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_record(body: bytes) -> bool:
    try:
        found = _identified.decode(body)
    except (ValueError, RecursionError):
        return False
    return bool(len(found.id) or len(found.DOI) or len(found.doi))


class _Walk:
    """One pass over a file's JSON, which descends into lists and envelopes to find the records."""

    def __init__(self, name: str, text: JsonText) -> None:
        self._name, self._text = name, text
        self._found = 0
        self._statistics: str | None = None

    def top_level(self) -> Iterator[Item | Problem]:
        text = self._text
        while first := text.peek():
            start, found = text.line, self._found
            line = text.rest_of_line(8 * MEGABYTE) if first == "{" else None
            if line and _is_record(body := _encoded(line)):
                text.skip(len(line))
                yield self._item(start, body)
                continue
            try:
                if first == ",":
                    text.skip()
                elif first in "{[":
                    yield from self._container(0)
                else:
                    raise Malformed("expected a record", start)
            except Malformed as error:
                # A line that was cut short swallows the next, so go back and start again after it.
                text.rewind()
                more = text.find(_NEXT_TOP_LEVEL)
                yield self._problem(error, start, text.line - 1 if more else None, self._found > found)

    def _item(self, line: int, body: bytes) -> Item:
        self._found += 1
        return Item(f"{self._name}, line {line}", body)

    def _problem(self, error: Malformed, start: int, end: int | None, in_list: bool) -> Problem:
        line = error.line if end is None or in_list else min(error.line, max(start, end))
        where = f"{self._name}, line {line}" + (f", after record {self._found}" if in_list else "")
        if error.reason in (TOO_DEEP, TOO_LARGE):
            return Problem(where, f"{error.reason}, was left out. Check that the file is what it should be")
        if error.reason == CUT_OFF and end is None:
            return Problem(
                where, "the file is cut off; the whole records before this point were read. Fetch it again"
            )
        skipped = f"lines {start} to {end} were" if end and end > start and not in_list else "this record was"
        if in_list and end is None:
            skipped = "the rest of the list was"
        return Problem(
            where, f"not valid JSON ({error.reason}), so {skipped} left out. Mend it or fetch it again"
        )

    def _container(self, depth: int) -> Iterator[Item | Problem]:
        if depth > 8:
            raise Malformed(TOO_DEEP, self._text.line)
        return self._array(depth) if self._text.peek() == "[" else self._object(depth)

    def _array(self, depth: int) -> Iterator[Item | Problem]:
        text = self._text
        text.unpin()
        text.expect("[")
        while (first := text.peek()) != "]":
            start, indent = text.line, text.indent()
            try:
                if first == "[":
                    yield from self._container(depth + 1)
                else:
                    yield from self._element(depth)
                if text.peek() != "]":
                    text.expect(",")
            except Malformed as error:
                # Where records start lines, the next one starts with the same indent.
                text.rewind()
                if indent is None or not text.find(re.compile(f"\n{indent}(?={{)")):
                    raise
                yield self._problem(error, start, text.line - 1, True)
        text.skip()

    def _element(self, depth: int) -> Iterator[Item | Problem]:
        text = self._text
        line = text.line
        text.pin()
        body = _encoded(text.value())
        if body.startswith(b"{") and not _is_record(body):
            text.rewind()  # perhaps a whole response, in a list of responses
            yield from self._container(depth + 1)
        else:
            text.unpin()
            if body != b"null":
                yield self._item(line, body)

    def _object(self, depth: int) -> Iterator[Item | Problem]:
        """Yield the records in an envelope, or else the object itself."""
        text = self._text
        line, found = text.line, self._found
        is_envelope = is_record = False
        text.pin()
        text.expect("{")
        while text.peek() != "}":
            if text.peek() != '"':
                text.expect('"')
            name = json.loads(text.value())
            text.expect(":")
            first = text.peek()
            is_record |= not is_envelope and name in ("id", "DOI", "doi", "error")
            if not is_record and self._holds_records(name, first):
                is_envelope = True
                yield from self._container(depth + 1)
            else:
                value = text.value()
                is_record |= name == "status" and value in ('"failed"', '"error"')
                if name in ("facets", "group_by") and value.strip("{}[] \r\n\t") not in ("", "null"):
                    self._statistics = name
            if text.peek() != "}":
                text.expect(",")
        text.skip()
        if not is_envelope:
            yield self._item(line, _encoded(text.unpin()))
        elif self._statistics and self._found == found:
            if self._statistics == "facets":
                what, fix = "a Crossref facet", "Ask for rows instead"
            else:
                what, fix = "an OpenAlex group_by", "Repeat the request without group_by"
            yield Problem(
                f"{self._name}, line {line}", f"{what} response, which holds counts and no records. {fix}"
            )
        self._statistics = None

    @staticmethod
    def _holds_records(name: str, first: str) -> bool:
        if first == "[":
            return name in _LISTS
        return first == "{" and (
            name in _WRAPPERS or bool(keys.doi(name) or keys.openalex(name) or keys.ror(name))
        )
