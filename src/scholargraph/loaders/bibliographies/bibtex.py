"""A BibTeX or BibLaTeX entry's fields as an entry."""

import re

from scholargraph.cleaning.names import is_body, is_group, split_initials
from scholargraph.cleaning.tex import verbatim, without_tex
from scholargraph.cleaning.text import join_title
from scholargraph.formats.bibtex import REPEATED
from scholargraph.loaders.bibliographies import scopus, web_of_science
from scholargraph.loaders.bibliographies.document_types import apply_document_types
from scholargraph.loaders.bibliographies.tags import listed
from scholargraph.loaders.entries.entry import Entry, Name
from scholargraph.loaders.entries.names import read_name
from scholargraph.model import keys

_TYPES = {
    "article": "journal-article",
    **dict.fromkeys(("inproceedings", "conference"), "proceedings-article"),
    **dict.fromkeys(("incollection", "inbook", "bookinbook"), "book-chapter"),
    **dict.fromkeys(("book", "mvbook", "booklet"), "book"),
    **dict.fromkeys(("collection", "mvcollection"), "edited-book"),
    **dict.fromkeys(("proceedings", "mvproceedings"), "proceedings"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "dissertation"),
    **dict.fromkeys(("techreport", "report"), "report"),
    **dict.fromkeys(("software", "softwareversion", "softwaremodule", "codefragment"), "software"),
    **dict.fromkeys(("unpublished", "preprint"), "preprint"),
    "inreference": "reference-entry",
    "dataset": "dataset",
    "standard": "standard",
}
_SERVER = re.compile(r"(?i)(\w*rxiv)\b|CoRR$")
_WRAPPED = re.compile(r"(?<=\S)\s*\n\s*(?!10\.[0-9]{4}|http|doi:)(?=\S+\s*$)")


class _PlainFields(dict[str, str]):
    """An entry's fields as plain text. Decoding TeX is slow, so only those that are asked for are decoded."""

    def get(self, name: str, default: None = None) -> str | None:  # type: ignore[override]
        return (without_tex(self[name].partition(REPEATED)[0]) or None) if name in self else None

    def first(self, *names: str) -> str | None:
        return next(filter(None, map(self.get, names)), None)


def read_entry(fields: dict[str, str]) -> Entry:
    text, kind = _PlainFields(fields), fields.get("@type", "")
    one, type = text.first, _TYPES.get(kind, "other")

    def exact(*names: str) -> list[str]:
        values = (value for name in names for value in fields.get(name, "").split(REPEATED))
        return list(filter(None, (verbatim(_WRAPPED.sub("", value)) for value in values)))

    # The astronomers' journals are macros, such as \apj.
    container = (
        one("journal", "journaltitle", "booktitle") or fields.get("journal", "").strip("\\{} ") or None
    )
    server = _SERVER.match(container or one("archiveprefix", "eprinttype", "howpublished") or "")
    if server and type in ("other", "journal-article"):
        type, container = "preprint", server[1] or "arXiv"
    is_article = type == "journal-article"
    entry = Entry(
        type=type,
        source_types=[kind],
        title=join_title(one("title"), one("subtitle")),
        abstract=one("abstract"),
        year=one("year"),
        date=one("date") or " ".join(filter(None, (one("month"), one("day")))),
        language=one("language", "langid"),
        authors=_names(fields.get("author", "")),
        editors=_names(fields.get("editor", "")),
        addresses=listed(one("affiliation", "affiliations"), "; "),
        container=container,
        short_container=one("shortjournal", "abbrev_source_title"),
        series=one("series"),
        standard_numbers=exact("issn", "eissn", "isbn"),
        volume=one("volume"),
        issue=one("number", "issue") if is_article or type == "proceedings-article" else None,
        pages=re.sub(r"\s*-+\s*", "-", "".join(exact("pages")[:1])) or None,
        number=one("art_number", "article-number", "articleno", "eid"),
        publisher=one("publisher", "school", "institution", "organization"),
        doi=next(iter(exact("doi", "di")), None),
        pmid=one("pmid", "pubmed_id", "pubmed-id")
        or (one("eprint") if one("eprinttype") in ("pubmed", "pmid") else None),
        accession=next(filter(keys.wos, exact("unique-id", "ut", "@key")), None),
        links=[link for text in exact("url", "ee") for link in re.split(" (?=http)", text)]
        + [link for link in exact("howpublished") if link.startswith("http")],
        notes=exact("note", "howpublished"),
        keywords=listed(keywords := one("keywords", "keyword"), ";" if ";" in (keywords or "") else ","),
        is_retracted=fields.get("note") == "Retracted",
    )
    if type == "other" and not entry.links:
        entry.container = entry.container or one("howpublished")
    if any(map(keys.scopus, entry.links)) or one("source") == "Scopus":
        _add_scopus_fields(entry, text)
    elif "unique-id" in fields:
        web_of_science.add_bibtex_fields(entry, text, fields)
    return entry


def _add_scopus_fields(entry: Entry, text: _PlainFields) -> None:
    scopus.read_notes(entry, text.get("note") or "")
    entry.author_keywords = listed(text.get("author_keywords"))
    entry.index_keywords, entry.keywords = entry.keywords, []
    entry.references = scopus.references(text.get("references"))
    details = text["funding_details"].split(REPEATED) if "funding_details" in text else []
    entry.funding = [scopus.funding_detail(without_tex(one)) for one in details]
    apply_document_types(entry, listed(text.first("document_type", "type")))


def _names(value: str) -> list[Name]:
    from bibtexparser.middlewares.names import split_multiple_persons_names  # slow to import

    listed_names = split_multiple_persons_names(" ".join(value.partition(REPEATED)[0].split()))
    return [_name(one) for written in listed_names for one in _run_together(written)]


def _run_together(written: str) -> list[str]:
    """Part the names of a list that has commas in place of "and", where they cannot be one name."""
    parts = listed(written, ",")
    is_list = all(map(split_initials, parts)) or (
        all(" " in part for part in parts) and (len(parts) > 2 or written.endswith(","))
    )
    return parts if is_list and not written.startswith("{") and "=" not in written else [written]


def _name(written: str) -> Name:
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    written = re.sub(r" 0[0-9]{3}$", "", written)  # by which DBLP tells namesakes apart
    parts, plain = parse_single_name_into_parts(written, strict=False), without_tex(written)
    if "family" in (named := dict(re.findall(r"(\w+) ?= ?([^,]*)", plain))):  # BibLaTeX's extended form
        family = " ".join(filter(None, (named.get("prefix"), named["family"])))
        return Name(family, named.get("given", ""), named.get("suffix", ""))
    is_braced = not parts.first and len(parts.last) == 1 and written.startswith("{") and " " in plain
    if is_braced or is_group(plain) or ("," not in plain and is_body(plain)):
        return Name(plain, is_group=True)
    if plain.count(",") > 1 or split_initials(plain):  # which BibTeX's own rules would misread
        return read_name(plain)
    family, given, suffix = (
        without_tex(" ".join(part)) for part in (parts.von + parts.last, parts.first, parts.jr)
    )
    return Name(family, given, suffix)
