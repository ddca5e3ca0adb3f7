"""Finding the texts whose match could change when a candidate does: those with one of its blocking keys.

Texts are found through a full-text index, so each function here gives FTS5 expressions.
"""

from collections.abc import Iterable, Iterator

import msgspec

from scholargraph.cleaning.text import fold
from scholargraph.linking import references
from scholargraph.linking.affiliations import name_forms
from scholargraph.linking.candidates import Organisation, Publication
from scholargraph.linking.directory import Directory
from scholargraph.linking.spelling import ends_of
from scholargraph.linking.words import COMMON, address_words, words_of
from scholargraph.model import keys
from scholargraph.model.matches import AFFILIATION


def indexed_words(kind: str, text: str) -> str:
    """Return a text's words as its matcher sees them, with a word for each identifier in a reference."""
    if kind == AFFILIATION:
        return " ".join(token for word in address_words(text) for token in (word, *ends_of(word)))
    return " ".join([fold(text), *map(_identifier_word, references.identifiers(text))])


def references_near(works: Iterable[Publication]) -> Iterator[str]:
    """Yield expressions for the references that could be compared with these works."""
    for work in works:
        yield from (_all_of([_identifier_word(key)]) for key in (work.key, *work.aliases))
        for words in references.blocking_keys(work):
            # A year may be printed with a letter after it.
            yield _all_of(words) + "*" if words[-1] == str(work.year) else _all_of(words)


def changed_for_affiliations(old: Organisation | None, new: Organisation | None) -> bool:
    """Say whether an organisation has changed in a way that the affiliation matcher would notice."""

    def without_funding(one: Organisation | None) -> Organisation | None:
        return one and msgspec.structs.replace(one, acknowledged_as=(), is_funder=False)

    return without_funding(old) != without_funding(new)


def affiliations_near(changed: list[Organisation], directory: Directory) -> Iterator[str]:
    """Yield expressions for the affiliations that could name these organisations, or their units."""
    changed_keys = {one.key for one in changed}
    cities, units = set(), []
    known: set[str] = set()
    for one in directory.values():
        if one.key not in changed_keys:
            cities.add(words_of(one.city or "") if one.is_institution else ())
            if one.is_institution:
                known.update(_vocabulary(one))
            if (one.parents or one.successors) and not changed_keys.isdisjoint(directory.above(one.key)):
                units.append(one)
    for one in (*changed, *units):
        yield from (" AND ".join(map(_however_spelt, name.words)) for name in name_forms(one))
        if (city := words_of(one.city or "")) not in cities:  # so it is a city only through this one
            yield _all_of(city)
    # Only an unknown word can be taken for a misspelling, so it matters when a word comes or goes.
    yield from (_all_of([word]) for one in changed for word in _vocabulary(one) - known - COMMON)


def _vocabulary(one: Organisation) -> set[str]:
    """Return the words that an organisation adds to those that the speller knows."""
    return {*words_of(one.city or ""), *(word for name in name_forms(one) for word in name.words)}


def _however_spelt(word: str) -> str:
    """Write an expression that finds a word, and any misspelling that could be taken for it."""
    return "(" + " OR ".join(f'"{token}"' for token in ends_of(word) or (word,)) + ")"


def _identifier_word(key: str) -> str:
    """Make the single token under which the full-text index keeps an identifier."""
    return "0" + keys.digest(key)[:10]


def _all_of(words: Iterable[str]) -> str:
    """Write an expression that finds the texts with all these words."""
    return " ".join(f'"{word}"' for text in words for word in text.split())
