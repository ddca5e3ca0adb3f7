"""What is compared to find twins: two entities that are one organisation, venue or work."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import msgspec
from msgspec import Struct

from scholargraph.model import keys
from scholargraph.model.joins import ORGANIZATIONS, VENUES, WORKS

# The registrars give no thing two of any of these.
_EXCLUSIVE = ("ror:", "issn:", "isbn:", "doi:", "member:")


class Traits(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """What is known of any entity that may have a twin."""

    key: str
    name: str
    blocks: tuple[int, ...]
    """The blocks in which it is compared with others, one for each of its names.

    It can become a follower only in the first, unless it is an entry.
    """
    schemes: tuple[str, ...]
    """Its `exclusive_schemes`."""


class OrganisationTraits(Traits, frozen=True):
    """An organisation that may have a twin."""

    funded: int
    """How many works name it as their funder."""
    is_publisher: bool
    country: str | None
    listed_under: tuple[str, ...]


class VenueTraits(Traits, frozen=True):
    """A venue that may have a twin."""

    kind: str | None
    publisher: str | None
    publisher_name: str | None


class WorkTraits(Traits, frozen=True):
    """A work that may have a twin. Its text is folded."""

    form: str | None
    """A paper, a book, a thesis and so on, or None if its type does not say."""
    authors: tuple[str, ...]
    year: int
    venue: str | None
    """The key of the venue that published it, which a repository does not."""
    is_in_repository: bool
    place: tuple[str | None, ...]
    """Its volume, issue and first page, and its ids in PubMed, Scopus and Web of Science."""
    title: str
    number: str | None
    venue_names: tuple[str, ...]
    strict_block: int | None
    """The block in which it meets the services' records that may be it. In the others it meets entries."""
    is_entry: bool
    """Whether it has no DOI, and only the user's files or PubMed describe it."""

    @property
    def volume(self) -> str | None:
        return self.place[0]

    @property
    def first_page(self) -> str | None:
        return self.place[2]

    @property
    def database_ids(self) -> tuple[str | None, ...]:
        return self.place[3:]


AnyTraits: TypeAlias = OrganisationTraits | VenueTraits | WorkTraits
KIND_OF = {OrganisationTraits: ORGANIZATIONS, VenueTraits: VENUES, WorkTraits: WORKS}
decode_traits: Callable[[bytes], AnyTraits] = msgspec.msgpack.Decoder(AnyTraits).decode


def block_of(*parts: str) -> int:
    """Return the number of the block of entities that have these texts in common."""
    return int(keys.digest("\n".join(parts))[:15], 16)


def exclusive_schemes(key: str, aliases: list[str]) -> tuple[str, ...]:
    """List the schemes of an entity's identifiers in which its twin can have none."""
    return tuple(start for start in _EXCLUSIVE if any(one.startswith(start) for one in (key, *aliases)))


def clash(first: Traits, second: Traits) -> bool:
    """Say whether both have an identifier in one exclusive scheme, and so cannot be one thing."""
    return not set(first.schemes).isdisjoint(second.schemes)


def contradict(first: Iterable[str | None], second: Iterable[str | None]) -> bool:
    """Say whether two rows of values differ in any place where both have one."""
    return any(ours and theirs and ours != theirs for ours, theirs in zip(first, second, strict=True))


def is_stronger(first: Traits, second: Traits) -> bool:
    return keys.strength(first.key) < keys.strength(second.key)
