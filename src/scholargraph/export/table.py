"""The table of works that is exported as CSV or xlsx, with a row for each work."""

from collections.abc import Callable, Iterable, Iterator

from scholargraph.export.entries import Entries, Entry
from scholargraph.model.descriptions import BY_CORRECTION
from scholargraph.model.types import plain_type

_Cell = Callable[[Entry, Entries], object]


def _text(name: str) -> _Cell:
    return lambda entry, _: "; ".join(sorted(entry.values[name])) or None


def _number(name: str) -> _Cell:
    return lambda entry, _: entry.values.number(name)


def _labels(name: str) -> _Cell:
    return lambda entry, entries: "; ".join(entries.labels(entry.values[name])) or None


def _type(entry: Entry, _: Entries) -> str | None:
    """Return the local name of a work's FaBiO class, or of our own class if FaBiO has none for it."""
    specific = entry.types - {"kg:Publication", "kg:ResearchOutput"}
    names = [name.partition(":")[2] for name in specific if name.startswith(("fabio:", "kg:"))]
    return min(names, default=None)


def _citations_source(entry: Entry, _: Entries) -> str | None:
    """Name the source whose count the column `citations` has."""
    if (believed := entry.values.number("kg:citedByCount")) is None:
        return None
    agreeing = (name for name, count in entry.citation_counts.items() if count == believed)
    return next(agreeing, BY_CORRECTION)


def _citations_in(source: str) -> _Cell:
    return lambda entry, _: entry.citation_counts.get(source)


COLUMNS: dict[str, _Cell] = {
    "work": lambda entry, _: entry.iri,
    "doi": _text("bibo:doi"),
    "title": _text("dcterms:title"),
    "year": _number("kg:year"),
    "issued": _text("dcterms:issued"),
    "type": _type,
    "is_output": lambda entry, _: "kg:ResearchOutput" in entry.types,
    "authors": lambda entry, _: "; ".join(map(str, entry.authors)) or None,
    "author_count": lambda entry, _: len(entry.values["kg:authorship"]),
    "institutions": _labels("kg:institution"),
    "venue": lambda entry, _: entry.venue.one("rdfs:label"),
    "issn": lambda entry, _: "; ".join(sorted(entry.venue["bibo:issn"])) or None,
    "volume": _text("bibo:volume"),
    "issue": _text("prism:issueIdentifier"),
    "first_page": _text("bibo:pageStart"),
    "last_page": _text("bibo:pageEnd"),
    "publisher": lambda entry, _: entry.publisher,
    "open_access": _text("kg:oaStatus"),
    "licences": _text("dcterms:license"),
    "funders": _labels("frapo:hasFundingAgency"),
    "awards": _labels("frapo:isFundedBy"),
    "topic": _labels("fabio:hasPrimarySubjectTerm"),
    "citations": _number("kg:citedByCount"),
    "local_citations": _number("kg:localCitationCount"),
    "retracted": lambda entry, _: bool(entry.values["kg:retracted"]),
    "openalex": _text("kg:openalexId"),
    "pmid": _text("bibo:pmid"),
    "sources": _text("kg:source"),
    "type_name": lambda entry, _: plain_type(entry.types),
    "units": _labels("kg:creditedTo"),
    "concern": lambda entry, _: entry.has_concern,
    "citations_source": _citations_source,
    **{f"{source}_citations": _citations_in(source) for source in ("openalex", "crossref", "scopus", "wos")},
}


def table_rows(entries: Entries, works: Iterable[str]) -> Iterator[list[object]]:
    """Yield a row for each work, with a cell for each of `COLUMNS`."""
    for entry in entries.read(works):
        yield [cell(entry, entries) for cell in COLUMNS.values()]
