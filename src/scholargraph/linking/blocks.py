"""Narrowing a crowded block of works to the few that a reference is worth comparing with.

Thousands of physics papers begin "Search for new physics" and end "with the ATLAS detector".
Comparing each reference with all of them would take quadratic time. The shortlist depends only on
the block and the reference, so whatever would change the block still finds the texts to match again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nsmallest

from scholargraph.linking.candidates import Publication

Feature = tuple[str, ...]

CROWDED = 32
"""The most works of a block that are all compared."""
_POOL, _SHORTLIST = 48, 6


def runs(words: Sequence[str]) -> Iterable[Feature]:
    """Every three words in a row."""
    return zip(words, words[1:], words[2:], strict=False)


def _features(work: Publication) -> frozenset[Feature]:
    placed = [(work.volume, work.page)] if work.volume and work.page else []
    dated = [(work.authors[0], str(work.year))] if work.authors and work.year else []
    title = work.title.split()
    short = [(word,) for word in title] if len(title) < 3 else []
    return frozenset((*runs(title), *short, *placed, *dated))


class CrowdedBlock:
    def __init__(self, works: Iterable[Publication]) -> None:
        self._works = sorted(works, key=lambda work: work.key)
        self._features = list(map(_features, self._works))
        self._having: defaultdict[Feature, set[int]] = defaultdict(set)
        for place, features in enumerate(self._features):
            for feature in features:
                self._having[feature].add(place)

    def shortlist(self, features: set[Feature]) -> list[Publication]:
        """The works that have most in common with a reference, found through its rarest features."""
        shared = sorted(features & self._having.keys(), key=lambda one: (len(self._having[one]), one))
        pool = self._pool([self._having[feature] for feature in shared])

        def distance(place: int) -> tuple[int, int]:
            own = self._features[place]
            return len(own) - 2 * len(own & features), place

        return [self._works[place] for place in nsmallest(_SHORTLIST, pool, key=distance)]

    @staticmethod
    def _pool(rarest_first: list[set[int]]) -> Iterable[int]:
        """The works that have one of the rare features, with those that have all that any can of the rest."""
        pool: set[int] = set()
        narrowed = None
        for having in rarest_first:
            if len(pool) + len(having) <= _POOL:
                pool |= having
            elif narrowed is None:
                narrowed = having
            elif len(narrowed) > _POOL:
                narrowed = narrowed & having or narrowed
            else:
                break
        return pool.union(nsmallest(_POOL, narrowed or ()))
