"""Turning a selection into the listings to ask each service for."""

import json
from contextlib import closing
from typing import Any, NamedTuple, Self

from scholargraph.harvest.client import NotFound
from scholargraph.harvest.crossref import Crossref
from scholargraph.harvest.openalex import OpenAlex
from scholargraph.harvest.ror import Ror
from scholargraph.harvest.selection import Selection, topic_kind
from scholargraph.harvest.service import Listing, Service
from scholargraph.model import keys

_TOPIC_FILTERS = {
    "T": "topics.id",
    "C": "concepts.id",
    "subfields": "topics.subfield.id",
    "fields": "topics.field.id",
    "domains": "topics.domain.id",
}
_RORS_IN_FILTER = 50


class Services:
    """The clients for Crossref and OpenAlex, by name. As a context manager, it closes both."""

    def __init__(self) -> None:
        self.crossref, self.openalex = Crossref(), OpenAlex()

    def __getitem__(self, name: str) -> Service:
        return self.crossref if name == "crossref" else self.openalex

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.crossref.close()
        self.openalex.close()


class Plan(NamedTuple):
    """The listings that together cover a selection's criteria."""

    listings: list[Listing]
    unknown: list[str]
    """Institutions and funders that OpenAlex does not know."""


def plan(selection: Selection, services: Services) -> Plan:
    """Work out the listings for a selection.

    A service is asked only if it can apply every criterion. The other fills in by DOI.
    """
    found = Plan([], [])
    if not selection.has_criteria:
        return found
    asks_openalex = "openalex" in selection.services and selection.filter_service != "crossref"
    # Crossref's search matches any one word, and so nearly everything.
    is_openalex_only = (
        selection.topics or selection.filter_service == "openalex" or (selection.search and asks_openalex)
    )
    funders = {}
    if "openalex" in selection.services:
        funders = _look_up(services.openalex, "funders", selection.funders, found)
    if asks_openalex:
        institutions = _look_up(services.openalex, "institutions", selection.rors, found)
        knows_institutions = bool(institutions) == bool(selection.rors)
        knows_funders = bool(funders) == bool(selection.funders)
        if knows_institutions and knows_funders:
            found.listings.append(_openalex_listing(selection, institutions, funders))
    if "crossref" in selection.services and not is_openalex_only:
        found.listings.extend(_crossref_listings(selection, funders, with_sub_units=not asks_openalex))
    return found


def _look_up(openalex: OpenAlex, route: str, wanted: tuple[str, ...], found: Plan) -> dict[str, Any]:
    """Fetch OpenAlex's record for each key. Those that it lacks are added to `found.unknown`."""
    records = {}
    for key in wanted:
        try:
            records[key] = json.loads(openalex.single(key, route))
        except NotFound:
            found.unknown.append(key)
    return records


def _openalex_listing(selection: Selection, institutions: dict[str, Any], funders: dict[str, Any]) -> Listing:
    def ids(records: dict[str, Any]) -> list[str]:
        return sorted({record["id"].rpartition("/")[2] for record in records.values()})

    criteria = {
        "authorships.author.orcid": list(map(keys.value, selection.orcids)),
        "authorships.institutions.lineage": ids(institutions),
        "primary_location.source.issn": list(map(keys.value, selection.issns)),
        "funders.id": ids(funders),
    }
    if selection.topics:
        topic_filter = _TOPIC_FILTERS[topic_kind(selection.topics[0])]  # they are all of one kind
        criteria[topic_filter] = [keys.value(key).rpartition("/")[2] for key in selection.topics]
    if selection.from_year:
        criteria["from_publication_date"] = [f"{selection.from_year}-01-01"]
    if selection.to_year:
        criteria["to_publication_date"] = [f"{selection.to_year}-12-31"]
    filters = [f"{name}:{'|'.join(values)}" for name, values in criteria.items() if values]
    if selection.filter:
        filters.append(selection.filter)
    return Listing("openalex", ",".join(filters), selection.search)


def _crossref_listings(
    selection: Selection, funders: dict[str, Any], *, with_sub_units: bool
) -> list[Listing]:
    common = [*selection.orcids, *selection.issns]  # our keys are spelt as Crossref's filters are
    if selection.from_year:
        common.append(f"from-pub-date:{selection.from_year}-01-01")
    if selection.to_year:
        common.append(f"until-pub-date:{selection.to_year}-12-31")
    if selection.filter:
        common.append(selection.filter)
    funder_ids = {key for key in selection.funders if key.startswith("doi:")}
    for key, record in funders.items():
        known = record["ids"].get("doi") if isinstance(record.get("ids"), dict) else None
        if not key.startswith("doi:") and isinstance(known, str) and (funder_id := keys.funder_id(known)):
            funder_ids.add(funder_id)
    by_funder = ["funder:" + keys.value(key) for key in sorted(funder_ids)]

    def by_ror(role: str, rors: list[str], others: list[str]) -> list[Listing]:
        listings = []
        for start in range(0, len(rors), _RORS_IN_FILTER):
            group = rors[start : start + _RORS_IN_FILTER]
            ror_terms = ["ror-id:" + keys.value(key) for key in group]
            filter = ",".join(common + others + ror_terms)
            listings.append(Listing("crossref", filter, selection.search, only=(role, *group)))
        return listings

    if selection.rors:
        if selection.funders and not by_funder:
            return []
        rors = list(selection.rors)
        if with_sub_units:
            with closing(Ror()) as ror:
                rors = ror.with_sub_units(rors)
        return by_ror("author", rors, by_funder)
    listings = []
    if by_funder or not selection.funders:
        listings.append(Listing("crossref", ",".join(common + by_funder), selection.search))
    funder_rors = [key for key in selection.funders if key.startswith("ror:")]
    return listings + by_ror("funder", funder_rors, [])


def has_role(record: dict[str, Any], only: tuple[str, ...]) -> bool:
    """Whether a Crossref work names one of these ROR ids in this role."""
    role, *rors = only
    fields = ("funder",) if role == "funder" else ("author", "editor", "chair", "translator", "institution")
    text = json.dumps([record.get(field) for field in fields]).lower()
    return any(keys.value(key) in text for key in rors)
