"""Writing works as a bibliography in CSL-JSON, BibTeX or RIS."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scholargraph.cleaning.dates import MONTHS
from scholargraph.cleaning.text import fold
from scholargraph.export.entries import Entry
from scholargraph.export.names import Name


class _Type(NamedTuple):
    """What each of the three formats calls one type of work."""

    csl: str
    bibtex: str
    ris: str
    container: str = "booktitle"
    """BibTeX's field for the venue."""


_ARTICLE = _Type("article-journal", "article", "JOUR", "journal")
_CHAPTER = _Type("chapter", "incollection", "CHAP")
_BOOK = _Type("book", "book", "BOOK", "series")
# A work has the type of the first class here that it belongs to.
_TYPES = {
    "fabio:ProceedingsPaper": _Type("paper-conference", "inproceedings", "CPAPER"),
    "fabio:Preprint": _Type("article", "misc", "MANSCPT", "howpublished"),
    "fabio:DataFile": _Type("dataset", "misc", "DATA", "howpublished"),
    "fabio:ComputerProgram": _Type("software", "misc", "COMP", "howpublished"),
    "fabio:ReferenceEntry": _Type("entry", "incollection", "ENCYC"),
    "bibo:AcademicArticle": _ARTICLE,
    "bibo:Article": _ARTICLE,
    "kg:CorrectionNotice": _ARTICLE,
    "fabio:RetractionNotice": _ARTICLE,
    "bibo:Chapter": _CHAPTER,
    "bibo:BookSection": _CHAPTER,
    "bibo:Book": _BOOK,
    "bibo:EditedBook": _BOOK,
    "bibo:ReferenceSource": _BOOK,
    "bibo:Proceedings": _Type("book", "proceedings", "BOOK", "series"),
    "bibo:Thesis": _Type("thesis", "phdthesis", "THES", "series"),
    "bibo:Report": _Type("report", "techreport", "RPRT", "series"),
    "bibo:Standard": _Type("standard", "misc", "STAND", "howpublished"),
}
_OTHER = _Type("document", "misc", "GEN", "howpublished")
# BibTeX counts braces even after a backslash, so a lone one has to be spelt out.
_TEX = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_"},
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
    }
)
# Braces that make a pair can be escaped in the usual way.
_BRACED = re.compile(r"\\textbraceleft\{\}([^{}]*)\\textbraceright\{\}")
# A DOI is not read as TeX, but these signs would still break the entry.
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})


def _type(entry: Entry) -> _Type:
    return next((kind for name, kind in _TYPES.items() if name in entry.types), _OTHER)


def _note(entry: Entry) -> str | None:
    if entry.values["kg:retracted"]:
        return "Retracted"
    return "Expression of concern" if entry.has_concern else None


def _language(entry: Entry) -> str:
    return (entry.values.one("dcterms:language") or "").rpartition("/")[2]


def _standard_number(entry: Entry, name: str) -> str | None:
    """Return the work's own ISSN or ISBN, or else its venue's, as for an article or a chapter."""
    return entry.values.one(name) or entry.venue.one(name)


def _csl_name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": str(name)}
    parts = {"family": name.family, "given": name.given}
    if name.suffix:
        parts["suffix"] = name.suffix
    return parts


def csl_json(entries: Iterable[Entry]) -> Iterator[str]:
    """Yield the text of a CSL-JSON array in pieces, with one item to a line."""
    yield "["
    for place, entry in enumerate(entries):
        one = entry.values.one
        item = {
            "id": entry.iri,
            "type": _type(entry).csl,
            "title": one("dcterms:title"),
            "author": [_csl_name(name) for name in entry.authors],
            "editor": [_csl_name(name) for name in entry.editors],
            "issued": {"date-parts": [entry.date_parts]} if entry.date_parts else None,
            "container-title": entry.venue.one("rdfs:label"),
            "volume": one("bibo:volume"),
            "issue": one("prism:issueIdentifier"),
            "page": "-".join(entry.pages),
            "number": one("bibo:number"),
            "publisher": entry.publisher,
            "DOI": one("bibo:doi"),
            "PMID": one("bibo:pmid"),
            "ISSN": _standard_number(entry, "bibo:issn"),
            "ISBN": _standard_number(entry, "bibo:isbn"),
            "URL": entry.iri,
            "language": _language(entry),
            "abstract": one("dcterms:abstract"),
            "note": _note(entry),
        }
        filled = {name: value for name, value in item.items() if value}
        separator = ",\n" if place else "\n"
        yield separator + json.dumps(filled, ensure_ascii=False)
    yield "\n]\n"


def bibtex(entries: Iterable[Entry]) -> Iterator[str]:
    """Yield a BibTeX entry for each work. Citation keys that would repeat get -2, -3 and so on."""
    used: Counter[str] = Counter()
    for entry in entries:
        one, kind, date = entry.values.one, _type(entry), entry.date_parts
        key = _citation_key(entry)
        used[key] += 1
        if used[key] > 1:
            key = f"{key}-{used[key]}"
        title = one("dcterms:title")
        publisher = {"phdthesis": "school", "techreport": "institution"}.get(kind.bibtex, "publisher")
        fields = {
            "author": " and ".join(map(_bibtex_name, entry.authors)),
            "editor": " and ".join(map(_bibtex_name, entry.editors)),
            # The inner braces keep the title's capitals.
            "title": "{" + _tex(title) + "}" if title else None,
            kind.container: _tex(entry.venue.one("rdfs:label")),
            "year": str(date[0]) if date else None,
            "volume": _tex(one("bibo:volume")),
            "number": _tex(one("prism:issueIdentifier")),
            "pages": "--".join(map(_tex, entry.pages)) or _tex(one("bibo:number")),
            publisher: _tex(entry.publisher),
            "issn": _tex(_standard_number(entry, "bibo:issn")),
            "isbn": _tex(_standard_number(entry, "bibo:isbn")),
            "doi": (one("bibo:doi") or "").translate(_VERBATIM),
            "url": entry.iri,
            "note": _note(entry),
        }
        lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
        if len(date) > 1 and 1 <= date[1] <= 12:
            lines.append(f"  month = {MONTHS[date[1] - 1]},\n")
        yield f"@{kind.bibtex}{{{key},\n" + "".join(lines) + "}\n\n"


def _citation_key(entry: Entry) -> str:
    """Make a key from the first author's or editor's family name and the year, as in smith2021."""
    people = entry.authors + entry.editors
    family = people[0].family if people else ""
    stem = re.sub("[^a-z]", "", fold(family))[:30] or "work"
    date = entry.date_parts
    return f"{stem}{date[0]}" if date else stem


def _tex(text: str | None) -> str:
    """Escape text for TeX, on one line."""
    escaped = " ".join((text or "").split()).translate(_TEX)
    return _BRACED.sub(r"\\{\1\\}", escaped)


def _bibtex_name(name: Name) -> str:
    def guarded(part: str) -> str:
        """Escape a part of a name, in braces if BibTeX would split it at a comma or an "and"."""
        return f"{{{_tex(part)}}}" if re.search(r"(?i),|\band\b", part) else _tex(part)

    if not name.given:
        return "{" + _tex(str(name)) + "}"
    return ", ".join(guarded(part) for part in (name.family, name.suffix, name.given) if part)


def _ris_name(name: Name) -> str:
    """Write a name for RIS. A group's ends in a comma, which by convention keeps it in one piece."""
    return name.family.replace(",", "") + "," if name.is_group else str(name)


def _ris_date(date: list[int]) -> str | None:
    """Write a date as YYYY/MM/DD/, with the day empty if it is unknown. Returns None for a year alone."""
    if len(date) < 2:
        return None
    day = f"{date[2]:02}" if len(date) > 2 else ""
    return f"{date[0]:04}/{date[1]:02}/{day}/"


def ris(entries: Iterable[Entry]) -> Iterator[str]:
    """Yield an RIS record for each work."""
    for entry in entries:
        one, date, kind = entry.values.one, entry.date_parts, _type(entry).ris
        editor = "A3" if kind == "BOOK" else "A2"  # to Zotero, a book's A2 edits its series
        fields = [
            ("TY", kind),
            *(("AU", _ris_name(name)) for name in entry.authors),
            *((editor, _ris_name(name)) for name in entry.editors),
            ("TI", one("dcterms:title")),
            ("T2", entry.venue.one("rdfs:label")),
            ("PY", f"{date[0]:04}" if date else None),
            ("DA", _ris_date(date)),
            ("VL", one("bibo:volume")),
            ("IS", one("prism:issueIdentifier")),
            ("SP", one("bibo:pageStart") or one("bibo:number")),
            ("EP", one("bibo:pageEnd")),
            ("C7", one("bibo:number")),
            ("PB", entry.publisher),
            ("SN", _standard_number(entry, "bibo:issn") or _standard_number(entry, "bibo:isbn")),
            ("DO", one("bibo:doi")),
            ("UR", entry.iri),
            ("LA", _language(entry)),
            ("AB", one("dcterms:abstract")),
            *(("KW", keyword) for keyword in sorted(entry.values["prism:keyword"])),
            ("N1", _note(entry)),
        ]
        lines = (f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in fields if value)
        yield "".join(lines) + "ER  - \r\n\r\n"
