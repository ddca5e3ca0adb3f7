"""A Crossref work record, or its CSL-JSON twin, as descriptions."""

import re
from collections.abc import Sequence

from scholargraph.cleaning.text import join_title
from scholargraph.cleaning.urls import web_iri
from scholargraph.loaders import awards
from scholargraph.loaders.crossref import parties, relations, schema, venues
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import decode
from scholargraph.model import keys
from scholargraph.model.descriptions import Description, Event, Grant, Strings, Work
from scholargraph.model.types import SERIAL_TYPES

CSL_TYPES = {
    "article-journal": "journal-article",
    "article": "posted-content",
    "chapter": "book-chapter",
    "paper-conference": "proceedings-article",
    "thesis": "dissertation",
    "entry": "reference-entry",
    "entry-dictionary": "reference-entry",
    "entry-encyclopedia": "reference-entry",
    "periodical": "journal",
    "review": "peer-review",
    "manuscript": "posted-content",
    "document": "other",
}
_PAGE_RANGE = re.compile(r"([^-–—,\s]+) ?[-–—]+ ?([^-–—,\s]+)")


def load_work(body: bytes, reading: Reading) -> list[Description]:
    """Describe a work, and the other works that its record says something about.

    A record of a grant, a journal or a series gives that instead.
    """
    raw = decode(body, schema.Work, reading)
    doi = "doi:" + reading.record.id
    type = CSL_TYPES.get(raw.type or "", raw.type)
    if type == "grant":
        return [_grant(raw, doi, reading)]
    publisher = parties.publisher(raw, reading)
    if type in SERIAL_TYPES:
        return [venues.serial(raw, doi, SERIAL_TYPES[type], publisher, reading)]

    isbns = venues.isbns(raw, reading)
    if type in venues.BOOKS:
        for isbn in isbns:
            reading.alias(isbn, doi, reading.own_grade)
    titles = reading.texts("title", schema.listed(raw.title))
    subtitles = reading.texts("subtitle", schema.listed(raw.subtitle))
    first_page, last_page = _pages(reading.text("page", raw.page))
    cites, reference_texts = relations.references(raw, doi, reading)
    related = relations.relations(raw, doi, reading)
    funders, grants = parties.funding(raw, reading)
    source_type = reading.text("type", raw.type)
    work = Work(
        (doi,),
        **reading.own,
        type=_type(type, raw.subtype, reading),
        source_types=(f"{reading.source}:{source_type}",) if source_type else (),
        title=join_title(titles[0] if titles else None, subtitles[0] if subtitles else None),
        other_titles=(*titles[1:], *reading.texts("original-title", schema.listed(raw.original_title))),
        abstract=reading.text("abstract", raw.abstract),
        issued=_issued(raw, reading),
        print_date=_date("published-print", raw.published_print, reading),
        online_date=_date("published-online", raw.published_online, reading),
        received_date=_asserted_date(raw, "received", reading),
        accepted_date=_date("accepted", raw.accepted, reading) or _asserted_date(raw, "accepted", reading),
        language=reading.language(raw.language),
        isbns=tuple(map(keys.value, isbns)) if type in venues.BOOKS else (),
        venue=venues.venue(raw, type, isbns, publisher, reading),
        volume=reading.text("volume", raw.volume),
        issue=reading.text("issue", raw.issue),
        first_page=first_page,
        last_page=last_page,
        number=reading.text("article-number", raw.article_number),
        publisher=publisher,
        event=_event(raw.event, reading),
        landing_page=reading.url("resource", raw.resource.primary.url)
        if raw.resource and raw.resource.primary
        else None,
        licenses=_urls(
            "license", [one for one in raw.license or () if one.content_version != "tdm"], reading
        ),
        tdm_licenses=_urls(
            "license", [one for one in raw.license or () if one.content_version == "tdm"], reading
        ),
        license_starts=_license_starts(raw, reading),
        full_texts=_urls("link", raw.link, reading),
        cited_by=raw.is_referenced_by_count,
        cites=cites,
        reference_texts=reference_texts,
        reference_count=None if cites or reference_texts else _stated_count(raw),
        authors=parties.authors(raw, reading),
        contributors=parties.contributors(raw, reading),
        funders=funders,
        grants=grants,
        keywords=reading.texts("subject", raw.subject),
        retracted=related.retracted or (False if reading.is_full else None),
        retracted_on=related.retracted_on,
        not_output=related.is_notice,
        relations=related.outgoing,
    )
    return [work, *related.asides]


def _type(type: str | None, subtype: str | None, reading: Reading) -> str | None:
    if type == "posted-content" and subtype not in (None, "preprint"):
        return "other"
    return reading.work_type(type)


def _date(field: str, raw: schema.Date | None, reading: Reading) -> str | None:
    return reading.date(field, raw.date_parts[0]) if raw and raw.date_parts else None


def _issued(work: schema.Work, reading: Reading) -> str | None:
    """Read the date of publication. A thesis, and sometimes a standard, has only that of its approval."""
    issued = work.issued or work.published
    is_empty = not (issued and issued.date_parts and any(issued.date_parts[0]))
    if is_empty and (approved := _date("approved", work.approved, reading)):
        return approved
    return _date("issued", issued, reading)


def _stated_count(work: schema.Work) -> int | None:
    """Read how many references a work has. Crossref's 0 only says that none were deposited."""
    return max(0, work.references_count or work.reference_count or 0) or None


def _license_starts(work: schema.Work, reading: Reading) -> tuple[tuple[str, str], ...]:
    """Pair each licence to read the work with its start. One with no start applies from the first."""
    starts = (
        (web_iri(one.url), _date("license.start", one.start, reading))
        for one in work.license or ()
        if one.url and one.content_version != "tdm"
    )
    return tuple({(url, start or "0000"): None for url, start in starts if url})


def _asserted_date(work: schema.Work, name: str, reading: Reading) -> str | None:
    for assertion in work.assertion or ():
        if (assertion.name or "").lower() in (name, f"date_{name}"):
            return reading.written_date(f"assertion.{name}", assertion.value)
    return None


def _pages(page: str | None) -> tuple[str | None, str | None]:
    match = _PAGE_RANGE.fullmatch(page or "")
    return (match[1], match[2]) if match else (page, None)


def _urls(field: str, raws: Sequence[schema.Link] | None, reading: Reading) -> Strings:
    if not raws:
        return ()
    return present(*(reading.url(field, url) for url in dict.fromkeys(raw.url for raw in raws)))


def _event(raw: schema.Event | str | None, reading: Reading) -> Event | None:
    if isinstance(raw, str):
        raw = schema.Event(name=raw)
    name = reading.text("event.name", raw.name) if raw else None
    if not raw or not name:
        return None
    start, end = _date("event.start", raw.start, reading), _date("event.end", raw.end, reading)
    return Event(
        (keys.named("event", name, (start or "")[:4]),),  # some conferences keep one name every year
        reading.source,
        name=name,
        acronym=reading.text("event.acronym", raw.acronym),
        place=reading.text("event.location", raw.location),
        start=start,
        end=end,
    )


def _grant(raw: schema.Work, doi: str, reading: Reading) -> Grant:
    project = raw.project[0] if raw.project else schema.Project()
    named = [*(funding.funder for funding in project.funding or ()), *(raw.funder or ())]
    funders = [funder for one in named if one and (funder := parties.funder(one, reading))]
    number = reading.text("award", raw.award)
    if number:
        for funder in funders:
            reading.alias(awards.award_key(funder, number, reading), doi, reading.own_grade)
    titles = [*(title.title for title in project.project_title or ()), *schema.listed(raw.title)]
    summaries = [summary.description for summary in project.project_description or ()]
    roles = (project.lead_investigator, project.co_lead_investigator, project.investigator)
    people = [parties.person("investigator", one, reading) for role in roles for one in role or ()]
    amount = project.award_amount or schema.Amount()
    return Grant(
        (doi,),
        **reading.own,
        number=number,
        funder=funders[0] if funders else None,
        name=next(iter(reading.texts("project-title", titles)), None),
        summary=next(iter(reading.texts("project-description", summaries)), None),
        amount=amount.amount,
        currency=reading.text("award-amount.currency", amount.currency),
        start=_date("award-start", project.award_start, reading),
        end=_date("award-end", project.award_end, reading),
        investigators=tuple(person for person in people if person.name or person.keys),
    )
