"""Sorting the signatures of one surname and initial into people.

Each signature begins as a profile of its own, or in that of its identifier. Profiles are then joined in
rounds, the surest first, so that a doubtful pair is judged with all that has been learnt of both.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from itertools import combinations
from math import exp

from scholargraph.joining.evidence import Evidence, weigh
from scholargraph.joining.profiles import Profile
from scholargraph.joining.rarity import Rarity
from scholargraph.joining.signatures import Signature, decode_signature
from scholargraph.model import keys
from scholargraph.model.matches import Match

Apart = Mapping[str, Set[str]]
"""The keys from which corrections keep each key apart."""

_LEAST_WEIGHTS = (6, 3, 1.5, 0.5, 0, 0, 0, 0)  # in each round
# Where more profiles than this share a feature, each is compared with only its next few, at linear cost.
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
    """Yield the key of each unidentified author who is joined to another, with the person whom they make."""
    block = _Block(signatures, apart)
    for least in _LEAST_WEIGHTS:
        if not block.join_round(least) and not least:
            break
    for profile in block.profiles.values():
        unidentified = [keys.author(one.work, one.position) for one in profile.signatures if not one.person]
        if unidentified and len(profile) > 1:
            person = profile.person or min(unidentified)
            for key in unidentified:
                weight, method = block.evidence[key]
                yield key, Match(person, method, round(1 - 0.2 * exp(-weight / 4), 2))


class _Block:
    def __init__(self, signatures: list[Signature], apart: Apart) -> None:
        self._rarity = Rarity(signatures)
        self._apart = apart
        self.profiles: dict[int, Profile] = {}
        self.evidence: dict[str, Evidence] = {}
        """For each author, that of the first join that they took part in."""
        self._absorbed_by: dict[int, int] = {}
        self._weighed: dict[tuple[int, int, int, int], Evidence | None] = {}
        of_person: dict[str, Profile] = {}
        in_order = sorted(signatures, key=lambda one: (one.name.given, one.year or 0, one.work, one.position))
        for number, signature in enumerate(in_order):
            profile = Profile(signature, self._rarity)
            if signature.person and of_person.setdefault(signature.person, profile) is not profile:
                of_person[signature.person].absorb(profile)
            else:
                self.profiles[number] = profile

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
        if len(self.profiles) <= _FEW:
            return set(combinations(self.profiles, 2))
        having: defaultdict[Hashable, list[int]] = defaultdict(list)
        using: defaultdict[str, list[int]] = defaultdict(list)
        for number, profile in self.profiles.items():
            for feature in profile.strong_features():
                having[feature].append(number)
            for word in profile.words():
                using[word].append(number)
        pairs: set[tuple[int, int]] = set()
        for numbers in (*having.values(), *using.values()):
            if len(numbers) > _FEW:
                pairs.update(
                    pair
                    for step in range(1, _NEXT + 1)
                    for pair in zip(numbers, numbers[step:], strict=False)
                )
            elif len(numbers) > 1:
                pairs.update(combinations(numbers, 2))
        return pairs

    def _weigh(self, first: int, second: int) -> Evidence | None:
        ours, theirs = self.profiles[first], self.profiles[second]
        state = (first, len(ours), second, len(theirs))
        if state not in self._weighed:
            self._weighed[state] = weigh(ours, theirs, self._rarity) if self._may_join(ours, theirs) else None
        return self._weighed[state]

    def _may_join(self, ours: Profile, theirs: Profile) -> bool:
        return (
            not (ours.person and theirs.person)
            and ours.works.isdisjoint(theirs.works)
            and not (self._apart and self._are_apart(*sorted((ours, theirs), key=len)))
        )

    def _are_apart(self, smaller: Profile, larger: Profile) -> bool:
        return any(other in larger.keys for key in smaller.keys for other in self._apart.get(key, ()))

    def _present(self, number: int) -> int:
        while number in self._absorbed_by:
            number = self._absorbed_by[number]
        return number

    def _join(self, first: int, second: int, found: Evidence) -> None:
        smaller, larger = sorted((first, second), key=lambda number: len(self.profiles[number]))
        for profile in (self.profiles[smaller], self.profiles[larger]):
            if len(profile) == 1:
                self.evidence[keys.author(profile.signatures[0].work, profile.signatures[0].position)] = found
        self.profiles[larger].absorb(self.profiles.pop(smaller))
        self._absorbed_by[smaller] = larger
