"""The people, institutions, funders and publisher that a DataCite record names."""

import re
from typing import TypeVar

from msgspec.structs import replace

from scholargraph.cleaning.addresses import without_emails
from scholargraph.cleaning.names import is_body
from scholargraph.loaders import awards
from scholargraph.loaders.bylines import without_shared_ids
from scholargraph.loaders.datacite import schema
from scholargraph.loaders.entries.names import read_name
from scholargraph.loaders.reading import Reading, present
from scholargraph.model import keys
from scholargraph.model.descriptions import Authorship, Contributor, Grant, Organization, Person

_ROLES = {"Editor": "editor", "Translator": "translator"}
_NOT_PEOPLE = ("HostingInstitution", "Distributor", "RegistrationAgency", "RegistrationAuthority", "Sponsor")
_UNKNOWN = re.compile(r"\(:(?:unav|unkn|unas|unap|unal|none|null|tba|etal|unac)\)")  # DataCite's codes

T = TypeVar("T")


def known(text: str | None) -> str | None:
    return None if text and _UNKNOWN.match(text) else text


def _listed(value: list[T | None] | T | None) -> list[T]:
    return [one for one in (value if isinstance(value, list) else [value]) if one]


def _identifier(raw: schema.Creator, scheme: str) -> str | None:
    given: list[schema.NameIdentifier | str] = _listed(raw.name_identifiers)
    for one in given:
        id, named = (one, None) if isinstance(one, str) else (one.name_identifier, one.name_identifier_scheme)
        if id and ((named or "").lower() == scheme or f"{scheme}.org/" in id.lower()):
            return id
    return None


def _person(field: str, raw: schema.Creator, reading: Reading) -> Person:
    orcid = present(
        reading.key(f"{field}.nameIdentifiers", _identifier(raw, "orcid"), keys.orcid, "ORCID iD")
    )
    whole = reading.name(field, without_emails(known(raw.name) or ""))
    given, family = reading.name(field, raw.given_name), reading.name(field, raw.family_name)
    if not (given and family):
        whole = whole or family or given
        name = read_name(whole or "")
        # `nameType` is often missing or wrong.
        is_group = raw.name_type == "Organizational" or name.is_group or is_body(whole or "")
        if not whole or (is_group and not orcid):
            return Person(orcid, reading.source, name=whole, is_group=bool(whole))
        given, family = name.given or None, name.family
    return Person(orcid, reading.source, name=" ".join(present(given, family)), given=given, family=family)


def authors(record: schema.Attributes, reading: Reading) -> tuple[Authorship, ...]:
    found = []
    for raw in record.creators or ():
        person, texts, institutions = _person("creators", raw, reading), [], {}
        if ror := reading.key("creators.nameIdentifiers", _identifier(raw, "ror"), keys.ror, "ROR id"):
            institutions[ror] = Organization(
                (ror,), reading.source, name=person.name if person.is_group else None
            )
        given: list[schema.Affiliation | str] = _listed(raw.affiliation)
        for one in given:
            one = schema.Affiliation(one) if isinstance(one, str) else one
            texts.append(name := reading.text("creators.affiliation", without_emails(known(one.name) or "")))
            id = one.affiliation_identifier or ""
            is_ror = (one.affiliation_identifier_scheme or "").upper() == "ROR" or "ror.org" in id
            if is_ror and (ror := reading.key("creators.affiliation", id, keys.ror, "ROR id")):
                institutions[ror] = Organization((ror,), reading.source, name=name)
        found.append(
            Authorship(
                person, person.name, tuple(institutions.values()), tuple(dict.fromkeys(present(*texts)))
            )
        )
    return without_shared_ids("creators.nameIdentifiers", found, reading)


def contributors(record: schema.Attributes, reading: Reading) -> tuple[Contributor, ...]:
    """Describe the editors, translators and other contributors, who are not authors."""
    found = (
        Contributor(
            _ROLES.get(raw.contributor_type or "", "contributor"), _person("contributors", raw, reading)
        )
        for raw in record.contributors or ()
        if raw.contributor_type not in _NOT_PEOPLE
    )
    return tuple(dict.fromkeys(one for one in found if one.person.name or one.person.keys))


def publisher(record: schema.Attributes, reading: Reading) -> Organization | None:
    raw = (
        record.publisher
        if isinstance(record.publisher, schema.Publisher)
        else schema.Publisher(record.publisher)
    )
    name = reading.text("publisher", without_emails(known(raw.name) or ""))
    if ror := keys.ror(raw.publisher_identifier or ""):
        return Organization((ror,), reading.source, name=name)
    return reading.unidentified("publisher", name)


def funding(
    record: schema.Attributes, reading: Reading
) -> tuple[tuple[Organization, ...], tuple[Grant, ...]]:
    funders, grants = [], []
    for raw in record.funding_references or ():
        number = known(str(raw.award_number or ""))
        if funder := _funder(raw, reading):
            funders.append(funder)
            title = reading.text("fundingReferences.awardTitle", raw.award_title)
            found = awards.grants("fundingReferences.awardNumber", number, funder, reading)
            grants += [replace(grant, name=title) for grant in found]
        elif number:
            reading.note(
                "dropped", "fundingReferences.awardNumber", number, "an award whose funder has no name or id"
            )
    return tuple(dict.fromkeys(funders)), tuple(dict.fromkeys(grants))


def _funder(raw: schema.Funding, reading: Reading) -> Organization | None:
    name, id = (
        reading.text("fundingReferences.funderName", known(raw.funder_name)),
        raw.funder_identifier or "",
    )
    kind, key = (raw.funder_identifier_type or "").lower(), None
    if kind == "ror" or "ror.org" in id:
        key = reading.key("fundingReferences.funderIdentifier", id, keys.ror, "ROR id")
    elif "10.13039" in id or (kind == "crossref funder id" and id.isdigit()):
        key = reading.key("fundingReferences.funderIdentifier", id, keys.funder_id, "Funder ID")
    return (
        Organization((key,), reading.source, name=name, is_funder=True)
        if key
        else reading.unidentified("funder", name)
    )
