"""Which description of a thing is believed first."""

from collections.abc import Iterable
from typing import TypeVar

from scholargraph.model import descriptions
from scholargraph.model.descriptions import Described, Description, Work

D = TypeVar("D", bound=Described)

# An OpenAlex institution record names an organisation better than its funder or publisher twin.
_SOURCES = ("correction", "ror:", "openalex:I", "crossref:", "csl:", "openalex:F", "openalex:")


def ranked(described: Iterable[D]) -> list[D]:
    """Whole records before partial ones; then by source; then the newest; then the lowest id."""
    found = list(described)
    if len(found) > 1:
        # The text of a description is the last resort, for two projections of one undated record.
        is_tied = len({(one.level, one.record) for one in found}) < len(found)
        found.sort(key=lambda one: (len(one.record), one.record, repr(one) if is_tied else ""))
        found.sort(key=lambda one: one.stamp, reverse=True)
        found.sort(key=lambda one: (one.level, _source_rank(one)))
    return found


def ranked_works(described: Iterable[Description]) -> list[Work]:
    """The work's own records."""
    return ranked(one for one in described if isinstance(one, Work) and one.level <= descriptions.PARTIAL)


def _source_rank(described: Described) -> int:
    """A source that is not listed, such as a match by `link`, comes after those that are."""
    name = described.record or described.source + ":"
    return next((rank for rank, start in enumerate(_SOURCES) if name.startswith(start)), len(_SOURCES))
