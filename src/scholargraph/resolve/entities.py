"""Entities: all that is known about one thing, merged from every source."""

from typing import NamedTuple

from msgspec import Struct

from scholargraph.model.descriptions import Organization, Person, Thing, Work
from scholargraph.model.findings import Finding
from scholargraph.model.matches import Match
from scholargraph.resolve.conflicts import Conflict

NO_SUCH_FIELD = "a correction to a field that it does not have"


class Author(Struct, gc=False):
    """One position in a work's author list."""

    person: Person
    """The author. Without keys they get a node for this authorship alone; without a name too, no node."""
    byline: str | None
    institutions: tuple[Organization, ...]
    affiliations: tuple[str, ...]
    corresponding: bool
    same_person: tuple[Person, ...] = ()
    """The other sources' descriptions of the same person."""
    printed: Person | None = None
    """The description that the byline comes from, which may have the name's parts."""
    is_joined: bool = False
    """Whether they have no identifier, and a match or a correction has made them one with other authors."""


class MatchedLink(NamedTuple):
    """A link that matching made."""

    property: str
    text: str
    match: Match
    position: int = 0
    """The position of the author whose link it is, or 0."""
    is_new_to_work: bool = True
    """Whether the work has this link only through the match. A source may give it to another author."""


class _Marks(Struct, kw_only=True):
    """What corrections and matching did to an entity."""

    corrected_fields: tuple[str, ...] = ()
    matched_links: list[MatchedLink] = []
    different_from: list[tuple[int, str]] = []
    """Pairs of an author's position, or 0 for the entity, and a key that a correction keeps apart from it."""


class Entity(_Marks):
    """A thing under its canonical key, with the findings of its merge."""

    key: str
    aliases: list[str]
    findings: list[Finding]


class WorkEntity(Entity):
    """A merged work."""

    work: Work
    """The merged fields. Its `authors` are empty, and its `cites` and `relations` are canonical."""
    is_loaded: bool
    """Whether it has a record of its own, and is not only known from others, such as its retraction."""
    authors: list[Author]
    sources: list[str]
    cited_by: dict[str, int]
    is_output: bool
    conflicts: list[Conflict]
    mentions: list[Thing]
    """What the merged work still mentions. A description that lost the merge makes no node."""
    unlinked: list[tuple[str, str]] = []
    """The kind and text of each thing that could be matched. It is empty while linking is off."""
    unresolved_references: tuple[str, ...] = ()
    """The OpenAlex and PubMed ids that it cites, and that may be the same works as some of its `cites`."""
    reference_count: int = 0
    """The length of its list of references, or 0 if no source has one."""
    has_pubmed_iri: bool = False
    """Whether a record other than an aggregator's gives its PubMed id, so that PubMed's IRI is an alias."""


class ThingEntity(Entity):
    """A merged person, organisation, venue, grant, subject, event or licence."""

    thing: Thing
    is_described: bool
    """Whether anything is known of it besides its links. A Funder ID that ROR only lists is not described."""
