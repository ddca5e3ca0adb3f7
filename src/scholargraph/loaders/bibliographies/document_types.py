"""The document types of Scopus, Web of Science and Embase, which are finer than any format's."""

import re

from scholargraph.loaders.entries.entry import Entry

# The first that an entry has decides: "Article; Proceedings Paper" is an article in a journal.
_TYPES = {
    "retraction": "retraction",
    "erratum": "erratum",
    "correction": "erratum",
    "correction, addition": "erratum",
    "book chapter": "book-chapter",
    "book": "book",
    "data paper": "data-paper",
    "review": "review",
    "short survey": "review",
    "article": "journal-article",
    "article in press": "journal-article",
    "conference paper": "proceedings-article",
    "proceedings paper": "proceedings-article",
    "conference review": "proceedings",
    "conference abstract": "conference-abstract",
    "meeting abstract": "conference-abstract",
    "editorial": "editorial",
    "editorial material": "editorial",
    "letter": "letter",
    "book review": "book-review",
    "note": "article",
    "news item": "article",
    "preprint": "preprint",
}
_RETRACTED_TITLE = re.compile(r"RETRACTED(?: ARTICLE)?: (.+?)(?: \(Retracted [Aa]rticle\. .*\))?")


def apply_document_types(entry: Entry, written: list[str]) -> None:
    """Set an entry's type from these, if any is known, and note one that says that it is retracted."""
    given = [one.lower() for one in written]
    entry.source_types = written or entry.source_types
    entry.type = next((type for name, type in _TYPES.items() if name in given), entry.type)
    entry.is_retracted |= "retracted" in given or "retracted publication" in given
    if found := _RETRACTED_TITLE.fullmatch(entry.title or ""):
        entry.title, entry.is_retracted = found[1], True
