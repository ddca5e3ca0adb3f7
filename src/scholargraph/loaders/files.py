"""Telling from its content what a file is, and getting the records or the RDF out of it."""

import io
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, TextIO

from pyoxigraph import Quad, RdfFormat

from scholargraph.errors import InputError
from scholargraph.formats import parquet
from scholargraph.formats.bibtex import ENTRY_START
from scholargraph.formats.containers import Meter, Stream, unwrap
from scholargraph.formats.folders import STANDARD_INPUT
from scholargraph.formats.items import MAX_RDF_BYTES, MEGABYTE, Item, Problem, RdfFile
from scholargraph.formats.json_records import json_records
from scholargraph.formats.rdf_files import other_owl_syntax, parse_rdf, rdf_syntax
from scholargraph.formats.tables import find_header, read_table
from scholargraph.formats.text import NOT_TEXT, as_text, head_of, text_lines
from scholargraph.loaders import registry
from scholargraph.loaders.source import TableFormat

_HEAD_BYTES = MEGABYTE // 4
_START = 100

_WE_READ = (
    "scholargraph reads the records of Crossref, DataCite, OpenAlex, PubMed and ROR, exports from Scopus, "
    "Web of Science and reference managers, and RDF"
)
_SIGNS = (
    (r"(?is)<!doctype html|<html|<head|<body", "an HTML page{title}, not records. Repeat the request"),
    (r"Resource not found", 'Crossref\'s "Resource not found" answer, not a record. Check the DOI'),
    (r"<[?!A-Za-z]", "XML. " + _WE_READ),
    (r"(?i)action\W+subject\b", "a file of corrections. Apply it with `scholargraph correct`"),
    (r"10\.[0-9]{4,9}/|https?://(dx\.)?doi\.org/", "a list of DOIs. Fetch them with `harvest --from-file`"),
    (r"%PDF", "a PDF. " + _WE_READ),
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


def read_list(path: Path) -> Iterator[Item | Problem | str]:
    """Yield the records in a file that lists works, or its whole text if it is in no source's format."""
    name = str(path)
    try:
        with nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else path.open("rb") as file:
            stream = Stream(file)
            if stream.head(4).startswith(NOT_TEXT):
                raise InputError("a spreadsheet or a document, not text. Save it as CSV or plain text")
            meter = Meter(lambda size: None)
            for found in unwrap(name, stream, meter):
                if isinstance(found, Problem):
                    yield found
                    continue
                head, text = _head(found[1]), as_text(found[1])
                if re.match(r'\[?\s*\{\s*"', head):
                    yield from json_records(name, text)
                elif records := _reader_of(head, only_distinctive=True):
                    yield from records(name, text)
                else:
                    yield "".join(text_lines(text))
    except InputError as error:
        yield Problem(name, str(error))
    except OSError as error:
        yield Problem(name, f"cannot be read ({error.strerror or error}). Check the path")


def _head(stream: Stream) -> str:
    return head_of(stream, _HEAD_BYTES).lstrip(" \t\r\n\ufeff\x1e")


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
    head = _head(stream)
    if advice := other_owl_syntax(head):
        yield Problem(name, advice)
        return
    if not rdf_only and stream.head(len(parquet.MAGIC)) == parquet.MAGIC:
        yield from parquet.parquet_records(name, stream)
        return
    if stream.head(4) == b"\xd0\xcf\x11\xe0":
        yield Problem(name, "an old Excel workbook or Word document. Save it as CSV")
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
    if not sign and (head[:1] in "{[" or '\n{"' in head) and not ENTRY_START.search(head):
        yield from json_records(name, as_text(stream))
    elif records := _reader_of(head):
        yield from records(name, as_text(stream))
    elif sign:
        title = re.search(r"(?i)<title>([^<]{1,100})<", head)
        yield Problem(name, sign.format(title=f" ({title[1].strip()!a})" if title else ""))
    elif find_header(text_lines(io.StringIO(head)), _is_staff_header, str.lower):
        yield Problem(name, "a staff table, it seems. Load it with `scholargraph staff`")
    else:
        yield Problem(name, f"starts with {head[:40]!a}, which is no known format. {_WE_READ}")


def _is_staff_header(headings: list[str]) -> bool:
    kinds = ("name|orcid", "department|faculty|unit|school")
    return len(headings) > 1 and all(any(re.search(kind, one) for one in headings) for kind in kinds)


def _reader_of(
    head: str, *, only_distinctive: bool = False
) -> Callable[[str, TextIO], Iterator[Item | Problem]] | None:
    """Find the source's reader for a file that starts so, if it is neither JSON nor RDF.

    A table's cells may hold anything, such as BibTeX. So a header counts for more than all but
    the file's very start.
    """
    if head[:1000].count("\x00") > 1:
        return None
    first = next(
        (one for source in registry.SOURCES for one in source.files if one.fits(head[:_START])), None
    )
    if first:
        return first.records
    for table in filter(None, (source.table for source in registry.SOURCES)):
        if only_distinctive and table.has_common_headings:
            continue
        if find_header(text_lines(io.StringIO(head)), table.is_header, table.column_name):
            return partial(_table_records, table)
    return next((one.records for source in registry.SOURCES for one in source.files if one.fits(head)), None)


def _table_records(format: TableFormat, name: str, source: TextIO) -> Iterator[Item | Problem]:
    if table := read_table(source, format.is_header, format.column_name):
        yield from format.records(name, table)
    else:
        yield Problem(name, "a table whose header comes too late to be read. Delete the lines above it")
