"""What a description's field declares in its annotation: how it merges, and whether it is a link.

    cites: Annotated[Strings, Merge.UNION, STATED_WHOLE, LINK] = ()

A field that declares nothing takes the best description's value. A field that holds other
descriptions is a link by its type, and need not say so.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple, get_args, get_type_hints


class Merge(Enum):
    """How the values that several descriptions give for one field become one."""

    BEST = auto()
    """The value of the best description that has one."""
    BEST_CURRENT = auto()
    """The value of the best description that has one, and that its source has not withdrawn."""
    UNION = auto()
    """Every item that a source gives at present."""
    UNION_WITH_FORMER = auto()
    """Every item, even from a record that a newer one contradicts."""
    UNION_OF_BEST = auto()
    """The items of each source's best record. Its other records only fill a gap."""
    ANY = auto()
    """True if any source says so at present."""


STATED_WHOLE = "stated whole"
"""Marks a field that a record gives completely or not at all. Empty in a full record, it means "none"."""


GAP_ONLY = "gap only"
"""Marks a field that the user's files fill only if no service gives it, since they would repeat its items."""


class Link(NamedTuple):
    """Marks a field whose value names other entities. `keys_in` gives their keys."""

    keys_in: Callable[[Any], Iterable[str]]


LINK = Link(tuple)
"""Marks a field whose value is a tuple of keys."""


class Field(NamedTuple):
    """One field of a description, with what it declares."""

    name: str
    merge: Merge
    is_stated_whole: bool
    is_gap_only: bool
    link: Link | None
    types: frozenset[type]
    """Every class that its annotation names."""


@cache
def fields_of(kind: type) -> dict[str, Field]:
    """Read the declarations of a class of description, by field."""
    fields = {}
    for name, annotation in get_type_hints(kind, include_extras=True).items():
        marks = getattr(annotation, "__metadata__", ())
        fields[name] = Field(
            name,
            merge=next((mark for mark in marks if isinstance(mark, Merge)), Merge.BEST),
            is_stated_whole=STATED_WHOLE in marks,
            is_gap_only=GAP_ONLY in marks,
            link=next((mark for mark in marks if isinstance(mark, Link)), None),
            types=_classes_in(annotation),
        )
    return fields


def _classes_in(annotation: object) -> frozenset[type]:
    if arguments := get_args(annotation):
        return frozenset(kind for argument in arguments for kind in _classes_in(argument))
    return frozenset([annotation] if isinstance(annotation, type) else [])
