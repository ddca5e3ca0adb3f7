"""The export of OpenAlex's website since May 2026, whose columns have labels such as "Citation count"."""

from collections.abc import Collection

from scholargraph.cleaning.languages import first_language_code
from scholargraph.cleaning.text import fold
from scholargraph.loaders.reading import Reading
from scholargraph.model.types import OPEN_ROUTES

# Each label, in lower case and with underscores, and the column that the earlier export had for it.
_COLUMNS = {
    "author": "authorships.author.display_name",
    "author_ids": "authorships.author.id",
    "orcid": "authorships.author.orcid",
    "institution": "authorships.institutions.display_name",
    "institution_ids": "authorships.institutions.id",
    "source": "primary_location.source.display_name",
    "source_ids": "primary_location.source.id",
    "year": "publication_year",
    "citation_count": "cited_by_count",
}
_DISTINCTIVE = {"work_id", "author_ids", "institution_ids", "source_ids", "citation_count", "open_access"}
_LABELS = {
    *_COLUMNS,
    *_DISTINCTIVE,
    "title",
    "doi",
    "type",
    "country",
    "language",
    "abstract",
    "reference_count",
    "corresponding_author",
    "corresponding_institution",
}
_OPEN = ("open access", "open", "true", "yes")
_CLOSED = ("not open access", "closed access", "closed", "false", "no")


def is_labelled(columns: Collection[str]) -> bool:
    """Say whether a header is this export's.

    Scopus and Zotero also have a Title and a Year, among much else.
    """
    named = {column for column in columns if column}
    known = named & _LABELS
    return len(known) > 1 and bool(known & _DISTINCTIVE) and 3 * len(known) >= 2 * len(named)


def as_flattened(row: dict[str, str], reading: Reading) -> dict[str, str]:
    """Return the row under the earlier export's columns. One that has those already is unchanged."""
    cells = {name: cell for name, cell in row.items() if name not in _COLUMNS}
    for label, column in _COLUMNS.items():
        if row.get(label) and column not in row:
            cells[column] = row[label]
    for column in ("primary_location.source.display_name", "primary_location.source.id"):
        if "|" in row.get("source_ids", "") and column in cells:  # the primary source comes first
            cells[column] = cells[column].partition("|")[0]
    if (access := cells.get("open_access", "")) and not access.startswith("{"):
        del cells["open_access"]
        cells.setdefault("open_access.oa_status", _status(access, reading))
    if (language := cells.get("language", "")).istitle():  # an unknown name stays, for the loader to report
        cells["language"] = first_language_code(language) or language
    if row.get("corresponding_author") and row.get("author"):
        corresponding = {fold(name) for name in row["corresponding_author"].split("|")}
        flags = (str(fold(name) in corresponding) for name in row["author"].split("|"))
        cells["authorships.is_corresponding"] = "|".join(flags)
    return cells


def _status(phrase: str, reading: Reading) -> str:
    """Turn the export's phrase for open access into a status, or "" if it is unknown.

    Counting the closed works and not the open ones would bias every share, so "open" is a status too.
    """
    said = " ".join(phrase.lower().split())
    if said in OPEN_ROUTES:
        return said
    if said not in (*_OPEN, *_CLOSED):
        reading.note("dropped", "open_access", phrase, 'expected "Open Access" or "Not Open Access"')
        return ""
    return "open" if said in _OPEN else "closed"
