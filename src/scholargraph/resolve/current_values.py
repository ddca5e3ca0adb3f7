"""Choosing which of one source's records of a thing still hold, before the sources are merged.

A partial record, such as a `select=` projection, is an earlier or later view of what the full record says. It
must not bring back what the source has since withdrawn.
"""

from collections.abc import Sequence
from typing import TypeVar

from scholargraph.model import descriptions
from scholargraph.model.descriptions import Described, Work
from scholargraph.model.fields import Field, fields_of

D = TypeVar("D", bound=Described)


def current_on(field: Field, ranked: Sequence[D]) -> list[D]:
    """Select the descriptions whose value for a field their source has not since replaced.

    Full records are current, as are mentions and what other records say. A partial record is current if it is
    newer than its source's full records, or if it fills a gap in them and is not known to be older. Of a
    source's partial records, only the newest that has the field can be current.
    """
    kept, heard = [], set()
    for one in ranked:
        if one.level == descriptions.PARTIAL:
            value = getattr(one, field.name)
            # A partial record's False may only mean that it lacks the field, unless that is stated whole.
            is_stated = value or (value is False and field.is_stated_whole)
            if one.source in heard or not is_stated:
                continue
            heard.add(one.source)
            if any(_overrules(other, one, field) for other in ranked):
                continue
        kept.append(one)
    if field.is_stated_whole:  # so a newer partial record's value replaces the full record's
        replaced = {one.record for one in kept if one.level == descriptions.PARTIAL}
        kept = [one for one in kept if one.level != descriptions.OWN or one.record not in replaced]
    return kept


def retraction_evidence(ranked: Sequence[Work]) -> list[Work]:
    """Select the descriptions that say whether a work is retracted, and that nothing has replaced."""
    return [one for one in current_on(fields_of(Work)["retracted"], ranked) if one.retracted is not None]


def _overrules(full: Described, partial: Described, field: Field) -> bool:
    """Say whether a full record of the same source replaces a partial record's value for a field."""
    if full.level != descriptions.OWN or full.source != partial.source:
        return False
    if full.stamp and partial.stamp and full.stamp != partial.stamp:
        return full.stamp > partial.stamp
    value = getattr(full, field.name)
    return value is not None and (value != () or field.is_stated_whole)
