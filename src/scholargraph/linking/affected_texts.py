"""Which texts a changed candidate could bear on: those that have all the words of one of its clues."""

from collections.abc import Iterable, Iterator

import msgspec

from scholargraph.cleaning.text import fold
from scholargraph.linking import references
from scholargraph.linking.affiliations import name_forms
from scholargraph.linking.candidates import Organisation, Publication
from scholargraph.linking.directory import Directory
from scholargraph.linking.words import parts_of, words_of
from scholargraph.model.matches import AFFILIATION

_HAS_IDENTIFIER = "0identified"


def indexed_words(kind: str, text: str) -> str:
    """As its matcher sees them."""
    if kind == AFFILIATION:
        return " ".join(word for part in parts_of(text) for word in words_of(part))
    return fold(text) + f" {_HAS_IDENTIFIER}" * bool(references.identifiers(text))


def _quoted(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(f'"{word}"' for text in words for word in text.split())


def work_clues(pairs: list[list[Publication | None]]) -> Iterator[tuple[str, ...]]:
    """From each work as it was and as it is. A clue is a list of FTS5 terms."""
    yield _quoted([_HAS_IDENTIFIER])
    for work in (work for pair in pairs for work in pair if work):
        for clue in references.clues(work):
            # A year may be printed with a letter after it.
            yield (*_quoted(clue[:-1]), f'"{clue[-1]}"*') if clue[-1] == str(work.year) else _quoted(clue)


def organisation_clues(
    pairs: list[list[Organisation | None]], directory: Directory
) -> Iterator[tuple[str, ...]]:
    def bearing(one: Organisation | None) -> Organisation | None:
        return one and msgspec.structs.replace(one, acknowledged_as=(), is_funder=False)

    changed = [one for old, new in pairs if bearing(old) != bearing(new) for one in (old, new) if one]
    keys = {one.key for one in changed}
    cities = set()
    for one in directory.values():
        if one.key not in keys:
            cities.add(words_of(one.city or "") if one.is_institution else ())
            if (one.parents or one.successors) and not keys.isdisjoint(directory.above(one.key)):
                changed.append(one)
    for one in changed:
        yield from (_quoted(name.words) for name in name_forms(one))
        if (city := words_of(one.city or "")) not in cities:  # no other makes it known as a city
            yield _quoted(city)
