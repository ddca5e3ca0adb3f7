"""From a selection to the questions that each service can answer."""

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
    listings: list[Listing]
    unknown: list[str]
    """Institutions and funders that OpenAlex does not know."""


def plan(selection: Selection, services: Services) -> Plan:
    """A service is asked only if it can apply every criterion. The other fills in by DOI."""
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
        if bool(institutions) == bool(selection.rors) and bool(funders) == bool(selection.funders):
            found.listings.append(_openalex(selection, institutions, funders))
    if "crossref" in selection.services and not is_openalex_only:
        found.listings.extend(_crossref(selection, funders, with_sub_units=not asks_openalex))
    return found


def _look_up(openalex: OpenAlex, route: str, wanted: tuple[str, ...], found: Plan) -> dict[str, Any]:
    records = {}
    for key in wanted:
        try:
            records[key] = json.loads(openalex.single(key, route))
        except NotFound:
            found.unknown.append(key)
    return records


def _openalex(s: Selection, institutions: dict[str, Any], funders: dict[str, Any]) -> Listing:
    def ids(records: dict[str, Any]) -> list[str]:
        return sorted({record["id"].rpartition("/")[2] for record in records.values()})

    criteria = {
        "authorships.author.orcid": list(map(keys.value, s.orcids)),
        "authorships.institutions.lineage": ids(institutions),
        "primary_location.source.issn": list(map(keys.value, s.issns)),
        "funders.id": ids(funders),
        **{
            _TOPIC_FILTERS[topic_kind(key)]: [keys.value(one).rpartition("/")[2] for one in s.topics]
            for key in s.topics[:1]
        },
        "from_publication_date": [f"{s.from_year}-01-01"] if s.from_year else [],
        "to_publication_date": [f"{s.to_year}-12-31"] if s.to_year else [],
    }
    filters = [f"{name}:{'|'.join(values)}" for name, values in criteria.items() if values]
    return Listing("openalex", ",".join(filters + [s.filter] * bool(s.filter)), s.search)


def _crossref(s: Selection, funders: dict[str, Any], *, with_sub_units: bool) -> list[Listing]:
    common = [*s.orcids, *s.issns]  # our keys are spelt as Crossref's filters are
    common += [f"from-pub-date:{s.from_year}-01-01"] * bool(s.from_year)
    common += [f"until-pub-date:{s.to_year}-12-31"] * bool(s.to_year) + [s.filter] * bool(s.filter)
    funder_ids = {key for key in s.funders if key.startswith("doi:")}
    for key, record in funders.items():
        known = record["ids"].get("doi") if isinstance(record.get("ids"), dict) else None
        if not key.startswith("doi:") and isinstance(known, str) and (funder_id := keys.funder_id(known)):
            funder_ids.add(funder_id)
    by_funder = ["funder:" + keys.value(key) for key in sorted(funder_ids)]

    def by_ror(role: str, rors: list[str], others: list[str]) -> list[Listing]:
        groups = (rors[start : start + _RORS_IN_FILTER] for start in range(0, len(rors), _RORS_IN_FILTER))
        return [
            Listing(
                "crossref",
                ",".join([*common, *others, *("ror-id:" + keys.value(key) for key in group)]),
                s.search,
                (role, *group),
            )
            for group in groups
        ]

    if s.rors:
        if s.funders and not by_funder:
            return []
        rors = list(s.rors)
        if with_sub_units:
            with closing(Ror()) as ror:
                rors = ror.with_sub_units(rors)
        return by_ror("author", rors, by_funder)
    whole = (
        [Listing("crossref", ",".join([*common, *by_funder]), s.search)] if by_funder or not s.funders else []
    )
    return whole + by_ror("funder", [key for key in s.funders if key.startswith("ror:")], [])


def has_role(record: dict[str, Any], only: tuple[str, ...]) -> bool:
    """Whether a Crossref work names one of these ROR ids in this role."""
    role, *rors = only
    fields = ("funder",) if role == "funder" else ("author", "editor", "chair", "translator", "institution")
    text = json.dumps([record.get(field) for field in fields]).lower()
    return any(keys.value(key) in text for key in rors)
