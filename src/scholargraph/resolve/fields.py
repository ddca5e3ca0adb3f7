"""Merging one field by the rule that it declares."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from scholargraph.loaders import registry
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Described
from scholargraph.model.fields import Field, Merge, fields_of
from scholargraph.resolve.current_values import current_on


@cache
def gathering_fields(kind: type) -> list[Field]:
    """List the fields of a class of description that do not simply take the best value."""
    return [field for field in fields_of(kind).values() if field.merge is not Merge.BEST]


def gather(field: Field, ranked: Sequence[Described]) -> Any:
    """Merge one of the `gathering_fields` over a thing's descriptions, which come best first."""
    name = field.name
    if not any(getattr(one, name) for one in ranked):  # as is usual
        return False if field.merge is Merge.ANY else ()
    if field.merge is Merge.UNION_WITH_FORMER:
        return _union(name, ranked)
    if field.merge is Merge.UNION_OF_BEST:
        best = {one.source: one for one in reversed(ranked) if one.level <= descriptions.PARTIAL}
        return _union(name, best.values()) or _first(name, ranked)
    current = current_on(field, ranked)
    if field.is_gap_only and any(registry.only_fills_gaps(one.source) for one in current):
        from_services = [one for one in current if not registry.only_fills_gaps(one.source)]
        return _union(name, from_services) or _first(name, current)
    if field.merge is Merge.ANY:
        return any(getattr(one, name) for one in current)
    if field.merge is Merge.UNION:
        return _union(name, current)
    return _first(name, current)


def _union(name: str, described: Iterable[Described]) -> tuple[Any, ...]:
    return tuple({item: None for one in described for item in getattr(one, name)})


def _first(name: str, described: Iterable[Described]) -> Any:
    return next((value for one in described if (value := getattr(one, name))), ())
