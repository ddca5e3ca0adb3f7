"""The authors and the funding of an OpenAlex work."""

from scholargraph.cleaning.text import share_a_name
from scholargraph.loaders import awards
from scholargraph.loaders.bylines import without_shared_ids
from scholargraph.loaders.openalex import mentions, schema
from scholargraph.loaders.openalex.mentions import SOURCE
from scholargraph.loaders.reading import Reading, present
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Authorship, Grant, Organization, Person


def authors(work: schema.Work, reading: Reading) -> tuple[Authorship, ...]:
    """Describe a work's authorships, and claim that each author's id and ORCID iD name one person."""
    found, grades = [], []
    for raw in work.authorships or ():
        author = raw.author or schema.Author()
        key = mentions.own_id("author.id", author.id, "A", reading)
        # What hangs on a placeholder's profile is no more this author's than its id is.
        is_placeholder = bool(author.id) and not key
        profile = (
            None if is_placeholder else reading.key("author.orcid", author.orcid, keys.orcid, "ORCID iD")
        )
        deposited = reading.key("raw_orcid", raw.raw_orcid, keys.orcid, "ORCID iD")
        name = reading.name("author.display_name", author.display_name)
        byline = name
        if raw.raw_author_name and raw.raw_author_name != author.display_name:
            byline = reading.name("raw_author_name", raw.raw_author_name) or name
            if name and byline and not is_placeholder and not share_a_name(name, byline):
                reason = f"OpenAlex takes this author to be {name}, which may be wrong"
                reading.note("noted", "raw_author_name", byline, reason)
        if deposited and profile and deposited != profile:
            reason = "the author's profile has another ORCID iD than the one deposited with the work"
            reading.note("dropped", "author.orcid", author.orcid, reason)
            key, name = None, byline
        person = Person(
            present(deposited or profile, key), SOURCE, name=byline if is_placeholder else name or byline
        )
        institutions, texts = _affiliations(raw, reading)
        found.append(Authorship(person, byline, institutions, texts, bool(raw.is_corresponding)))
        grades.append(claims.STATED if profile else claims.IMPLIED)
    checked = without_shared_ids("authorships.author", found, reading)
    for authorship, grade in zip(checked, grades, strict=True):
        if len(ids := authorship.person.keys) == 2:
            reading.alias(ids[1], ids[0], grade)
    return checked


def _affiliations(
    raw: schema.Authorship, reading: Reading
) -> tuple[tuple[Organization, ...], tuple[str, ...]]:
    written: list[str | None] = [*(raw.raw_affiliation_strings or ())]
    written = written or [one.raw_affiliation_string for one in raw.affiliations or ()]
    written = written or [raw.raw_affiliation_string]
    institutions = []
    for one in raw.institutions or ():
        if institution := mentions.institution(one, reading):
            institutions.append(institution)
        else:
            written.append(one.display_name)
    return tuple(institutions), reading.texts("raw_affiliation_strings", written)


def funding(work: schema.Work, reading: Reading) -> tuple[tuple[Organization, ...], tuple[Grant, ...]]:
    """Return a work's funders and its grants."""
    funders = {found.keys: found for raw in work.funders or () if (found := mentions.funder(raw, reading))}
    older = (
        schema.Award(
            funder_award_id=old.award_id, funder_id=old.funder, funder_display_name=old.funder_display_name
        )
        for old in work.grants or ()
    )
    grants: list[Grant] = []
    for raw in (*(work.awards or ()), *older):
        funder = mentions.funder(schema.Organization(raw.funder_id, raw.funder_display_name), reading)
        if funder:
            funder = funders.setdefault(funder.keys, funder)
        grants += award(raw, funder, reading, claims.STATED)
    return tuple(funders.values()), tuple(grants)


def award(raw: schema.Award, funder: Organization | None, reading: Reading, grade: int) -> list[Grant]:
    """Describe an award as one grant, or as several if its number is really several."""
    key = mentions.own_id("awards.id", raw.id, "G", reading)
    doi = reading.key("awards.doi", raw.doi, keys.doi, "DOI")
    numbers = awards.award_numbers("awards.funder_award_id", raw.funder_award_id, reading)
    if funder and len(numbers) > 1:
        return [
            Grant((awards.award_key(funder, n, reading),), SOURCE, number=n, funder=funder) for n in numbers
        ]
    number = ", ".join(numbers) or None
    ids = present(doi, awards.award_key(funder, number, reading) if funder and number else None, key)
    for weak in ids[1:]:
        reading.alias(weak, ids[0], grade)
    name = reading.text("awards.display_name", raw.display_name)
    return [Grant(ids, SOURCE, number=number, funder=funder, name=name)] if ids else []
