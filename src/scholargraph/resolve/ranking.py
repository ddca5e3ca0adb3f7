"""Which description of a thing is believed first."""

from collections.abc import Iterable
from typing import TypeVar

from scholargraph.loaders import registry
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Described, Description, Work

D = TypeVar("D", bound=Described)


def ranked(described: Iterable[D]) -> list[D]:
    """Sort descriptions best first: by level, then by source, then the newest, then the lowest id."""
    found = list(described)
    if len(found) > 1:
        # The sorts are stable, so the last decides most. The first is needed only for two forms of one
        # undated record, which nothing but their text tells apart.
        is_tied = len({(one.level, one.record) for one in found}) < len(found)
        if is_tied:
            found.sort(key=_fullest_first)
        found.sort(key=lambda one: (len(one.record), one.record))
        found.sort(key=lambda one: one.stamp, reverse=True)
        found.sort(key=lambda one: (one.level, registry.rank_of(one.source, one.record)))
    return found


def _fullest_first(described: Described) -> tuple[int, str]:
    """Return a sort key for tied descriptions, by which the fullest of a file's entries is first."""
    text = repr(described)
    return -len(text) if registry.only_fills_gaps(described.source) else 0, text


def ranked_works(described: Iterable[Description]) -> list[Work]:
    """Select the descriptions from a work's own records, best first."""
    return ranked(one for one in described if isinstance(one, Work) and one.level <= descriptions.PARTIAL)
