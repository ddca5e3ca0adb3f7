"""What merging one entity needs to know about the rest of the graph, and which keys it asks about."""

from collections.abc import Iterator

from msgspec import Struct

from scholargraph.model import keys
from scholargraph.model.descriptions import (
    Described,
    Description,
    Grant,
    Organization,
    Override,
    Person,
    Subject,
    Thing,
    Venue,
    Work,
)
from scholargraph.model.matches import Match

WATCH = "?"
"""Before a key in `links`: the entity also depends on whether that work is loaded."""


class Context(Struct):
    """Ask it only about keys that `links` gives for the entity's descriptions.

    Those are the keys whose changes bring the entity up for merging again. An answer about any
    other key would depend on which entities happen to share a batch.
    """

    aliases: dict[str, str] = {}
    apart: set[tuple[str, str]] = set()
    """Pairs of canonical keys that a correction keeps apart, in both orders."""
    loaded: set[str] = set()
    """The watched keys whose works are loaded."""
    is_linking: bool = False
    matches: dict[str, dict[str, list[Match]]] = {}
    """By kind and text."""

    def canonical(self, key: str) -> str:
        return self.aliases.get(key, key)

    def filed_key(self, mention: Described) -> str:
        """Its strongest key, unless a correction has parted that from the source's own id."""
        ids = mention.keys
        if self.apart and (self.canonical(ids[0]), self.canonical(ids[-1])) in self.apart:
            return ids[-1]
        return ids[0]

    def of(self, mention: Described) -> str:
        key = self.filed_key(mention) if self.apart else mention.keys[0]
        return self.aliases.get(key, key)


def nested(description: Description) -> Iterator[Thing]:
    """The identified things that a description other than a work's holds, at any depth."""
    inner: tuple[Thing | None, ...] = ()
    match description:
        case Subject():
            inner = description.broader
        case Venue():
            inner = (description.publisher, description.series)
        case Grant():
            inner = (description.funder, *description.investigators)
        case Person():
            inner = description.last_known_at
    for thing in inner:
        if thing and thing.keys:
            yield thing
            yield from nested(thing)


def links(description: Description) -> list[str]:
    """Every key whose identity can change what this description contributes."""
    match description:
        case Work():
            return _work_links(description)
        case Organization():
            return [*description.parents, *description.listed_under, *description.successors]
        case Override():
            is_link = description.field in ("venue", "publisher") or description.field.startswith("author_")
            return [str(description.value)] if is_link and description.value else []
        case Subject():
            return []  # subjects have no aliases
    return list({key for thing in nested(description) for key in thing.keys})


def _work_links(work: Work) -> list[str]:
    found = set(work.cites)
    for property, key in work.relations:
        found.add(key)
        if property == "kg:preprintOf":
            found.add(WATCH + key)
    for author in work.authors:
        found.update(author.person.keys)
        for institution in author.institutions:
            found.update(institution.keys)
        for text in author.affiliations:
            found.add(keys.named("text", text))
    things = (
        *(work.venue, work.publisher, *work.institutions, *work.funders, *work.grants),
        *[one.person for one in work.contributors],
        *[one.venue for one in work.locations],
    )
    for thing in things:
        if thing:
            found.update(thing.keys)
    return list(found)
