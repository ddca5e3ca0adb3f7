"""Choosing, from their estimates alone, the order in which to join patterns."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from scholargraph.planning.estimates import Estimate, are_connected, joined

_TO_HASH, _TO_MAKE = 3, 2  # a row, beside probing with one


class JoinOrder(NamedTuple):
    pairs: list[tuple[int, int]]
    """What to join, in turn. The patterns are numbered from 0, and each result takes the next number."""
    work: float


def join_order(estimates: Sequence[Estimate]) -> JoinOrder:
    """Join next whichever two connected patterns, or results, give the fewest rows."""
    waiting = dict(enumerate(estimates))
    results: dict[tuple[int, int], Estimate] = {}
    pairs, work = list[tuple[int, int]](), 0.0
    while len(waiting) > 1:
        choices = list(combinations(waiting, 2))
        choices = [pair for pair in choices if are_connected(*map(waiting.__getitem__, pair))] or choices
        for one, other in choices:
            if (one, other) not in results:
                results[one, other] = joined(waiting[one], waiting[other])
        best = min(
            choices, key=lambda pair: (_is_unbounded(*map(waiting.__getitem__, pair)), results[pair].rows)
        )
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
