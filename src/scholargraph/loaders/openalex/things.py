"""OpenAlex's records of everything but works, and its log of merged ids."""

from msgspec.structs import replace

from scholargraph.loaders.openalex import mentions, parties, schema
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import Redirect, decode
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Organization, Person, Subject, Venue


def _key(reading: Reading) -> str:
    return "openalex:" + reading.record.id


def _wikidata(raw: str | None, reading: Reading) -> str | None:
    return reading.key("wikidata", raw, keys.wikidata, "Wikidata id")


def load_author(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.AuthorRecord, reading)
    orcid = reading.key("orcid", raw.orcid or (raw.ids or schema.Ids()).orcid, keys.orcid, "ORCID iD")
    reading.alias(_key(reading), orcid, reading.own_grade)
    last_known = [*(raw.last_known_institutions or ()), raw.last_known_institution]
    return [
        Person(
            (_key(reading),),
            **reading.own,
            name=reading.text("display_name", raw.display_name),
            other_names=reading.texts("display_name_alternatives", raw.display_name_alternatives),
            last_known_at=mentions.institutions(last_known, reading),
        )
    ]


def _organization(raw: schema.OrganizationRecord, reading: Reading) -> Organization:
    names = (raw.display_name_acronyms, raw.display_name_alternatives, raw.alternate_titles)
    return Organization(
        (_key(reading),),
        **reading.own,
        name=reading.text("display_name", raw.display_name),
        country=reading.country(
            "country_code", raw.country_code or next(iter(raw.country_codes or ()), None)
        ),
        types=present(reading.text("type", raw.type)),
        parents=mentions.own_ids("lineage", raw.lineage, ("I", "P"), reading),
        other_names=reading.texts("alternative names", [name for some in names for name in some or ()]),
        city=reading.text("geo.city", raw.geo.city) if raw.geo else None,
        homepage=reading.url("homepage_url", raw.homepage_url),
        wikidata=_wikidata(raw.ids.wikidata, reading) if raw.ids else None,
    )


def _ror(raw: schema.OrganizationRecord, reading: Reading) -> str | None:
    return reading.key("ror", raw.ror or (raw.ids or schema.Ids()).ror, keys.ror, "ROR id")


def load_institution(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.OrganizationRecord, reading)
    own = _organization(raw, reading)
    itself = schema.Organization(reading.record.id, own.name, _ror(raw, reading))
    mentions.institution(itself, reading, reading.own_grade)
    # The lineage gives bare ids. Associated parents come with their names and ROR ids.
    parents = mentions.institutions(
        (
            schema.Organization(one.id, one.display_name, one.ror)
            for one in raw.associated_institutions or ()
            if one.relationship == "parent"
        ),
        reading,
    )
    return [replace(own, parents=(*own.parents, *(parent.keys[0] for parent in parents))), *parents]


def load_funder(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.OrganizationRecord, reading)
    ids = raw.ids or schema.Ids()
    funder_id = reading.key("ids.doi", ids.doi or str(ids.crossref or ""), keys.funder_id, "Funder ID")
    reading.alias(_key(reading), funder_id, reading.own_grade)
    own = _organization(raw, reading)
    under = reading.listed_under(funder_id or _key(reading), _ror(raw, reading), own.name)
    return [replace(own, is_funder=True, listed_under=under)]


def load_publisher(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.OrganizationRecord, reading)
    own = _organization(raw, reading)
    return [replace(own, listed_under=reading.listed_under(_key(reading), _ror(raw, reading), own.name))]


def load_source(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.SourceRecord, reading)
    return [
        replace(
            mentions.venue(raw, reading, reading.own_grade) or Venue((), reading.source),
            keys=(_key(reading),),
            **reading.own,
            other_names=reading.texts(
                "alternate_titles", [raw.abbreviated_title, *(raw.alternate_titles or ())]
            ),
            homepage=reading.url("homepage_url", raw.homepage_url),
            wikidata=_wikidata(raw.ids.wikidata, reading) if raw.ids else None,
        )
    ]


def load_subject(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.SubjectRecord, reading)
    ancestors = [found for one in raw.ancestors or () if (found := mentions.concept(one, reading))]
    nearest = max((one.depth or 0 for one in ancestors), default=0)
    return [
        Subject(
            (_key(reading),),
            **reading.own,
            name=reading.text("display_name", raw.display_name),
            scheme={"concept": "concepts", "keyword": "keywords"}.get(reading.record.kind, "topics"),
            depth=raw.level,
            broader=mentions.hierarchy(raw, reading)
            or tuple(a for a in ancestors if (a.depth or 0) == nearest),
            wikidata=_wikidata(raw.wikidata or (raw.ids or schema.Ids()).wikidata, reading),
            definition=reading.text("description", raw.description),
            other_names=reading.texts("display_name_alternatives", raw.display_name_alternatives),
        )
    ]


def load_award(body: bytes, reading: Reading) -> list[Description]:
    raw = decode(body, schema.AwardRecord, reading)
    funder = mentions.funder(
        raw.funder or schema.Organization(raw.funder_id, raw.funder_display_name), reading
    )
    grants = parties.award(raw, funder, reading, reading.own_grade)
    if len(grants) != 1:
        return list(grants)
    return [
        replace(
            grants[0],
            keys=(_key(reading),),
            **reading.own,
            summary=reading.text("description", raw.description),
            amount=raw.amount,
            currency=reading.text("currency", raw.currency),
            start=reading.written_date("start_date", raw.start_date),
            end=reading.written_date("end_date", raw.end_date),
        )
    ]


def load_merge(body: bytes, reading: Reading) -> list[Description]:
    """Claim that an id is an alias of the one that OpenAlex merged it into."""
    survivor = decode(body, Redirect, reading).merge_into_id
    key = mentions.own_id("merge_into_id", survivor, reading.record.id[0], reading)
    reading.alias(_key(reading), key, claims.MERGED)
    return []
