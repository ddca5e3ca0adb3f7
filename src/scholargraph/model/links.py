"""What a description holds and links to, found from the declarations of its fields."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from scholargraph.model.descriptions import (
    EDITS,
    Described,
    Description,
    Event,
    Override,
    Part,
    Subject,
    Thing,
    Work,
)
from scholargraph.model.fields import Field, Link, fields_of

_WITHOUT_ALIASES = (Subject, Event)


def things_in(part: Part) -> list[Thing]:
    """List the identified things that a description mentions itself, without those that they mention."""
    found: list[Thing] = []
    for name in _layout(type(part)).holders:
        if value := getattr(part, name):
            for held in value if type(value) is tuple else (value,):
                if not isinstance(held, Described):
                    found += things_in(held)
                elif held.keys:
                    found.append(held)  # type: ignore[arg-type]  # no field holds a work
    return found


def nested_things(description: Description) -> Iterator[Thing]:
    """Yield the identified things that a thing's description holds, at any depth.

    A work yields none, because only what survives its merge is to have a node.
    """
    if not isinstance(description, Work):
        for thing in things_in(description):
            yield thing
            yield from nested_things(thing)


def linked_keys(description: Description) -> set[str]:
    """Collect every key whose identity can change the triples that this description gives."""
    found: set[str] = set()
    if not isinstance(description, Override):
        _add_links(description, found)
    elif description.value and _is_link(description.field):
        found.add(str(description.value))
    return found


def _is_link(corrected_field: str) -> bool:
    """Say whether the value of a correction to this field is another entity's key."""
    return corrected_field.startswith("author_") or corrected_field in (*EDITS, *_layout(Work).holders)


def _add_links(part: Part, found: set[str]) -> None:
    layout = _layout(type(part))
    for name, link in layout.links:
        if value := getattr(part, name):
            found.update(link.keys_in(value))
    for name in layout.holders_with_aliases:
        if value := getattr(part, name):
            for held in value if type(value) is tuple else (value,):
                if isinstance(held, Described):
                    found.update(held.keys)
                else:
                    _add_links(held, found)


class _Layout(NamedTuple):
    """The fields of one class of description that lead to other entities."""

    links: list[tuple[str, Link]]
    """The fields that declare themselves links."""
    holders: list[str]
    """The fields that hold descriptions, or parts that do."""
    holders_with_aliases: list[str]
    """The `holders` whose things can have aliases, and so can change their canonical key."""


@cache
def _layout(kind: type) -> _Layout:
    fields = fields_of(kind).values()
    return _Layout(
        links=[(field.name, field.link) for field in fields if field.link],
        holders=[field.name for field in fields if _held_by(field)],
        holders_with_aliases=[field.name for field in fields if _held_by(field) - {*_WITHOUT_ALIASES}],
    )


def _held_by(field: Field) -> set[type]:
    """Find the classes of description that a field holds, itself or inside its parts."""
    held: set[type] = set()
    for kind in field.types:
        if issubclass(kind, Described):
            held.add(kind)
        elif issubclass(kind, Part):
            held.update(*map(_held_by, fields_of(kind).values()))
    return held
