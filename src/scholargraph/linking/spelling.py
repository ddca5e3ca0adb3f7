"""The words of registered names that a misspelt word may stand for."""

from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from scholargraph.linking.words import CANONICAL, COMMON

_SHORTEST = 6
"""A shorter word is too often another word, one letter away: "Hunan" and "Henan"."""
_LONG = 10  # letters, from which a word may have two mistakes
_END = 3  # letters, which must be right at one end or the other


def ends_of(word: str) -> tuple[str, ...]:
    """Return a token for each end of a word, at least one of which its misspellings share."""
    return (f"1{word[:_END]}", f"2{word[-_END:]}") if len(word) >= _SHORTEST - 1 and word.isalpha() else ()


class Speller:
    """Knows the words of every name and city. A word that is one of them is never taken for another."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = {*known, *COMMON, *CANONICAL}
        self._with_end: defaultdict[str, list[str]] = defaultdict(list)
        for word in self._known:
            for end in ends_of(word) if len(word) >= _SHORTEST else ():
                self._with_end[end].append(word)
        self._found: dict[str, list[str]] = {}

    def meant_by(self, word: str) -> list[str]:
        """List the known words that differ from an unknown one by a typing mistake.

        The first letter must agree, since it is seldom mistyped: "Dingzhou" is not "Qingzhou".
        """
        if word in self._known:
            return []
        if word not in self._found:
            alike = [
                other for end in ends_of(word) for other in self._with_end.get(end, ()) if other[0] == word[0]
            ]
            most_mistakes = 2 if len(word) >= _LONG else 1
            near = extract(word, alike, scorer=OSA.distance, score_cutoff=most_mistakes, limit=None)
            self._found[word] = sorted({CANONICAL.get(other, other) for other, _, _ in near})
        return self._found[word]
