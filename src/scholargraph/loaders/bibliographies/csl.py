"""A CSL-JSON item that has no DOI as an entry. One that has is a record of the source `csl`."""

from typing import Any

from scholargraph.loaders.bibliographies.tags import listed
from scholargraph.loaders.entries.entry import Entry, Name
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.model import keys

_TYPES = {
    "article-journal": "journal-article",
    **dict.fromkeys(("article-magazine", "article-newspaper"), "article"),
    **dict.fromkeys(("article", "manuscript"), "preprint"),
    **dict.fromkeys(("entry", "entry-dictionary", "entry-encyclopedia"), "reference-entry"),
    "paper-conference": "proceedings-article",
    "chapter": "book-chapter",
    "thesis": "dissertation",
    "review-book": "book-review",
    **{name: name for name in ("book", "report", "standard", "dataset", "software")},
}
_TELLING = frozenset(("author", "editor", "issued", "container-title", "URL", "citation-key", "accessed"))
_ONLY_CROSSREF = frozenset(("member", "indexed", "is-referenced-by-count", "reference-count", "score"))


def is_item_without_doi(raw: RawRecord) -> bool:
    names = raw.names
    if "type" not in names or not _ONLY_CROSSREF.isdisjoint(names):
        return False
    is_bare = names <= {"id", "type", "title", "publisher", "note"} and not keys.openalex(raw.text("id"))
    if (_TELLING.isdisjoint(names) and not (is_bare and "title" in names)) or keys.doi(raw.text("DOI")):
        return False
    is_listed = any(isinstance(raw.get(name), list) for name in ("title", "container-title"))
    return not is_listed and ("id" in names or "title" in names)


def read_item(item: dict[str, Any]) -> Entry:
    def one(*names: str) -> str | None:
        return next(filter(None, (_text(item.get(name)) for name in names)), None)

    kind = one("type") or ""
    return Entry(
        type=_TYPES.get(kind, "other"),
        source_types=[kind],
        title=one("title"),
        abstract=one("abstract"),
        date=_date(item.get("issued")),
        language=one("language"),
        authors=_names(item.get("author")),
        editors=_names(item.get("editor")),
        container=one("container-title"),
        short_container=one("container-title-short", "journalAbbreviation"),
        series=one("collection-title"),
        standard_numbers=[*listed(one("ISSN")), *listed(one("ISBN"))],
        volume=one("volume"),
        issue=one("issue"),
        pages=one("page"),
        number=one("number") if kind.startswith("article") else None,
        publisher=one("publisher"),
        conference=one("event-title", "event"),
        doi=one("DOI", "doi"),
        pmid=one("PMID"),
        links=listed(one("URL"), " "),
        notes=listed(one("note"), "\n"),
        keywords=listed(one("keyword"), "[,;]"),
        is_retracted=one("note") == "Retracted",
    )


def _text(value: object) -> str:
    """Return a text or a number, or several of them, as text."""
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return str(value).encode(errors="replace").decode() if isinstance(value, str | int) else ""


def _date(value: object) -> str | None:
    if not isinstance(value, dict):
        return _text(value) or None
    match value.get("date-parts"):
        case [[_, *_] as parts, *_]:
            return "-".join(filter(None, map(_text, parts))) or None
    return _text(value.get("raw") or value.get("literal")) or None


def _names(value: object) -> list[Name]:
    names = []
    for one in value if isinstance(value, list) else ():
        parts = (
            {name: _text(part) for name, part in one.items()}
            if isinstance(one, dict)
            else {"literal": _text(one)}
        )
        if family := parts.get("family"):
            particles = (parts.get("dropping-particle"), parts.get("non-dropping-particle"), family)
            names.append(
                Name(" ".join(filter(None, particles)), parts.get("given", ""), parts.get("suffix", ""))
            )
        else:
            names.append(Name(parts.get("literal") or parts.get("given", ""), is_group="literal" in parts))
    return names
