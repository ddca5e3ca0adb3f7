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
_POOL = 48
_SHORTLIST = 6


def runs(words: Sequence[str]) -> Iterable[Feature]:
    """Yield every three words in a row."""
    return zip(words, words[1:], words[2:], strict=False)


def _features(work: Publication) -> frozenset[Feature]:
    title = work.title.split()
    features = set(runs(title))
    if len(title) < 3:
        features.update((word,) for word in title)
    if work.volume and work.page:
        features.add((work.volume, work.page))
    if work.authors and work.year:
        features.add((work.authors[0], str(work.year)))
    return frozenset(features)


class CrowdedBlock:
    """The works that share one blocking key, with an inverted index of their features."""

    def __init__(self, works: Iterable[Publication]) -> None:
        self._works = sorted(works, key=lambda work: work.key)
        self._features = list(map(_features, self._works))
        self._postings: defaultdict[Feature, set[int]] = defaultdict(set)
        for position, features in enumerate(self._features):
            for feature in features:
                self._postings[feature].add(position)

    def shortlist(self, features: set[Feature]) -> list[Publication]:
        """List the works that have most in common with a reference, found through its rarest features."""
        shared = sorted(features & self._postings.keys(), key=lambda one: (len(self._postings[one]), one))
        pool = self._pool([self._postings[feature] for feature in shared])

        def distance(position: int) -> tuple[int, int]:
            own = self._features[position]
            return len(own) - 2 * len(own & features), position

        return [self._works[position] for position in nsmallest(_SHORTLIST, pool, key=distance)]

    @staticmethod
    def _pool(rarest_first: list[set[int]]) -> Iterable[int]:
        """Return the positions of the works that are worth ranking, from each shared feature's postings.

        They are the union of the rare features' postings, and some of the intersection of the others'. A
        feature that would empty that intersection is skipped.
        """
        pool: set[int] = set()
        narrowed = None
        for postings in rarest_first:
            if len(pool) + len(postings) <= _POOL:
                pool |= postings
            elif narrowed is None:
                narrowed = postings
            elif len(narrowed) > _POOL:
                if in_both := narrowed & postings:
                    narrowed = in_both
            else:
                break
        return pool.union(nsmallest(_POOL, narrowed or ()))
