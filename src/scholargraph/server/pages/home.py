"""The home page and the search page."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from scholargraph.export.entries import values_of
from scholargraph.search.results import Hit, count_by_kind
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.pages.panels import NAMED_ONLY, Panel, fill_all
from scholargraph.server.pages.profiles import summary
from scholargraph.server.pages.rendering import page
from scholargraph.server.site import Site
from scholargraph.snapshots.identifiers import canonical_iri, find
from scholargraph.snapshots.snapshot import Snapshot

_TOTALS = ("publications", "people", "organizations", "venues", "citations", "triples")
_PANELS = (
    Panel("Works per year", "works-per-year", is_wide=True),
    Panel("Leading institutions", "top-institutions", NAMED_ONLY),
    Panel("Leading funders", "top-funders", NAMED_ONLY),
    Panel("Leading venues", "top-venues"),
    Panel("Leading topics", "top-subjects"),
    Panel("Types", "top-types"),
    Panel("Units", "units"),
)
_HITS = 25
_MOST_HITS = 100
_MOST_PAGES = 40
_OFFERS = (("html", ("text/html",)), ("json", ("application/json",)))


async def home(site: Site, request: Request) -> Response:
    served = site.current()
    manifest = served.generation.manifest
    panels = _PANELS if manifest.totals.get("publications") else ()
    return page(
        request,
        "home.html",
        totals={name: manifest.totals.get(name, 0) for name in _TOTALS},
        title=site.options.title,
        published=manifest.published[:10],
        endpoint=site.address(request) + "sparql",
        panels=await fill_all(site, served, Linker(served, root_from(request)), panels),
        queries=site.catalogue.listed(),
    )


async def search(site: Site, request: Request) -> Response:
    """Serve search hits as a page or as JSON. A page for an identifier redirects to its entity."""
    served, given = site.current(), Arguments.of(request)
    text, kind = given.one("q"), given.one("kind") or None
    number = given.integer("page", 1, _MOST_PAGES)
    format = given.one("format") or negotiation.require(request.headers.get("accept", ""), _OFFERS)
    if format not in dict(_OFFERS):
        raise Refusal(400, "format must be html or json.")
    size = given.integer("limit", 1, _MOST_HITS) if given.one("limit") and format == "json" else _HITS
    linker = Linker(served, root_from(request))

    def described(hit: Hit) -> tuple[Hit, Shown, str]:
        return hit, linker.thing(hit.iri), summary(linker, values_of(served.store, hit.iri))

    def answer(snapshot: Snapshot) -> Response:
        hits = find(snapshot, text, kind, number * size)[(number - 1) * size :]
        if format == "json":
            return JSONResponse([hit._asdict() for hit in hits], headers={"vary": "Accept"})
        counts = count_by_kind(served.generation.path, text)
        if len(hits) == 1 and hits[0].iri == canonical_iri(snapshot, text):
            return RedirectResponse(linker.thing(hits[0].iri).link or "", 303)
        total = counts.get(kind, 0) if kind else sum(counts.values())
        return page(
            request,
            "search.html",
            typed=text,
            kind=kind,
            counts=counts,
            hits=list(map(described, hits)),
            number=number,
            has_next=total > number * _HITS and number < _MOST_PAGES,
        )

    async with site.describing:
        with served.snapshot() as snapshot:
            return await run_in_threadpool(answer, snapshot)
