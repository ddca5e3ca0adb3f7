"""Turning a selection into the listings to ask each service for."""

import json
import re
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

from scholargraph.harvest.client import FetchError, NotFound
from scholargraph.harvest.crossref import Crossref
from scholargraph.harvest.datacite import DataCite
from scholargraph.harvest.openalex import OpenAlex
from scholargraph.harvest.ror import Ror
from scholargraph.harvest.selection import TOPIC_FILTERS, Selection, topic_kind
from scholargraph.harvest.service import Listing, Service
from scholargraph.model import keys

_RORS_IN_FILTER = 50
_MOST_YEARS = 150  # that are listed in a request to DataCite
_ANY_YEAR = (0, 9999)
# The fields of Crossref's and DataCite's records in which an organisation has each role.
_ROLE_FIELDS = {
    "funder": ("funder",),
    "author": ("author", "editor", "chair", "translator", "institution", "creators"),
}


class Services:
    """The clients for the services that have works, by name. As a context manager, it closes them."""

    def __init__(self) -> None:
        self.openalex = OpenAlex()
        self._by_name: dict[str, Service] = {one.name: one for one in (self.openalex, Crossref(), DataCite())}

    def __getitem__(self, name: str) -> Service:
        return self._by_name[name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for service in self._by_name.values():
            service.close()


class Plan(NamedTuple):
    """The listings that together cover a selection's criteria."""

    listings: list[Listing]
    unknown: list[str]
    """The keys of the institutions and funders that OpenAlex does not know."""
    notes: list[str]


def plan(selection: Selection, services: Services) -> Plan:
    """Work out the listings for a selection.

    A service is asked only if it can apply every criterion. The others are later asked for each DOI.
    """
    found = Plan([], [], [])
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
    if "datacite" in selection.services and not selection.is_beyond_datacite:
        found.listings.extend(_datacite_listings(selection, funders, found.notes))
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
        topic_filter = TOPIC_FILTERS[topic_kind(selection.topics[0])]  # they are all of one kind
        criteria[topic_filter] = [keys.value(key).rpartition("/")[2] for key in selection.topics]
    if selection.from_year:
        criteria["from_publication_date"] = [f"{selection.from_year}-01-01"]
    if selection.to_year:
        criteria["to_publication_date"] = [f"{selection.to_year}-12-31"]
    filters = [f"{name}:{'|'.join(values)}" for name, values in criteria.items() if values]
    if selection.filter:
        filters.append(selection.filter)
    return Listing("openalex", ",".join(filters), selection.search)


def _funder_ids(selection: Selection, funders: dict[str, Any]) -> list[str]:
    """List the Funder IDs that were given, and those that OpenAlex knows for the other funders."""
    found = {key for key in selection.funders if key.startswith("doi:")}
    for key, record in funders.items():
        known = record["ids"].get("doi") if isinstance(record.get("ids"), dict) else None
        if not key.startswith("doi:") and isinstance(known, str) and (funder_id := keys.funder_id(known)):
            found.add(funder_id)
    return sorted(found)


def _datacite_listings(selection: Selection, funders: dict[str, Any], notes: list[str]) -> list[Listing]:
    """Make a listing for each pair of an institution and a funder, since DataCite takes one of each."""
    years = (selection.from_year or _ANY_YEAR[0], selection.to_year or _ANY_YEAR[1])
    by_year = _datacite_years(*years) if selection.from_year else {}
    by_person = [_creators("https://orcid.org/", selection.orcids)] if selection.orcids else []
    by_funder = _datacite_funders(selection, funders) if selection.funders else [{}]
    listings = []
    for place in _datacite_places(selection, notes):
        for funder in by_funder:
            parameters = by_year | place.parameters
            funders_to_check: tuple[str, ...] = ()
            if place.parameters and "funder-id" in funder:
                # Sent together, these two would give the works that fit either.
                funders_to_check = (funder["funder-id"],)
            else:
                parameters |= funder
            if clauses := by_person + place.clauses:
                parameters["query"] = " AND ".join(clauses)
            only = ("author", *place.rors) if place.rors else ()
            listings.append(Listing("datacite", urlencode(parameters), "", only, funders_to_check, years))
    return listings


def _datacite_years(first: int, last: int) -> dict[str, str]:
    """Return the parameter that lists a range of years, or none if the range is empty or too long."""
    years = range(first, min(last, date.today().year + 5) + 1)
    return {"published": ",".join(map(str, years))} if 0 < len(years) <= _MOST_YEARS else {}


def _datacite_funders(selection: Selection, funders: dict[str, Any]) -> list[dict[str, str]]:
    """List the parameter for each of the funders' ROR ids and Funder IDs."""
    rors = [key for key in selection.funders if key.startswith("ror:")]
    return [
        *({"funded-by": "https://ror.org/" + keys.value(key)} for key in rors),
        *({"funder-id": keys.value(key)} for key in _funder_ids(selection, funders)),
    ]


class _Place(NamedTuple):
    """One way to ask DataCite for the works of some institutions."""

    parameters: dict[str, str]
    clauses: list[str]
    """What it adds to the parameter `query`."""
    rors: list[str]


def _datacite_places(selection: Selection, notes: list[str]) -> list[_Place]:
    """List the ways to ask for the selected institutions and their sub-units.

    An institution may be a creator's affiliation, or a creator itself. If none is selected, there is one way,
    which asks for nothing.
    """
    rors = list(selection.rors)
    with closing(Ror()) as registry:
        try:
            rors = registry.with_sub_units(rors)
        except FetchError as error:
            notes.append(f"DataCite is asked for the institution alone, without its sub-units ({error}).")
    places = [_Place({"affiliation-id": "ror.org/" + keys.value(ror)}, [], [ror]) for ror in rors]
    group_size = _RORS_IN_FILTER // 2  # each id is written in two forms
    for start in range(0, len(rors), group_size):
        group = rors[start : start + group_size]
        places.append(_Place({}, [_creators("https://ror.org/", group)], group))
    return places or [_Place({}, [], [])]


def _creators(address: str, ids: Sequence[str]) -> str:
    """Write a query for the creators with one of these ids, with its address or without."""
    forms = " OR ".join(f'"{start}{keys.value(key)}"' for key in ids for start in (address, ""))
    return f"creators.nameIdentifiers.nameIdentifier:({forms})"


def _crossref_listings(
    selection: Selection, funders: dict[str, Any], *, with_sub_units: bool
) -> list[Listing]:
    """Make Crossref's listings, with one for each group of ROR ids that fits in a filter."""
    common = [*selection.orcids, *selection.issns]  # our keys are spelt as Crossref's filters are
    if selection.from_year:
        common.append(f"from-pub-date:{selection.from_year}-01-01")
    if selection.to_year:
        common.append(f"until-pub-date:{selection.to_year}-12-31")
    if selection.filter:
        common.append(selection.filter)
    by_funder = ["funder:" + keys.value(key) for key in _funder_ids(selection, funders)]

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


def belongs_in(listing: Listing, record: dict[str, Any]) -> bool:
    """Say whether a listed record meets the criteria that its service could not apply."""
    if listing.years and listing.years != _ANY_YEAR:
        first, last = listing.years
        year = str(record.get("publicationYear"))
        if not (year.isdigit() and first <= int(year) <= last):
            return False
    if listing.funders:
        named = re.findall(r"10\.13039/[0-9]+", json.dumps(record.get("fundingReferences")))
        if set(named).isdisjoint(listing.funders):
            return False
    if not listing.only:
        return True
    role, *rors = listing.only
    text = json.dumps([record.get(field) for field in _ROLE_FIELDS[role]]).lower()
    return any(keys.value(key) in text for key in rors)
