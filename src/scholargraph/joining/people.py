"""Sorting the signatures of one surname and initial into people.

Each signature begins in a dossier of its own, or in the one of its identifier. Dossiers are then joined in
rounds, the surest first, so that a doubtful pair is judged with all that has been learnt of both.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from itertools import combinations
from math import exp

from scholargraph.joining.dossiers import Dossier
from scholargraph.joining.evidence import Evidence, weigh
from scholargraph.joining.rarity import Rarity
from scholargraph.joining.signatures import Signature, decode_signature
from scholargraph.model import keys
from scholargraph.model.matches import Match

Apart = Mapping[str, Set[str]]
"""The keys from which corrections keep each key apart."""

_LEAST_WEIGHTS = (6, 3, 1.5, 0.5, 0, 0, 0, 0)  # in each round
# Where more dossiers than this share a feature, each is compared with only its next few, at linear cost.
_FEW = 8
_NEXT = 3


def match_blocks(batch: tuple[list[list[bytes]], Set[tuple[str, str]]]) -> list[tuple[str, Match]]:
    """Match the encoded signatures of each block, given the pairs that corrections keep apart."""
    blocks, pairs = batch
    apart: defaultdict[str, set[str]] = defaultdict(set)
    for first, second in pairs:
        apart[first].add(second)
    return [found for bodies in blocks for found in match_block(list(map(decode_signature, bodies)), apart)]


def match_block(signatures: list[Signature], apart: Apart) -> Iterator[tuple[str, Match]]:
    """Yield the key of each unidentified author who is joined to another, with a match to their person."""
    block = _Block(signatures, apart)
    for least in _LEAST_WEIGHTS:
        if not block.join_round(least) and not least:
            break
    for dossier in block.dossiers.values():
        unidentified = [keys.author(one.work, one.position) for one in dossier.signatures if not one.person]
        if unidentified and len(dossier) > 1:
            person = dossier.person or min(unidentified)
            for key in unidentified:
                weight, method = block.evidence[key]
                yield key, Match(person, method, round(1 - 0.2 * exp(-weight / 4), 2))


class _Block:
    """The dossiers of one surname and initial, by number, while they are being joined."""

    def __init__(self, signatures: list[Signature], apart: Apart) -> None:
        self._rarity = Rarity(signatures)
        self._apart = apart
        self.dossiers: dict[int, Dossier] = {}
        self.evidence: dict[str, Evidence] = {}
        """The evidence for the first join that each author took part in, by the author's key."""
        self._absorbed_by: dict[int, int] = {}
        self._weighed: dict[tuple[int, int, int, int], Evidence | None] = {}
        of_person: dict[str, Dossier] = {}
        in_order = sorted(signatures, key=lambda one: (one.name.given, one.year or 0, one.work, one.position))
        for number, signature in enumerate(in_order):
            dossier = Dossier(signature, self._rarity)
            if signature.person and of_person.setdefault(signature.person, dossier) is not dossier:
                of_person[signature.person].absorb(dossier)
            else:
                self.dossiers[number] = dossier

    def join_round(self, least: float) -> bool:
        """Join the pairs whose evidence weighs more than `least`, and say whether there were any."""
        weighed = ((self._weigh(*pair), pair) for pair in self._pairs())
        ranked = sorted(
            (-round(found.weight, 6), pair) for found, pair in weighed if found and found.weight > least
        )
        for _, pair in ranked:
            first, second = sorted(map(self._present, pair))
            if first != second and (found := self._weigh(first, second)) and found.weight > least:
                self._join(first, second, found)
        return bool(ranked)

    def _pairs(self) -> set[tuple[int, int]]:
        """Return the pairs of dossiers to weigh: all if there are few, or else those that share a feature."""
        if len(self.dossiers) <= _FEW:
            return set(combinations(self.dossiers, 2))
        having: defaultdict[Hashable, list[int]] = defaultdict(list)
        for number, dossier in self.dossiers.items():
            for feature in dossier.features():
                having[feature].append(number)
        pairs: set[tuple[int, int]] = set()
        for numbers in having.values():
            if len(numbers) > _FEW:
                for step in range(1, _NEXT + 1):
                    pairs.update(zip(numbers, numbers[step:], strict=False))
            elif len(numbers) > 1:
                pairs.update(combinations(numbers, 2))
        return pairs

    def _weigh(self, first: int, second: int) -> Evidence | None:
        """Weigh two dossiers, unless they were weighed before and neither has grown since."""
        ours, theirs = self.dossiers[first], self.dossiers[second]
        state = (first, len(ours), second, len(theirs))
        if state not in self._weighed:
            self._weighed[state] = weigh(ours, theirs, self._rarity) if self._may_join(ours, theirs) else None
        return self._weighed[state]

    def _may_join(self, ours: Dossier, theirs: Dossier) -> bool:
        """Say whether two dossiers could be one person's.

        They cannot if both have an identifier, if they share a work, or if a correction keeps them apart.
        """
        return (
            not (ours.person and theirs.person)
            and ours.works.isdisjoint(theirs.works)
            and not (self._apart and self._are_apart(*sorted((ours, theirs), key=len)))
        )

    def _are_apart(self, smaller: Dossier, larger: Dossier) -> bool:
        return any(other in larger.keys for key in smaller.keys for other in self._apart.get(key, ()))

    def _present(self, number: int) -> int:
        """Return the number of the dossier that now holds the signatures of this one."""
        while number in self._absorbed_by:
            number = self._absorbed_by[number]
        return number

    def _join(self, first: int, second: int, found: Evidence) -> None:
        smaller, larger = sorted((first, second), key=lambda number: len(self.dossiers[number]))
        for dossier in (self.dossiers[smaller], self.dossiers[larger]):
            if len(dossier) == 1:
                self.evidence[keys.author(dossier.signatures[0].work, dossier.signatures[0].position)] = found
        self.dossiers[larger].absorb(self.dossiers.pop(smaller))
        self._absorbed_by[smaller] = larger
