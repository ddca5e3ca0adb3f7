"""Crossref's records of funders, journals and members, and its aliased DOIs."""

from scholargraph.loaders.crossref import schema, venues
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.schemas import Redirect, decode
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Organization, Venue


def load_funder(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.FunderRecord, reading)
    key = "doi:" + reading.record.id
    descendants = reading.keys("descendants", raw.descendants, keys.funder_id, "Funder ID")
    replaced = reading.keys("replaces", raw.replaces, keys.funder_id, "Funder ID")
    return [
        Organization(
            (key,),
            **reading.own,
            name=reading.text("name", raw.name),
            is_funder=True,
            other_names=reading.texts("alt-names", raw.alt_names),
            successors=reading.keys("replaced-by", raw.replaced_by, keys.funder_id, "Funder ID"),
        ),
        *(Organization((other,), **reading.aside, parents=(key,)) for other in descendants),
        *(Organization((other,), **reading.aside, successors=(key,)) for other in replaced),
    ]


def load_journal(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.Journal, reading)
    title, publisher = reading.text("title", raw.title), reading.text("publisher", raw.publisher)
    key = venues.issns(raw.issn, reading)[:1] or (keys.named("title", title or "", publisher or ""),)
    return [
        Venue(
            key,
            **reading.own,
            name=title,
            kind="journal",
            publisher=reading.unidentified("publisher", publisher),
        )
    ]


def load_alias(body: bytes, reading: Reading) -> list[Description]:
    """Claim that a DOI is an alias of the one that Crossref redirects it to."""
    prime = reading.key("merge_into_id", decode(body, Redirect, reading).merge_into_id, keys.doi, "DOI")
    reading.alias("doi:" + reading.record.id, prime, claims.ALIASED)
    return []


def load_member(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.Member, reading)
    return [
        Organization(
            ("member:" + reading.record.id,),
            **reading.own,
            name=reading.text("primary-name", raw.primary_name),
            other_names=reading.texts("names", raw.names),
        )
    ]
