"""A DataCite record as descriptions."""

import re

from scholargraph.cleaning import dates
from scholargraph.cleaning.languages import first_language_code
from scholargraph.cleaning.text import fold, join_title
from scholargraph.loaders.datacite import parties, relations, schema
from scholargraph.loaders.datacite.recognition import COPIES
from scholargraph.loaders.reading import Reading, present
from scholargraph.loaders.schemas import decode
from scholargraph.model import keys
from scholargraph.model.descriptions import Description, Organization, Venue, Work

# By `resourceTypeGeneral` or, where that says little, by the free text of `resourceType`.
_TYPES = {
    "dataset": "dataset",
    **dict.fromkeys(("software", "computationalnotebook", "workflow"), "software"),
    **dict.fromkeys(("journalarticle", "journalcontribution", "scholarlyarticle"), "journal-article"),
    "article": "article",
    "datapaper": "data-paper",
    "preprint": "preprint",
    **dict.fromkeys(
        ("conferencepaper", "conferencecontribution", "proceedingsarticle"), "proceedings-article"
    ),
    "conferenceproceeding": "proceedings",
    **dict.fromkeys(("book", "monograph"), "book"),
    **dict.fromkeys(("bookchapter", "chapter", "booksection"), "book-chapter"),
    **dict.fromkeys(("report", "technicalreport", "workingpaper", "projectdeliverable"), "report"),
    "standard": "standard",
    "peerreview": "peer-review",
}
_VAGUE = ("", "text", "other", "collection")
_ARXIV = "doi:10.48550/"
_IN_REPOSITORIES = ("dataset", "software", "preprint")


def load_work(body: bytes, reading: Reading) -> list[Description]:
    """Describe a work, and the other works that its record says something about."""
    whole = decode(body, schema.Record, reading)
    raw, doi = whole.attributes or whole, "doi:" + reading.record.id
    types = raw.types or schema.Types()
    type = "preprint" if doi.startswith(_ARXIV) else _type(types) if raw.types else None
    related = relations.relations(raw, doi, is_preprint=type == "preprint", reading=reading)
    wholes = tuple(f"{other}/" for property, other in related.outgoing if property == "kg:componentOf")
    if wholes and (types.resource_type_general == "Image" or doi.startswith(wholes)):
        type = "component"  # a figure of an article, or one file of a dataset in Dataverse
    issued, is_copy = _issued(raw, reading), reading.source == COPIES
    if is_copy:
        related = relations.Relations(cites=related.cites)
    else:
        relations.claim_deposit(doi, related, issued, dates.stamp(raw.created), reading)
    titles = [
        (one.title_type or "", reading.text("titles", parties.known(one.title))) for one in raw.titles or ()
    ]
    main = next((title for kind, title in sorted(titles, key=lambda one: bool(one[0])) if title), None)
    subtitle = next((title for kind, title in titles if kind == "Subtitle"), None)
    abstracts = (
        one.description for one in raw.descriptions or () if one.description_type in ("Abstract", None)
    )
    licenses = (one.rights_uri or "" for one in raw.rights_list or ())
    funders, grants = parties.funding(raw, reading)
    publisher, container = parties.publisher(raw, reading), raw.container or schema.Container()
    work = Work(
        (doi,),
        **reading.own,
        type=type,
        source_types=tuple(
            f"{reading.source}:{one}" for one in reading.texts("types", [types.resource_type_general])
        ),
        title=join_title(main, subtitle),
        other_titles=present(*(title for _, title in titles if title not in (main, subtitle))),
        abstract=next(iter(reading.texts("descriptions", abstracts)), None),
        issued=issued,
        accepted_date=_date(raw, "Accepted", reading),
        language=reading.key("language", raw.language, first_language_code, "language"),
        venue=_venue(container, type, publisher, reading),
        volume=reading.text("container", str(container.volume or "")),
        issue=reading.text("container", str(container.issue or "")),
        first_page=reading.text("container", str(container.first_page or "")),
        last_page=reading.text("container", str(container.last_page or "")),
        publisher=publisher,
        landing_page=reading.url("url", raw.url),
        licenses=()
        if is_copy
        else present(*(reading.url("rightsList", url) for url in licenses if _is_license(url))),
        cited_by=None if is_copy else raw.citation_count,
        cites=tuple(related.cites),
        authors=parties.authors(raw, reading),
        contributors=parties.contributors(raw, reading),
        funders=funders,
        grants=grants,
        keywords=reading.texts("subjects", (one.subject for one in raw.subjects or ())),
        relations=tuple(sorted(related.outgoing)),
        versions=() if is_copy else (keys.version(doi),),
        originals=tuple(sorted(related.originals)),
    )
    return [work, *related.asides]


def _type(types: schema.Types) -> str:
    general, free = (
        fold(one or "").replace(" ", "") for one in (types.resource_type_general, types.resource_type)
    )
    if general == "dissertation" or (general in _VAGUE and ("thesis" in free or "dissertation" in free)):
        return "dissertation"
    return _TYPES.get(free if general in _VAGUE else general, "other")


def _date(raw: schema.Attributes, kind: str, reading: Reading) -> str | None:
    """Read the first date of one kind. A range counts from its start."""
    written = next((str(one.date) for one in raw.dates or () if one.date_type == kind and one.date), None)
    return reading.written_date(
        f"dates.{kind}", written and re.sub(r"^([0-9]{4}[^/]*)/(?:[0-9]{4}.*)?$", r"\1", written)
    )


def _issued(raw: schema.Attributes, reading: Reading) -> str | None:
    """Read the date of issue. The year of publication decides, since that is the one that is cited."""
    year, date = (
        reading.written_date("publicationYear", str(raw.publication_year or "")),
        _date(raw, "Issued", reading),
    )
    return date if date and (not year or date.startswith(year)) else year


def _is_license(url: str) -> bool:
    """Tell a licence's address from a statement of access, such as info:eu-repo/semantics/openAccess."""
    return url.lower().startswith("http") and not any(part in url for part in ("/access_right", "/eu-repo/"))


def _venue(
    raw: schema.Container, type: str | None, publisher: Organization | None, reading: Reading
) -> Venue | None:
    name = reading.text("container", raw.title)
    issn = (
        reading.key("container", raw.identifier, keys.issn, "ISSN") if raw.identifier_type == "ISSN" else None
    )
    if type in _IN_REPOSITORIES and not issn:
        name = publisher.name if publisher else None
        return (
            Venue((keys.named("title", name, ""),), reading.source, name=name, kind="repository")
            if name
            else None
        )
    if not (issn or name):
        return None
    key = issn or keys.named("title", name or "", (publisher and publisher.name) or "")
    kind = "journal" if type in ("journal-article", "article") else None
    return Venue((key,), reading.source, name=name, kind=kind, publisher=publisher)
