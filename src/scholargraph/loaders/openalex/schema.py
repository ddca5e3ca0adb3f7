"""The fields of OpenAlex's JSON that we map.

A thing's own record and a mention of it share a schema: the mention has fewer fields.
"""

from typing import Any

from scholargraph.loaders.schemas import Integer, Number, Schema


class Ids(Schema):
    doi: str | None = None
    pmid: str | int | None = None
    orcid: str | None = None
    ror: str | None = None
    crossref: str | int | None = None
    wikidata: str | None = None


class Named(Schema):
    id: str | None = None
    display_name: str | None = None


class Geo(Schema):
    city: str | None = None


class Associated(Named):
    ror: str | None = None
    relationship: str | None = None


class Organization(Named):
    ror: str | None = None
    country_code: str | None = None
    type: str | None = None
    lineage: list[str] | None = None


class OrganizationRecord(Organization):
    ids: Ids | None = None
    country_codes: list[str] | None = None
    display_name_acronyms: list[str] | None = None
    display_name_alternatives: list[str] | None = None
    alternate_titles: list[str] | None = None
    associated_institutions: list[Associated] | None = None
    homepage_url: str | None = None
    geo: Geo | None = None


class Author(Named):
    orcid: str | None = None


class AuthorRecord(Author):
    ids: Ids | None = None
    display_name_alternatives: list[str] | None = None
    last_known_institution: Organization | None = None
    last_known_institutions: list[Organization] | None = None


class Source(Named):
    issn_l: str | None = None
    issn: list[str] | None = None
    type: str | None = None
    host_organization: str | None = None
    host_organization_name: str | None = None
    publisher: str | None = None
    publisher_id: str | None = None
    is_in_doaj: bool | None = None


class SourceRecord(Source):
    ids: Ids | None = None
    abbreviated_title: str | None = None
    alternate_titles: list[str] | None = None
    homepage_url: str | None = None


class HostVenue(Source):
    """Before 2023, a source and a location in one."""

    url: str | None = None
    is_oa: bool | None = None
    version: str | None = None
    license: str | None = None


class Location(Schema):
    source: Source | None = None
    landing_page_url: str | None = None
    pdf_url: str | None = None
    is_oa: bool | None = None
    version: str | None = None
    license: str | None = None
    raw_source_name: str | None = None
    raw_type: str | None = None


class Level(Schema):
    """A subfield, field or domain. Early in 2024 its id was a bare number."""

    id: str | int | None = None
    display_name: str | None = None


class Topic(Named):
    score: Number | None = None
    subfield: Level | None = None
    field: Level | None = None
    domain: Level | None = None


class Concept(Named):
    score: Number | None = None
    level: Integer | None = None
    wikidata: str | None = None


class SubjectRecord(Topic):
    ids: Ids | None = None
    level: Integer | None = None
    wikidata: str | None = None
    description: str | None = None
    display_name_alternatives: list[str] | None = None
    ancestors: list[Concept] | None = None


class Keyword(Named):
    keyword: str | None = None


class Mesh(Schema):
    descriptor_ui: str | None = None
    descriptor_name: str | None = None


class Affiliation(Schema):
    raw_affiliation_string: str | None = None


class Authorship(Schema):
    author: Author | None = None
    author_position: str | None = None
    raw_author_name: str | None = None
    raw_orcid: str | None = None
    institutions: list[Organization] | None = None
    affiliations: list[Affiliation] | None = None
    raw_affiliation_string: str | None = None
    raw_affiliation_strings: list[str] | None = None
    is_corresponding: bool | None = None


class OldGrant(Schema):
    funder: str | None = None
    funder_display_name: str | None = None
    award_id: str | None = None


class Award(Named):
    funder_award_id: str | None = None
    funder_id: str | None = None
    funder_display_name: str | None = None
    doi: str | None = None


class AwardRecord(Award):
    funder: Organization | None = None
    description: str | None = None
    amount: Number | None = None
    currency: str | None = None
    start_date: str | None = None
    end_date: str | None = None


class Biblio(Schema):
    volume: str | None = None
    issue: str | None = None
    first_page: str | None = None
    last_page: str | None = None


class OpenAccess(Schema):
    is_oa: bool | None = None
    oa_status: str | None = None
    oa_url: str | None = None


class Apc(Schema):
    value_usd: Number | None = None


class Percentile(Schema):
    value: Number | None = None


class YearCount(Schema):
    year: Integer | None = None
    cited_by_count: Integer | None = None


class Work(Named):
    doi: str | None = None
    ids: Ids | None = None
    title: str | None = None
    type: str | None = None
    language: str | None = None
    publication_year: Integer | None = None
    publication_date: str | None = None
    abstract: str | None = None
    abstract_inverted_index: dict[str, Any] | str | None = None
    primary_location: Location | None = None
    locations: list[Location] | None = None
    host_venue: HostVenue | None = None
    alternate_host_venues: list[HostVenue] | None = None
    biblio: Biblio | None = None
    open_access: OpenAccess | None = None
    apc_list: Apc | None = None
    apc_paid: Apc | None = None
    cited_by_count: Integer | None = None
    fwci: Number | None = None
    citation_normalized_percentile: Percentile | None = None
    counts_by_year: list[YearCount] | None = None
    referenced_works: list[str] | None = None
    referenced_works_count: Integer | None = None
    authorships: list[Authorship] | None = None
    is_authors_truncated: bool | None = None
    institution_assertions: list[Organization] | None = None
    funders: list[Organization] | None = None
    awards: list[Award] | None = None
    grants: list[OldGrant] | None = None
    primary_topic: Topic | None = None
    topics: list[Topic] | None = None
    concepts: list[Concept] | None = None
    keywords: list[Keyword | str] | None = None
    mesh: list[Mesh] | None = None
    sustainable_development_goals: list[Named] | None = None
    is_retracted: bool | None = None
    is_paratext: bool | None = None
