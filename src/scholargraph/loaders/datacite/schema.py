"""The fields of a DataCite record that we map."""

from scholargraph.loaders.schemas import Integer, Schema


class _Camel(Schema, rename="camel"):
    pass


class NameIdentifier(_Camel):
    name_identifier: str | None = None
    name_identifier_scheme: str | None = None


class Affiliation(_Camel):
    name: str | None = None
    affiliation_identifier: str | None = None
    affiliation_identifier_scheme: str | None = None


class Creator(_Camel):
    name: str | None = None
    name_type: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    contributor_type: str | None = None
    name_identifiers: list[NameIdentifier | str | None] | NameIdentifier | None = None
    affiliation: list[Affiliation | str | None] | Affiliation | str | None = None


class Title(_Camel):
    title: str | None = None
    title_type: str | None = None


class Publisher(_Camel):
    name: str | None = None
    publisher_identifier: str | None = None


class Container(_Camel):
    title: str | None = None
    identifier: str | None = None
    identifier_type: str | None = None
    volume: str | Integer | None = None
    issue: str | Integer | None = None
    first_page: str | Integer | None = None
    last_page: str | Integer | None = None


class Date(_Camel):
    date: str | Integer | None = None
    date_type: str | None = None


class Types(_Camel):
    resource_type_general: str | None = None
    resource_type: str | None = None


class Related(_Camel):
    related_identifier: str | None = None
    related_identifier_type: str | None = None
    relation_type: str | None = None


class Rights(_Camel):
    rights_uri: str | None = None


class Abstract(_Camel):
    description: str | None = None
    description_type: str | None = None


class Keyword(_Camel):
    subject: str | None = None


class Funding(_Camel):
    funder_name: str | None = None
    funder_identifier: str | None = None
    funder_identifier_type: str | None = None
    award_number: str | Integer | None = None
    award_title: str | None = None


class Attributes(_Camel):
    creators: list[Creator] | None = None
    contributors: list[Creator] | None = None
    titles: list[Title] | None = None
    publisher: Publisher | str | None = None
    container: Container | None = None
    publication_year: str | Integer | None = None
    dates: list[Date] | None = None
    language: str | None = None
    types: Types | None = None
    related_identifiers: list[Related] | None = None
    rights_list: list[Rights] | None = None
    descriptions: list[Abstract] | None = None
    subjects: list[Keyword] | None = None
    funding_references: list[Funding] | None = None
    url: str | None = None
    citation_count: Integer | None = None
    created: str | Integer | None = None


class Record(Attributes):
    """A record whose attributes are in a wrapper, as in the API, or bare, as in the data file of 2024."""

    attributes: Attributes | None = None
