"""From paths to items: walks folders, and tells from its content what each file is."""

import codecs
import io
import math
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, TextIO

from pyoxigraph import Quad, RdfFormat

from scholargraph.errors import InputError
from scholargraph.formats.containers import Meter, Stream, is_passed_over, unwrap
from scholargraph.formats.items import MAX_RDF_BYTES, MEGABYTE, Item, Problem, RdfFile
from scholargraph.formats.json_records import json_records
from scholargraph.formats.rdf_files import parse_rdf, rdf_syntax
from scholargraph.formats.tables import read_table, text_lines
from scholargraph.keywords import StrPath
from scholargraph.loaders.openalex import tables as openalex_tables

STANDARD_INPUT = "-"
CONVERTED = ".scholargraph-convert"
"""A file that marks a conversion's output. Found among the input, that would pass for the user's own RDF."""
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
_MANIFEST = re.compile(
    r'\{.{0,400}"(?:entries|files|entities)"\s*:.{0,400}"(?:s3://|content_length)', re.DOTALL
)


def list_files(paths: Iterable[StrPath], skip: Path) -> Iterator[str | Problem]:
    """The files to read, in a fixed order. `skip` is the store, which may lie in a folder that is loaded."""
    for given in (os.fspath(path) for path in paths):
        if given != STANDARD_INPUT and not os.path.exists(given):
            yield Problem(given, "no such file or folder. Check the path")
        elif not os.path.isdir(given):
            yield given
        elif found := list(_walk(given, {os.path.realpath(skip)})):
            yield from found
        else:
            yield Problem(given, "the folder holds no files to load. Check the path")


def _walk(folder: str, seen: set[str]) -> Iterator[str | Problem]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield Problem(folder, f"cannot be listed ({error.strerror}). Check its permissions")
        return
    for path in (os.path.join(folder, name) for name in names if not is_passed_over(name)):
        if os.path.isdir(path):
            if not os.path.exists(os.path.join(path, CONVERTED)):
                yield from _walk(path, seen)
        # A broken link is worth a message; a pipe is not.
        elif os.path.isfile(path) or not os.path.exists(path):
            yield path


def read_file(
    path: str, on_read: Callable[[int], None], *, rdf_only: bool = False
) -> Iterator[Item | RdfFile | Problem]:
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


def as_text(stream: Stream) -> TextIO:
    """UTF-8, unless the first bytes say otherwise. Stray bytes survive, to be judged record by record."""
    encoding = _encoding(stream.head(4))
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(io.BufferedReader(stream, MEGABYTE), encoding, errors)


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = [byte == 0 for byte in head]
    if zeros in ([False, True, False, True], [True, False, True, False]):
        return "utf-16-be" if zeros[0] else "utf-16-le"
    return "utf-8-sig"


def _head(stream: Stream) -> str:
    raw = stream.head(_HEAD_BYTES)
    return raw.decode(_encoding(raw[:4]), "replace").lstrip(" \t\r\n\ufeff\x1e")


def read_text(path: Path) -> str:
    """A small text file, in whatever encoding an editor or a spreadsheet gave it."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else path.open("rb") as file:
            stream = Stream(file)
            if stream.head(4).startswith((b"PK", b"%PDF", b"\xd0\xcf")):
                raise InputError(
                    f"{path} is a spreadsheet or a document, not text. Save it as CSV or plain text."
                )
            return "".join(text_lines(as_text(stream)))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error


def read_rdf(path: Path) -> list[Quad]:
    """The statements in a file that must be RDF, which may be compressed."""
    quads = []
    for found in read_file(str(path), lambda size: None, rdf_only=True):
        if isinstance(found, Problem):
            raise InputError(str(found))
        if isinstance(found, RdfFile):
            try:
                quads += parse_rdf(found.data, found.syntax, path.resolve().as_uri(), found.origin)
            except InputError as error:
                raise InputError(str(Problem(found.origin, str(error)))) from None
    if not quads:
        raise InputError(f"{path} holds no RDF statements. Check that it is the right file.")
    return quads


def _read_rdf(name: str, stream: Stream, syntax: RdfFormat, most: float) -> Iterator[RdfFile | Problem]:
    is_wide = _encoding(stream.head(4)) != "utf-8-sig"
    source = as_text(stream) if is_wide else io.BufferedReader(stream, MEGABYTE)
    parts, size = [], 0
    while size <= most and (part := source.read(MEGABYTE)):
        parts.append(part.encode() if isinstance(part, str) else part)
        size += len(part)
    data = b"".join(parts).removeprefix(codecs.BOM_UTF8)
    if size > most:
        yield Problem(name, f"an RDF file larger than {MAX_RDF_BYTES // MEGABYTE} MB. Split it into several")
    elif not stream.damage:
        yield RdfFile(name, re.sub(rb"^<\?xml[^>]*\?>", b"", data) if is_wide else data, syntax)


def _read_stream(name: str, stream: Stream, rdf_only: bool) -> Iterator[Item | RdfFile | Problem]:
    head = _head(stream)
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
    elif "\x00" not in head and (
        table := read_table(as_text(stream), openalex_tables.is_header, openalex_tables.column_name)
    ):
        yield from openalex_tables.table_records(name, table)
    else:
        yield Problem(name, f"starts with {head[:40]!a}, which is no known format. {_WE_READ}")
