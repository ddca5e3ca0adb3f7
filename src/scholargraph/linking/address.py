"""An affiliation as words, with what stands between them and the places that it names."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from scholargraph.cleaning.scripts import is_alphabetic
from scholargraph.linking.places import countries
from scholargraph.linking.words import parts_of, words_of

Words = tuple[str, ...]

_MOST_WORDS = 400
_ACRONYM = re.compile(r"[A-Z]{3,}\b")
_AND = ("and", "&", "et", "und")
OF = ("of", "for", "de", "di", "der", "für")


class Place(NamedTuple):
    """A run of an address's words that names a city or a country."""

    start: int
    end: int
    country: str | None
    """The country's code, or None if the place is a city."""


class Address:
    """An affiliation as normalised words, with the positions of its separators and its places.

    A position is the gap before the word of that number.
    """

    def __init__(self, text: str, cities: set[Words]) -> None:
        self.text = text
        words: list[str] = []
        is_all_capitals = text.isupper()
        self.commas = {0}
        """The positions of commas and the like."""
        self.breaks = {0}
        """The positions of commas and the like, and of each "and" or "at"."""
        self.list_separators: set[int] = set()
        """The positions of each semicolon or "and"."""
        self.ofs: set[int] = set()
        """The positions of each "of"."""
        self.acronyms: set[int] = set()
        """The numbers of the words that are acronyms, to judge by their case."""
        for section in re.split("[;；]", text):
            for part in parts_of(section):
                for written in part.split():
                    lower = written.lower()
                    if lower in _AND:
                        self.list_separators.add(len(words))
                    if lower in _AND or lower == "at":
                        self.breaks.add(len(words))
                    elif lower in OF:
                        self.ofs.add(len(words))
                    if _ACRONYM.match(written) and not is_all_capitals:
                        self.acronyms.add(len(words))
                    words += words_of(written)
                self.commas.add(min(len(words), _MOST_WORDS))
            self.list_separators.add(len(words))
        self.breaks |= self.commas
        self.words = tuple(words[:_MOST_WORDS])
        self.places = [
            Place(start, end, countries().get(run))
            for start in range(len(self.words))
            for end in range(start + 1, min(start + 4, len(self.words)) + 1)
            if (run := self.words[start:end]) in countries() or run in cities
        ]

    def is_alone(self, place: Place) -> bool:
        """Say whether a place stands between commas with nothing but a postal code or a state's letters."""
        beside = (*self.before(place.start), *self.after(place.end))
        return all(len(word) < 3 or not is_alphabetic(word) for word in beside)

    def is_place(self, start: int, end: int) -> bool:
        """Say whether the run from `start` to `end` is the name of a city or a country."""
        return any(place.start == start and place.end == end for place in self.places)

    def before(self, position: int) -> Words:
        """Return the words from the last comma up to this position."""
        return self.words[max(at for at in self.commas if at <= position) : position]

    def after(self, position: int) -> Words:
        """Return the words from this position up to the next comma."""
        return self.words[position : min(at for at in self.commas if at >= position)]

    def has_city(self, city: Words, start: int, end: int) -> bool:
        """Say whether a city stands outside the run from `start` to `end`, perhaps misspelt or cut short."""
        if self._has(city, start, end):
            return True
        if not city or len(city[0]) < 7:
            return False
        outside = (*self.words[:start], *self.words[end:])
        return any(OSA.distance(word, city[0], score_cutoff=1) <= 1 for word in outside)

    def _has(self, wanted: Words, start: int, end: int) -> bool:
        """Say whether these words occur in a row anywhere outside the run from `start` to `end`."""
        size = len(wanted)
        starts = (at for at in range(len(self.words)) if at + size <= start or at >= end)
        return bool(size) and any(self.words[at : at + size] == wanted for at in starts)
