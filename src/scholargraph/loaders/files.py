"""Telling from its content what a file is, and getting the records or the RDF out of it."""

import io
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

from pyoxigraph import Quad, RdfFormat

from scholargraph.errors import InputError
from scholargraph.formats.containers import Meter, Stream, unwrap
from scholargraph.formats.folders import STANDARD_INPUT
from scholargraph.formats.items import MAX_RDF_BYTES, MEGABYTE, Item, Problem, RdfFile
from scholargraph.formats.json_records import json_records
from scholargraph.formats.rdf_files import other_owl_syntax, parse_rdf, rdf_syntax
from scholargraph.formats.tables import find_header, read_table
from scholargraph.formats.text import as_text, head_of, text_lines
from scholargraph.loaders import registry
from scholargraph.loaders.source import TableFormat

_HEAD_BYTES = MEGABYTE // 4

_WE_READ = "scholargraph reads Crossref, OpenAlex and ROR records as JSON, OpenAlex's CSV files, and RDF"
_SIGNS = (
    (r"(?is)<!doctype html|<html|<head|<body", "an HTML page{title}, not records. Repeat the request"),
    (r"Resource not found", 'Crossref\'s "Resource not found" answer, not a record. Check the DOI'),
    (r"<", "XML. " + _WE_READ),
    (r"(?i)action\W+subject\b", "a file of corrections. Apply it with `scholargraph correct`"),
    (r"10\.[0-9]{4,9}/|https?://(dx\.)?doi\.org/", "a list of DOIs. Fetch them with `harvest --from-file`"),
    (r"PAR1", "a Parquet file. Load the JSON Lines form of the snapshot instead"),
    (r"%PDF", "a PDF. " + _WE_READ),
    (
        r"(?:%.*\n\s*)*@\w+\s*\{|TY  - ",
        "a BibTeX or RIS bibliography. Fetch its works with `harvest --from-file`",
    ),
)
# An XML declaration that is no longer true, once the text is UTF-8.
_WIDE_DECLARATION = re.compile(rb"(?i)\A<\?xml[^>]*(?:utf-?16|utf-?32|ucs|unicode)[^>]*\?>")
_MANIFEST = re.compile(
    r'\{.{0,400}"(?:entries|files|entities)"\s*:.{0,400}"(?:s3://|content_length)', re.DOTALL
)


def read_file(
    path: str, on_read: Callable[[int], None], *, rdf_only: bool = False
) -> Iterator[Item | RdfFile | Problem]:
    """Yield the records, RDF files and problems in a local file, or in standard input."""
    if path == STANDARD_INPUT:
        return read_source(
            "standard input", lambda: nullcontext(sys.stdin.buffer), on_read, rdf_only=rdf_only
        )
    return read_source(path, lambda: open(path, "rb"), on_read, rdf_only=rdf_only)


def read_source(
    name: str,
    opened: Callable[[], AbstractContextManager[IO[bytes]]],
    on_read: Callable[[int], None],
    *,
    rdf_only: bool = False,
) -> Iterator[Item | RdfFile | Problem]:
    """Yield the records, RDF files and problems in the stream that `opened` opens.

    `on_read` is given the size of each read, before any unpacking.
    """
    meter = Meter(on_read)
    try:
        with opened() as file:
            for found in unwrap(name, Stream(file, meter.packed), meter):
                if isinstance(found, Problem):
                    yield found
                else:
                    yield from _read_stream(_printable(found[0]), found[1], rdf_only)
    except InputError as error:
        yield Problem(name, str(error))
    except OSError as error:
        yield Problem(name, f"cannot be read ({error.strerror or error}). Check the path and its permissions")


def _printable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()


def read_rdf(path: Path, prefixes: dict[str, str] | None = None) -> list[Quad]:
    """Return the statements in a file that must be RDF, and may be compressed. It fills `prefixes`."""
    quads = []
    for found in read_file(str(path), lambda size: None, rdf_only=True):
        if isinstance(found, Problem):
            raise InputError(str(found))
        if isinstance(found, RdfFile):
            try:
                quads += parse_rdf(found.data, found.syntax, path.resolve().as_uri(), found.origin, prefixes)
            except InputError as error:
                raise InputError(str(Problem(found.origin, str(error)))) from None
    if not quads:
        raise InputError(f"{path} holds no RDF statements. Check that it is the right file.")
    return quads


def _read_rdf(name: str, stream: Stream, syntax: RdfFormat, most: float) -> Iterator[RdfFile | Problem]:
    source, parts, size = as_text(stream), [], 0
    source.reconfigure(newline="")  # a line break inside a literal stays as it was written
    while size <= most and (part := source.read(MEGABYTE)):
        parts.append(part.encode(errors="surrogateescape"))
        size += len(parts[-1])
    if size > most:
        yield Problem(name, f"an RDF file larger than {MAX_RDF_BYTES // MEGABYTE} MB. Split it into several")
    elif not stream.damage:
        yield RdfFile(name, _WIDE_DECLARATION.sub(b"", b"".join(parts)), syntax)


def _read_stream(name: str, stream: Stream, rdf_only: bool) -> Iterator[Item | RdfFile | Problem]:
    head = head_of(stream, _HEAD_BYTES).lstrip(" \t\r\n\ufeff\x1e")
    if advice := other_owl_syntax(head):
        yield Problem(name, advice)
        return
    if syntax := rdf_syntax(name, head):
        yield from _read_rdf(name, stream, syntax, math.inf if rdf_only else MAX_RDF_BYTES)
        return
    if rdf_only:
        if re.match(r'\[?\s*\{\s*"', head) and '"@' not in head:
            yield Problem(name, "JSON, but not RDF. Records are validated as they load; try `load --strict`")
        else:
            yield from _read_rdf(
                name, stream, RdfFormat.JSON_LD if head[:1] == "{" else RdfFormat.TRIG, math.inf
            )
        return
    if not head and len(stream.head(_HEAD_BYTES)) < _HEAD_BYTES:
        if not stream.damage:
            yield Problem(name, "the file is empty. Fetch it again, or remove it")
        return
    if _MANIFEST.match(head):
        return
    sign = next((message for pattern, message in _SIGNS if re.match(pattern, head)), None)
    # JSON Lines whose first line is damaged still has whole records on the others.
    if not sign and (head[:1] in "{[" or '\n{"' in head):
        yield from json_records(name, as_text(stream))
    elif sign:
        title = re.search(r"(?i)<title>([^<]{1,100})<", head)
        yield Problem(name, sign.format(title=f" ({title[1].strip()!a})" if title else ""))
    elif (format := _table_format(head)) and (
        table := read_table(as_text(stream), format.is_header, format.column_name)
    ):
        yield from format.records(name, table)
    elif find_header(text_lines(io.StringIO(head)), _is_staff_header, str.lower):
        yield Problem(name, "a staff table, it seems. Load it with `scholargraph staff`")
    else:
        yield Problem(name, f"starts with {head[:40]!a}, which is no known format. {_WE_READ}")


def _is_staff_header(headings: list[str]) -> bool:
    kinds = ("name|orcid", "department|faculty|unit|school")
    return len(headings) > 1 and all(any(re.search(kind, one) for one in headings) for kind in kinds)


def _table_format(head: str) -> TableFormat | None:
    """Find the source whose table has its header in these first lines."""
    if "\x00" in head:
        return None
    for source in registry.SOURCES:
        if source.table and find_header(
            text_lines(io.StringIO(head)), source.table.is_header, source.table.column_name
        ):
            return source.table
    return None
