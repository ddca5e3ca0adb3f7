"""Telling the kinds of bibliography file apart, and cutting each into its entries."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TextIO

import msgspec

from scholargraph.formats.bibtex import ENTRY_START, bibtex_entries
from scholargraph.formats.items import Item, Piece, Problem, left_out
from scholargraph.formats.tables import Row, Table, plain_name, unquoted_rows
from scholargraph.formats.tagged_records import delimited_records, spaced_records
from scholargraph.formats.xml_records import root_of, xml_records
from scholargraph.loaders.bibliographies import scopus, web_of_science, zotero
from scholargraph.loaders.bibliographies.records import Kept
from scholargraph.loaders.source import FileFormat

Found = Iterator[Item | Problem]

_RIS_FIRST, _RIS_LAST = re.compile(r"^[ \t]*TY {1,2}- ?", re.MULTILINE), re.compile(r"[ \t]*ER {1,2}-")
_WOS_FIRST, _WOS_LAST = re.compile(r"PT \w"), re.compile(r"ER\s*$")
_WOS_FILE = re.compile(r"FN .*\nVR |(?:null)?PT [A-Z]\n[A-Z][A-Z0-9] ")
_WOS_TABS = re.compile(r"PT\t(?:[A-Z][A-Z0-9]\t){3}")
_ENDNOTE_TAG = re.compile(r"%\S ")
_ENDNOTE_FILE = re.compile(r"(?ms)%[0AT] .*?^%[ATD] ")
_TABLES = {
    "scopus-csv": scopus.is_header,
    "wos-table": web_of_science.is_header,
    "zotero-csv": zotero.is_header,
}


def _texts(format: str, cut: Callable[[TextIO], Iterable[Piece]], name: str, source: TextIO) -> Found:
    found = False
    for line, text, fault in cut(source):
        origin, found = f"{name}, line {line}", True
        yield (
            left_out(origin, fault, text) if fault else Item(origin, msgspec.json.encode(Kept(format, text)))
        )
    if not found:
        yield Problem(name, "an export that holds no entries. Export it again")


def _rows(format: str, name: str, rows: Iterable[Row]) -> Found:
    for line, cells, fault in rows:
        origin = f"{name}, line {line}"
        yield (
            left_out(origin, fault)
            if fault
            else Item(origin, msgspec.json.encode(Kept(format, fields=cells)))
        )


def _bibtex(name: str, source: TextIO) -> Found:
    for line, type, key, fields, fault, text in bibtex_entries(source):
        origin, kept = f"{name}, line {line}", Kept("bibtex", fields={"@type": type, "@key": key, **fields})
        yield left_out(origin, fault, text) if fault else Item(origin, msgspec.json.encode(kept))


def _is_bibtex(head: str) -> bool:
    return bool(ENTRY_START.search(head)) and not _RIS_FIRST.search(head[:2000])


def _is_endnote_xml(head: str) -> bool:
    return root_of(head) in ("xml", "records") and bool(re.search("<records[ />]", head[:5000]))


FORMATS = (
    FileFormat(_is_endnote_xml, partial(_texts, "endnote-xml", partial(xml_records, names=("record",)))),
    FileFormat(
        lambda head: bool(_WOS_FILE.match(head)),
        partial(_texts, "wos-tagged", partial(delimited_records, first=_WOS_FIRST, last=_WOS_LAST)),
    ),
    FileFormat(
        lambda head: bool(_WOS_TABS.match(head)),
        lambda name, source: _rows("wos-table", name, unquoted_rows(source, column_name)),
    ),
    FileFormat(
        lambda head: bool(_ENDNOTE_FILE.match(head)) and not ENTRY_START.search(head),
        partial(_texts, "endnote-tagged", partial(spaced_records, tag=_ENDNOTE_TAG, once=("%0 ", "%T "))),
    ),
    FileFormat(_is_bibtex, _bibtex),
    FileFormat(
        lambda head: bool(_RIS_FIRST.search(head)),
        partial(_texts, "ris", partial(delimited_records, first=_RIS_FIRST, last=_RIS_LAST)),
    ),
)


def column_name(heading: str) -> str:
    """Return a heading's words with underscores between them. R writes "Art. No." as "Art..No."."""
    return plain_name(re.sub(r"\W+", " ", heading))


def is_header(columns: list[str]) -> bool:
    return any(fits(columns) for fits in _TABLES.values())


def table_records(name: str, table: Table) -> Found:
    return _rows(next(format for format, fits in _TABLES.items() if fits(table.columns)), name, table.rows)
