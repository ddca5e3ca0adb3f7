"""Choosing among one source's records of a thing, before the sources are put together.

A partial record, such as a `select=` projection, is an earlier or later view of what the full
record says. It must not bring back what the source has since withdrawn.
"""

from collections.abc import Sequence
from typing import TypeVar

from scholargraph.model import descriptions
from scholargraph.model.descriptions import Described, Work

D = TypeVar("D", bound=Described)


# A record that has one of these has all of it. So an empty one in a full record is no gap, and a newer
# partial record's replaces it. Other lists are put together from several fields, of which it may lack some.
_STATED_WHOLE = ("cites", "reference_texts", "retracted")


def standing(ranked: Sequence[D], field: str) -> list[D]:
    """The descriptions whose word on a field stands, for a field that gathers from all of them.

    Full records stand, as do mentions and what other records say. A partial record stands if it
    is newer than its source's full records, or fills a gap in them and is not known to be older.
    Of a source's partial records, only the newest that has the field can stand.
    """
    kept, heard = [], set()
    for one in ranked:
        if one.level == descriptions.PARTIAL:
            value = getattr(one, field)
            # A partial record's False may only mean that it lacks the field, except where None says that.
            if one.source in heard or not (value or (value is False and field == "retracted")):
                continue
            heard.add(one.source)
            if any(_overrules(other, one, field) for other in ranked):
                continue
        kept.append(one)
    if field in _STATED_WHOLE:
        replaced = {one.record for one in kept if one.level == descriptions.PARTIAL}
        kept = [one for one in kept if one.level != descriptions.OWN or one.record not in replaced]
    return kept


def retraction_evidence(ranked: Sequence[Work]) -> list[Work]:
    """The descriptions that say whether a work is retracted, and that no later word has replaced."""
    return [one for one in standing(ranked, "retracted") if one.retracted is not None]


def _overrules(full: Described, partial: Described, field: str) -> bool:
    if full.level != descriptions.OWN or full.source != partial.source:
        return False
    if full.stamp and partial.stamp and full.stamp != partial.stamp:
        return full.stamp > partial.stamp
    value = getattr(full, field)
    return value is not None and (value != () or field in _STATED_WHOLE)
