"""What a report needs to know of each work, and of the organisations and units that it names."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.model.descriptions import BY_CORRECTION
from scholargraph.model.types import plain_type
from scholargraph.queries.conditions import PARENT
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.report.scope import Scope
from scholargraph.staff.units import employer_of

_TOP_TENTH = 0.9
INTERNATIONAL, DOMESTIC, SINGLE = "international", "domestic", "single-institution"


class Thing(NamedTuple):
    """An organisation, a venue, a subject or a unit."""

    iri: str
    name: str
    country: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    """One selected work. A value that is not known is None."""

    iri: str
    title: str | None
    year: int | None
    type: str
    venue: Thing | None
    publisher: Thing | None
    route: str | None
    citations: int | None
    fwci: float | None
    is_top_tenth: bool | None
    institutions: list[Thing]
    collaboration: str | None
    funders: list[Thing]
    topics: list[Thing]
    shares: dict[str, float]
    """The fractional count of each unit that it is credited to, with their parents."""
    is_chargeable: bool
    """Whether its corresponding author is of the selected institution or unit, or neither is selected."""
    list_usd: float | None
    paid_usd: float | None
    is_retracted: bool
    has_concern: bool
    retracted_on: str | None
    sources: list[str]
    lacks: frozenset[str]
    """The fields of `FIELDS` that it has no value for."""

    @property
    def is_open(self) -> bool | None:
        return None if self.route is None else self.route != "closed"


FIELDS = {
    "Title": "dcterms:title",
    "Date": "kg:year",
    "DOI": "bibo:doi",
    "Venue": "frbr:partOf",
    "Publisher": "dcterms:publisher",
    "Authors": "kg:authorship",
    "An author's ORCID iD": "dcterms:creator",
    "An identified institution": "kg:institution",
    "Funder": "frapo:hasFundingAgency",
    "Open-access route": "kg:oaStatus",
    "Licence": "dcterms:license",
    "Abstract": "dcterms:abstract",
    "References": "cito:cites",
    "Subjects": "fabio:hasSubjectTerm",
    "Citation impact (FWCI)": "kg:fwci",
}
"""The fields whose completeness is reported, each with its property."""


class Graph:
    """Reads works from a store, and caches the things that they share."""

    def __init__(self, store: Store, scope: Scope, corrected: frozenset[str]) -> None:
        self.store = store
        self.thing = cache(self._thing)
        self.lineage = cache(self._lineage)
        self._is_topic = cache(
            lambda iri: PREFIXES["kg"] + "OpenAlexTopics" in stored.linked(store, iri, "skos:inScheme")
        )
        self.institutions = frozenset(scope.chosen.get("institution", ()))
        self.units = frozenset(scope.chosen.get("unit", ()))
        self.homes = self.institutions or frozenset(employer_of(store, unit) for unit in self.units)
        """The institutions whose partners are ranked: those selected, or else those of the selected units."""
        self.scope = scope
        self._corrected = corrected

    def _thing(self, iri: str) -> Thing:
        name, country = (stored.text(self.store, iri, one) for one in ("rdfs:label", "frapo:hasCountryCode"))
        return Thing(iri, name or iri, country)

    def _lineage(self, iri: str, *links: str) -> set[str]:
        """Find a thing and all that is above it by these properties, or by default as an organisation."""
        return stored.lineage(self.store, iri, *(links or (PARENT,)))

    def is_ours(self, organisation: str) -> bool:
        """Say whether an organisation is a selected institution, or part of one."""
        return not self.institutions.isdisjoint(self.lineage(organisation))

    def is_home(self, organisation: str) -> bool:
        """Say whether an organisation is one whose partners are ranked, or part of one."""
        return not self.homes.isdisjoint(self.lineage(organisation))

    def work(self, iri: str) -> Work:
        store = self.store

        def things(property: str) -> list[Thing]:
            return list(map(self.thing, sorted(stored.linked(store, iri, property))))

        year, citations, percentile, listed, paid = (
            stored.number(store, iri, f"kg:{name}")
            for name in ("year", "citedByCount", "citationPercentile", "apcListUsd", "apcPaidUsd")
        )
        route, institutions = stored.text(store, iri, "kg:oaStatus"), things("kg:institution")
        return Work(
            iri=iri,
            title=stored.text(store, iri, "dcterms:title"),
            year=None if year is None else int(year),
            type=plain_type(map(compact, stored.linked(store, iri, "rdf:type"))) or "other",
            venue=next(iter(things("frbr:partOf")), None),
            publisher=next(iter(things("dcterms:publisher")), None),
            route=route,
            citations=None if citations is None else int(citations),
            fwci=stored.number(store, iri, "kg:fwci"),
            is_top_tenth=None if percentile is None else percentile >= _TOP_TENTH,
            institutions=institutions,
            collaboration=self._collaboration(institutions),
            funders=things("frapo:hasFundingAgency"),
            topics=[
                self.thing(one)
                for one in stored.linked(store, iri, "fabio:hasSubjectTerm")
                if self._is_topic(one)
            ],
            shares=self._shares(iri),
            is_chargeable=not (self.institutions or self.units) or self._is_corresponding(iri),
            # A closed article in a hybrid journal has the journal's list price too, which nobody paid.
            list_usd=listed if route in ("gold", "hybrid", "diamond") else None,
            paid_usd=paid,
            is_retracted=stored.has(store, iri, "kg:retracted"),
            has_concern=stored.is_linked_to(store, "kg:concernAbout", iri),
            retracted_on=stored.text(store, iri, "kg:retractionDate"),
            sources=[
                *sorted(stored.texts(store, iri, "kg:source")),
                *([BY_CORRECTION] if iri in self._corrected else []),
            ],
            lacks=frozenset(self._lacking(iri)),
        )

    def _collaboration(self, institutions: list[Thing]) -> str | None:
        """Classify a work as the query `collaboration` does."""
        countries, named = {one.country for one in institutions}, {one.iri for one in institutions}
        if len(countries - {None}) > 1:
            return INTERNATIONAL
        highest = [iri for iri in named if len(self.lineage(iri) & named) == 1]
        wholes: set[str] = set()
        for iri in highest:  # the parts of a selected institution count as that institution
            wholes |= (self.lineage(iri) & self.institutions) or {iri}
        if len(wholes) <= 1:
            return SINGLE if named else None
        return None if None in countries else DOMESTIC

    def _shares(self, work: str) -> dict[str, float]:
        """Sum a work's credits for each unit that it is credited to, and for each of their parents."""
        shares = dict.fromkeys(stored.linked(self.store, work, "kg:creditedTo"), 0.0)
        for credit in sorted(stored.linked(self.store, work, "kg:credit")):
            share = stored.number(self.store, credit, "kg:share") or 0
            for lowest in stored.linked(self.store, credit, "kg:creditedUnit"):
                for unit in self.lineage(lowest, "org:unitOf") & shares.keys():
                    shares[unit] += share
        return shares

    def _is_corresponding(self, work: str) -> bool:
        """Say whether a corresponding author is of the selected unit, or else of the selected institution."""
        store = self.store
        if self.units:
            ours = [
                authorship
                for credit in stored.linked(store, work, "kg:credit")
                for unit in stored.linked(store, credit, "kg:creditedUnit")
                if not self.units.isdisjoint(self.lineage(unit, "org:unitOf"))
                for authorship in stored.linked(store, credit, "kg:creditedAuthorship")
            ]
            return any(stored.has(store, one, "kg:corresponding") for one in ours)
        return any(
            any(map(self.is_ours, stored.linked(store, authorship, "pro:relatesToOrganization")))
            for authorship in stored.linked(store, work, "kg:authorship")
            if stored.has(store, authorship, "kg:corresponding")
        )

    def _lacking(self, work: str) -> Iterator[str]:
        """Yield the name of each of `FIELDS` that a work has no value for."""
        for field, property in FIELDS.items():
            if property == "dcterms:creator":
                authors = stored.linked(self.store, work, property)
                if not any(one.startswith("https://orcid.org/") for one in authors):
                    yield field
            elif not stored.has(self.store, work, property):
                yield field
