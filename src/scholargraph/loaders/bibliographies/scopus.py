"""Scopus's CSV as entries, and the values that its RIS and BibTeX write in the same way."""

import re

from scholargraph.cleaning.names import split_initials
from scholargraph.loaders.bibliographies.document_types import apply_document_types
from scholargraph.loaders.bibliographies.tags import filled, listed
from scholargraph.loaders.entries.entry import Cited, Entry, Name
from scholargraph.loaders.entries.names import AuthorFinder, read_name, read_names

_FULL_NAME = re.compile(r"(.*?)\s*\(([0-9]{5,12})\)")
_YEAR = re.compile(r"\((?:1[5-9]|20)[0-9]{2}\)")
_REFERENCES_NOTE = (
    r"(?ms)^References: (.*?)(?:^(?:Correspondence Address|Funding \w+|Export Date|Cited By|Sponsors)\b|\Z)"
)
_DOI = re.compile(r"(?:\bdoi\W+|doi\.org/)(10\.[0-9]{4,9}/[^\s,]+)", re.IGNORECASE)


def is_header(columns: list[str]) -> bool:
    has_title, names = "title" in columns or "titles" in columns, set(columns)
    return has_title and (
        "eid" in names or ({"authors", "year"} <= names and bool(names & {"source_title", "link"}))
    )


def read_row(cells: dict[str, str]) -> Entry:
    one = filled(cells).get
    entry = Entry(
        type="journal-article" if one("source_title") else "other",
        abstract=None if one("abstract") == "[No abstract available]" else one("abstract"),
        database="scopus",
        title=one("title") or one("titles"),
        open_access=one("open_access"),
        year=one("year"),
        language=one("language_of_original_document"),
        authors=_authors(one("author_full_names"), one("authors"), one("author_s_id")),
        editors=_short_names(one("editors")),
        container=one("source_title"),
        short_container=one("abbreviated_source_title"),
        standard_numbers=[*listed(one("issn")), *listed(one("isbn"))],
        volume=one("volume"),
        issue=one("issue"),
        pages=one("page_start"),
        last_page=one("page_end"),
        number=one("art_no"),
        publisher=one("publisher"),
        conference=one("conference_name"),
        doi=one("doi"),
        pmid=one("pubmed_id"),
        accession=one("eid"),
        links=listed(one("link"), " "),
        author_keywords=listed(one("author_keywords")),
        index_keywords=listed(one("index_keywords")),
        funding=funding(one("funding_details")),
        references=references(one("references")),
        cited_by=one("cited_by") or ("0" if "cited_by" in cells else None),  # older exports leave 0 blank
    )
    _part_titles(entry)
    apply_document_types(entry, listed(one("document_type")))
    _add_addresses(entry, listed(one("affiliations"), "; "), one("authors_with_affiliations"))
    for author in AuthorFinder(entry.authors).find((one("correspondence_address") or "").partition(";")[0]):
        author.is_corresponding = True
    return entry


def _part_titles(entry: Entry) -> None:
    """Split "English; [Original]", in which older exports have no semicolon."""
    if found := re.fullmatch(r"(.+?);? \[((?:[^\[\] ]+ ){2}.*)\]|(.+?); \[([^\[\]]+)\]", entry.title or ""):
        entry.title, entry.other_titles = found[1] or found[3], listed(found[2] or found[4], r"\]; \[")


def _authors(full_names: str | None, short_names: str | None, ids: str | None) -> list[Name]:
    authors = []
    for written in listed(full_names):
        found = _FULL_NAME.fullmatch(written)
        authors.append(read_name(found[1] if found else written))
        authors[-1].scopus_id = found and found[2]
    if not authors:
        authors, numbers = _short_names(short_names), listed(ids)
        if len(authors) < len(numbers) == len(listed(short_names, ", ")):  # some have no initials
            authors = read_names(listed(short_names, ", "))
        if len(numbers) == len(authors):
            for author, number in zip(authors, numbers, strict=True):
                author.scopus_id = number if re.fullmatch("[0-9]{5,12}", number) else None
    return authors


def _short_names(text: str | None) -> list[Name]:
    """Read "Moe A.; Li B.", or "Moe A., Li B." and "Moe, A., Li, B." as older exports have them."""
    return read_names(listed(text, ";" if ";" in (text or "") else r"(?<=\.), (?!Jr|Sr|II)"))


def _add_addresses(entry: Entry, addresses: list[str], by_author: str | None) -> None:
    """Give each author the addresses that follow their name. Only a comma stands between two of them."""
    parts, finder = listed(by_author, "; "), AuthorFinder(entry.authors)
    longest_first = sorted(addresses, key=len, reverse=True)
    for position, part in enumerate(parts):
        name, _, rest = part.partition(", ")
        if not split_initials(name) and rest not in addresses and not rest.startswith(tuple(addresses)):
            given, _, rest = rest.partition(", ")
            name = f"{name}, {given}"
        owners = [entry.authors[position]] if len(parts) == len(entry.authors) else finder.find(name)
        found, left = [], rest
        for address in longest_first:
            if address in left:
                found.append(address)
                left = left.replace(address, "\0")
        for author in owners:
            author.addresses += sorted(found, key=rest.find) or listed(rest, ";")
    entry.addresses = addresses


def funding(text: str | None) -> list[tuple[str, list[str]]]:
    """Read "Name, ABBR, (1, 2); Name", or "Name, ABBR: 1, 2" with line breaks as older exports have it."""
    found = []
    for part in listed(text, r"\n|;(?![^()]*\))"):
        numbered = re.fullmatch(r"(.*?)(?:, \((.*)\)|: (.*[0-9].*))", part)
        name, numbers = (numbered[1], numbered[2] or numbered[3]) if numbered else (part, "")
        found.append((re.sub(r", [^\s,]*[A-Z][^\s,]*[A-Z][^\s,]*$", "", name), listed(numbers, ", ")))
    return found


def funding_detail(text: str) -> tuple[str, list[str]]:
    """Read "Name, ABBR, 1, 2". In BibTeX the name is written twice."""
    doubled = re.fullmatch(r"(.{3,}?)\1(?:,(.*))?", text, re.DOTALL)
    name, rest = doubled.groups() if doubled else text.partition(",")[::2]
    if " " not in name and re.search("[0-9]", name):  # numbers alone
        name, rest = "", text
    return name, [one for one in listed(rest, ",") if re.search("[0-9]", one)]


def references(text: str | None) -> list[Cited]:
    """Split a list of references. Recent exports have the same "; " between a reference's authors."""
    found: list[str] = []
    is_open = False
    for piece in listed(text, "; "):
        starts_with_name = bool(split_initials(piece.partition(", ")[0])) or bool(
            re.match(r"\S+, [A-Z]\.", piece)
        )
        # A piece with no year, before one with no author, is a title with a semicolon in it.
        if found and (is_open or not (starts_with_name or _YEAR.search(found[-1]))):
            found[-1] += "; " + piece
        else:
            found.append(piece)
        is_open = len(piece) < 40 and bool(split_initials(piece) or piece == "Et al.")
    return [Cited(one, _DOI.findall(one)[:1]) for one in found]


def read_notes(entry: Entry, notes: str) -> None:
    """Read what Scopus's RIS and BibTeX put into notes."""
    if found := re.search(r"(?i)\bcited by\b[^:\n0-9]*(?:\(since [0-9]{4}\))?:? ?([0-9]+)", notes):
        entry.cited_by = found[1]
    if found := re.search(_REFERENCES_NOTE, notes):
        entry.references = references(" ".join(found[1].split()))
    for details in re.findall(r"(?m)(?:^|; )Funding details: ([^;\n]+)", notes):
        entry.funding.append(funding_detail(details))
    _part_titles(entry)
    entry.database = "scopus"
    entry.notes = []  # a DOI in them is a reference's
