"""How strongly two profiles with like names are one person's.

Each weight is in natural logarithms of odds, and two profiles are joined if their sum is above 0.
"""

from itertools import product
from math import log
from typing import NamedTuple

from scholargraph.joining.names import Name, commonness, could_be_one
from scholargraph.joining.profiles import Profile
from scholargraph.joining.rarity import VAGUE, Rarity

W = dict(
    full0=-1.5,
    full1=-3.0,
    full2=-4.5,
    ini0=-4.0,
    ini1=-5.5,
    ini2=-7.0,
    middle=1.5,
    size=0.0,
    vrare=0.1,
    cf0=7.0,
    cf1=6.5,
    cf2=5.5,
    ci0=6.0,
    ci1=4.0,
    ci2=2.5,
    cvar=1.0,
    csize=0.5,
    cmore=0.8,
    inst=3.0,
    addr=6.0,
    addr0=0.3,
    noaddr=-1.0,
    venue=1.5,
    venuecos=1.0,
    title=6.0,
    title0=0.05,
    cite=5.0,
    refs=2.5,
    gap=0.1,
    gap0=5.0,
    crowd=0.2,
)


class Evidence(NamedTuple):
    """The weight of all that speaks for and against a join, and what speaks most for it."""

    weight: float
    method: str


class Judge:
    """Weighs pairs of profiles, by how rare their features are in general and within one block."""

    def __init__(self, rarity: Rarity) -> None:
        self._rarity = rarity

    def weigh(self, first: Profile, second: Profile) -> Evidence | None:
        """Return the evidence for a join, or None if there is none but the name, or the names differ."""
        pairs = list(product(first.given_names, second.given_names))
        if not all(could_be_one(*pair) for pair in pairs):
            return None
        support = {
            "co-authors": self._coauthors(first, second),
            "affiliation": _affiliation(first, second),
            "citations": _citations(first, second),
            "venue": self._venue(first, second),
            "title words": W["title"] * max(0, first.title.cosine(second.title) - W["title0"]),
        }
        method = max(support, key=support.__getitem__)
        if support[method] < 1:
            return None
        return Evidence(
            self._name(pairs)
            + sum(support.values())
            + _years(first, second)
            - W["size"] * self._rarity.commonness * log(min(len(first), len(second))),
            method,
        )

    def _name(self, pairs: list[tuple[tuple[str, ...], tuple[str, ...]]]) -> float:
        is_full = any(ours and theirs and min(len(ours[0]), len(theirs[0])) > 1 for ours, theirs in pairs)
        has_middle = any(len(ours) > 1 and len(theirs) > 1 for ours, theirs in pairs)
        weight = (
            W[f"full{self._rarity.commonness}"]
            if is_full
            else W[f"ini{self._rarity.commonness}"] - W["crowd"] * self._rarity.crowd
        )
        return weight + W["middle"] * has_middle

    def _venue(self, first: Profile, second: Profile) -> float:
        shared = first.venues.shared(second.venues)
        if not shared:
            return 0
        crowding = self._rarity.commonness * log(min(self._rarity.venues[one] for one in shared))
        return max(0, W["venue"] + W["venuecos"] * first.venues.cosine(second.venues) - W["vrare"] * crowding)

    def _coauthors(self, first: Profile, second: Profile) -> float:
        shared = first.coauthors.keys() & second.coauthors.keys()
        if not shared:
            return 0
        # The more co-authors two people have, the likelier it is that they share a name by chance.
        chance = W["csize"] * log(len(first.coauthors) * len(second.coauthors))
        weights = sorted(
            max(
                0,
                *(
                    self._coauthor(*pair) - chance
                    for pair in product(first.coauthors[short], second.coauthors[short])
                ),
            )
            for short in shared
        )
        return weights[-1] + W["cmore"] * sum(weights[-4:-1])

    def _coauthor(self, ours: Name, theirs: Name) -> float:
        if not could_be_one(ours.given, theirs.given):
            return 0
        grade = commonness(ours.surname)
        if ours.is_full and theirs.is_full:
            return W[f"cf{grade}"]
        has_middle = len(ours.given) > 1 and len(theirs.given) > 1
        return (
            W[f"ci{grade}"] + W["middle"] * has_middle - W["cvar"] * log(self._rarity.bearers[ours.surname])
        )


def _affiliation(first: Profile, second: Profile) -> float:
    by_id = W["inst"] * (not first.institutions.isdisjoint(second.institutions))
    if not (first.address and second.address):
        return by_id
    if VAGUE.issuperset(first.address.shared(second.address)):
        return by_id or W["noaddr"]
    return max(by_id, W["addr"] * max(0, first.address.cosine(second.address) - W["addr0"]))


def _citations(first: Profile, second: Profile) -> float:
    cites = not (first.works.isdisjoint(second.references) and second.works.isdisjoint(first.references))
    return W["cite"] * cites + W["refs"] * log(1 + min(len(first.references & second.references), 6))


def _years(first: Profile, second: Profile) -> float:
    if not (first.years and second.years):
        return 0
    gap = max(first.years[0] - second.years[1], second.years[0] - first.years[1])
    return -W["gap"] * max(0, gap - W["gap0"])
