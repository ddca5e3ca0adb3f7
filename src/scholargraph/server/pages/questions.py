"""The named queries: as pages, as files and as SPARQL results."""

import re
from collections.abc import Mapping

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scholargraph.errors import NotFoundError, UsageError
from scholargraph.queries.header import THINGS, Query, described
from scholargraph.queries.selection import Chosen
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import choices
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import Panel, fill
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.results import (
    VIEW_ARGUMENTS,
    Result,
    download,
    mode_in_address,
    result_of,
    window_of,
)
from scholargraph.server.querying import Mode
from scholargraph.server.served import Served
from scholargraph.server.site import Site

_RESERVED = ("format", "download", "view", "infer")
_OFFERS = (*negotiation.SOLUTIONS, *negotiation.DESCRIPTIONS)
_LISTS = (("json", ("application/json",)), ("html", ("text/html",)))


async def catalogue(site: Site, request: Request) -> Response:
    """List the named queries, as a page or as JSON."""
    queries = site.catalogue.listed()
    if negotiation.require(request.headers.get("accept", ""), _LISTS) == "html":
        return page(request, "catalogue.html", queries=queries)
    return JSONResponse(list(map(described, queries)), headers={"vary": "Accept"})


async def named(site: Site, request: Request) -> Response:
    """Serve a named query: as a page, a panel, its SPARQL, a download or SPARQL results."""
    served, given = site.current(), Arguments.of(request)
    query = site.catalogue.named(request.path_params["name"])
    if not query:
        raise Refusal(404, "No query has that name. /queries lists them.")
    params, view, format = _parameters(query, given), given.one("view"), given.one("format")
    if view == "panel":
        return await _panel(site, served, request, query, params)
    if format and format not in negotiation.CONTENT_TYPES:
        raise Refusal(400, f"The format must be one of {', '.join(negotiation.CONTENT_TYPES)}.")
    accept = negotiation.CONTENT_TYPES[format] if format else request.headers.get("accept", "")
    if view != "sparql" and not given.one("download") and negotiation.require(accept, _OFFERS) == "html":
        return await _page(site, served, request, query, given)
    asked = await run_in_threadpool(Asked.of, site, query, params, served.identify, _mode(query, given))
    if view == "sparql":
        return Response(asked.sparql, media_type="text/plain")
    if format := given.one("download"):
        return await download(site, served, request, asked, format, query.name)
    return await site.querier.respond(request, served, asked.sparql, asked.mode, accept)


def _parameters(query: Query, given: Arguments, *for_the_page: str) -> dict[str, list[str]]:
    """Return the arguments that are meant for the query, whose parameters may have any unreserved name."""
    for_the_route = {"engine", "profile", *for_the_page} - query.parameters.keys()
    return given.other_than(*_RESERVED, *for_the_route)


def _mode(query: Query, given: Arguments) -> Mode:
    given = given.without(query.parameters.keys() - _RESERVED)
    return Mode(given.flag("infer"), given.engine(), given.one("profile"))


async def _page(site: Site, served: Served, request: Request, query: Query, given: Arguments) -> Response:
    params = _parameters(query, given, *VIEW_ARGUMENTS)
    linker, mode = Linker(served, root_from(request)), _mode(query, given)
    sparql, result, chips, names, offers = "", Result(), [], {}, []
    if all(name in params for name, one in query.parameters.items() if one.is_required):
        try:
            asked = await run_in_threadpool(Asked.of, site, query, params, served.identify, mode)
            sparql, params = asked.sparql, _resolved(asked, params)
            chips, names = list(choices.chips(query, params, linker)), choices.names_in(query, params, linker)
            result = await result_of(site, served, request, asked, window_of(given, asked))
            if result.table and not result.window.is_raw:
                result = result._replace(table=result.table.without_repeats())
        except (UsageError, NotFoundError) as error:
            result = Result(error=str(error), status=400)
            offers = choices.offers(error, params)
    return page(
        request,
        "query.html",
        result.status,
        query=query,
        sparql=sparql,
        result=result,
        route=f"queries/{query.name}",
        given={**mode_in_address(mode), **params},
        kept=mode_in_address(mode),
        can_infer=bool(served.generation.manifest.reasoning),
        chips=chips,
        names=names,
        offers=offers,
    )


def _resolved(asked: Asked, written: Chosen) -> dict[str, list[str]]:
    """Give things and the selection as they were resolved, and settings such as limit=all as written."""
    query = asked.query
    return {
        name: values if name in query.selection or query.parameters[name].type in THINGS else written[name]
        for name, values in choices.differing(query, asked.given).items()
        if name in written or (name in ("from", "to") and "year" in written)
    }


async def _panel(
    site: Site, served: Served, request: Request, query: Query, params: Mapping[str, list[str]]
) -> Response:
    # The page that asks for it says how to get back to the root from there.
    depth = request.headers.get("x-root", "")
    linker = Linker(served, depth if re.fullmatch(r"(\.\.?/)+", depth) else root_from(request))
    filled = await fill(site, served, linker, Panel(query.question, query.name, params), served.identify)
    response = page(request, "panel.html", filled=filled, root=linker.root)
    response.headers["cache-control"] = "no-store"
    return response
