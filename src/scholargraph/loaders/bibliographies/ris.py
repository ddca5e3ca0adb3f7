"""An RIS record as an entry. Each program has its own habits with the tags."""

import re
from functools import cache
from typing import Any

from scholargraph.loaders.bibliographies import scopus, web_of_science
from scholargraph.loaders.bibliographies.document_types import apply_document_types
from scholargraph.loaders.bibliographies.tags import Tags, listed, read_tags
from scholargraph.loaders.entries.entry import Entry, Name
from scholargraph.loaders.entries.names import AuthorFinder, read_names
from scholargraph.model import keys

_TYPES = {
    **dict.fromkeys(("JOUR", "EJOUR", "JFULL", "INPR"), "journal-article"),
    **dict.fromkeys(("MGZN", "NEWS"), "article"),
    **dict.fromkeys(("CONF", "CPAPER"), "proceedings-article"),
    **dict.fromkeys(("BOOK", "EBOOK"), "book"),
    **dict.fromkeys(("CHAP", "ECHAP"), "book-chapter"),
    **dict.fromkeys(("ENCYC", "DICT"), "reference-entry"),
    **dict.fromkeys(("MANSCPT", "UNPB", "UNPD"), "preprint"),
    "ABST": "conference-abstract",
    "EDBOOK": "edited-book",
    "THES": "dissertation",
    "RPRT": "report",
    "STAND": "standard",
    "DATA": "dataset",
    "COMP": "software",
}
_AUTHOR_TAGS = ("AU", "A1")
_EMBASE_ADDRESS = re.compile(r"\(([^()]+)\) (.+)")


@cache
def _parser() -> Any:
    from rispy import RisParser  # slow to import

    class Parser(RisParser):  # type: ignore[misc]
        """Gives all authors one tag, and puts the number of the author before it in front of each C1."""

        authors = 0

        def parse_line(self, line: str) -> tuple[str | None, str]:
            tag, value = super().parse_line(re.sub(r"^\s*([A-Z][A-Z0-9]) {1,2}-\s?", r"\1  - ", line))
            self.authors = 0 if tag == "TY" else self.authors + (tag in _AUTHOR_TAGS and bool(value))
            return "AU" if tag in _AUTHOR_TAGS else tag, f"{self.authors} {value}" if tag == "C1" else value

    return Parser


def read_entry(text: str) -> Entry:
    tags = read_tags(_parser(), text.lstrip())
    one, kind = tags.one, (tags.one("TY") or "").upper()
    is_book = kind in ("BOOK", "EBOOK", "EDBOOK")
    is_report = kind in ("RPRT", "THES", "STAND")
    entry = Entry(
        type=_TYPES.get(kind, "other"),
        source_types=[kind],
        title=tags.joined("TI", "T1", "CT") or (one("BT") if is_book else None),
        abstract=tags.joined("AB", "N2"),
        year=one("PY", "Y1"),
        date=one("DA", "Y1"),
        language=one("LA"),
        authors=read_names(tags["AU"]),
        editors=read_names(tags["ED"] + (tags["A3"] if is_book else []) or tags["A2"]),
        addresses=[address for text in tags["AD"] for address in listed(text, "; (?=[A-Z])")],
        container=one("T2", "JF")
        or (None if is_book else one("BT", "JO"))
        or (one("C3") if kind == "CONF" else None),
        short_container=one("J2", "JA", "JI", "JO", "J1"),
        series=one("T3"),
        standard_numbers=[] if is_report and not keys.isbn(one("SN") or "") else tags["SN"],
        volume=one("VL"),
        issue=one("IS", "CP"),
        pages=None if is_book or kind == "THES" else one("SP"),  # a book's SP is its number of pages
        last_page=one("EP"),
        number=one("C7"),
        publisher=one("PB", "PU"),
        doi=one("DO", "DI"),
        accession=one("AN"),
        links=[link for tag in ("UR", "L2", "L3", "L1") for text in tags[tag] for link in _links(text)],
        notes=tags["N1"] + tags["M3"] + tags["C3"] + tags["M2"],
        keywords=[word for text in tags["KW"] for word in listed(text)],
        is_retracted="Retracted" in tags["N1"],
    )
    if entry.pages == entry.number and not entry.last_page:
        entry.pages = None
    _add_addresses(entry, tags)
    _add_database_fields(entry, tags)
    return entry


def _links(text: str) -> list[str]:
    return [text] if text.startswith("<") else re.split(r";? (?=https?://)", text)


def _add_addresses(entry: Entry, tags: Tags) -> None:
    """Give the authors the addresses that OpenAlex writes after each, and that Embase writes under M1."""
    authors: list[Name] = entry.authors
    if entry.type == "journal-article" or len(tags["C1"]) > 1:  # for other types, C1 is a place or the like
        for number, _, address in (text.partition(" ") for text in tags["C1"]):
            if number.isdigit() and 0 < int(number) <= len(authors) and "," in address:
                authors[int(number) - 1].addresses.append(address)
    finder = AuthorFinder(authors)
    for found in filter(None, map(_EMBASE_ADDRESS.fullmatch, tags["M1"])):
        for name in listed(found[1]):
            for author in finder.find(name.partition(",")[0]):
                author.addresses.append(found[2])


def _add_database_fields(entry: Entry, tags: Tags) -> None:
    databases, notes = " ".join(tags["DB"] + tags["DP"]).lower(), "\n".join(tags["N1"])
    if any(map(keys.scopus, entry.links)) or databases == "scopus":
        entry.pmid = tags.one("C2")
        scopus.read_notes(entry, notes)
        apply_document_types(entry, tags["M3"])
    elif keys.wos(entry.accession or ""):
        web_of_science.read_notes(entry, notes)
        entry.funding = web_of_science.funding(tags.joined("FU"))
        entry.conference = tags.one("CP") if entry.type == "proceedings-article" else None
        entry.issue, entry.year = tags.one("IS"), entry.year or tags.one("C6")  # which is for early access
        apply_document_types(entry, listed(tags.one("M3")))
    elif "embase" in databases or "embase.com" in (tags.one("UR") or ""):
        entry.pmid = tags.one("C5")
        apply_document_types(entry, tags["M3"])
    elif re.search(r"pubmed|medline|\bnlm\b", databases):
        # Ovid has it under ID, and ProQuest after a longer number of its own.
        numbers = listed(entry.accession) or (tags["ID"] if "ovid" in databases else [])
        entry.pmid = next((one for one in numbers if re.fullmatch("[0-9]{1,8}", one)), None)
