"""Lining up two sources' lists of one work's authors."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from scholargraph.model.descriptions import Authorship
from scholargraph.model.text import fold, same_person_name


def align(first: Sequence[Authorship], second: Sequence[Authorship]) -> dict[int, int]:
    """Positions in the first list, each with its position in the second.

    The evidence is tried from strong to weak, and each pass sees only who is left. All passes go
    through a dictionary, since a list can have thousands of names.
    """
    names = [fold(author.byline or "") for author in first], [fold(author.byline or "") for author in second]
    if names[0] == names[1]:
        return {position: position for position in range(len(first))}
    pairs: dict[int, int] = {}
    left, right = dict.fromkeys(range(len(first))), dict.fromkeys(range(len(second)))

    def pair(i: int, j: int) -> None:
        pairs[i] = j
        del left[i], right[j]

    def match_on(signature: Callable[[int, int], str]) -> None:
        waiting: defaultdict[str, list[int]] = defaultdict(list)
        for j in right:
            waiting[signature(1, j)].append(j)
        for i in list(left):
            if (sign := signature(0, i)) and waiting[sign]:
                pair(i, waiting[sign].pop(0))

    def words(side: int, position: int) -> str:
        return " ".join(sorted(names[side][position].split()))

    def orcid(side: int, position: int) -> str:
        return next(
            (key for key in (first, second)[side][position].person.keys if key.startswith("orcid:")), ""
        )

    # An ORCID iD can hang on the wrong author, so an identical name comes before an iD alone.
    match_on(lambda side, position: orcid(side, position) and orcid(side, position) + words(side, position))
    match_on(words)
    match_on(orcid)

    by_word: defaultdict[str, set[int]] = defaultdict(set)
    for j in right:
        for word in (*names[1][j].split(), names[1][j].replace(" ", "")):
            if len(word) > 1:
                by_word[word].add(j)
    for i in list(left):
        near = {j for word in (*names[0][i].split(), names[0][i].replace(" ", "")) for j in by_word[word]}
        fits = [
            j for j in near if j in right and same_person_name(first[i].byline or "", second[j].byline or "")
        ]
        if i in fits or len(fits) == 1:
            pair(i, i if i in fits else fits[0])

    # Position settles a name that is spelt differently or written in another script.
    if len(first) == len(second):
        for i in list(left):
            if i in right and _could_be_respelt(names[0][i], names[1][i]):
                pair(i, i)
    return pairs


def _could_be_respelt(first: str, second: str) -> bool:
    if not first or not second or first.isascii() != second.isascii():
        return True
    starts = {word[:4] for word in first.split() if len(word) > 2}
    return any(word[:4] in starts for word in second.split())
