"""The search page, and the same hits as JSON, which the picker shows."""

from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from scholargraph.cleaning.countries import country_name
from scholargraph.model.pasted import typo_in
from scholargraph.queries.header import SELECTION
from scholargraph.queries.selection import Chosen, narrowed
from scholargraph.queries.works_list import WORKS
from scholargraph.rdf import stored
from scholargraph.search.results import Hit, count_by_kind
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.kinds import kind_in_words
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.pages.rendering import address, page
from scholargraph.server.replies import plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.searching import ROLES, Counts, Search, counts_in, start_search

_HITS = 25
_MOST_HITS = 100
_MOST_PAGES = 40
_KIND_OF = {role: kind for kind, roles in ROLES.items() for role in roles}


class Found(NamedTuple):
    """A hit, with what tells it from its namesakes."""

    hit: Hit
    shown: Shown
    kind: str
    country: str | None
    detail: str
    works: list[tuple[str, int, Chosen]]
    """Each role in which it has research outputs, with their number and their selection."""

    def as_json(self, base: str) -> dict[str, object]:
        most_works = max((count for _, count, _ in self.works), default=0)
        return {
            **self.hit._asdict(),
            "type": self.kind,
            "country": self.country,
            "detail": " · ".join(filter(None, (self.shown.warning, self.detail))),
            "works": None if self.hit.kind == "work" else most_works,
            "page": route_of(self.hit.iri, base),
        }


async def search(site: Site, request: Request) -> Response:
    """Serve search hits as a page or as JSON. An identifier leads to its thing, and works to their list."""
    served, given = site.current(), Arguments.of(request)
    text, role = given.one("q"), given.one_of("role", _KIND_OF)
    kind, number = _KIND_OF.get(role) or given.one("kind") or None, given.integer("page", 1, _MOST_PAGES)
    format = negotiation.page_or_json(given.one("format"), request.headers.get("accept", ""))
    size = given.integer("limit", 1, _MOST_HITS) if given.one("limit") and format == "json" else _HITS
    linker = Linker(served, root_from(request))
    selection = {name: values for name, values in given.other_than().items() if name in (*SELECTION, "year")}
    selection = {"include": ["all"], **selection, "search": [text]} if selection else {}
    if selection and kind not in (None, "work"):
        raise Refusal(
            400, "Only works can be selected, by year or otherwise. Leave out kind, or the selection."
        )

    def start() -> tuple[Search, dict[str, int]]:
        with served.snapshot() as snapshot:
            most = 10**9 if selection and format == "json" else number * size
            found = start_search(snapshot, text, "work" if selection else kind, most, role)
        return found, count_by_kind(served.generation.path, text) if format == "html" else {}

    async with site.describing:
        found, by_kind = await run_in_threadpool(start)
    if format == "html" and found.identified and not found.hits:
        return RedirectResponse(linker.root + route_of(found.identified.iri, served.base), 303)
    if format == "html" and (selection or kind == "work"):
        return RedirectResponse(
            address(linker.root + "works", selection or {"search": text, "include": "all"}), 303
        )
    rows = plain_rows(await site.querier.ask(request, served, found.counting)) if found.counting else []
    counts = counts_in(rows)
    hits = found.ranked(counts)
    if role:
        hits.sort(key=lambda hit: (hit.iri, role) not in counts)
    if selection:
        hits = await _among(site, served, request, selection, hits)
    listed = await run_in_threadpool(
        lambda: [_found(linker, hit, counts) for hit in hits[(number - 1) * size : number * size]]
    )
    if format == "json":
        return JSONResponse([one.as_json(served.base) for one in listed], headers={"vary": "Accept"})
    total = by_kind.get(kind, 0) if kind else sum(by_kind.values())
    return page(
        request,
        "search.html",
        typed=text,
        typo=typo_in(text),
        kind=kind,
        counts=by_kind,
        hits=listed,
        number=number,
        has_next=total > number * _HITS and number < _MOST_PAGES,
        is_cut=total > number * _HITS and number == _MOST_PAGES,
    )


async def _among(
    site: Site, served: Served, request: Request, selection: Chosen, hits: list[Hit]
) -> list[Hit]:
    """Keep the hits that a selection has."""
    asked = await run_in_threadpool(Asked.of, site, WORKS, selection, served.identify)
    selected = {row["work"] for row in plain_rows(await site.querier.ask(request, served, asked.sparql))}
    return [hit for hit in hits if hit.iri in selected]


def _found(linker: Linker, hit: Hit, counts: Counts) -> Found:
    store, iri = linker.store, hit.iri
    properties = ("frbr:partOf", "kg:lastKnownInstitution", "frapo:isAwardedBy", "org:unitOf")
    parts = [
        *(stored.text(store, iri, name) for name in ("kg:year", "kg:city", "bibo:issn")),
        *(linker.name(one) for name in properties for one in sorted(stored.linked(store, iri, name))[:1]),
    ]
    if "/id/person/" in iri or stored.has(store, iri, "kg:unresolved"):
        parts.append("known by name alone")
    elif "/id/" not in iri and hit.kind != "work":
        parts.append(iri.removeprefix("https://"))
    country = stored.text(store, iri, "frapo:hasCountryCode")
    works = [(role, counts[iri, role], narrowed({}, role, iri)) for role in _KIND_OF if (iri, role) in counts]
    return Found(
        hit,
        linker.thing(iri),
        kind_in_words(store, iri, hit.kind),
        country and country_name(country),
        " · ".join(filter(None, parts)),
        sorted(works, key=lambda one: -one[1]),
    )
