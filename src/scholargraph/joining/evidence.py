"""How strongly two dossiers with like names are one person's.

Each weight is roughly a natural logarithm of odds, and two dossiers are joined if the sum is above 0. The
weights were tuned on one half of each set in benchmarks/people.py.
"""

from itertools import product
from math import log
from typing import NamedTuple

from scholargraph.joining.dossiers import Dossier
from scholargraph.joining.names import Name, commonness, could_be_one
from scholargraph.joining.rarity import VAGUE, Rarity

# These four have a weight for each grade of a surname's `commonness`.
_FULL_NAME = (-1.5, -2.7, -3.3)
_INITIALS = (-3.6, -4.5, -5.0)
_COAUTHOR_IN_FULL = (8.0, 7.5, 7.0)
_COAUTHOR_BY_INITIALS = (6.0, 5.2, 4.3)

_MIDDLE_NAME = 1.5
_INSTITUTION = 3.0
_OTHER_ADDRESS = -2.0
_CITATION = 5.0
_MOST_FOR_TITLES = 4.5  # so that they cannot join the initials of a common surname by themselves
_LEAST_SUPPORT = 1.0  # from the best of the evidence besides the name


class Evidence(NamedTuple):
    """The total weight for and against a join, and the kind of evidence that speaks most for it."""

    weight: float
    method: str


def weigh(first: Dossier, second: Dossier, rarity: Rarity) -> Evidence | None:
    """Return the evidence for a join, or None if the names differ or nothing else speaks for it."""
    if not all(could_be_one(*pair) for pair in product(first.given_names, second.given_names)):
        return None
    support = {
        "co-authors": _coauthors(first, second, rarity),
        "affiliation": _affiliation(first, second),
        "citations": _citations(first, second),
        "venue": _venue(first, second, rarity),
        "title words": _title(first, second),
    }
    method = max(support, key=support.__getitem__)
    if support[method] < _LEAST_SUPPORT:
        return None
    return Evidence(_name(first, second, rarity) + sum(support.values()) + _years(first, second), method)


def _name(first: Dossier, second: Dossier, rarity: Rarity) -> float:
    """Weigh the names alone: a full name counts for more than initials, and a rare surname than a common."""
    pairs = list(product(first.given_names, second.given_names))
    is_full = any(ours and theirs and min(len(ours[0]), len(theirs[0])) > 1 for ours, theirs in pairs)
    weight = _FULL_NAME[rarity.commonness] if is_full else _INITIALS[rarity.commonness] - 0.1 * rarity.crowd
    if any(len(ours) > 1 and len(theirs) > 1 for ours, theirs in pairs):
        weight += _MIDDLE_NAME
    # Two large dossiers of a common name have many chances to look alike, and much to lose.
    return weight - 0.2 * rarity.commonness * log(min(len(first), len(second)))


def _coauthors(first: Dossier, second: Dossier, rarity: Rarity) -> float:
    """Weigh the shared co-authors: the most telling in full, and the next three a little less."""
    shared = first.coauthors.keys() & second.coauthors.keys()
    if not shared:
        return 0
    # The more co-authors two people have, the likelier it is that they share a name by chance.
    chance = 0.33 * log(len(first.coauthors) * len(second.coauthors))
    alike = (product(first.coauthors[short], second.coauthors[short]) for short in shared)
    weights = sorted(max(0, *(_coauthor(*pair, rarity) - chance for pair in pairs)) for pairs in alike)
    return weights[-1] + 0.8 * sum(weights[-4:-1])


def _coauthor(ours: Name, theirs: Name, rarity: Rarity) -> float:
    if not could_be_one(ours.given, theirs.given):
        return 0
    grade = commonness(ours.surname)
    if ours.is_full and theirs.is_full:
        return _COAUTHOR_IN_FULL[grade]
    middle = _MIDDLE_NAME if len(ours.given) > 1 and len(theirs.given) > 1 else 0
    return _COAUTHOR_BY_INITIALS[grade] + middle - 0.5 * log(rarity.bearers[ours.surname])


def _affiliation(first: Dossier, second: Dossier) -> float:
    """Weigh a shared institution, or else how alike the addresses are. Unlike ones count against."""
    by_id = 0 if first.institutions.isdisjoint(second.institutions) else _INSTITUTION
    if not (first.address and second.address):
        return by_id
    if VAGUE.issuperset(first.address.shared(second.address)):
        return by_id or _OTHER_ADDRESS
    return max(by_id, 7 * (first.address.cosine(second.address) - 0.3))


def _citations(first: Dossier, second: Dossier) -> float:
    """Weigh that one cites the other, and that both cite the same works."""
    is_cited = not (first.works.isdisjoint(second.references) and second.works.isdisjoint(first.references))
    coupling = 2.5 * log(1 + min(len(first.references & second.references), 6))
    return _CITATION + coupling if is_cited else coupling


def _venue(first: Dossier, second: Dossier, rarity: Rarity) -> float:
    shared = first.venues.shared(second.venues)
    if not shared:
        return 0
    crowding = rarity.commonness * log(min(rarity.venues[one] for one in shared))
    return max(0, 1.5 + first.venues.cosine(second.venues) - 0.1 * crowding)


def _title(first: Dossier, second: Dossier) -> float:
    most = _MOST_FOR_TITLES if len(first.title.shared(second.title)) > 1 else 0.9 * _LEAST_SUPPORT
    return min(most, 20 * max(0, first.title.cosine(second.title) - 0.05))


def _years(first: Dossier, second: Dossier) -> float:
    """Return the penalty for a gap of more than five years between the two dossiers' works."""
    if not (first.years and second.years):
        return 0
    gap = max(first.years[0] - second.years[1], second.years[0] - first.years[1])
    return -0.1 * max(0, gap - 5)
