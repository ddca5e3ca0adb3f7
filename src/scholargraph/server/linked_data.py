"""Any entity by any of its identifiers, in the format that the client prefers."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from scholargraph.model.urls import escape_path, is_iri
from scholargraph.pipeline.inspection import canonical_iri
from scholargraph.server import negotiation, pages
from scholargraph.server.addresses import ROUTES, root_from, route_of
from scholargraph.server.description import describe
from scholargraph.server.protocol import parse_parameters
from scholargraph.server.refusal import Refusal
from scholargraph.server.serialising import rdf_response
from scholargraph.server.site import Served, Site, caching_headers, is_unchanged


async def minted(site: Site, request: Request) -> Response:
    served = site.current()
    path = request.path_params["rest"]
    # An ISSN or ISBN that is not the venue's first still leads to it.
    alias = (
        path.removeprefix("venue/").replace("/", ":")
        if path.startswith(("venue/issn/", "venue/isbn/"))
        else None
    )
    return await _entity(site, served, request, f"{served.base}id/{escape_path(path)}", alias)


async def public(site: Site, request: Request) -> Response:
    iri = ROUTES[request.scope["path"].split("/")[1]] + escape_path(request.path_params["rest"])
    return await _entity(site, site.current(), request, iri, iri)


async def any_iri(site: Site, request: Request) -> Response:
    given = parse_parameters(request.scope["query_string"]).get("iri", [""])[0].strip()
    if not given:
        raise Refusal(400, "Add ?iri= and an IRI, DOI, ORCID iD, ROR id, OpenAlex id, PubMed id or ISSN.")
    return await _entity(site, site.current(), request, given, given)


async def _entity(site: Site, served: Served, request: Request, iri: str, identifier: str | None) -> Response:
    # A link cannot set Accept, so the pages name the format in the address.
    named = parse_parameters(request.scope["query_string"]).get("format", [""])[0]
    if named not in dict(negotiation.DESCRIPTIONS):
        named = ""
    format = named or negotiation.require(request.headers.get("accept", ""), negotiation.DESCRIPTIONS)
    tag = served.tag(request.scope["path"], iri, format)
    if is_unchanged(request, tag):
        return Response(status_code=304, headers=caching_headers(tag))

    def answer() -> Response:
        canonical = identifier and canonical_iri(site.folder, served.generation, identifier)
        found = describe(served.store, canonical or iri, served.base) if is_iri(canonical or iri) else None
        if not found or not (found.outgoing or found.incoming):
            raise Refusal(404, "The graph has nothing with that identifier.")
        if canonical and canonical != iri:
            route = route_of(canonical, served.base)
            suffix = f"{'&' if '?' in route else '?'}format={named}" if named else ""
            return RedirectResponse(root_from(request) + route + suffix, 303)
        if format == "html":
            return pages.entity(request, served, found, caching_headers(tag))
        return rdf_response(found.triples, format, caching_headers(tag))

    async with site.describing:
        return await run_in_threadpool(answer)
