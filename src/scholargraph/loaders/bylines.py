"""Checking a work's author list for an identifier that two different authors share."""

from msgspec.structs import replace

from scholargraph.cleaning.text import same_person_name
from scholargraph.loaders.reading import Reading
from scholargraph.model import keys
from scholargraph.model.descriptions import Authorship


def without_shared_ids(field: str, authors: list[Authorship], reading: Reading) -> tuple[Authorship, ...]:
    """Take away any id that is given to two differently named authors, as in W2106647080."""
    first_name: dict[str, str] = {}
    shared: set[str] = set()
    for author in authors:
        for key in author.person.keys:
            name = author.byline or ""
            if key not in first_name:
                first_name[key] = name
            elif not same_person_name(first_name[key], name):
                shared.add(key)
            elif key == author.person.keys[0]:
                reading.note("noted", field, name, "the same author is listed twice")
    if not shared:
        return tuple(authors)
    for key in sorted(shared):
        reason = "given to differently named authors of this work, so it identifies none of them"
        reading.note("dropped", field, keys.value(key), reason)
    return tuple(_without(author, shared) for author in authors)


def _without(author: Authorship, shared: set[str]) -> Authorship:
    person = author.person
    kept = tuple(key for key in person.keys if key not in shared)
    if kept == person.keys:
        return author
    # The name on a wrongly attached profile is as doubtful as its id.
    return replace(author, person=replace(person, keys=kept, name=author.byline))
