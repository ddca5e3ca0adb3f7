"""The fields of Crossref's JSON that we map."""

from msgspec import field

from scholargraph.loaders.schemas import Integer, Number, Schema


class Kebab(Schema, rename="kebab"):
    pass


class Date(Kebab):
    date_parts: list[list[Integer | None]] | None = None


class Identifier(Kebab):
    id: str | None = None
    id_type: str | None = None


class Affiliation(Kebab):
    name: str | None = None
    department: list[str] | None = None
    place: list[str] | None = None
    id: list[Identifier] | None = None


class Contributor(Kebab):
    given: str | None = None
    family: str | None = None
    suffix: str | None = None
    name: str | None = None
    literal: str | None = None
    non_dropping_particle: str | None = None
    orcid: str | None = field(default=None, name="ORCID")
    affiliation: list[Affiliation] | None = None


class AwardInfo(Kebab):
    award_number: list[str] | str | None = None


class Funder(Kebab):
    name: str | None = None
    doi: str | None = field(default=None, name="DOI")
    id: list[Identifier] | None = None
    award: list[str] | None = None
    award_info: list[AwardInfo] | None = None


class Reference(Kebab):
    key: str | None = None
    doi: str | None = field(default=None, name="DOI")
    unstructured: str | None = None
    author: str | None = None
    year: str | None = None
    article_title: str | None = None
    volume_title: str | None = None
    journal_title: str | None = None
    series_title: str | None = None
    edition: str | None = None
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    standard_designator: str | None = None


class Link(Kebab):
    url: str | None = field(default=None, name="URL")
    content_version: str | None = None


class License(Link):
    start: Date | None = None


class Institution(Kebab):
    name: str | None = None


class Resource(Kebab):
    primary: Link | None = None


class Assertion(Kebab):
    name: str | None = None
    value: str | None = None


class Update(Kebab):
    doi: str | None = field(default=None, name="DOI")
    type: str | None = None
    updated: Date | None = None


class Event(Kebab):
    name: str | None = None
    acronym: str | None = None
    location: str | None = None
    start: Date | None = None
    end: Date | None = None


class Amount(Kebab):
    amount: Number | None = None
    currency: str | None = None


class Funding(Kebab):
    funder: Funder | None = None


class ProjectTitle(Kebab):
    title: str | None = None


class ProjectDescription(Kebab):
    description: str | None = None


class Project(Kebab):
    project_title: list[ProjectTitle] | None = None
    project_description: list[ProjectDescription] | None = None
    lead_investigator: list[Contributor] | None = None
    co_lead_investigator: list[Contributor] | None = None
    investigator: list[Contributor] | None = None
    award_amount: Amount | None = None
    award_start: Date | None = None
    award_end: Date | None = None
    funding: list[Funding] | None = None


class Work(Kebab):
    """Where a field is a list or one string, CSL-JSON gives the string."""

    type: str | None = None
    subtype: str | None = None
    title: list[str] | str | None = None
    subtitle: list[str] | str | None = None
    original_title: list[str] | str | None = None
    abstract: str | None = None
    language: str | None = None
    issued: Date | None = None
    published: Date | None = None
    published_print: Date | None = None
    published_online: Date | None = None
    accepted: Date | None = None
    approved: Date | None = None
    assertion: list[Assertion] | None = None
    container_title: list[str] | str | None = None
    short_container_title: list[str] | str | None = None
    container_title_short: str | None = None
    institution: list[Institution] | Institution | None = None
    group_title: str | None = None
    issn: list[str] | str | None = field(default=None, name="ISSN")
    isbn: list[str] | str | None = field(default=None, name="ISBN")
    volume: str | None = None
    issue: str | None = None
    page: str | None = None
    article_number: str | None = None
    publisher: str | None = None
    member: str | int | None = None
    event: Event | str | None = None
    resource: Resource | None = None
    license: list[License] | None = None
    link: list[Link] | None = None
    is_referenced_by_count: Integer | None = None
    reference: list[Reference] | None = None
    references_count: Integer | None = None
    reference_count: Integer | None = None
    author: list[Contributor] | None = None
    editor: list[Contributor] | None = None
    translator: list[Contributor] | None = None
    chair: list[Contributor] | None = None
    funder: list[Funder] | None = None
    subject: list[str] | None = None
    update_to: list[Update] | None = None
    updated_by: list[Update] | None = None
    relation: dict[str, list[Identifier]] | None = None
    award: str | None = None
    project: list[Project] | None = None


class FunderRecord(Kebab):
    name: str | None = None
    alt_names: list[str] | None = None
    descendants: list[str] | None = None
    replaces: list[str] | None = None
    replaced_by: list[str] | None = None


class Journal(Kebab):
    title: str | None = None
    publisher: str | None = None
    issn: list[str] | None = field(default=None, name="ISSN")


class Member(Kebab):
    primary_name: str | None = None
    names: list[str] | None = None


def listed(value: list[str] | str | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []
