"""An entry as the description of a work."""

import re

from scholargraph.cleaning.addresses import without_emails
from scholargraph.cleaning.dates import MONTHS
from scholargraph.cleaning.languages import first_language_code
from scholargraph.cleaning.numbers import whole_number
from scholargraph.cleaning.urls import web_iri
from scholargraph.formats.doi_lists import own_doi
from scholargraph.loaders import awards
from scholargraph.loaders.bylines import without_shared_ids
from scholargraph.loaders.entries import venues
from scholargraph.loaders.entries.entry import Cited, Entry, Name
from scholargraph.loaders.entries.identifiers import Identifiers, date_parts
from scholargraph.loaders.reading import Reading, present
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import (
    Authorship,
    Contributor,
    Event,
    Grant,
    Organization,
    Person,
    Strings,
    Work,
)

_PAGE_RANGE = re.compile(r"([^-‐–—,;\s]+) ?[-‐–—]+ ?([^-‐–—,;\s]+)")
_ROUTES = ("hybrid", "gold", "bronze", "green")  # Scopus says "Hybrid Gold"
_MONTH = "|".join(MONTHS)
_MADE_A_DATE = re.compile(
    rf"(?i)[0-9]{{1,2}}[-. ]+(?:{_MONTH})|(?:{_MONTH})-[0-9]{{2}}|[0-9]+([-/.])[0-9]+\1[0-9]{{4}}"
)
_NO_PAGE = re.compile(
    r"(?i)doi\.org/|scopus\.com/|webof(?:science|knowledge)|ncbi\.nlm|openalex\.org/|/id/work/"
)


def describe_entry(entry: Entry, ids: Identifiers, key: str, reading: Reading) -> Work:
    """Describe the work that an entry stands for, under this key. The caller claims its other keys."""
    if entry.doi and not own_doi(entry.doi):
        reading.note("dropped", "doi", entry.doi, "not a valid DOI")
    if entry.pmid and not ids.pmid:
        reading.note("dropped", "pmid", entry.pmid, "not a valid PubMed id")
    for unowned in entry.unowned_orcids:
        reading.note("dropped", "author.orcid", unowned, "its name fits none of the authors, or several")
    parts = date_parts(entry)
    if not parts and (entry.year or entry.date):
        reading.note("dropped", "year", entry.year or entry.date, "not a date")
    issued = reading.date("date", parts) if parts else None
    first_page, last_page = _pages(entry, reading)
    cites, reference_texts = _references(entry.references, {key, ids.doi, ids.pmid}, reading)
    funders, grants = _funding(entry, reading)
    publisher = reading.unidentified(
        "publisher", reading.text("publisher", without_emails(entry.publisher or ""))
    )
    venue, isbns = venues.venue_and_isbns(entry, publisher, reading)
    addresses = _addresses(entry.addresses, reading)
    is_alone = len(entry.authors) == 1 and not entry.authors[0].addresses and not entry.authors_cut
    authors = [_authorship(name, addresses if is_alone else (), reading) for name in entry.authors]
    conference = reading.text("conference", entry.conference)
    links = (web_iri(link) for link in entry.links if not _NO_PAGE.search(link))
    return Work(
        (key,),
        **reading.own,
        type=entry.type,
        source_types=tuple(f"{reading.source}:{one}" for one in reading.texts("type", entry.source_types)),
        title=reading.text("title", entry.title),
        other_titles=reading.texts("title", entry.other_titles),
        abstract=reading.text("abstract", entry.abstract),
        issued=issued,
        language=reading.key("language", entry.language, first_language_code, "language"),
        pmid=ids.pmid and keys.value(ids.pmid),
        isbns=isbns,
        venue=venue,
        volume=_numbering("volume", entry.volume, reading),
        issue=_numbering("issue", entry.issue, reading),
        first_page=first_page,
        last_page=last_page,
        number=_numbering("article number", entry.number, reading),
        publisher=publisher,
        event=Event((keys.named("event", conference, (issued or "")[:4]),), reading.source, name=conference)
        if conference
        else None,
        landing_page=next(filter(None, links), None),
        oa_status=next((one for one in _ROUTES if one in (entry.open_access or "").lower()), None),
        cited_by=_count("citation count", entry.cited_by, reading),
        cites=cites,
        reference_texts=reference_texts,
        reference_count=None
        if cites or reference_texts
        else _count("reference count", entry.reference_count, reading) or None,
        authors=without_shared_ids("author", authors, reading),
        authors_cut=entry.authors_cut,
        contributors=tuple(Contributor("editor", _person(name, reading)) for name in entry.editors),
        funders=funders,
        grants=grants,
        keywords=reading.texts("keywords", entry.keywords),
        author_keywords=reading.texts("author keywords", entry.author_keywords),
        index_keywords=reading.texts("index keywords", entry.index_keywords),
        addresses=() if is_alone else addresses,
        retracted=entry.is_retracted or None,
    )


def _person(name: Name, reading: Reading) -> Person:
    family, given = reading.name("author", name.family), reading.name("author", name.given)
    if name.is_group:
        return Person((), reading.source, name=family, is_group=bool(family))
    orcid = reading.key("author.orcid", name.orcid, keys.orcid, "ORCID iD")
    ids = present(orcid or (name.scopus_id and f"scopus-author:{name.scopus_id}"))
    suffix = reading.text("author", name.suffix)
    whole = " ".join(present(given, family, suffix)) or None
    return Person(ids, reading.source, name=whole, given=given, family=family, suffix=suffix)


def _authorship(name: Name, more_addresses: Strings, reading: Reading) -> Authorship:
    person = _person(name, reading)
    rors = reading.keys("affiliation.ror", name.rors, keys.ror, "ROR id")
    institutions = tuple(Organization((ror,), reading.source) for ror in rors)
    addresses = _addresses(name.addresses, reading) + more_addresses
    return Authorship(person, person.name, institutions, addresses, name.is_corresponding)


def _addresses(written: list[str], reading: Reading) -> Strings:
    """Clean addresses. Their e-mail addresses go first, so that no finding repeats one."""
    return reading.texts("affiliation", (without_emails(one).rstrip(" .") for one in written))


def _numbering(field: str, raw: str | None, reading: Reading) -> str | None:
    """Clean a volume, an issue or the like, unless a spreadsheet has ruined it."""
    text = reading.text(field, raw)
    text = whole_number(text) if text and "E+" in text else text
    if text and (_MADE_A_DATE.fullmatch(text) or re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", text)):
        reading.note("dropped", field, raw, "a spreadsheet has made a date or a rounded number of it")
        return None
    return text and re.sub(r"^([0-9]+)\.0$", r"\1", text)


def _pages(entry: Entry, reading: Reading) -> tuple[str | None, str | None]:
    first, last = _numbering("pages", entry.pages, reading), _numbering("pages", entry.last_page, reading)
    if first and first.upper() in ("N.PAG", "NP", "N/A"):
        return None, None
    if found := _PAGE_RANGE.fullmatch(re.split("[,;]", first or "")[0]):  # as in "77-95, viii"
        first, last = found.groups()
    if (
        first
        and last
        and re.fullmatch(r"[A-Za-z]?[0-9]+", first)
        and last.isdigit()
        and len(last) < len(first)
    ):
        last = first[: -len(last)] + last  # MEDLINE writes 1204-22
        last = last if last >= first else None
    return first, last if first and last != "+" else None


def _count(field: str, raw: str | None, reading: Reading) -> int | None:
    if raw and not re.fullmatch("[0-9]{1,9}", whole_number(raw)):
        reading.note("dropped", field, raw, "not a whole number")
        return None
    return int(whole_number(raw)) if raw else None


def cited_key(cited: Cited, reading: Reading) -> str | None:
    """Return the key of a work that a reference or a notice names, and claim any other that it gives."""
    written = (keys.doi_of_arxiv(one) if one.lower().startswith("arxiv:") else one for one in cited.dois)
    dois = list(dict.fromkeys(filter(None, map(own_doi, written))))
    if len(dois) > 1:
        reading.note("noted", "reference", cited.text or "", "a reference with several DOIs cites the first")
    if cited.dois and not dois:
        reading.note("dropped", "reference.doi", cited.dois[0], "not a valid DOI")
    pmid = reading.key("reference.pmid", cited.pmid, keys.pmid, "PubMed id")
    if pmid and dois:
        reading.alias(pmid, dois[0], claims.CITED)
    return pmid or next(iter(dois), None)


def _references(listed: list[Cited], own: set[str | None], reading: Reading) -> tuple[Strings, Strings]:
    cites: dict[str, None] = {}
    texts: list[str | None] = []
    for cited in listed:
        if own.isdisjoint(filter(None, (*map(own_doi, cited.dois), keys.pmid(cited.pmid or "")))):
            if key := cited_key(cited, reading):
                cites[key] = None
            else:
                texts.append(cited.text)
        else:
            reading.note(
                "dropped", "reference", cited.text or "", "it gives the citing work's own identifier"
            )
    return tuple(cites), reading.texts("reference", texts)


def _funding(entry: Entry, reading: Reading) -> tuple[tuple[Organization, ...], tuple[Grant, ...]]:
    funders: dict[Strings, Organization] = {}
    grants: dict[Strings, Grant] = {}
    for name, numbers in entry.funding:
        if funder := reading.unidentified("funder", reading.text("funder", name)):
            funder = funders.setdefault(funder.keys, funder)
            for number in numbers:
                grants |= {one.keys: one for one in awards.grants("award", number, funder, reading)}
        elif numbers:
            reading.note("dropped", "award", numbers, "an award whose funder has no name")
    return tuple(funders.values()), tuple(grants.values())
