"""The overview on a thing's own page: its facts, its authors and its notices."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Quad, Store

from scholargraph.cleaning.countries import country_name
from scholargraph.cleaning.urls import is_iri
from scholargraph.export.entries import Values, values_of
from scholargraph.loaders import registry
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import compact, named
from scholargraph.search.documents import LABELS, kinds_of
from scholargraph.search.results import label_of
from scholargraph.server.pages.kinds import kind_in_words
from scholargraph.server.pages.links import Linker, Shown, is_web
from scholargraph.server.pages.work_rows import in_byline_order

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
    "Number": "frapo:hasGrantNumber",
    "Awarded by": "frapo:isAwardedBy",
    "Amount": "kg:amount",
    "Currency": "kg:currency",
    "Starts": "kg:startDate",
    "Ends": "kg:endDate",
    "Investigators": "kg:investigator",
    "Unit of": "org:unitOf",
    "Member of": "org:memberOf",
    "Credited to": "kg:creditedTo",
    "Concern about": "kg:concernAbout",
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
_INCOMING = {"Preprints": "kg:preprintOf", "Narrower": "skos:broader", "Members": "org:memberOf"}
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


class Author(NamedTuple):
    """One author in a work's byline, as its page shows them."""

    position: int
    name: Shown
    is_corresponding: bool
    places: list[Shown]
    """Their institutions, or else their affiliations as printed."""


def page_kind(store: Store, iri: str) -> str | None:
    """Return a thing's kind in the search index, or None if it is of no kind that has an overview."""
    if kinds := kinds_of(store, iri):
        return kinds[0]
    if stored.is_a(store, iri, "org:OrganizationalUnit"):
        return "other"
    is_known = stored.has(store, iri, "kg:retracted") or any(
        stored.is_linked_to(store, name, iri) for name in ("cito:cites", *_NOTICES.values())
    )
    return "work" if is_known else None


def overview(linker: Linker, iri: str, kind: str, own: list[Quad], *, every_author: bool) -> dict[str, Any]:
    """Return the template's values for a thing. `own` is what the user's own RDF says of it."""
    values = values_of(linker.store, iri)
    authorships = in_byline_order(values["kg:authorship"])
    return {
        "kind": kind_in_words(linker.store, iri, kind),
        "is_loaded": bool(values["rdf:type"]),
        "lineage": _lineage(linker, iri),
        "doubted": _doubted_references(linker, values),
        "text": values.one("dcterms:abstract") or values.one("skos:definition"),
        "authors": [
            _author(linker, node) for node in authorships[: None if every_author else _FIRST_AUTHORS]
        ],
        "author_count": len(authorships),
        "facts": list(_facts(linker, iri, values, own)),
        "figures": _figures(linker, values),
        "links": list(_links(linker, iri, values)),
        "notices": [(name, one) for name, by in _NOTICES.items() for one in _incoming(linker, iri, by)],
        "conflicts": [_conflict(linker, node) for node in values["kg:conflict"]],
        "values": values,
    }


def _figures(linker: Linker, values: Values) -> dict[str, int]:
    """Return each citation count that a work has, under its caption."""
    counts = {caption: values.number(property) for caption, property in _FIGURES.items()}
    for node in values["kg:sourceCitedByCount"]:
        stated = values_of(linker.store, node)
        source = registry.title_of(stated.one("kg:statedBy") or "")
        counts[f"citations in {source}"] = stated.number("kg:statedValue")
    return {caption: count for caption, count in counts.items() if count is not None}


def _conflict(linker: Linker, node: str) -> tuple[str | None, list[tuple[str, str | None]]]:
    """Return a conflict's field, and each source's title with its value, best source first."""
    conflict = values_of(linker.store, node)
    stated = (values_of(linker.store, one) for one in conflict["kg:sourceValue"])
    said = {one.one("kg:statedBy"): one.one("kg:statedValue") for one in stated}
    sides = [(source.title, said[name]) for name, source in registry.BY_NAME.items() if name in said]
    return conflict.one("kg:field"), sides


def _doubted_references(linker: Linker, values: Values) -> list[Shown]:
    """List what a work cites that is retracted or doubted, unless the work is the notice of that."""
    cited = {*values["cito:cites"], *values["kg:unresolvedReference"]}
    cited -= {*values["cito:retracts"], *values["kg:concernAbout"]}
    return [linker.thing(one) for one in sorted(cited) if is_iri(one) and linker.warning(one)]


def _lineage(linker: Linker, iri: str) -> list[Shown]:
    """List what a topic or a unit lies under, from the top, as far as there is just one way up."""
    above = [iri]
    for property in ("skos:broader", "org:unitOf"):
        parents = stored.linked(linker.store, above[0], property)
        while len(parents) == 1 and parents[0] not in above:
            above.insert(0, parents[0])
            parents = stored.linked(linker.store, above[0], property)
    return list(map(linker.thing, above[:-1]))


def _value(linker: Linker, value: str) -> Shown:
    return linker.thing(value) if is_web(value) and is_iri(value) else Shown(value)


def _incoming(linker: Linker, iri: str, name: str) -> list[Shown]:
    """List the first things that link to this one by a property, with one more than a page shows."""
    quads = linker.store.quads_for_pattern(None, named(name), NamedNode(iri), DefaultGraph())
    return [linker.term(quad.subject) for quad in islice(quads, _MOST_VALUES + 1)]


def _facts(
    linker: Linker, iri: str, values: Values, own: list[Quad]
) -> Iterator[tuple[str, list[Shown], bool]]:
    """Yield each fact's name, its first values, and whether there are more."""
    found = {
        name: [_value(linker, one) for one in sorted(values[property])[: _MOST_VALUES + 1]]
        for name, property in _FACTS.items()
    }
    found["Country"] = [Shown(country_name(one.text)) for one in found["Country"]]
    found |= {name: _incoming(linker, iri, property) for name, property in _INCOMING.items()}
    for name, shown in (*found.items(), *_own_facts(linker, iri, own)):
        if shown:
            yield name, sorted(shown[:_MOST_VALUES], key=lambda one: one.text), len(shown) > _MOST_VALUES


def _own_facts(linker: Linker, iri: str, own: list[Quad]) -> Iterator[tuple[str, list[Shown]]]:
    """Yield what the user's own RDF says of a thing, under each property's label or its name in words."""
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


def _links(linker: Linker, iri: str, values: Values) -> Iterator[Shown]:
    for other in (iri, *sorted(values["owl:sameAs"])[:_MOST_VALUES]):
        if is_web(other) and (site := _SITES.get(other.split("/")[2])):
            yield linker.outside(other, f"{site} {other.split('/', 3)[-1]}")
    for name, property in _LINKS.items():
        if (target := values.one(property)) and is_web(target):
            yield linker.outside(target, name)
    if (pmid := values.one("bibo:pmid")) and pmid.isdigit():
        yield linker.outside(f"https://pubmed.ncbi.nlm.nih.gov/{pmid}", "PubMed")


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
