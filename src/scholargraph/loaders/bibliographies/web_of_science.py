"""Web of Science's records as entries. Its tagged file, its tables and its BibTeX have the same fields."""

import re

from scholargraph.cleaning.tex import verbatim
from scholargraph.loaders.bibliographies.document_types import apply_document_types
from scholargraph.loaders.bibliographies.tags import Tags, filled, listed, read_tags
from scholargraph.loaders.entries.entry import Cited, Entry
from scholargraph.loaders.entries.names import AuthorFinder, read_names

_PUBLICATION_TYPES = {"J": "journal-article", "B": "book", "S": "book-chapter", "C": "proceedings-article"}
_ONE_ON_A_LINE = ("AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1", "CR")
# The headings of its export for Excel.
_COLUMNS = {
    "publication_type": "PT",
    "authors": "AU",
    "author_full_names": "AF",
    "book_editors": "BE",
    "group_authors": "CA",
    "article_title": "TI",
    "source_title": "SO",
    "book_series_title": "SE",
    "language": "LA",
    "document_type": "DT",
    "conference_title": "CT",
    "author_keywords": "DE",
    "keywords_plus": "ID",
    "abstract": "AB",
    "addresses": "C1",
    "reprint_addresses": "RP",
    "orcids": "OI",
    "funding_orgs": "FU",
    "cited_references": "CR",
    "cited_reference_count": "NR",
    "times_cited_wos_core": "TC",
    "publisher": "PU",
    "issn": "SN",
    "eissn": "EI",
    "isbn": "BN",
    "journal_iso_abbreviation": "JI",
    "publication_date": "PD",
    "publication_year": "PY",
    "volume": "VL",
    "issue": "IS",
    "start_page": "BP",
    "end_page": "EP",
    "article_number": "AR",
    "doi": "DI",
    "early_access_date": "EA",
    "pubmed_id": "PM",
    "open_access_designations": "OA",
    "date_of_export": "DA",
    "ut_unique_wos_id": "UT",
}
_OUTSIDE_BRACKETS = r";(?!2-\S(?:$|[\s;,\]]))(?![^\[\]]*\])"  # an old DOI ends in ";2-X"
_CORRESPONDING = re.compile(r"(?:^|\.[;\s]\s*)([^()]*?) \((?:corresponding|reprint) author\)", re.IGNORECASE)


def is_header(columns: list[str]) -> bool:
    return "ut_unique_wos_id" in columns or {"au", "ti", "so"} <= set(columns) or {"ut", "ti"} <= set(columns)


def read_tagged(text: str) -> Entry:
    from rispy import WokParser  # slow to import

    return _entry(read_tags(WokParser, text))


def read_row(cells: dict[str, str]) -> Entry:
    by_tag = {_COLUMNS.get(name, name.upper()): cell for name, cell in filled(cells).items()}
    return _entry(
        Tags(
            {
                tag: listed(cell, _OUTSIDE_BRACKETS) if tag in _ONE_ON_A_LINE else [cell]
                for tag, cell in by_tag.items()
            }
        )
    )


def _entry(tags: Tags) -> Entry:
    one, text = tags.one, tags.joined
    groups = read_names(f"{name.replace(',', '')}," for name in tags["CA"])
    entry = Entry(
        type=_PUBLICATION_TYPES.get(one("PT") or "J", "other"),
        database="wos",
        title=text("TI"),
        abstract=text("AB"),
        year=one("PY"),
        date=one("PD") if one("PY") else one("EA"),
        language=one("LA"),
        authors=read_names(tags["AF"] or tags["AU"] or tags["BF"] or tags["BA"]) + groups,
        editors=read_names(tags["BE"]),
        container=text("SO"),
        short_container=one("JI", "J9"),
        series=text("SE"),
        standard_numbers=tags["SN"] + tags["EI"] + tags["BN"],
        volume=one("VL"),
        issue=one("IS"),
        pages=one("BP"),
        last_page=one("EP"),
        number=one("AR") and re.sub("^(?:UNSP|ARTN|PII) ", "", tags["AR"][0]),
        publisher=text("PU"),
        conference=text("CT"),
        doi="".join(tags["DI"]) or None,
        pmid=one("PM") or ((one("UT") or "").partition("MEDLINE:")[2] or None),
        accession=re.sub("^(WOS|ISI)(?=[0-9A])", r"\1:", one("UT") or ""),
        author_keywords=listed(text("DE")),
        index_keywords=listed(text("ID")),
        funding=funding(text("FU")),
        references=list(map(reference, tags["CR"])),
        reference_count=one("NR"),
        cited_by=one("TC"),
        open_access=text("OA"),
        exported=one("DA"),
    )
    apply_document_types(entry, listed(text("DT")))
    finder = AuthorFinder(entry.authors)
    for line in tags["C1"]:
        named = re.fullmatch(r"\[(.*?)\] *(.*)", line)
        entry.addresses.append(named[2] if named else line)
        for name in listed(named[1]) if named else ():
            for author in finder.find(name):
                author.addresses.append(entry.addresses[-1])
    _add_orcids(entry, finder, text("OI"))
    _mark_corresponding(finder, text("RP"))
    return entry


def _add_orcids(entry: Entry, finder: AuthorFinder, orcids: str | None) -> None:
    """Give the authors their ORCID iDs, which come under the names of their profiles."""
    for name, _, orcid in (one.rpartition("/") for one in listed(orcids, r"(?<=[0-9X]);?\s+|;")):
        if len(authors := finder.find(name)) == 1:
            authors[0].orcid = authors[0].orcid or orcid
        else:
            entry.unowned_orcids.append(f"{name}/{orcid}")


def _mark_corresponding(finder: AuthorFinder, addresses: str | None) -> None:
    """Mark the authors whom the addresses for correspondence name."""
    for names in _CORRESPONDING.findall(addresses or ""):
        for name in listed(names.rpartition(". ")[2]):
            if len(authors := finder.find(name)) == 1:
                authors[0].is_corresponding = True


def reference(text: str) -> Cited:
    """Read a cited reference, which may end in "DOI a" or in "DOI [a, b]"."""
    found = re.search(r"\bDOI (?:DOI )*(?:\[(.*)\]|(.*))$", text)
    if found and found[1]:
        return Cited(text, listed(found[1].replace(";EPUB", ""), ",(?= |[A-Z][a-z])"))
    return Cited(text, [found[2]] if found and found[2] else [])


def funding(text: str | None) -> list[tuple[str, list[str]]]:
    """Read "Name [1, 2]; Name", in which a name may be followed by " Funding Source: Another"."""
    found = []
    for part in listed(text, _OUTSIDE_BRACKETS):
        name, _, numbers = part.partition(" Funding Source:")[0].partition(" [")
        found.append((name, listed(numbers.rstrip("] "), ", ")))
    return found


def read_notes(entry: Entry, notes: str) -> None:
    """Read the counts that its RIS and EndNote's copy of a record have in a note."""
    cited_by = re.search(r"(?m)^Times Cited(?: in Web of Science Core Collection)?:\s*([0-9]+)", notes)
    cites = re.search(r"Cited References? Count:\s*([0-9]+)", notes)
    entry.cited_by, entry.reference_count = cited_by and cited_by[1], cites and cites[1]


def add_bibtex_fields(entry: Entry, text: dict[str, str], raw: dict[str, str]) -> None:
    """Add what only its BibTeX has. `text` has the fields as plain text, and `raw` with their lines."""
    entry.author_keywords, entry.keywords = listed(text.get("keywords")), []
    entry.index_keywords = listed(text.get("keywords-plus"))
    entry.funding = funding(text.get("funding-acknowledgement"))
    entry.cited_by, entry.reference_count = text.get("times-cited"), text.get("number-of-cited-references")
    entry.open_access = text.get("oa")
    entry.exported, entry.short_container = text.get("da"), text.get("journal-iso")
    entry.year = entry.year or text.get("earlyaccessdate")
    lines = {name: [verbatim(one).rstrip(".") for one in listed(raw.get(name), "\n")] for name in raw}
    entry.references = list(map(reference, lines.get("cited-references", ())))
    apply_document_types(entry, listed(text.get("type")))
    finder, entry.addresses = AuthorFinder(entry.authors), []
    for line in lines.get("affiliation", ()):
        if _CORRESPONDING.search(line):
            _mark_corresponding(finder, line)
            continue
        *names, last = line.split("; ")
        family, given, address = (*last.split(", ", 2), "", "")[:3]
        owners = [author for name in (*names, f"{family}, {given}") for author in finder.find(name)]
        entry.addresses.append(address if owners else line)
        for author in owners:
            author.addresses.append(address)
    _add_orcids(entry, finder, text.get("orcid-numbers"))
