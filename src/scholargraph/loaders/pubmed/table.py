"""A row of the CSV from PubMed's website as an article."""

import re

from scholargraph.cleaning.names import GENERATION, split_initials
from scholargraph.loaders.entries.entry import Entry, Name
from scholargraph.loaders.entries.names import drop_placeholder_names, read_name
from scholargraph.loaders.pubmed.articles import Article

# Such as "Eur J Med Genet. 2020 Feb;63(2):103640. doi: 10.1016/j.ejmg.2019.03.004."
_CITATION = re.compile(r"\. ([12][0-9]{3}[^;:.]*)(?:;([^(:.]*)(?:\(([^)]*)\))?)?(?::([^\s.]+))?")


def read_row(cells: dict[str, str]) -> Article:
    found = _CITATION.search(cells.get("citation", ""))
    date, volume, issue, pages = found.groups() if found else (None,) * 4
    entry = Entry(
        type="journal-article",
        title=cells.get("title"),
        year=cells.get("publication_year"),
        date=date,
        authors=_names(cells.get("authors", "").removesuffix(".")),
        container=cells.get("journal/book"),
        volume=volume,
        issue=issue,
        pages=pages,
        doi=cells.get("doi") if cells.get("doi") != "NA" else None,
    )
    drop_placeholder_names(entry)
    return Article(entry)


def _names(text: str) -> list[Name]:
    """Read "Moe AB, Li C; A Group". Commas stand between people, and may stand inside a group's name."""
    names: list[Name] = []
    for part in filter(None, map(str.strip, text.split(";"))):
        people = part.split(", ")
        if any(split_initials(GENERATION.sub("", one)) for one in people):
            names += map(read_name, people)
        else:
            names.append(Name(part, is_group=" " in part))
    return names
