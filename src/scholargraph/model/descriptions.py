"""Descriptions: what one source says about one thing.

They are frozen and hashable, so equal mentions can be counted instead of kept. A work holds the
descriptions of the people and organisations that it mentions.
"""

from typing import TypeAlias

from msgspec import Struct

# How much a description knows, best first.
CORRECTED = 0
OWN = 1
PARTIAL = 2
MENTION = 3
ASIDE = 4  # only a link or a flag, such as a notice's word on the work that it retracts

Strings: TypeAlias = tuple[str, ...]


class Part(Struct, frozen=True, array_like=True, gc=False):
    """A piece of a description."""


class Described(Part, frozen=True, tag=True, tag_field="class"):
    keys: Strings
    """Strongest first. The description is filed under the first."""
    source: str
    level: int = MENTION
    record: str = ""
    """The name of the record that says this; empty on a mention, which many records may share."""
    stamp: str = ""


class Person(Described, frozen=True):
    """An author. With no keys, a node of that one authorship."""

    name: str | None = None
    given: str | None = None
    family: str | None = None
    is_group: bool = False
    other_names: Strings = ()
    last_known_at: tuple["Organization", ...] = ()


class Organization(Described, frozen=True):
    name: str | None = None
    is_funder: bool = False
    country: str | None = None
    types: Strings = ()
    parents: Strings = ()
    listed_under: Strings = ()
    other_names: Strings = ()
    city: str | None = None
    homepage: str | None = None
    wikidata: str | None = None
    status: str | None = None
    successors: Strings = ()


class Venue(Described, frozen=True):
    name: str | None = None
    kind: str | None = None
    """A key of `types.VENUE_CLASSES`."""
    issn_l: str | None = None
    other_names: Strings = ()
    publisher: Organization | None = None
    series: "Venue | None" = None
    doi: str | None = None
    homepage: str | None = None
    wikidata: str | None = None
    in_doaj: bool = False


class Grant(Described, frozen=True):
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
    name: str | None = None
    scheme: str = ""
    """A key of `types.SUBJECT_SCHEMES`."""
    depth: int | None = None
    broader: tuple["Subject", ...] = ()
    wikidata: str | None = None
    definition: str | None = None
    other_names: Strings = ()


class Event(Described, frozen=True):
    name: str | None = None
    acronym: str | None = None
    place: str | None = None
    start: str | None = None
    end: str | None = None


class Authorship(Part, frozen=True):
    person: Person
    byline: str | None = None
    institutions: tuple[Organization, ...] = ()
    affiliations: Strings = ()
    corresponding: bool = False


class Contribution(Part, frozen=True):
    role: str
    person: Person


class Location(Part, frozen=True):
    venue: Venue | None
    url: str | None
    pdf: str | None
    version: str | None
    license: str | None
    is_open: bool


class Tagging(Part, frozen=True):
    term: Subject
    score: float | None


class Work(Described, frozen=True):
    type: str | None = None
    """A key of `types.WORK_TYPES`."""
    source_types: Strings = ()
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
    licenses: Strings = ()
    tdm_licenses: Strings = ()
    full_texts: Strings = ()
    locations: tuple[Location, ...] = ()
    oa_status: str | None = None
    oa_url: str | None = None
    apc_list: int | None = None
    apc_paid: int | None = None
    cited_by: int | None = None
    fwci: float | None = None
    percentile: float | None = None
    yearly_citations: tuple[tuple[int, int], ...] = ()
    cites: Strings = ()
    reference_texts: Strings = ()
    authors: tuple[Authorship, ...] = ()
    authors_cut: bool = False
    contributors: tuple[Contribution, ...] = ()
    institutions: tuple[Organization, ...] = ()
    funders: tuple[Organization, ...] = ()
    grants: tuple[Grant, ...] = ()
    taggings: tuple[Tagging, ...] = ()
    primary_topic: Subject | None = None
    terms: tuple[Subject, ...] = ()
    keywords: Strings = ()
    retracted: bool | None = None
    """None where the source does not say."""
    retracted_on: str | None = None
    not_output: bool = False
    """The source marks it as a notice, front matter or the like, whatever its type."""
    relations: tuple[tuple[str, str], ...] = ()
    """Each is a property, such as "cito:retracts", and the key that it points to."""


class Override(Described, frozen=True):
    """A correction to one field of a thing."""

    field: str = ""
    value: str | int | float | bool | None = None


LEAVE_OUT = "leave out"
"""The `Override.field` that keeps a thing out of the graph."""

Thing: TypeAlias = Person | Organization | Venue | Grant | Subject | Event
Description: TypeAlias = Work | Thing | Override
