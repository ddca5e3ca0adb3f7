"""Lining up two sources' lists of one work's authors."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from scholargraph.cleaning.text import fold, name_words, same_name_words
from scholargraph.model.descriptions import Authorship


def align(first: Sequence[Authorship], second: Sequence[Authorship]) -> dict[int, int]:
    """Map each position in the first list to the same author's position in the second.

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

    def match_on(feature: Callable[[int, int], str]) -> None:
        """Pair, in order, the authors who have the same value of a feature. An empty value pairs nobody."""
        waiting: defaultdict[str, deque[int]] = defaultdict(deque)
        for j in right:
            waiting[feature(1, j)].append(j)
        for i in list(left):
            value = feature(0, i)
            if value and waiting[value]:
                pair(i, waiting[value].popleft())

    def words(side: int, position: int) -> str:
        return " ".join(sorted(names[side][position].split()))

    def orcid(side: int, position: int) -> str:
        person = (first, second)[side][position].person
        return next((key for key in person.keys if key.startswith("orcid:")), "")

    def orcid_and_words(side: int, position: int) -> str:
        id = orcid(side, position)
        return id + words(side, position) if id else ""

    # An ORCID iD can hang on the wrong author, so an identical name comes before an iD alone.
    match_on(orcid_and_words)
    match_on(words)
    match_on(orcid)

    unpaired = _Names((j, second[j].byline or "") for j in right)
    for i in list(left):
        if (j := unpaired.take_fit(first[i].byline or "", i)) is not None:
            pair(i, j)

    # Position decides a name that is spelt differently or written in another script.
    if len(first) == len(second):
        for i in list(left):
            if i in right and _could_be_respelt(names[0][i], names[1][i]):
                pair(i, i)
    return pairs


class _Names:
    """The names of a list that are still unpaired, in blocks by word and then by initials.

    Two forms of one name share a word, and the initials of one are among the other's. So a
    thousand authors named Wang are not each compared with all the others.
    """

    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._words = {position: name_words(name) for position, name in names}
        self._blocks: defaultdict[str, defaultdict[frozenset[str], set[int]]]
        self._blocks = defaultdict(lambda: defaultdict(set))
        self._run_together: defaultdict[str, set[int]] = defaultdict(set)
        for position, words in self._words.items():
            for block in self._holding(words):
                block.add(position)

    def take_fit(self, name: str, position: int) -> int | None:
        """Remove the name that is another form of `name`, and return its position, or None if none is.

        The name at `position` is tried first. Any other must be the only one that fits.
        """
        words = name_words(name)
        if len("".join(words)) < 2:
            return None
        if position not in self._words or not same_name_words(words, self._words[position]):
            fits = list(islice(self._fits(words), 2))
            if len(fits) != 1:
                return None
            (position,) = fits
        for block in self._holding(self._words.pop(position)):
            block.discard(position)
        return position

    def _holding(self, words: list[str]) -> list[set[int]]:
        """List the blocks that a name of these words belongs in."""
        initials = _initials(words)
        by_word = [self._blocks[word][initials] for word in words if len(word) > 1]
        return [self._run_together["".join(words)], *by_word]

    def _fits(self, words: list[str]) -> Iterator[int]:
        """Yield the position of each unpaired name that could be a form of this one."""
        initials, seen = _initials(words), set()
        blocks = [self._run_together["".join(words)]]
        for word in words:
            by_initials = self._blocks[word]
            blocks += [
                block for theirs, block in by_initials.items() if theirs <= initials or theirs >= initials
            ]
        for position in (position for block in blocks for position in block):
            if position not in seen:
                seen.add(position)
                if same_name_words(words, self._words[position]):
                    yield position


def _initials(words: list[str]) -> frozenset[str]:
    return frozenset(word[0] for word in words)


def _could_be_respelt(first: str, second: str) -> bool:
    """Say whether two folded names share the start of a word, or cannot be compared at all."""
    if not first or not second or first.isascii() != second.isascii():
        return True
    starts = {word[:4] for word in first.split() if len(word) > 2}
    return any(word[:4] in starts for word in second.split())
