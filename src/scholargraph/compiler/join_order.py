"""Choosing, from their estimates alone, the order in which to join patterns."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from scholargraph.planning.estimates import Estimate, are_connected, joined

_TO_HASH, _TO_MAKE = 3, 2  # the work of hashing a row and of making one, where probing with one is 1


class JoinOrder(NamedTuple):
    pairs: list[tuple[int, int]]
    """What to join, in turn. The patterns are numbered from 0, and each result takes the next number."""
    work: float


def join_order(estimates: Sequence[Estimate]) -> JoinOrder:
    """Order some joins greedily: next come the two connected patterns or results with the smallest join."""
    waiting = dict(enumerate(estimates))
    results: dict[tuple[int, int], Estimate] = {}
    pairs: list[tuple[int, int]] = []
    work = 0.0

    def cost(pair: tuple[int, int]) -> tuple[bool, float]:
        return _is_unbounded(waiting[pair[0]], waiting[pair[1]]), results[pair].rows

    while len(waiting) > 1:
        choices = list(combinations(waiting, 2))
        choices = [(a, b) for a, b in choices if are_connected(waiting[a], waiting[b])] or choices
        for one, other in choices:
            if (one, other) not in results:
                results[one, other] = joined(waiting[one], waiting[other])
        best = min(choices, key=cost)
        fewer, more = sorted(waiting.pop(number).rows for number in best)
        work += _TO_HASH * fewer + more + _TO_MAKE * results[best].rows
        waiting[len(estimates) + len(pairs)] = results[best]
        pairs.append(best)
    return JoinOrder(pairs, work)


def _is_unbounded(one: Estimate, other: Estimate) -> bool:
    """Say whether a path would have to start from every node of the graph."""
    if are_connected(one, other):
        return one.is_reflexive and other.is_reflexive
    return one.is_reflexive or other.is_reflexive
