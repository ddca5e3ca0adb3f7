"""People's names as far as they tell people apart: which could be one person's, and how common they are."""

import re
from functools import lru_cache
from typing import NamedTuple

from scholargraph.cleaning.names import GENERATION, split_initials
from scholargraph.cleaning.text import name_words
from scholargraph.joining.surnames import COMMON_SURNAMES, COMMONEST_SURNAMES
from scholargraph.model.descriptions import Person

_LEFT_OUT = frozenset(
    "jr sr ii iii md phd dr prof van von der den de del della la le di da dos du ter".split()
)
_HYPHENATED = re.compile(r"(?<=\w\w)[-‐‑](?=\w\w)")


class Name(NamedTuple):
    """A name's folded words. The surname is only its last word, since sources split the rest differently."""

    surname: str
    given: tuple[str, ...]

    @property
    def short(self) -> str:
        """The surname and the first initial."""
        return f"{self.surname} {self.given[0][0]}" if self.given else self.surname

    @property
    def is_full(self) -> bool:
        return bool(self.given) and len(self.given[0]) > 1


def name_of(person: Person, byline: str | None) -> Name | None:
    """Read an author's name as one work prints it. A group has none."""
    if person.is_group:
        return None
    if person.family and person.given:
        return _split(person.given, person.family)
    whole = byline or person.name or ""
    without_generation = GENERATION.sub("", whole)
    if " " in without_generation:  # the "II" of "Ivanov II" is two initials
        whole = without_generation
    if parts := split_initials(whole):
        family, initials = parts
        return _split(initials, family)
    family, comma, given = whole.partition(",")
    if comma and not _LEFT_OUT.issuperset(name_words(given)):
        return _split(given, family)
    given, _, family = family.rpartition(" ")
    return _split(given, family)


@lru_cache(maxsize=50_000)
def _split(given: str, family: str) -> Name | None:
    words = name_words(f"{_HYPHENATED.sub('', given)} {family.title()}")  # "Xiao-Ming" is "Xiaoming"
    while len(words) > 2 and words[-1] in ("jr", "sr", "ii", "iii"):
        words.pop()
    if not words:
        return None
    first_names = words[:-1]
    return Name(words[-1], tuple([word for word in first_names if word not in _LEFT_OUT] or first_names))


@lru_cache(maxsize=50_000)
def could_be_one(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Say whether two people's given names could be the same: "J." and "John A." could, but not "J. B."."""
    return "".join(first) == "".join(second) or all(
        ours == theirs or (min(len(ours), len(theirs)) == 1 and ours[0] == theirs[0])
        for ours, theirs in zip(first, second, strict=False)
    )


def commonness(surname: str) -> int:
    """Grade a surname: 2 if very many scholars share it, 1 if many do, and else 0."""
    if surname in COMMONEST_SURNAMES or not surname.isascii():  # a script whose names are not listed
        return 2
    return int(surname in COMMON_SURNAMES)
