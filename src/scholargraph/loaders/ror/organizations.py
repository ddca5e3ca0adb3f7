"""ROR records, in schema 1 and 2."""

from scholargraph.cleaning.text import fold
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import Schema, decode
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Organization


class _ExternalId(Schema):
    type: str | None = None
    all: list[str] | str | None = None
    preferred: str | None = None


class _Name(Schema):
    value: str | None = None
    label: str | None = None
    types: list[str] | None = None


class _Link(Schema):
    type: str | None = None
    value: str | None = None


class _Place(Schema):
    name: str | None = None
    city: str | None = None
    country_code: str | None = None


class _Location(Schema):
    geonames_details: _Place | None = None


class _Relationship(Schema):
    type: str | None = None
    id: str | None = None
    label: str | None = None


class _Record(Schema):
    types: list[str] | None = None
    status: str | None = None
    relationships: list[_Relationship] | None = None
    external_ids: list[_ExternalId] | dict[str, _ExternalId] | None = None
    links: list[_Link | str] | None = None
    # Schema 2
    names: list[_Name] | None = None
    locations: list[_Location] | None = None
    # Schema 1
    name: str | None = None
    aliases: list[str] | None = None
    acronyms: list[str] | None = None
    labels: list[_Name] | None = None
    country: _Place | None = None
    addresses: list[_Place] | None = None


def load_organization(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, _Record, reading)
    key = "ror:" + reading.record.id
    names = reading.texts("names", _names(raw))
    reading.mark(key, claims.REGISTERED, "|".join(sorted({fold(name) for name in names})))
    funder_id, funder_ids = _external(raw, "fundref")
    reading.alias(reading.key("fundref", funder_id, keys.funder_id, "Funder ID"), key, reading.own_grade)
    wikidata, wikidata_ids = _external(raw, "wikidata")
    place = _place(raw)
    parents = _related(raw, "parent", reading)
    sites = (link if isinstance(link, str) else link.value for link in raw.links or () if _is_website(link))
    own = Organization(
        (key,),
        **reading.own,
        name=names[0] if names else None,
        is_funder=bool(funder_ids),
        country=reading.country("country_code", place.country_code),
        types=tuple(kind.lower() for kind in reading.texts("types", raw.types)),
        parents=tuple(parent.keys[0] for parent in parents),
        other_names=names[1:],
        city=reading.text("city", place.name or place.city),
        homepage=reading.url("links", next(sites, None)),
        wikidata=reading.key(
            "wikidata", wikidata or min(wikidata_ids, default=None), keys.wikidata, "Wikidata id"
        ),
        status=reading.text("status", raw.status),
        successors=tuple(successor.keys[0] for successor in _related(raw, "successor", reading)),
    )
    # The preferred Funder ID is listed too: it stays a node of its own if another record claims it.
    listed = reading.keys("fundref", funder_ids, keys.funder_id, "Funder ID")
    return [
        own,
        *parents,
        *(Organization((other,), **reading.aside, listed_under=(key,)) for other in listed),
    ]


def _names(raw: _Record) -> list[str | None]:
    """List all of an organisation's names, with the display name first."""
    names = sorted(raw.names or (), key=lambda name: "ror_display" not in (name.types or ()))
    labels = (label.label for label in raw.labels or ())
    return [*(name.value for name in names), raw.name, *labels, *(raw.aliases or ()), *(raw.acronyms or ())]


def _external(raw: _Record, kind: str) -> tuple[str | None, tuple[str, ...]]:
    """Return the preferred or sole external id of one kind, and all the ids of that kind."""
    ids = raw.external_ids or []
    entries = ids.items() if isinstance(ids, dict) else ((one.type or "", one) for one in ids)
    for name, entry in entries:
        if name.lower() == kind:
            listed = present(
                *([entry.all] if isinstance(entry.all, str) else entry.all or ()), entry.preferred
            )
            return entry.preferred or (listed[0] if len(set(listed)) == 1 else None), listed
    return None, ()


def _place(raw: _Record) -> _Place:
    if raw.locations and raw.locations[0].geonames_details:
        return raw.locations[0].geonames_details
    return _Place(
        city=raw.addresses[0].city if raw.addresses else None,
        country_code=raw.country.country_code if raw.country else None,
    )


def _is_website(link: _Link | str) -> bool:
    return isinstance(link, str) or link.type == "website"


def _related(raw: _Record, kind: str, reading: Reading) -> list[Organization]:
    return [
        Organization((key,), reading.source, name=reading.text("relationships.label", one.label))
        for one in raw.relationships or ()
        if (one.type or "").lower() == kind
        and (key := reading.key("relationships", one.id, keys.ror, "ROR id"))
    ]
