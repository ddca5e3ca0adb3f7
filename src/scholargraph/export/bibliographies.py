"""CSL-JSON, BibTeX and RIS."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scholargraph.cleaning.dates import MONTHS
from scholargraph.cleaning.text import fold
from scholargraph.export.entries import Entry, Name


class _Type(NamedTuple):
    csl: str
    bibtex: str
    ris: str
    container: str = "booktitle"
    """BibTeX's field for the venue."""


# The first class that a work has decides.
_TYPES = {
    "fabio:ProceedingsPaper": _Type("paper-conference", "inproceedings", "CPAPER"),
    "fabio:Preprint": _Type("article", "misc", "MANSCPT", "howpublished"),
    "fabio:DataFile": _Type("dataset", "misc", "DATA", "howpublished"),
    "fabio:ComputerProgram": _Type("software", "misc", "COMP", "howpublished"),
    "fabio:ReferenceEntry": _Type("entry", "incollection", "ENCYC"),
    **dict.fromkeys(
        ("bibo:AcademicArticle", "bibo:Article", "kg:CorrectionNotice", "fabio:RetractionNotice"),
        _Type("article-journal", "article", "JOUR", "journal"),
    ),
    **dict.fromkeys(("bibo:Chapter", "bibo:BookSection"), _Type("chapter", "incollection", "CHAP")),
    **dict.fromkeys(
        ("bibo:Book", "bibo:EditedBook", "bibo:ReferenceSource"), _Type("book", "book", "BOOK", "series")
    ),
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
_BRACED = re.compile(r"\\textbraceleft\{\}([^{}]*)\\textbraceright\{\}")
_VERBATIM = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})


def _type(entry: Entry) -> _Type:
    return next((kind for name, kind in _TYPES.items() if name in entry.types), _OTHER)


def _note(entry: Entry) -> str | None:
    return "Retracted" if entry.values["kg:retracted"] else None


def _language(entry: Entry) -> str:
    return (entry.values.one("dcterms:language") or "").rpartition("/")[2]


def _number(entry: Entry, name: str) -> str | None:
    """A chapter's ISBN, like an article's ISSN, is its venue's."""
    return entry.values.one(name) or entry.venue.one(name)


def csl_json(entries: Iterable[Entry]) -> Iterator[str]:
    def names(people: list[Name]) -> list[dict[str, str]]:
        return [
            {"family": one.family, "given": one.given, **({"suffix": one.suffix} if one.suffix else {})}
            if one.given
            else {"literal": str(one)}
            for one in people
        ]

    yield "["
    for place, entry in enumerate(entries):
        one = entry.values.one
        item = {
            "id": entry.iri,
            "type": _type(entry).csl,
            "title": one("dcterms:title"),
            "author": names(entry.authors),
            "editor": names(entry.editors),
            "issued": entry.date_parts and {"date-parts": [entry.date_parts]},
            "container-title": entry.venue.one("rdfs:label"),
            "volume": one("bibo:volume"),
            "issue": one("prism:issueIdentifier"),
            "page": "-".join(entry.pages),
            "number": one("bibo:number"),
            "publisher": entry.publisher,
            "DOI": one("bibo:doi"),
            "PMID": one("bibo:pmid"),
            "ISSN": _number(entry, "bibo:issn"),
            "ISBN": _number(entry, "bibo:isbn"),
            "URL": entry.iri,
            "language": _language(entry),
            "abstract": one("dcterms:abstract"),
            "note": _note(entry),
        }
        filled = {name: value for name, value in item.items() if value}
        yield ("," if place else "") + "\n" + json.dumps(filled, ensure_ascii=False)
    yield "\n]\n"


def bibtex(entries: Iterable[Entry]) -> Iterator[str]:
    used: Counter[str] = Counter()
    for entry in entries:
        one, kind, date = entry.values.one, _type(entry), entry.date_parts
        stem = re.sub("[^a-z]", "", fold(next(iter(entry.authors + entry.editors), Name("")).family))[:30]
        key = f"{stem or 'work'}{date[0] if date else ''}"
        used[key] += 1
        publisher = {"phdthesis": "school", "techreport": "institution"}.get(kind.bibtex, "publisher")
        fields = {
            "author": " and ".join(map(_bibtex_name, entry.authors)),
            "editor": " and ".join(map(_bibtex_name, entry.editors)),
            # The inner braces keep the title's capitals.
            "title": one("dcterms:title") and f"{{{_tex(one('dcterms:title'))}}}",
            kind.container: _tex(entry.venue.one("rdfs:label")),
            "year": date and str(date[0]),
            "volume": _tex(one("bibo:volume")),
            "number": _tex(one("prism:issueIdentifier")),
            "pages": "--".join(map(_tex, entry.pages)) or _tex(one("bibo:number")),
            publisher: _tex(entry.publisher),
            "issn": _tex(_number(entry, "bibo:issn")),
            "isbn": _tex(_number(entry, "bibo:isbn")),
            "doi": (one("bibo:doi") or "").translate(_VERBATIM),
            "url": entry.iri,
            "note": _note(entry),
        }
        lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
        if len(date) > 1 and 1 <= date[1] <= 12:
            lines.append(f"  month = {MONTHS[date[1] - 1]},\n")
        yield f"@{kind.bibtex}{{{key}{f'-{used[key]}' if used[key] > 1 else ''},\n{''.join(lines)}}}\n\n"


def _tex(text: str | None) -> str:
    escaped = " ".join((text or "").split()).translate(_TEX)
    return _BRACED.sub(r"\\{\1\\}", escaped)


def _bibtex_name(name: Name) -> str:
    def guarded(part: str) -> str:
        return f"{{{_tex(part)}}}" if re.search(r"(?i),|\band\b", part) else _tex(part)

    return (
        ", ".join(map(guarded, filter(None, (name.family, name.suffix, name.given))))
        if name.given
        else f"{{{_tex(str(name))}}}"
    )


def _ris_name(name: Name) -> str:
    """A final comma is the convention for a name that must not be taken apart."""
    return name.family.replace(",", "") + "," if name.is_group else str(name)


def ris(entries: Iterable[Entry]) -> Iterator[str]:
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
            ("DA", "/".join([*(f"{part:02}" for part in date), "", ""][:4]) if len(date) > 1 else None),
            ("VL", one("bibo:volume")),
            ("IS", one("prism:issueIdentifier")),
            ("SP", one("bibo:pageStart") or one("bibo:number")),
            ("EP", one("bibo:pageEnd")),
            ("C7", one("bibo:number")),
            ("PB", entry.publisher),
            ("SN", _number(entry, "bibo:issn") or _number(entry, "bibo:isbn")),
            ("DO", one("bibo:doi")),
            ("UR", entry.iri),
            ("LA", _language(entry)),
            ("AB", one("dcterms:abstract")),
            *(("KW", keyword) for keyword in sorted(entry.values["prism:keyword"])),
            ("N1", _note(entry)),
        ]
        lines = (f"{tag}  - {' '.join(value.split())}\r\n" for tag, value in fields if value)
        yield "".join(lines) + "ER  - \r\n\r\n"
