"""A row of Zotero's CSV as an entry."""

from scholargraph.loaders.bibliographies.tags import filled, listed
from scholargraph.loaders.entries.entry import Entry
from scholargraph.loaders.entries.names import read_names

_TYPES = {
    "journalArticle": "journal-article",
    **dict.fromkeys(("magazineArticle", "newspaperArticle"), "article"),
    "conferencePaper": "proceedings-article",
    "book": "book",
    "bookSection": "book-chapter",
    **dict.fromkeys(("encyclopediaArticle", "dictionaryEntry"), "reference-entry"),
    **dict.fromkeys(("preprint", "manuscript"), "preprint"),
    "thesis": "dissertation",
    "report": "report",
    "standard": "standard",
    "dataset": "dataset",
    "computerProgram": "software",
}
_BY_LOWER_CASE = {name.lower(): type for name, type in _TYPES.items()}


def is_header(columns: list[str]) -> bool:
    return {"item_type", "title", "author"} <= set(columns) and not {"key", "publication_year"}.isdisjoint(
        columns
    )


def read_row(cells: dict[str, str]) -> Entry:
    one = filled(cells).get

    def names(column: str) -> list[str]:
        """Zotero writes a person as "Family, Given", and a group with no comma."""
        return [name if "," in name else f"{name}," for name in listed(one(column))]

    return Entry(
        type=_BY_LOWER_CASE.get((one("item_type") or "").lower(), "other"),
        source_types=listed(one("item_type")),
        title=one("title"),
        abstract=one("abstract_note"),
        year=one("publication_year"),
        date=one("date"),
        language=one("language"),
        authors=read_names(names("author")),
        editors=read_names(names("editor")),
        container=one("publication_title"),
        short_container=one("journal_abbreviation"),
        series=one("series"),
        standard_numbers=[*listed(one("issn")), *listed(one("isbn"))],
        volume=one("volume"),
        issue=one("issue"),
        pages=one("pages"),
        publisher=one("publisher"),
        conference=one("conference_name"),
        doi=one("doi"),
        links=[*listed(one("url"), " "), *listed(one("link_attachments"), "; ")],
        notes=listed(one("extra"), r"\n| (?=PMC?ID:|DOI:)"),
        keywords=[*listed(one("manual_tags")), *listed(one("automatic_tags"))],
    )
