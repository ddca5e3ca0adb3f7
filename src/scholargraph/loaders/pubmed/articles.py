"""What a PubMed record says beyond any entry, and how it becomes descriptions."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from scholargraph.cleaning.dates import parts_in
from scholargraph.formats.doi_lists import own_doi
from scholargraph.loaders.entries.entry import Cited, Entry
from scholargraph.loaders.entries.identifiers import identifiers
from scholargraph.loaders.entries.works import cited_key, describe_entry
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Subject, Work

# By their MeSH ids and by their names, which change. The first that a record has decides.
_TYPES = {
    ("D016440", "Retraction Notice", "Retraction of Publication"): "retraction",
    ("D016425", "Published Erratum", "D000075742", "Expression of Concern"): "erratum",
    ("D000076942", "Preprint"): "preprint",
    ("D016421", "Editorial"): "editorial",
    ("D016422", "Letter"): "letter",
    ("D016454", "Review", "D000078182", "Systematic Review"): "review",
    ("D016433", "News", "D018431", "Newspaper Article"): "article",
}
_RETRACTED = ("D016441", "Retracted Publication")
# Each link's property, and whether this record is its subject.
_LINKS = {
    "RetractionOf": ("cito:retracts", True),
    "RetractionIn": ("cito:retracts", False),
    "ErratumFor": ("cito:corrects", True),
    "ErratumIn": ("cito:corrects", False),
    "PartialRetractionOf": ("cito:corrects", True),
    "PartialRetractionIn": ("cito:corrects", False),
    "ExpressionOfConcernFor": ("kg:concernAbout", True),
    "ExpressionOfConcernIn": ("kg:concernAbout", False),
    "UpdateOf": ("cito:updates", True),
    "UpdateIn": ("cito:updates", False),
    "CommentOn": ("cito:discusses", True),
    "CommentIn": ("cito:discusses", False),
}


@dataclass
class Article:
    """One PubMed record, from any of its formats."""

    entry: Entry
    type_ids: list[str] = field(default_factory=list)
    headings: list[tuple[str | None, str]] = field(default_factory=list)
    """The id of each MeSH descriptor, where the format gives it, and its name."""
    links: list[tuple[str, Cited]] = field(default_factory=list)
    """The comments and corrections, each after its `RefType`."""
    dates: dict[str, str] = field(default_factory=dict)
    """When it was "received" and "accepted", and came "online"."""


def printed_citation(text: str | None, pmid: str | None) -> Cited:
    """Read the citation that stands for a notice or a comment, which may end in its DOI."""
    return Cited(text, re.findall(r"doi: ?(10\.\S+)", text or "")[:1], pmid)


def describe_article(article: Article, reading: Reading) -> list[Description]:
    """Describe an article, and what its record says about its notices or the works that it is a notice of."""
    entry, key = article.entry, "pmid:" + reading.record.id
    entry.pmid = reading.record.id
    entry.title = _title(entry.title) or _title(next(iter(entry.other_titles), None))
    entry.other_titles = [_title(one) or "" for one in entry.other_titles]
    given = {*article.type_ids, *entry.source_types}
    if entry.type == "journal-article":
        entry.type = next((type for names, type in _TYPES.items() if given.intersection(names)), entry.type)
    if doi := own_doi(entry.doi or ""):
        reading.alias(key, doi, reading.own_grade)
    else:
        reading.mark(key, claims.NO_DOI)
    relations, asides = _links(article, key, reading)
    is_retracted = bool(given.intersection(_RETRACTED)) or "RetractionIn" in dict(article.links)
    dates = {
        name: reading.date(name, parts) for name, text in article.dates.items() if (parts := parts_in(text))
    }
    work = replace(
        describe_entry(entry, identifiers(entry), key, reading),
        online_date=dates.get("online"),
        received_date=dates.get("received"),
        accepted_date=dates.get("accepted"),
        terms=tuple(dict.fromkeys(filter(None, (_heading(*one, reading) for one in article.headings)))),
        retracted=is_retracted or (False if reading.is_full else None),
        not_output=entry.type in ("retraction", "erratum"),
        relations=relations,
    )
    return [work, *asides]


def _title(written: str | None) -> str | None:
    """Take off the full stop that PubMed adds, and the brackets that mark a translation."""
    title = re.sub(r"(?<!\.\.)(?<!\b[A-Z]\.[A-Z])\.$", "", (written or "").strip())
    if found := re.fullmatch(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]", title):
        title = re.sub(r" ?\(author's transl\)$", "", found[1])
    return None if title.lower() in ("", "not available") else title


def _heading(id: str | None, written: str, reading: Reading) -> Subject | None:
    name = reading.text("mesh", written)
    is_identified = id and re.fullmatch("[A-Z][0-9]+", id)
    key = f"mesh:{id}" if is_identified else name and keys.named("heading", name)
    return Subject((key,), reading.source, name=name, scheme="mesh") if key else None


def _links(article: Article, own: str, reading: Reading) -> tuple[tuple[tuple[str, str], ...], list[Work]]:
    outgoing, asides = set(), []
    for kind, cited in article.links:
        # An old erratum has no record of its own, and so can only be named in words.
        other = cited_key(cited, reading) if kind in _LINKS else None
        if other is None or other in (own, own_doi(article.entry.doi or "")):
            continue
        property, is_subject = _LINKS[kind]
        if kind == "UpdateIn" and article.entry.type == "preprint":
            property, is_subject = "kg:preprintOf", True
        if is_subject:
            outgoing.add((property, other))
            if property == "cito:retracts":
                asides.append(Work((other,), **reading.aside, retracted=True))
        else:
            asides.append(Work((other,), **reading.aside, relations=((property, own),)))
    return tuple(sorted(outgoing)), asides
