"""Any selection of works: a page of them with facets, the same as JSON, or all of them as a file."""

import asyncio
import math

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scholargraph.errors import NotFoundError, UsageError
from scholargraph.queries.works_list import FACETS, ORDERS, WORKS, sorted_works
from scholargraph.search.results import scores_of
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.pages import choices, downloads
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.facets import WHOLE_SIZE, FacetPage, count_with_facets
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.work_rows import WorkRow, work_row
from scholargraph.server.querying import Mode
from scholargraph.server.replies import plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site

_PER_PAGE = 25
_BEST_MATCH = "relevance"
_RESERVED = ("format", "download", "view", "infer", "sort", "page", "facet")


async def works(site: Site, request: Request) -> Response:
    """Serve the works that the arguments select."""
    served, given = site.current(), Arguments.of(request)
    format = negotiation.page_or_json(given.one("format"), request.headers.get("accept", ""))
    params, infer = given.other_than(*_RESERVED), given.flag("infer")
    try:
        asked = await run_in_threadpool(Asked.of, site, WORKS, params, served.identify, Mode(infer))
    except (UsageError, NotFoundError) as error:
        if format == "json" or given.one("download"):
            raise
        offers = choices.offers(error, params)
        return page(
            request,
            "works.html",
            400,
            error=str(error),
            offers=offers,
            query=WORKS,
            given=params,
            names={},
            kept={},
        )
    orders = {_BEST_MATCH: "Best match"} if "search" in asked.terms else {}
    orders |= {name: order.words for name, order in ORDERS.items()}
    sort = given.one_of("sort", [*orders, _BEST_MATCH])
    sort = sort if sort in orders else next(iter(orders))
    sparql = sorted_works(asked.terms, "newest" if sort == _BEST_MATCH else sort)
    if given.one("view") == "sparql":
        return Response(sparql, media_type="text/plain")
    if file_format := given.one_of("download", downloads.WORKS_FORMATS):
        every = await _listed(site, served, request, asked, sort, 0, downloads.MOST_WORKS + 1)
        return await downloads.long_works_file(site, served, every, file_format)

    number, facet = given.integer("page", 1, 10**7), given.one_of("facet", FACETS)
    linker = Linker(served, root_from(request))

    async def read_rows() -> list[WorkRow]:
        start, most = (number - 1) * _PER_PAGE, 0 if facet else _PER_PAGE
        listed = await _listed(site, served, request, asked, sort, start, most)
        return await run_in_threadpool(lambda: [work_row(linker, iri) for iri in listed])

    (count, facets), rows = await asyncio.gather(
        count_with_facets(site, served, linker, asked, facet, number), read_rows()
    )
    if format == "json":
        return JSONResponse(_as_json(count, number, rows, facets), headers={"vary": "Accept"})
    chosen = choices.differing(WORKS, asked.given)
    return page(
        request,
        "works.html",
        error="",
        query=WORKS,
        given={**chosen, "infer": infer and "true"},
        names=choices.names_in(WORKS, chosen, linker),
        chips=list(choices.chips(WORKS, chosen, linker)),
        total=count,
        rows=rows,
        facets=facets,
        facet=facet,
        orders=orders,
        sort=sort,
        kept={"sort": given.one("sort"), "infer": infer and "true"},
        sparql=sparql,
        number=number,
        per_page=WHOLE_SIZE if facet else _PER_PAGE,
    )


async def _listed(
    site: Site, served: Served, request: Request, asked: Asked, sort: str, start: int, most: int
) -> list[str]:
    """List some of the selected works in an order."""
    if not most:
        return []
    is_scored = sort == _BEST_MATCH
    sparql = asked.sparql if is_scored else f"{sorted_works(asked.terms, sort)}LIMIT {most} OFFSET {start}"
    if is_scored or most > _PER_PAGE:
        answer = await site.querier.ask(request, served, sparql, asked.mode)
    else:  # in turn with the facets, so that a page takes no more workers than any other
        answer = await site.querier.ask_shared(served, sparql, asked.mode)

    def read() -> list[str]:
        found = [row["work"] for row in plain_rows(answer)]
        if not is_scored:
            return found
        scores = scores_of(served.generation.path, asked.given["search"][0], "work")
        return sorted(found, key=lambda iri: (-scores.get(iri, 0), iri))[start : start + most]

    return await run_in_threadpool(read)


def _as_json(count: int, number: int, rows: list[WorkRow], facets: list[FacetPage]) -> dict[str, object]:
    return {
        "total": count,
        "page": number,
        "pages": math.ceil(count / _PER_PAGE),
        "works": [row.as_json() for row in rows],
        "facets": {one.name: one.as_json() for one in facets},
    }
