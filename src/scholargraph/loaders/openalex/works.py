"""An OpenAlex work record as descriptions."""

import json
import re
from typing import Any

from msgspec.structs import replace

from scholargraph.cleaning.urls import escape_path
from scholargraph.loaders.openalex import mentions, parties, schema
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import decode
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Grant, Location, Strings, Tagging, Venue, Work
from scholargraph.model.types import SERIAL_TYPES, WORK_TYPES

_ARTICLE_IN = {
    "journal": "journal-article",
    "series": "proceedings-article",
    "proceedings": "proceedings-article",
}
_VOLUME_TITLE = re.compile(
    r"(?i)(?:companion )?(?:proceedings|abstracts) of\b"
    r"|(?:19|20)\d\d\b.*\b(?:conference|workshop|symposium)\b"
)
_VERDICTS: dict[bool | None, str] = {True: "open", False: "closed"}
_WORK_URL = re.compile(r"https://openalex\.org/W[0-9]+")
# Lists cut authors here. Since 2026 they may do so without setting is_authors_truncated.
LIST_CUT = 100


def load_work(body: bytes, reading: Reading) -> list[Description]:
    return [describe_work(decode(body, schema.Work, reading), reading)]


def describe_work(raw: schema.Work, reading: Reading) -> Work | Venue | Grant:
    """Describe a decoded work record, which may turn out to stand for a venue or a grant."""
    ids = raw.ids or schema.Ids()
    doi = reading.key("doi", raw.doi or ids.doi, keys.doi, "DOI")
    key = ("openalex:" if reading.record.id.startswith("W") else "doi:") + reading.record.id
    reading.alias(key, doi, reading.own_grade)
    title = reading.text("title", raw.title or raw.display_name)
    if raw.type == "grant":
        return Grant((key,), **reading.own, name=title)
    primary, *others = _locations(raw, reading)
    venue = primary.venue
    if raw.type in SERIAL_TYPES:
        serial = venue if venue and venue.keys[0].startswith("issn:") else Venue((key,), reading.source)
        name, kind = title or serial.name, SERIAL_TYPES[raw.type]
        return replace(serial, **reading.own, name=name, kind=kind, doi=doi and keys.value(doi))

    if not doi and key.startswith("openalex:"):
        reading.mark(key, claims.NO_DOI)
    pmid = reading.key("ids.pmid", str(ids.pmid or ""), keys.pmid, "PubMed id")
    reading.alias(pmid, key)
    type = _type(raw, title, venue, reading)
    source_type = reading.text("type", raw.type)
    biblio, access = raw.biblio or schema.Biblio(), raw.open_access or schema.OpenAccess()
    funders, grants = parties.funding(raw, reading)
    authors = parties.authors(raw, reading)
    words = (one if isinstance(one, str) else one.display_name or one.keyword for one in raw.keywords or ())
    return Work(
        (key,),
        **reading.own,
        type=type,
        source_types=(f"openalex:{source_type}",) if source_type else (),
        title=title,
        abstract=reading.text("abstract", _abstract(raw.abstract_inverted_index, reading) or raw.abstract),
        issued=_issued(raw, reading),
        language=reading.language(raw.language),
        pmid=pmid and keys.value(pmid),
        venue=venue,
        volume=reading.text("biblio.volume", biblio.volume),
        issue=reading.text("biblio.issue", biblio.issue),
        first_page=reading.text("biblio.first_page", biblio.first_page),
        last_page=reading.text("biblio.last_page", biblio.last_page),
        publisher=venue.publisher if venue else mentions.host(raw.host_venue or schema.HostVenue(), reading),
        landing_page=primary.url if primary.url and not keys.doi(primary.url) else None,
        licenses=present(primary.license),
        full_texts=present(primary.pdf),
        locations=tuple(others),
        oa_status=reading.text("open_access.oa_status", access.oa_status) or _VERDICTS.get(access.is_oa),
        oa_url=reading.url("open_access.oa_url", access.oa_url),
        apc_list=_dollars(raw.apc_list),
        apc_paid=_dollars(raw.apc_paid),
        cited_by=raw.cited_by_count,
        fwci=raw.fwci,
        percentile=raw.citation_normalized_percentile.value if raw.citation_normalized_percentile else None,
        yearly_citations=_yearly(raw),
        cites=_references(raw, key, reading),
        reference_count=None if raw.referenced_works else max(0, raw.referenced_works_count or 0) or None,
        authors=authors,
        authors_cut=_is_cut(raw),
        institutions=mentions.institutions(raw.institution_assertions, reading),
        funders=funders,
        grants=grants,
        taggings=_taggings(raw, reading),
        primary_topic=mentions.topic(raw.primary_topic, reading),
        terms=mentions.other_terms(raw, reading),
        keywords=reading.texts("keywords", words),
        retracted=raw.is_retracted,
        not_output=bool(raw.is_paratext) or (type is not None and not WORK_TYPES[type].is_output),
    )


def _type(raw: schema.Work, title: str | None, venue: Venue | None, reading: Reading) -> str | None:
    type = raw.type
    # Until 2023 this was mostly the type of a paper, where Crossref keeps it for the whole volume.
    if type == "proceedings" and raw.authorships != [] and not _VOLUME_TITLE.match(title or ""):
        return "proceedings-article"
    if type == "article" and venue:
        return _ARTICLE_IN.get(venue.kind or "", type)
    return reading.work_type(type)


def _issued(raw: schema.Work, reading: Reading) -> str | None:
    date = reading.written_date("publication_date", raw.publication_date)
    if date is None and raw.publication_year is not None:
        return reading.date("publication_year", [raw.publication_year])
    # OpenAlex writes 1 January when it knows only the year.
    return date[:4] if date and date[4:] == "-01-01" else date


def _is_cut(raw: schema.Work) -> bool:
    if raw.is_authors_truncated is not None:
        return raw.is_authors_truncated
    listed = raw.authorships or []
    return len(listed) == LIST_CUT and listed[-1].author_position != "last"


def _dollars(apc: schema.Apc | None) -> int | None:
    return round(apc.value_usd) if apc and apc.value_usd is not None else None


def _yearly(raw: schema.Work) -> tuple[tuple[int, int], ...]:
    counts = {
        one.year: one.cited_by_count for one in raw.counts_by_year or () if one.year and one.cited_by_count
    }
    return tuple(sorted(counts.items()))


def _references(raw: schema.Work, own: str, reading: Reading) -> Strings:
    cites: dict[str | None, None] = {}
    for url in raw.referenced_works or ():
        key: str | None = "openalex:" + url[21:]
        if key in keys.PLACEHOLDERS or not _WORK_URL.fullmatch(url):
            key = mentions.own_id("referenced_works", url, "W", reading)
        if key == own:
            reading.note("dropped", "referenced_works", url, "the work cites itself")
        else:
            cites[key] = None
    return present(*cites)


def _locations(raw: schema.Work, reading: Reading) -> list[Location]:
    """Return the primary location, empty if there is none, and then the others."""
    primary = raw.primary_location or _as_location(raw.host_venue or schema.HostVenue())
    listed = raw.locations or [_as_location(old) for old in raw.alternate_host_venues or ()]
    found = [
        Location(
            mentions.venue(one.source, reading),
            reading.url("locations.landing_page_url", one.landing_page_url),
            reading.url("locations.pdf_url", one.pdf_url),
            reading.text("locations.version", one.version),
            _license(reading.text("locations.license", one.license), reading),
            bool(one.is_oa),
        )
        for one in (primary, *(other for other in listed if other != primary))
    ]
    if not found[0].venue and primary.raw_source_name and raw.type != "dissertation":
        found[0] = replace(found[0], venue=mentions.named_venue(primary, reading))
    return [found[0], *(one for one in dict.fromkeys(found[1:]) if one.venue or one.url or one.pdf)]


def _as_location(old: schema.HostVenue) -> schema.Location:
    return schema.Location(old, old.url, None, old.is_oa, old.version, old.license)


def _license(name: str | None, reading: Reading) -> str | None:
    """Return the IRI of a licence.

    OpenAlex names a family such as "cc-by" with no version, so its own IRI is the honest one.
    """
    if name and name.startswith("http"):
        return reading.url("locations.license", name)
    return name and "https://openalex.org/licenses/" + escape_path(name)


def _taggings(raw: schema.Work, reading: Reading) -> tuple[Tagging, ...]:
    topics = raw.topics or ([raw.primary_topic] if raw.primary_topic else [])
    scored = [
        *((mentions.topic(one, reading), one.score) for one in topics),
        *((mentions.concept(one, reading), one.score) for one in raw.concepts or ()),
    ]
    best: dict[Strings, Tagging] = {}
    for term, score in scored:
        if term is None:
            continue
        if earlier := best.get(term.keys):
            reading.note(
                "repaired", term.scheme, keys.value(term.keys[0]), "listed twice; the higher score counts"
            )
            if (earlier.score or 0) >= (score or 0):
                continue
        best[term.keys] = Tagging(term, score)
    return tuple(best.values())


def _abstract(index: dict[str, Any] | str | None, reading: Reading) -> str | None:
    if not index:
        return None
    try:
        # Some snapshots hold the index as JSON text, or wrapped as Microsoft Academic had it.
        words = json.loads(index) if isinstance(index, str) else index
        if isinstance(words.get("InvertedIndex"), dict):
            words = words["InvertedIndex"]
        placed = [(position + 0, word) for word, positions in words.items() for position in positions or ()]
    except (ValueError, TypeError, AttributeError, RecursionError):
        reading.note("dropped", "abstract_inverted_index", index, "expected words with their positions")
        return None
    placed.sort()
    return " ".join([word for _, word in placed])
