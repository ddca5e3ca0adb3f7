"""A window on JSON text of any length, which moves forward a value at a time."""

import json
import re
from typing import TextIO

from scholargraph.formats.items import MAX_NESTING, MAX_RECORD_BYTES, MEGABYTE

TOO_LARGE = f"a record larger than {MAX_RECORD_BYTES // MEGABYTE} MB, far beyond any real one"
TOO_DEEP = f"a record nested more than {MAX_NESTING} levels deep, far beyond any real one"
CUT_OFF = "the file is cut off"

# Byte order marks turn up mid-file when files are concatenated; RS starts a JSON text sequence.
_CONTENT = re.compile(r"[^ \t\r\n\ufeff\x1e]")
# Objects are thrown away as they are parsed: only where the value ends matters here.
_parser = json.JSONDecoder(object_pairs_hook=lambda pairs: None, parse_int=len, parse_float=len)


class Malformed(Exception):
    """The text is not valid JSON, or is beyond the limits, at this line."""

    def __init__(self, reason: str, line: int) -> None:
        self.reason, self.line = reason, line


class JsonText:
    """A cursor in a stream of JSON text. It holds only the text near the cursor, or since the pin."""

    def __init__(self, source: TextIO) -> None:
        self._source = source
        self._text = ""
        self._at = 0
        self._pin: int | None = None
        self._counted = 0
        self._line = 1
        self._ended = False

    @property
    def line(self) -> int:
        """The number of the line that the window has reached."""
        if self._at >= self._counted:
            self._line += self._text.count("\n", self._counted, self._at)
        else:
            self._line -= self._text.count("\n", self._at, self._counted)
        self._counted = self._at
        return self._line

    def pin(self) -> None:
        """Keep the text from here on, so that it can be taken whole or read again."""
        self._pin = self._at

    def unpin(self) -> str:
        """Remove the pin, and return the text since it."""
        text = "" if self._pin is None else self._text[self._pin : self._at]
        self._pin = None
        return text

    def rewind(self) -> None:
        """Move back to the pin, if there is one, and remove it."""
        if self._pin is not None:
            self._at, self._pin = self._pin, None

    def peek(self) -> str:
        """Move to the next character that is not space, and return it; "" at the end."""
        while not (match := _CONTENT.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._more():
                return ""
        self._at = match.start()
        return match[0]

    def skip(self, size: int = 1) -> None:
        self._at += size

    def expect(self, allowed: str) -> str:
        """Move past the next character and return it. Raises Malformed unless it is in `allowed`."""
        found = self.peek()
        if not found or found not in allowed:
            raise Malformed(f"expected {' or '.join(allowed)}" if found else CUT_OFF, self.line)
        self._at += 1
        return found

    def rest_of_line(self, longest: int) -> str | None:
        """Return the text up to the next line break, without moving; None if it exceeds `longest`."""
        while (end := self._text.find("\n", self._at)) < 0:
            if len(self._text) - self._at > longest:
                return None
            if not self._more():
                return self._text[self._at :]
        return self._text[self._at : end]

    def indent(self) -> str | None:
        """Return the space between the start of the line and here; None if there is more than space."""
        before = self._text[max(0, self._at - 64) : self._at]
        _, newline, indent = before.rpartition("\n")
        return indent if newline and not indent.strip() else None

    def value(self) -> str:
        """Move past the next value and return its text."""
        self.peek()
        while True:
            try:
                end = _parser.raw_decode(self._text, self._at)[1]
                if end < len(self._text) or not self._more():  # a number may go on
                    text, self._at = self._text[self._at : end], end
                    return text
            except RecursionError:
                raise Malformed(TOO_DEEP, self.line) from None
            except json.JSONDecodeError as error:
                line = self.line + self._text.count("\n", self._at, error.pos)
                if error.pos < len(self._text) - 12 and not error.msg.startswith("Unterminated"):
                    raise Malformed(error.msg.removesuffix(" at").lower(), line) from None
                if not self._more():
                    raise Malformed(CUT_OFF, line) from None

    def find(self, pattern: re.Pattern[str]) -> bool:
        """Move to the end of the next short match, or else to the end of the text."""
        self._pin = None
        while not (match := pattern.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - 128)
            if not self._more():
                self._at = len(self._text)
                return False
        self._at = match.end()
        return True

    def _more(self) -> bool:
        """Read more text and drop what is no longer needed. Returns False at the end of the stream."""
        if self._ended:
            return False
        start = self._at if self._pin is None else self._pin
        held = len(self._text) - start
        if held > MAX_RECORD_BYTES:
            raise Malformed(TOO_LARGE, self.line)
        # Doubling keeps the cost of parsing a long value again and again linear.
        more = self._source.read(min(max(MEGABYTE, held), MAX_RECORD_BYTES + 1 - held))
        if not more:
            self._ended = True
            return False
        _ = self.line  # counts the line breaks in the text that is about to be dropped
        drop = max(0, start - 64)
        self._text = self._text[drop:] + more
        self._at -= drop
        self._counted -= drop
        if self._pin is not None:
            self._pin -= drop
        return True
