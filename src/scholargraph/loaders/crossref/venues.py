"""The journal, book, proceedings or series that a Crossref work is part of."""

import re

from scholargraph.loaders.crossref import schema
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Organization, Strings, Venue
from scholargraph.model.preprint_servers import is_preprint_server

# An ISBN on one of these is its own; on any other type it is its container's.
BOOKS = frozenset(
    ("book", "monograph", "edited-book", "reference-book", "book-set", "proceedings", "report", "standard")
) | {"dissertation"}
_BOOK_PARTS = frozenset(("book-chapter", "book-section", "book-part", "book-track", "reference-entry"))
_JOURNAL_PARTS = frozenset(("journal-article", "journal-issue", "journal-volume"))
_SERIES_WORDS = re.compile(
    r"\bseries\b|^lecture notes|^(?:communications|studies|advances|progress|methods|topics|ifip)\b", re.I
)


def issns(raws: list[str] | str | None, reading: Reading) -> Strings:
    """Return the keys of the valid ISSNs, and claim that they were listed together."""
    found = reading.keys("ISSN", schema.listed(raws), keys.issn, "ISSN")
    reading.together(found)
    return found


def isbns(work: schema.Work, reading: Reading) -> Strings:
    return reading.keys("ISBN", schema.listed(work.isbn), keys.isbn, "ISBN")


def venue(
    work: schema.Work, type: str | None, isbn: Strings, publisher: Organization | None, reading: Reading
) -> Venue | None:
    """Describe the venue that a work is part of, with that venue's series if it has one."""
    titles = reading.texts("container-title", schema.listed(work.container_title))
    issn = issns(work.issn, reading)
    reading.published_by(issn, publisher)

    def container(
        ids: Strings, name: str | None, kind: str | None, series: Venue | None = None
    ) -> Venue | None:
        if not ids and not name:
            return None
        key = ids[0] if ids else keys.named("title", name or "", (publisher and publisher.name) or "")
        others: Strings = ()
        if kind == "journal":
            short = [*schema.listed(work.short_container_title), work.container_title_short]
            others = (*titles, *reading.texts("short-container-title", short))
        return Venue(
            (key,),
            reading.source,
            name=name,
            kind=kind,
            other_names=others,
            publisher=publisher,
            series=series,
        )

    first = titles[0] if titles else None
    if type == "posted-content" and not first and not issn:
        return _server(work, publisher, reading)
    if type in _JOURNAL_PARTS:
        # Older records list the abbreviation too, and sometimes first.
        return container(issn, max(titles, key=len, default=None), "journal")
    if type in BOOKS:
        return container(issn, first, "book series" if "book" in type or type == "monograph" else "series")
    if type != "proceedings-article" and type not in _BOOK_PARTS and not isbn:
        return container(issn, first, None)

    kind, series_kind = (
        ("proceedings", "series") if type == "proceedings-article" else ("book", "book series")
    )
    if issn and not isbn and len(titles) < 2:
        return container(issn, first, series_kind)
    title, series_title = _book_and_series(titles)
    reading.together(isbn)
    return container(isbn, title, kind, container(issn, series_title, series_kind))


def _server(work: schema.Work, publisher: Organization | None, reading: Reading) -> Venue | None:
    """Describe a preprint's server. Its name alone is its key, as servers change hands."""
    given = work.institution if isinstance(work.institution, list) else [work.institution]
    names = reading.texts("institution.name", [one.name for one in given if one])
    if not names and is_preprint_server(work.group_title or ""):  # which is otherwise a subject
        names = reading.texts("group-title", [work.group_title])
    if not names:
        return None
    key = keys.named("title", names[0], "")
    return Venue((key,), reading.source, name=names[0], kind="repository", publisher=publisher)


def _book_and_series(titles: Strings) -> tuple[str | None, str | None]:
    """Return the book's title and the series' title.

    Crossref lists the series first today, but older records have either order.
    """
    if len(titles) < 2:
        return (titles[0] if titles else None), None
    if _SERIES_WORDS.search(titles[1]) and not _SERIES_WORDS.search(titles[0]):
        return titles[0], titles[1]
    if titles[1].startswith("Lecture Notes") or (titles[1] in titles[0]):
        return titles[0], titles[1]
    return titles[1], titles[0]


def serial(work: schema.Work, doi: str, kind: str, publisher: Organization | None, reading: Reading) -> Venue:
    """Describe the journal or series that a work record itself stands for."""
    issn = issns(work.issn, reading)
    reading.published_by(issn, publisher)
    if issn:
        reading.alias(doi, issn[0], claims.OWN)
    names = reading.texts("title", [*schema.listed(work.title), *schema.listed(work.container_title)])
    return Venue(
        issn[:1] or (doi,),
        **reading.own,
        name=names[0] if names else None,
        kind=kind,
        other_names=names[1:],
        publisher=publisher,
        doi=keys.value(doi),
    )
