"""A thing's own page: its facts, and panels that follow from its kind."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad

from scholargraph.cleaning.urls import is_iri
from scholargraph.export.entries import Values, values_of
from scholargraph.loaders import registry
from scholargraph.model.types import plain_type
from scholargraph.rdf.namespaces import PREFIXES, compact, named
from scholargraph.search.documents import LABELS, kinds_of
from scholargraph.search.results import label_of
from scholargraph.server.pages.links import Linker, Shown, is_web, outside
from scholargraph.server.pages.panels import NAMED_ONLY, Panel

_FIRST_AUTHORS = 30
_MOST_VALUES = 12
_FACTS = {
    "Published": "dcterms:issued",
    "In": "frbr:partOf",
    "Volume": "bibo:volume",
    "Issue": "prism:issueIdentifier",
    "First page": "bibo:pageStart",
    "Last page": "bibo:pageEnd",
    "Presented at": "bibo:presentedAt",
    "Publisher": "dcterms:publisher",
    "Editors": "bibo:editor",
    "Preprint of": "kg:preprintOf",
    "Retracts": "cito:retracts",
    "Corrects": "cito:corrects",
    "Open access": "kg:oaStatus",
    "Licence": "dcterms:license",
    "Funders": "frapo:hasFundingAgency",
    "Awards": "frapo:isFundedBy",
    "Primary topic": "fabio:hasPrimarySubjectTerm",
    "Subjects": "fabio:hasSubjectTerm",
    "Last known at": "kg:lastKnownInstitution",
    "Type": "kg:organizationType",
    "City": "kg:city",
    "Country": "frapo:hasCountryCode",
    "Status": "kg:status",
    "Part of": "org:transitiveSubOrganizationOf",
    "Listed under": "kg:listedUnder",
    "Succeeded by": "kg:successor",
    "Broader": "skos:broader",
    "ISSN": "bibo:issn",
    "ISBN": "bibo:isbn",
    "Also known as": "skos:altLabel",
}
_INCOMING = {"Preprints": "kg:preprintOf", "Narrower": "skos:broader", "Publishes": "dcterms:publisher"}
_FIGURES = {
    "citations in OpenAlex": "kg:openalexCitedByCount",
    "citations in Crossref": "kg:crossrefCitedByCount",
    "citations in this graph": "kg:localCitationCount",
}
_NOTICES = {
    "Retraction notice": "cito:retracts",
    "Expression of concern": "kg:concernAbout",
    "Correction": "cito:corrects",
}
_SITES = {
    "doi.org": "DOI",
    "orcid.org": "ORCID",
    "ror.org": "ROR",
    "openalex.org": "OpenAlex",
    "id.nlm.nih.gov": "MeSH",
}
_LINKS = {"Open copy": "kg:oaUrl", "Website": "rdfs:seeAlso", "Wikidata": "kg:wikidata"}
_SHOWN_ELSEWHERE = {*_FACTS.values(), *_LINKS.values(), *map(compact, LABELS), "rdf:type", "owl:sameAs"}

# Each is a title, a query, and whether it takes the page's whole width.
_PER_YEAR, _CITED = ("Works per year", "works-per-year", True), ("Most cited", "top-cited", True)
_AUTHORS, _TOPICS = ("Authors", "top-authors", False), ("Topics", "top-subjects", False)
_VENUES, _ACCESS = ("Venues", "top-venues", False), ("Open access", "open-access", False)
_INSTITUTIONS, _FUNDERS = ("Institutions", "top-institutions", False), ("Funders", "top-funders", False)
_NETWORK = ("Co-author network", "coauthor-network", True)
_EXPOSURE = ("Citations of retracted works", "retraction-exposure", True)
_PANELS = {
    "work": (
        ("Cited by", "cited-by", True),
        ("References", "references", True),
        ("Citation network", "citation-network", True),
        ("Cited together with", "co-cited", False),
        ("Shares references with", "coupled", False),
    ),
    "person": (
        _PER_YEAR,
        ("Latest works", "works", True),
        _CITED,
        ("h-index", "h-index", False),
        ("Place in the author list", "author-positions", False),
        ("Co-authors", "coauthors", False),
        ("Affiliations", "affiliation-history", False),
        _NETWORK,
        _TOPICS,
        _VENUES,
        ("Citations per year, without self-citations", "citations-per-year", False),
        ("Cited most by", "citing-authors", False),
        _EXPOSURE,
    ),
    "institution": (
        _PER_YEAR,
        _ACCESS,
        _TOPICS,
        ("Partner institutions", "partner-institutions", False),
        ("Partner countries", "partner-countries", False),
        _AUTHORS,
        _VENUES,
        _FUNDERS,
        ("Sub-units", "sub-units", False),
        ("Types", "top-types", False),
        ("Units of the staff table", "units", True),
        _CITED,
        _NETWORK,
        _EXPOSURE,
    ),
    "funder": (
        ("Funded works per year", "works-per-year", True),
        ("Open access of funded works", "open-access", False),
        ("Funded topics", "top-subjects", False),
        ("Funded institutions", "top-institutions", False),
        ("Venues of funded works", "top-venues", False),
        ("Co-funders", "co-funders", True),
        ("Most cited funded works", "top-cited", True),
        ("Funded works with no open copy known", "funded-not-open", True),
    ),
    "venue": (
        _PER_YEAR,
        _CITED,
        _AUTHORS,
        _INSTITUTIONS,
        _TOPICS,
        _ACCESS,
        ("Two-year mean citedness", "two-year-mean", False),
        ("Cites most", "cited-venues", False),
        ("Cited by", "venue-citations", True),
        ("Retracted works", "retracted-works", True),
    ),
    "topic": (
        _PER_YEAR,
        _CITED,
        _AUTHORS,
        _INSTITUTIONS,
        _VENUES,
        _FUNDERS,
        ("Topics that occur together", "subject-pairs", True),
    ),
}
_RANKINGS = ("top-institutions", "top-funders", "partner-institutions")
_PARAMETERS = {"organization": "institution", "subject": "topic"}


class Author(NamedTuple):
    """One author in a work's byline, as its page shows them."""

    position: int
    name: Shown
    is_corresponding: bool
    places: list[Shown]
    """Their institutions, or else their affiliations as printed."""


def profile(
    linker: Linker, iri: str, own: list[Quad], *, every_author: bool
) -> tuple[dict[str, Any], list[Panel]] | None:
    """Return the template's values and the panels for a thing, or None if its kind has no profile.

    `own` is what the user's own RDF says of it.
    """
    values, kinds = values_of(linker.store, iri), kinds_of(linker.store, iri)
    is_cited = not kinds and (values["kg:retracted"] or _incoming(linker, iri, "cito:cites"))
    kind = "work" if is_cited else next(iter(kinds), "")
    roles = [_PARAMETERS.get(kind, kind)]
    if roles[0] not in _PANELS:
        return None
    if PREFIXES["frapo"] + "FundingAgency" in values["rdf:type"]:
        funds, employs = (
            len(_subjects(linker, iri, name, 1000)) for name in ("frapo:hasFundingAgency", "kg:institution")
        )
        if employs > funds:
            roles.append("funder")
        else:
            roles.insert(0, "funder")
    panels = [
        Panel(title, query, {role: iri, **(NAMED_ONLY if query in _RANKINGS else {})}, is_wide)
        for role in roles
        for title, query, is_wide in _PANELS[role]
    ]
    authorships = sorted(values["kg:authorship"], key=lambda node: (len(node), node))  # by their final number
    shown = {
        "kind": _kind_name(kind, values, roles),
        "is_loaded": bool(kinds),
        "reported": {} if kind == "work" else {roles[0]: iri},
        "text": values.one("dcterms:abstract") or values.one("skos:definition"),
        "authors": [
            _author(linker, node) for node in authorships[: None if every_author else _FIRST_AUTHORS]
        ],
        "author_count": len(authorships),
        "facts": list(_facts(linker, iri, values, own)),
        "figures": _figures(linker, values),
        "links": list(_links(iri, values)),
        "notices": [(name, one) for name, by in _NOTICES.items() for one in _incoming(linker, iri, by)],
        "conflicts": [_conflict(linker, node) for node in values["kg:conflict"]],
        "values": values,
    }
    return shown, panels


def _figures(linker: Linker, values: Values) -> dict[str, int]:
    """Return each citation count that a work has, under its caption."""
    counts = {caption: values.number(property) for caption, property in _FIGURES.items()}
    for node in values["kg:sourceCitedByCount"]:
        stated = values_of(linker.store, node)
        counts[f"citations in {registry.title_of(stated.one('kg:statedBy') or '')}"] = stated.number(
            "kg:statedValue"
        )
    return {caption: count for caption, count in counts.items() if count is not None}


def _conflict(linker: Linker, node: str) -> tuple[str | None, list[tuple[str, str | None]]]:
    """Return a conflict's field, and each source's title with its value, best source first."""
    conflict = values_of(linker.store, node)
    stated = (values_of(linker.store, one) for one in conflict["kg:sourceValue"])
    said = {one.one("kg:statedBy"): one.one("kg:statedValue") for one in stated}
    sides = [(source.title, said[name]) for name, source in registry.BY_NAME.items() if name in said]
    return conflict.one("kg:field"), sides


def summary(linker: Linker, values: Values) -> str:
    """Return a few words that tell a search hit from its namesakes."""
    things = [values.one(name) for name in ("frbr:partOf", "kg:lastKnownInstitution", "frapo:isAwardedBy")]
    parts = [
        "Retracted" if values["kg:retracted"] else None,
        *(values.one(name) for name in ("kg:year", "kg:city", "frapo:hasCountryCode", "bibo:issn")),
        *(linker.thing(thing).text for thing in things if thing and is_iri(thing)),
    ]
    return " · ".join(filter(None, parts))


def _kind_name(kind: str, values: Values, roles: list[str]) -> str:
    if kind == "work" and (word := plain_type(map(compact, values["rdf:type"]))) not in (None, "other"):
        return str(word).replace("-", " ").capitalize()
    if kind == "venue":
        classes = [name[6:] for name in map(compact, values["rdf:type"]) if name.startswith("fabio:")]
        if classes and not classes[0].startswith("Expression"):
            return re.sub("(?<=[a-z])(?=[A-Z])", " ", classes[0]).capitalize()
    if kind == "organization":
        return "Funder" if roles[0] == "funder" else "Organisation"
    return kind.capitalize()


def _value(linker: Linker, value: str) -> Shown:
    return linker.thing(value) if is_web(value) and is_iri(value) else Shown(value)


def _incoming(linker: Linker, iri: str, name: str) -> list[Shown]:
    return list(map(linker.term, _subjects(linker, iri, name, _MOST_VALUES + 1)))


def _subjects(linker: Linker, iri: str, name: str, most: int) -> list[object]:
    quads = linker.store.quads_for_pattern(None, named(name), NamedNode(iri), DefaultGraph())
    return [quad.subject for quad in islice(quads, most)]


def _facts(
    linker: Linker, iri: str, values: Values, own: list[Quad]
) -> Iterator[tuple[str, list[Shown], bool]]:
    """Yield each fact's name, its first values, and whether there are more."""
    found = {
        name: [_value(linker, one) for one in sorted(values[property])[: _MOST_VALUES + 1]]
        for name, property in _FACTS.items()
    }
    found |= {name: _incoming(linker, iri, property) for name, property in _INCOMING.items()}
    for name, shown in (*found.items(), *_own_facts(linker, iri, own)):
        if shown:
            yield name, sorted(shown[:_MOST_VALUES], key=lambda one: one.text), len(shown) > _MOST_VALUES


def _own_facts(linker: Linker, iri: str, own: list[Quad]) -> Iterator[tuple[str, list[Shown]]]:
    found: dict[tuple[bool, str], list[object]] = {}
    for subject, predicate, value, _ in own:
        is_incoming = subject != NamedNode(iri)
        other = subject if is_incoming else value
        is_shown = compact(predicate.value) in (_INCOMING.values() if is_incoming else _SHOWN_ELSEWHERE)
        if not is_shown and not isinstance(other, BlankNode):
            found.setdefault((is_incoming, predicate.value), []).append(other)
    for (is_incoming, property), terms in sorted(found.items()):
        words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", re.split("[/#:]", property.rstrip("/#"))[-1]).lower()
        name = label_of(linker.store, property) or words
        name = f"{name} this" if is_incoming else name
        yield name[:1].upper() + name[1:], list(map(linker.term, terms[: _MOST_VALUES + 1]))


def _links(iri: str, values: Values) -> Iterator[Shown]:
    for other in (iri, *sorted(values["owl:sameAs"])[:_MOST_VALUES]):
        if is_web(other) and (site := _SITES.get(other.split("/")[2])):
            yield outside(other, f"{site} {other.split('/', 3)[-1]}")
    for name, property in _LINKS.items():
        if (target := values.one(property)) and is_web(target):
            yield outside(target, name)
    if (pmid := values.one("bibo:pmid")) and pmid.isdigit():
        yield outside(f"https://pubmed.ncbi.nlm.nih.gov/{pmid}", "PubMed")


def _author(linker: Linker, node: str) -> Author:
    values = values_of(linker.store, node)
    person = values.one("pro:isHeldBy")
    name = _value(linker, person) if person else Shown("(no name)")
    places = [_value(linker, one) for one in sorted(values["pro:relatesToOrganization"])]
    return Author(
        values.number("kg:position") or 0,
        name._replace(text=values.one("kg:bylineName") or name.text),
        bool(values["kg:corresponding"]),
        places or [Shown(text) for text in sorted(values["kg:affiliationText"])],
    )
