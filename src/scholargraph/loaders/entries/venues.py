"""The journal, book or proceedings that an entry is part of."""

import re

from scholargraph.cleaning.numbers import whole_number
from scholargraph.loaders.entries.entry import Entry
from scholargraph.loaders.reading import Reading
from scholargraph.model import keys
from scholargraph.model.descriptions import Organization, Strings, Venue

_WITH_OWN_ISBN = ("book", "edited-book", "proceedings", "report", "dissertation", "standard")
_KINDS = {
    "proceedings-article": "proceedings",
    "book-chapter": "book",
    "reference-entry": "book",
    "preprint": "repository",
    "dataset": "repository",
    "software": "repository",
}
_STANDARD_NUMBER = re.compile(r"[0-9][0-9Xx‐–-]{4,}(?:[.,][0-9]+E\+[0-9]+)?|[0-9][.,][0-9]+E\+[0-9]+")


def venue_and_isbns(
    entry: Entry, publisher: Organization | None, reading: Reading
) -> tuple[Venue | None, Strings]:
    """Describe an entry's venue, and list the ISBNs that are the work's own."""
    issns, isbns = _standard_numbers(entry.standard_numbers, reading)
    name, short = reading.text("journal", entry.container), reading.text("journal", entry.short_container)
    series = reading.text("series", entry.series)
    if len(issns) == 2:  # in print and online. More than that are a book's and its series', or a mistake
        reading.together(issns)

    def venue(
        ids: Strings, title: str | None, kind: str | None, part_of: Venue | None = None
    ) -> Venue | None:
        if not ids and not title:
            return None
        key = ids[0] if ids else keys.named("title", title or "", "")
        others = (short,) if short and kind == "journal" else ()
        return Venue(
            (key,),
            reading.source,
            name=title,
            kind=kind,
            other_names=others,
            publisher=publisher,
            series=part_of,
        )

    if entry.type in _WITH_OWN_ISBN:
        kind = "book series" if "book" in entry.type else "series"
        return venue(issns, series or name, kind), tuple(map(keys.value, isbns))
    kind = _KINDS.get(entry.type or "", "journal")
    if kind in ("proceedings", "book"):
        series_kind = "series" if kind == "proceedings" else "book series"
        if issns and not isbns and not series:
            return venue(issns, name or short, series_kind), ()
        part_of = venue(issns, series, series_kind) if series else None
        return venue(isbns, name or short, kind, part_of) or part_of, ()
    is_known = issns or entry.type not in (None, "other")
    return venue(issns, name or short, kind if is_known else None), ()


def _standard_numbers(texts: list[str], reading: Reading) -> tuple[Strings, Strings]:
    """Sort the ISSNs from the ISBNs, by their lengths. A spreadsheet drops the zeros that begin one."""
    found = [one for text in texts for one in _STANDARD_NUMBER.findall(whole_number(text))]
    short = [one.zfill(8) for one in found if len(re.sub(r"\W", "", one)) <= 8 and "E+" not in one]
    long = [one.zfill(10) for one in found if len(re.sub(r"\W", "", one)) > 8 or "E+" in one]
    return reading.keys("ISSN", short, keys.issn, "ISSN"), reading.keys("ISBN", long, keys.isbn, "ISBN")
