"""Telling PubMed's files apart, and cutting each into its records."""

import re
from collections.abc import Iterator
from typing import TextIO

import msgspec

from scholargraph.formats.items import Item, Problem, left_out
from scholargraph.formats.tables import Table
from scholargraph.formats.tagged_records import spaced_records
from scholargraph.formats.xml_records import root_of, xml_records
from scholargraph.loaders.pubmed.medline import TAG
from scholargraph.loaders.pubmed.records import SOURCE
from scholargraph.loaders.source import FileFormat
from scholargraph.model.records import DELETED, RecordId

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument", "ERROR")
_ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS[:-1])
_ANSWERS = re.compile(r"e(?:Search|Post|Fetch|Summary|Link|Info|Spell)Result")
_MEDLINE = re.compile(r"(?:[0-9]+:.*\n|PMC - .*\n)?PMID- ?[0-9]")
# A later version of an article, as F1000Research has them, can be deleted while the first stays.
_DELETED_PMID = re.compile(r"""<PMID(?:\s+Version=["']1["'])?\s*>\s*([0-9]+)\s*<""")
_ERROR = re.compile(r"<ERROR>\s*([^<]{1,160})")


def _error(text: str) -> str | None:
    found = _ERROR.search(text)
    return found and f"an error response from PubMed ({found[1].strip()!a}), not records. Repeat the request"


def _xml(name: str, source: TextIO) -> Iterator[Item | Problem]:
    found = False
    for line, text, fault in xml_records(source, _RECORDS):
        origin, found = f"{name}, line {line}", True
        if fault:
            yield left_out(origin, fault)
        elif text.startswith("<ERROR"):
            yield Problem(origin, _error(text) or "an error response from PubMed. Repeat the request")
        elif text.startswith("<Delete"):
            for pmid in _DELETED_PMID.findall(text):
                yield Item(
                    origin, msgspec.json.encode({"pmid": pmid}), RecordId(SOURCE, "deletion", pmid, DELETED)
                )
        else:
            yield Item(origin, msgspec.json.encode({"pubmed_xml": text}))
    if not found:
        yield Problem(name, "a PubMed response that holds no articles. Check the PMIDs, and fetch it again")


def _answer(name: str, source: TextIO) -> Iterator[Problem]:
    yield Problem(
        name,
        _error(source.read(10_000))
        or "a PubMed search or summary response, which holds no whole records. Fetch its PMIDs with efetch",
    )


def _medline(name: str, source: TextIO) -> Iterator[Item | Problem]:
    for line, text, _ in spaced_records(source, TAG, ("PMID-",)):
        yield Item(f"{name}, line {line}", msgspec.json.encode({"pubmed_medline": text}))


FORMATS = (
    FileFormat(lambda head: root_of(head) in _ROOTS, _xml),
    FileFormat(lambda head: bool(_ANSWERS.fullmatch(root_of(head) or "")), _answer),
    FileFormat(lambda head: bool(_MEDLINE.match(head)), _medline),
)


def is_header(columns: list[str]) -> bool:
    return {"pmid", "title", "authors"} <= set(columns) and not {"citation", "journal/book"}.isdisjoint(
        columns
    )


def table_records(name: str, table: Table) -> Iterator[Item | Problem]:
    for line, cells, fault in table.rows:
        origin = f"{name}, line {line}"
        yield left_out(origin, fault) if fault else Item(origin, msgspec.json.encode({"pubmed_csv": cells}))
