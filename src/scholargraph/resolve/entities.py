"""Entities: all that is known about one thing, with the sources' disagreements settled."""

from typing import NamedTuple

from msgspec import Struct

from scholargraph.model.descriptions import Organization, Person, Thing, Work
from scholargraph.model.findings import Finding
from scholargraph.model.matches import Match

NO_SUCH_FIELD = "a correction to a field that it does not have"


class Author(Struct, gc=False):
    """One position in a work's author list."""

    person: Person
    """With no keys, a node of this authorship alone; with no name either, nobody."""
    byline: str | None
    institutions: tuple[Organization, ...]
    affiliations: tuple[str, ...]
    corresponding: bool
    twin: Person | None = None
    """The other source's description of the same person."""


class Conflict(NamedTuple):
    field: str
    crossref: str
    openalex: str


class Mark(NamedTuple):
    """A link that matching made."""

    property: str
    text: str
    match: Match
    position: int = 0
    """Of the author whose affiliation it is."""
    is_new_to_work: bool = True
    """False if a source gives the work this institution anyway."""


class Entity(Struct):
    key: str
    aliases: list[str]
    findings: list[Finding]


class WorkEntity(Entity):
    work: Work
    """Its `authors` are replaced by those below, and its `cites` and `relations` are canonical."""
    is_loaded: bool
    """False for a work that is known only from what others say, such as its retraction."""
    authors: list[Author]
    sources: list[str]
    cited_by: dict[str, int]
    is_output: bool
    conflicts: list[Conflict]
    mentions: list[Thing]
    """What the merged work still mentions. A description that lost the merge makes no node."""
    unlinked: list[tuple[str, str]] = []
    """While linking is on: each kind and text that matching should look at."""
    marks: list[Mark] = []


class ThingEntity(Entity):
    thing: Thing
    is_described: bool
    """False if it is only the subject of a link, such as a Funder ID that ROR lists."""
