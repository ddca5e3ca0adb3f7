"""Any entity by any of its identifiers, in the format that the client prefers."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from scholargraph.cleaning.urls import escape_path, is_iri
from scholargraph.model.pasted import typo_in
from scholargraph.rdf.iris import minted_key
from scholargraph.rdf.neighbourhood import describe
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import ROUTES, root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.headers import caching_headers, is_unchanged
from scholargraph.server.http.rdf_responses import rdf_response
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.entity import entity_page
from scholargraph.server.pages.rendering import address
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.identifiers import canonical_iri, occurs


async def minted(site: Site, request: Request) -> Response:
    """Answer for an entity whose IRI the store minted under /id/."""
    served = site.current()
    path = request.path_params["rest"]
    iri = f"{served.base}id/{escape_path(path)}"
    # An IRI that has become an alias, such as that of a venue's second ISSN, still leads to the thing.
    if path.startswith(("venue/issn/", "venue/isbn/")):
        return await _entity(site, served, request, iri, path.removeprefix("venue/").replace("/", ":"))
    return await _entity(site, served, request, iri, iri if minted_key(iri, served.base) else None)


async def public(site: Site, request: Request) -> Response:
    """Answer for an entity by its DOI, ORCID iD, ROR id or OpenAlex id."""
    iri = ROUTES[request.scope["path"].split("/")[1]] + escape_path(request.path_params["rest"])
    return await _entity(site, site.current(), request, iri, iri)


async def own(site: Site, request: Request) -> Response:
    """Answer for a thing that the user's own RDF names under the base IRI."""
    served = site.current()
    return await _entity(site, served, request, served.base + escape_path(request.path_params["rest"]), None)


async def any_iri(site: Site, request: Request) -> Response:
    """Answer for the IRI or identifier that ?iri= gives."""
    given = Arguments.of(request).one("iri")
    if not given:
        raise Refusal(400, "Add ?iri= and an IRI, DOI, ORCID iD, ROR id, OpenAlex id, PubMed id or ISSN.")
    return await _entity(site, site.current(), request, given, given)


async def _entity(site: Site, served: Served, request: Request, iri: str, identifier: str | None) -> Response:
    # A link cannot set Accept, so the pages name the format in the address.
    given = Arguments.of(request)
    named = given.one("format") if given.one("format") in dict(negotiation.DESCRIPTIONS) else ""
    format = named or negotiation.require(request.headers.get("accept", ""), negotiation.DESCRIPTIONS)
    is_page = format == "html" or "download" in given
    tag = served.tag(request.scope["path"], iri, format)
    if not is_page and is_unchanged(request, tag):
        return Response(status_code=304, headers=caching_headers(tag))

    def answer() -> Response | None:
        with served.snapshot() as snapshot:
            canonical = (identifier and canonical_iri(snapshot, identifier)) or iri
        # What was held back has no triples, but its sources can still be shown.
        is_traced = is_page and given.one("view") == "sources"
        if not is_iri(canonical) or not (is_traced or occurs(served.store, canonical)):
            raise Refusal(404, typo_in(identifier or "") or "The graph has nothing with that identifier.")
        if canonical != iri:
            kept = {name: given.one(name) for name in ("view", "download")}
            route = address(route_of(canonical, served.base), kept, format=named)
            return RedirectResponse(root_from(request) + route, 303)
        if is_page:
            return None
        return rdf_response(describe(served.store, iri, served.base).triples, format, caching_headers(tag))

    async with site.describing:
        response = await run_in_threadpool(answer)
    return response or await entity_page(site, served, request, iri)
