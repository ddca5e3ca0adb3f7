"""Cutting XML into its records, so that a file of any size streams and a broken record costs only itself.

No DTD is read. So nothing is ever fetched, and no entity is expanded but XML's own five.
"""

import re
from collections.abc import Iterator
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError, fromstring

from scholargraph.errors import InputError
from scholargraph.formats.items import MAX_RECORD_BYTES, MEGABYTE, Piece
from scholargraph.formats.text import without_stray_bytes

_ROOT = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+<([\w:.-]+)", re.DOTALL)
_LONGEST_TAG = 200


def root_of(head: str) -> str | None:
    """Return the name of the first element, if this is the start of an XML file."""
    found = _ROOT.match(head)
    return found and found[1]


def xml_records(source: TextIO, names: tuple[str, ...]) -> Iterator[Piece]:
    """Yield each element with one of these names, and last a fault if the root is never closed."""
    tag = re.compile(rf"<(/?)(?:{'|'.join(names)})(?:\s[^<>]*)?(?<!/)>")
    text, line, counted, searched = "", 1, 0, 0
    start: int | None = None
    is_closed = True
    while chunk := source.read(MEGABYTE):
        text += chunk
        for found in tag.finditer(text, searched):
            searched = found.end()
            if start is not None:
                line, counted = line + text.count("\n", counted, start), start
                if found[1]:
                    yield Piece(line, without_stray_bytes(text[start:searched]))
                else:
                    yield Piece(line, "", "an element is never closed")
            start = None if found[1] else found.start()
        searched = max(searched, len(text) - _LONGEST_TAG)
        is_closed = bool(re.search(r"</[\w:.-]+>\s*$", text[-_LONGEST_TAG:])) or (
            is_closed and chunk.isspace()
        )
        kept = searched if start is None else start
        line += text.count("\n", counted, kept)
        text, searched, counted, start = text[kept:], searched - kept, 0, None if start is None else 0
        if len(text) > MAX_RECORD_BYTES:
            raise InputError(f"has a record far larger than any real one at line {line}. Check the file")
    if start is not None or not is_closed:
        yield Piece(line, "", "the file is cut off")


def parse_xml(text: str) -> Element:
    """Parse one record. Raises InputError if it is not well formed."""
    if "<!DOCTYPE" in text.partition("<![CDATA[")[0]:
        raise InputError("a record with a DTD, which is never read, so it was left out. Take the DTD out")
    try:
        return fromstring(_with_namespaces(text))[0]
    except (ParseError, IndexError) as error:
        reason = re.sub(r": line \d+, column \d+", "", str(error))
        raise InputError(
            f"not well-formed XML ({reason}), so the record was left out. Mend it, or export it again"
        ) from None


def _with_namespaces(text: str) -> str:
    """Wrap a record in an element that declares the prefixes which its file's root may have declared."""
    return f'<file xmlns:mml="urn:mml" xmlns:xlink="urn:xlink" xmlns:xsi="urn:xsi">{text}</file>'


def text_of(element: Element | None) -> str | None:
    """Return all the text in an element, without its markup."""
    return None if element is None else "".join(element.itertext()).strip() or None
