"""The institutions, funders, sources and subjects that OpenAlex records mention."""

import re
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from scholargraph.cleaning.text import fold
from scholargraph.loaders.openalex import schema
from scholargraph.loaders.reading import Reading, present
from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Organization, Strings, Subject, Venue

SOURCE = "openalex"

_VENUE_KINDS = {
    "journal": "journal",
    "conference": "series",
    "book series": "book series",
    "repository": "repository",
    "ebook platform": "repository",
}
_KINDS_OF_RAW_TYPES = {
    "journal-article": "journal",
    "proceedings-article": "proceedings",
    "book-chapter": "book",
    "posted-content": "repository",
}
# Repositories fill the field with addresses and their own codes.
_NO_VENUE = re.compile(r"(?i)https?:|www\.|(?:instname|reponame|instacron|urn|doi|isbn|issn|oai)\b|[\W\d]+$")
_json = msgspec.json.Encoder().encode
_parse_id = lru_cache(maxsize=65536)(keys.openalex)


def own_id(field: str, raw: str | None, prefixes: str | tuple[str, ...], reading: Reading) -> str | None:
    """Parse an OpenAlex id of the expected kind, so that a stray value cannot join two kinds of thing."""
    key = reading.key(field, raw, _parse_id, "OpenAlex id")
    if key and not key.startswith(prefixes, len("openalex:")):
        reading.note("dropped", field, raw, "the id of another kind of thing")
        return None
    return key


def own_ids(
    field: str, raws: Iterable[str] | None, prefixes: str | tuple[str, ...], reading: Reading
) -> Strings:
    return present(*(own_id(field, raw, prefixes, reading) for raw in raws or ()))


def institution(
    raw: schema.Organization, reading: Reading, grade: int = claims.STATED
) -> Organization | None:
    """Describe an institution, or return None if it has no identifier and so is only affiliation text."""
    return reading.remembered(
        ("institution", _json(raw), grade), lambda alone: _institution(raw, alone, grade)
    )


def _institution(raw: schema.Organization, reading: Reading, grade: int) -> Organization | None:
    key = own_id("institutions.id", raw.id, "I", reading)
    ror = reading.key("institutions.ror", raw.ror, keys.ror, "ROR id")
    if not key and not ror:
        return None
    name = reading.text("institutions.display_name", raw.display_name)
    if key and ror:
        reading.claims.add(Claim(key, ror, grade, fold(name or "")))
    return Organization(
        present(ror, key),
        SOURCE,
        name=name,
        country=reading.country("institutions.country_code", raw.country_code),
        types=present(reading.text("institutions.type", raw.type)),
        parents=tuple(sorted(set(own_ids("institutions.lineage", raw.lineage, "I", reading)) - {key})),
    )


def institutions(
    raws: Iterable[schema.Organization | None] | None, reading: Reading
) -> tuple[Organization, ...]:
    return tuple([found for raw in raws or () if raw and (found := institution(raw, reading))])


def funder(raw: schema.Organization, reading: Reading) -> Organization | None:
    key = own_id("funders.id", raw.id, "F", reading)
    ror = reading.key("funders.ror", raw.ror, keys.ror, "ROR id")
    name = reading.text("funders.display_name", raw.display_name)
    if key:
        under = reading.listed_under(key, ror, name)
        return Organization((key,), SOURCE, name=name, is_funder=True, listed_under=under)
    if ror:
        return Organization((ror,), SOURCE, name=name, is_funder=True)
    return reading.unidentified("funder", name)


def host(raw: schema.Source, reading: Reading) -> Organization | None:
    """Describe the organisation that publishes or hosts a venue."""
    key = own_id(
        "source.host_organization", raw.host_organization or raw.publisher_id, ("P", "I", "F"), reading
    )
    name = reading.text("source.host_organization_name", raw.host_organization_name or raw.publisher)
    return Organization((key,), SOURCE, name=name) if key else reading.unidentified("publisher", name)


def venue(raw: schema.Source | None, reading: Reading, grade: int = claims.STATED) -> Venue | None:
    """Describe what OpenAlex calls a source, and claim that its id and its ISSNs name one venue."""
    if raw is None:
        return None
    return reading.remembered(("venue", _json(raw), grade), lambda alone: _venue(raw, alone, grade))


def _venue(raw: schema.Source, reading: Reading, grade: int) -> Venue | None:
    key = own_id("source.id", raw.id, "S", reading)
    name = reading.text("source.display_name", raw.display_name)
    issn_l = reading.key("source.issn_l", raw.issn_l, keys.issn, "ISSN")
    issns = sorted({*reading.keys("source.issn", raw.issn, keys.issn, "ISSN"), *present(issn_l)})
    if issns:
        reading.together(issns)
        reading.alias(key, issns[0], grade)
    if issn_l:
        reading.mark(issn_l, claims.ISSN_L)
    publisher = host(raw, reading)
    ids = present(*issns[:1], key)
    reading.published_by(ids, publisher)
    if not ids and not name:
        return None
    # Before 2023 a venue had no type of its own, and one with an ISSN was nearly always a journal.
    if raw.type in (None, "publisher"):
        kind = "journal" if issns else None
    else:
        kind = _VENUE_KINDS.get(raw.type, "other")
    return Venue(
        ids or (keys.named("title", name or "", (publisher and publisher.name) or ""),),
        SOURCE,
        name=name,
        kind=kind,
        issn_l=issn_l and keys.value(issn_l),
        publisher=publisher,
        in_doaj=bool(raw.is_in_doaj),
    )


def named_venue(raw: schema.Location, reading: Reading) -> Venue | None:
    """Describe the venue of a location that has no source, from the name that OpenAlex was given for it."""
    name = reading.text("primary_location.raw_source_name", raw.raw_source_name)
    if name and (_NO_VENUE.match(name) or "thesis" in (raw.raw_type or "").lower()):
        reading.note("dropped", "primary_location.raw_source_name", name, "names no journal, book or server")
        return None
    kind = _KINDS_OF_RAW_TYPES.get(raw.raw_type or "")
    return Venue((keys.named("title", name, ""),), SOURCE, name=name, kind=kind) if name else None


def concept(raw: schema.Concept, reading: Reading) -> Subject | None:
    key = "concept", raw.id, raw.display_name, raw.level, raw.wikidata
    return reading.remembered(key, lambda alone: _concept(raw, alone))


def _concept(raw: schema.Concept, reading: Reading) -> Subject | None:
    key = own_id("concepts.id", raw.id, "C", reading)
    if not key:
        return None
    return Subject(
        (key,),
        SOURCE,
        name=reading.text("concepts.display_name", raw.display_name),
        scheme="concepts",
        depth=raw.level,
        wikidata=reading.key("concepts.wikidata", raw.wikidata, keys.wikidata, "Wikidata id"),
    )


def topic(raw: schema.Topic | None, reading: Reading) -> Subject | None:
    if raw is None:
        return None
    key = "topic", _json((raw.id, raw.display_name, raw.subfield, raw.field, raw.domain))
    return reading.remembered(key, lambda alone: _topic(raw, alone))


def _topic(raw: schema.Topic, reading: Reading) -> Subject | None:
    key = own_id("topics.id", raw.id, "T", reading)
    if not key:
        return None
    name = reading.text("topics.display_name", raw.display_name)
    return Subject((key,), SOURCE, name=name, scheme="topics", broader=hierarchy(raw, reading))


def hierarchy(raw: schema.Topic, reading: Reading) -> tuple[Subject, ...]:
    """Return the nearest of a topic's subfield, field and domain, with the others nested above it."""
    above: tuple[Subject, ...] = ()
    for folder, level in (("domains", raw.domain), ("fields", raw.field), ("subfields", raw.subfield)):
        if level is None or level.id is None:
            continue
        written = f"{folder}/{level.id}" if str(level.id).isdigit() else str(level.id)
        if key := own_id("topics." + folder, written, folder, reading):
            name = reading.text("topics." + folder, level.display_name)
            above = (Subject((key,), SOURCE, name=name, scheme="topics", broader=above),)
    return above


def other_terms(work: schema.Work, reading: Reading) -> tuple[Subject, ...]:
    """Describe a work's MeSH descriptors, Sustainable Development Goals and keywords."""
    found: list[tuple[str, str | None, str | None]] = []
    for ui, name in dict.fromkeys((m.descriptor_ui, m.descriptor_name) for m in work.mesh or ()):
        found.append(("mesh", reading.key("mesh.descriptor_ui", ui, _mesh, "MeSH id"), name))
    for goal in work.sustainable_development_goals or ():
        key = reading.key("sustainable_development_goals.id", goal.id, _goal, "goal id")
        found.append(("sdg", key, goal.display_name))
    for word in work.keywords or ():
        if isinstance(word, schema.Keyword):
            found.append(
                ("keywords", own_id("keywords.id", word.id, "keywords/", reading), word.display_name)
            )
    return tuple(
        [
            Subject((key,), SOURCE, name=reading.text(scheme, name), scheme=scheme)
            for scheme, key, name in found
            if key
        ]
    )


def _mesh(raw: str) -> str | None:
    return "mesh:" + raw if re.fullmatch("[A-Z][0-9]+", raw) else None


def _goal(raw: str) -> str | None:
    match = re.fullmatch(r"https?://[a-z.]+/sdgs?/([0-9]{1,2})", raw)
    return "sdg:" + match[1] if match else None
