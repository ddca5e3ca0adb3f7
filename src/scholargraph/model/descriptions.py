"""Descriptions: what one source says about one thing.

They are frozen and hashable, so equal mentions can be counted instead of kept. A work holds the
descriptions of the people and organisations that it mentions. `fields.py` says what an annotation
can declare.
"""

from enum import StrEnum
from typing import Annotated, TypeAlias

from msgspec import Struct

from scholargraph.model.fields import GAP_ONLY, LINK, STATED_WHOLE, Link, Merge
from scholargraph.model.keys import deposit, of_text

# The levels of a description: how much it knows, best first.
CORRECTED = 0  # a correction of the user's
OWN = 1  # the thing's own full record
PARTIAL = 2  # its own record with only some fields, such as a `select=` projection
MENTION = 3  # what another thing's record says of it
ASIDE = 4  # only a link or a flag, such as a notice's word on the work that it retracts

BY_CORRECTION = "correction"
"""The `source` of a description that comes from one of the user's corrections."""

WATCH = "?"
"""The prefix of a linked key for which it also matters whether that work is loaded."""

Strings: TypeAlias = tuple[str, ...]
Names: TypeAlias = Annotated[Strings, Merge.UNION_WITH_FORMER]
"""Other names of a thing. Former ones are still worth finding it by."""


def _text_keys(texts: Strings) -> list[str]:
    """List the keys by which a correction says what these texts mean."""
    return [of_text(text) for text in texts]


def _relation_keys(relations: tuple[tuple[str, str], ...]) -> list[str]:
    """List the targets of some relations, and each watched target again with the `WATCH` prefix."""
    return [key for _, key in relations] + [WATCH + key for key in _watched(relations)]


def _keys_of_originals(originals: Strings) -> list[str]:
    """List each original's key, the same key as watched, and its `deposit` key."""
    return [form for key in originals for form in (key, WATCH + key, deposit(key))]


def _watched(relations: tuple[tuple[str, str], ...]) -> list[str]:
    """List the articles of which these relations make a work the preprint."""
    return [key for property, key in relations if property == "kg:preprintOf"]


def watched_keys(work: "Work") -> list[str]:
    """List the works whose loading changes this one.

    A preprint stops being an output when its article comes, and so does a copy when its original does.
    """
    return [*_watched(work.relations), *work.originals]


class Part(Struct, frozen=True, array_like=True, gc=False):
    """A piece of a description."""


class Described(Part, frozen=True, tag=True, tag_field="class"):
    """What every description has: which thing it is about, and who says so."""

    keys: Strings
    """The keys of the thing, strongest first. The index keeps the description under the first."""
    source: str
    level: int = MENTION
    record: str = ""
    """The name of the record that says this; empty on a mention, which many records may share."""
    stamp: str = ""
    """When the source last changed the record, in a form that sorts by time; empty if that is unknown."""


class Person(Described, frozen=True):
    """An author or other contributor. A person with no keys gets a separate node for each authorship."""

    name: str | None = None
    given: str | None = None
    family: str | None = None
    is_group: bool = False
    other_names: Names = ()
    last_known_at: tuple["Organization", ...] = ()
    suffix: str | None = None


class Organization(Described, frozen=True):
    """An institution, a funder or a publisher."""

    name: str | None = None
    is_funder: Annotated[bool, Merge.ANY] = False
    country: str | None = None
    types: Strings = ()
    parents: Annotated[Strings, LINK] = ()
    listed_under: Annotated[Strings, Merge.UNION, LINK] = ()
    other_names: Names = ()
    city: str | None = None
    homepage: str | None = None
    wikidata: str | None = None
    status: str | None = None
    successors: Annotated[Strings, Merge.UNION, LINK] = ()


class Venue(Described, frozen=True):
    """A journal, book, series or repository in which works appear."""

    name: str | None = None
    kind: str | None = None
    """A key of `types.VENUE_CLASSES`."""
    issn_l: str | None = None
    other_names: Names = ()
    publisher: Organization | None = None
    series: "Venue | None" = None
    doi: str | None = None
    homepage: str | None = None
    wikidata: str | None = None
    in_doaj: Annotated[bool, Merge.ANY] = False


class Grant(Described, frozen=True):
    """An award from a funder."""

    number: str | None = None
    funder: Organization | None = None
    name: str | None = None
    summary: str | None = None
    amount: float | None = None
    currency: str | None = None
    start: str | None = None
    end: str | None = None
    investigators: tuple[Person, ...] = ()


class Subject(Described, frozen=True):
    """A topic, concept, keyword, MeSH descriptor or goal."""

    name: str | None = None
    scheme: str = ""
    """A key of `types.SUBJECT_SCHEMES`."""
    depth: int | None = None
    broader: tuple["Subject", ...] = ()
    wikidata: str | None = None
    definition: str | None = None
    other_names: Names = ()


class Event(Described, frozen=True):
    """A conference."""

    name: str | None = None
    acronym: str | None = None
    place: str | None = None
    start: str | None = None
    end: str | None = None


class License(Described, frozen=True):
    """A well-known licence."""

    name: str | None = None
    spellings: Annotated[Strings, Merge.UNION] = ()
    """The addresses that works give for it."""


class Authorship(Part, frozen=True):
    """One place in a work's author list."""

    person: Person
    byline: str | None = None
    institutions: tuple[Organization, ...] = ()
    affiliations: Annotated[Strings, Link(_text_keys)] = ()
    corresponding: bool = False


class Contributor(Part, frozen=True):
    """An editor, translator, chair or other contributor of a work."""

    role: str
    person: Person


class Location(Part, frozen=True):
    """A further place where a work can be read."""

    venue: Venue | None
    url: str | None
    pdf: str | None
    version: str | None
    license: str | None
    is_open: bool


class Tagging(Part, frozen=True):
    """A subject of a work, with the source's score for it."""

    term: Subject
    score: float | None


class Work(Described, frozen=True):
    """An article, book, dataset, notice or the like."""

    type: str | None = None
    """A key of `types.WORK_TYPES`."""
    source_types: Annotated[Strings, Merge.UNION_WITH_FORMER] = ()
    title: str | None = None
    other_titles: Strings = ()
    abstract: str | None = None
    issued: str | None = None
    print_date: str | None = None
    online_date: str | None = None
    received_date: str | None = None
    accepted_date: str | None = None
    language: str | None = None
    pmid: str | None = None
    isbns: Strings = ()
    venue: Venue | None = None
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None
    number: str | None = None
    publisher: Organization | None = None
    event: Event | None = None
    landing_page: str | None = None
    licenses: Annotated[Strings, Merge.UNION, GAP_ONLY] = ()
    tdm_licenses: Annotated[Strings, Merge.UNION] = ()
    full_texts: Annotated[Strings, Merge.UNION] = ()
    locations: tuple[Location, ...] = ()
    oa_status: str | None = None
    oa_url: str | None = None
    apc_list: int | None = None
    apc_paid: int | None = None
    cited_by: int | None = None
    fwci: float | None = None
    percentile: float | None = None
    yearly_citations: tuple[tuple[int, int], ...] = ()
    cites: Annotated[Strings, Merge.UNION, STATED_WHOLE, GAP_ONLY, LINK] = ()
    reference_texts: Annotated[Strings, Merge.BEST_CURRENT, STATED_WHOLE] = ()
    authors: tuple[Authorship, ...] = ()
    authors_cut: bool = False
    """Whether the source has left out the end of the author list."""
    contributors: tuple[Contributor, ...] = ()
    institutions: tuple[Organization, ...] = ()
    funders: Annotated[tuple[Organization, ...], Merge.UNION, GAP_ONLY] = ()
    grants: Annotated[tuple[Grant, ...], Merge.UNION, GAP_ONLY] = ()
    taggings: tuple[Tagging, ...] = ()
    primary_topic: Subject | None = None
    terms: Annotated[tuple[Subject, ...], Merge.UNION_OF_BEST] = ()
    keywords: Annotated[Strings, Merge.UNION_OF_BEST] = ()
    retracted: Annotated[bool | None, Merge.ANY, STATED_WHOLE] = None
    """Whether it is retracted, or None where the source does not say."""
    retracted_on: str | None = None
    not_output: Annotated[bool, Merge.ANY] = False
    """Whether the source marks it as a notice, front matter or the like, whatever its type."""
    relations: Annotated[tuple[tuple[str, str], ...], Merge.UNION, Link(_relation_keys)] = ()
    """Pairs of a property, such as "cito:retracts", and the key that it points to."""
    license_starts: Annotated[tuple[tuple[str, str], ...], Merge.UNION] = ()
    """Pairs of a licence and the date from which it applies."""
    reference_count: int | None = None
    """How many references it has. A loader gives this only where the record lacks the list itself."""
    author_keywords: Annotated[Strings, Merge.UNION_OF_BEST] = ()
    index_keywords: Annotated[Strings, Merge.UNION_OF_BEST] = ()
    addresses: Annotated[Strings, Link(_text_keys)] = ()
    """The authors' addresses, where the record does not say whose each is."""
    versions: Annotated[Strings, Merge.UNION, LINK] = ()
    """Its `keys.version`. If that is an alias, another version of it counts as the output."""
    originals: Annotated[Strings, Merge.UNION, Link(_keys_of_originals)] = ()
    """The works that count in its place if they are loaded, such as the dataset of which it is a version."""

    @property
    def year(self) -> int | None:
        """The year in which it was issued, or None if it has no date."""
        return int(self.issued[:4]) if self.issued else None


class Override(Described, frozen=True):
    """A correction to one field of a thing."""

    field: str = ""
    value: str | int | float | bool | None = None
    position: int = 0
    """The author whom an `Edit` concerns, or 0 for the whole thing."""


class Edit(StrEnum):
    """The `Override.field`s that concern one link, whose target's key is the value. A thing may have many."""

    ADD_FUNDER = "add funder"
    ADD_INSTITUTION = "add institution"
    REMOVE_FUNDER = "remove funder"
    REMOVE_INSTITUTION = "remove institution"
    SHARE_AUTHOR = "same"  # gives an author who has no identifier a key, which claims can then join
    PART = "different"


EDITS = frozenset(Edit)


LEAVE_OUT = "leave out"
"""The `Override.field` that keeps a thing out of the graph."""

Thing: TypeAlias = Person | Organization | Venue | Grant | Subject | Event | License
Description: TypeAlias = Work | Thing | Override
