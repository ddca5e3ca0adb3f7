"""The people, institutions, funders and publisher that a Crossref record names."""

import re

from scholargraph.loaders import awards
from scholargraph.loaders.bylines import without_shared_ids
from scholargraph.loaders.crossref import schema
from scholargraph.loaders.reading import Reading, present
from scholargraph.model import keys
from scholargraph.model.descriptions import Authorship, Contributor, Grant, Organization, Person

# Some publishers deposit a group as a family name (10.1016/j.gie.2007.03.120).
_GROUP = re.compile(
    r"\S .*\b(?:Group|Consortium|Collaboration|Committee|Investigators|Team|Network|Society)\b"
)


def person(field: str, raw: schema.Contributor, reading: Reading) -> Person:
    """Describe a contributor, who may be a group."""
    given, family = reading.name(field, raw.given), reading.name(field, raw.family)
    if family and raw.non_dropping_particle:
        family = " ".join(present(reading.text(field, raw.non_dropping_particle), family))
    orcid = present(reading.key(field + ".ORCID", raw.orcid, keys.orcid, "ORCID iD"))
    if family and not given and not orcid and _GROUP.search(family):
        return Person((), reading.source, name=family, is_group=True)
    if given or family:
        suffix = reading.text(field, raw.suffix)
        name = " ".join(present(given, family, suffix))
        return Person(orcid, reading.source, name=name, given=given, family=family, suffix=suffix)
    group = reading.name(field, raw.name or raw.literal)
    return Person(orcid, reading.source, name=group, is_group=bool(group) and not orcid)


def authors(work: schema.Work, reading: Reading) -> tuple[Authorship, ...]:
    found = []
    for raw in work.author or ():
        author = person("author", raw, reading)
        institutions = {}
        texts: dict[str, None] = {}
        for affiliation in raw.affiliation or ():
            name = reading.text("author.affiliation", affiliation.name)
            if affiliation.department or affiliation.place:
                parts = (*(affiliation.department or ()), name, *(affiliation.place or ()))
                texts[", ".join(reading.texts("author.affiliation", parts))] = None
            else:
                texts[name or ""] = None
            if ror := _identifier("author.affiliation.id", affiliation.id, "ROR", reading):
                institutions[ror] = Organization((ror,), reading.source, name=name)
        found.append(Authorship(author, author.name, tuple(institutions.values()), present(*texts)))
    return without_shared_ids("author.ORCID", found, reading)


def contributors(work: schema.Work, reading: Reading) -> tuple[Contributor, ...]:
    found = []
    for role, raws in (("editor", work.editor), ("translator", work.translator), ("chair", work.chair)):
        if raws:
            people = [person(role, raw, reading) for raw in raws]
            listed = [Authorship(one, one.name) for one in people if one.name or one.keys]
            found += [Contributor(role, a.person) for a in without_shared_ids(role, listed, reading)]
    return tuple(found)


def publisher(work: schema.Work, reading: Reading) -> Organization | None:
    name = reading.text("publisher", work.publisher)
    if member := reading.key("member", str(work.member or ""), keys.member, "Crossref member id"):
        return Organization((member,), reading.source, name=name)
    return reading.unidentified("publisher", name)


def funder(raw: schema.Funder, reading: Reading) -> Organization | None:
    name = reading.text("funder.name", raw.name)
    ror = _identifier("funder.id", raw.id, "ROR", reading)
    funder_id = reading.key("funder.DOI", raw.doi, keys.funder_id, "Funder ID") or _identifier(
        "funder.id", raw.id, "DOI", reading
    )
    if funder_id:
        if (raw.doi or "").count("10.13039/") > 1:
            reading.note("repaired", "funder.DOI", raw.doi, "the Funder ID's prefix was given twice")
        under = reading.listed_under(funder_id, ror, name)
        return Organization((funder_id,), reading.source, name=name, is_funder=True, listed_under=under)
    if ror:
        return Organization((ror,), reading.source, name=name, is_funder=True)
    return reading.unidentified("funder", name)


def funding(work: schema.Work, reading: Reading) -> tuple[tuple[Organization, ...], tuple[Grant, ...]]:
    """Return a work's funders and its grants."""
    funders, grants = [], []
    for raw in work.funder or ():
        numbers = [
            *(raw.award or ()),
            *(n for i in raw.award_info or () for n in schema.listed(i.award_number)),
        ]
        if agency := funder(raw, reading):
            funders.append(agency)
            for number in dict.fromkeys(numbers):
                grants += awards.grants("funder.award", number, agency, reading)
        elif numbers:
            reading.note("dropped", "funder.award", numbers, "an award whose funder has no name or id")
    return tuple(funders), tuple(grants)


def _identifier(field: str, ids: list[schema.Identifier] | None, kind: str, reading: Reading) -> str | None:
    for raw in ids or ():
        if (raw.id_type or "").upper() == kind:
            if kind == "ROR":
                return reading.key(field, raw.id, keys.ror, "ROR id")
            return reading.key(field, raw.id, keys.funder_id, "Funder ID")
    return None
