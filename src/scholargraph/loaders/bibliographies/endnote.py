"""EndNote's XML and its tagged text as entries."""

import re

from scholargraph.formats.xml_records import parse_xml, text_of
from scholargraph.loaders.bibliographies import scopus, web_of_science
from scholargraph.loaders.bibliographies.document_types import apply_document_types
from scholargraph.loaders.bibliographies.tags import Tags, listed
from scholargraph.loaders.entries.entry import Entry
from scholargraph.loaders.entries.names import read_names
from scholargraph.model import keys

_TYPES = {
    **dict.fromkeys(("journal article", "electronic article"), "journal-article"),
    **dict.fromkeys(("magazine article", "newspaper article"), "article"),
    **dict.fromkeys(("conference paper", "conference proceedings"), "proceedings-article"),
    **dict.fromkeys(("book", "electronic book"), "book"),
    **dict.fromkeys(("book section", "electronic book section"), "book-chapter"),
    **dict.fromkeys(("manuscript", "unpublished work"), "preprint"),
    "edited book": "edited-book",
    "encyclopedia": "reference-entry",
    "thesis": "dissertation",
    "report": "report",
    "standard": "standard",
    "dataset": "dataset",
    "computer program": "software",
}
# The elements of the XML, each with its tag in the tagged text.
_ELEMENTS = {
    "contributors/authors/author": "A",
    "contributors/secondary-authors/author": "E",
    "auth-address": "+",
    "titles/title": "T",
    "titles/secondary-title": "B",
    "titles/tertiary-title": "S",
    "titles/translated-title": "Q",
    "periodical/full-title": "J",
    "periodical/abbr-1": "O",
    "pages": "P",
    "volume": "V",
    "number": "N",
    "issue": "N",
    "keywords/keyword": "K",
    "dates/year": "D",
    "dates/pub-dates/date": "8",
    "publisher": "I",
    "isbn": "@",
    "accession-num": "M",
    "abstract": "X",
    "notes": "Z",
    "urls/related-urls/url": "U",
    "urls/web-urls/url": "U",
    "electronic-resource-num": "R",
    "remote-database-provider": "W",
    "remote-database-name": "~",
    "language": "G",
    "work-type": "9",
}


def read_xml(text: str) -> Entry:
    record, tags = parse_xml(re.sub(r">\s*\n\s*(?=<style)|(?<=</style)>\s*\n\s*", ">", text)), Tags()
    for path, tag in _ELEMENTS.items():
        values = filter(None, map(text_of, record.iterfind(path)))
        tags[tag] += [line for value in values for line in listed(value, "\r" if tag != "Z" else "[\r\n]")]
    if (kind := record.find("ref-type")) is not None:
        tags["0"] = [kind.get("name") or ("Journal Article" if text_of(kind) in ("0", "17") else "")]
    return _entry(tags)


def read_tagged(text: str) -> Entry:
    tags = Tags()
    for tag, value in re.findall(r"(?ms)^%(\S)[ \t](.*?)(?=^%\S\s|\Z)", text):
        tags[tag] += listed(value, "\n")
    return _entry(tags)


def _entry(tags: Tags) -> Entry:
    one, kind = tags.one, tags.one("0") or ""
    type = _TYPES.get(kind.lower(), "journal-article" if not kind and tags["J"] else "other")
    has_pages = type not in ("book", "edited-book", "dissertation")  # and not their number
    entry = Entry(
        type=type,
        source_types=[kind],
        title=tags.joined("T"),
        other_titles=tags["Q"],
        abstract=tags.joined("X"),
        year=one("D"),
        date=one("8"),
        language=one("G"),
        authors=read_names(tags["A"]),
        editors=read_names(tags["E"]),
        addresses=tags["+"],
        container=tags.joined("B", "J"),
        short_container=one("O"),
        series=one("S"),
        standard_numbers=[] if type == "report" and not keys.isbn(one("@") or "") else tags["@"],
        volume=one("V"),
        issue=one("N"),
        pages=one("P") if has_pages else None,
        publisher=one("I"),
        doi=one("R"),
        accession=one("M"),
        links=tags["U"],
        notes=tags["Z"],
        keywords=[word for line in tags["K"] for word in listed(line)],
    )
    if keys.wos(entry.accession or ""):
        web_of_science.read_notes(entry, "\n".join(tags["Z"]))
    elif any(map(keys.scopus, entry.links)):
        scopus.read_notes(entry, "\n".join(tags["Z"]))
        apply_document_types(entry, tags["9"])
    elif re.search(r"(?i)pubmed|medline|\bnlm\b", " ".join(tags["W"] + tags["~"])):
        entry.pmid = entry.accession
    return entry
