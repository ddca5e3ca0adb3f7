"""The editor, and the named queries: as pages, as files and as SPARQL results."""

import json
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pyoxigraph import parse
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scholargraph.errors import NotFoundError, UsageError
from scholargraph.model.types import VENUE_CLASSES, WORK_TYPES
from scholargraph.ontology import BUILT_IN, ONTOLOGY, SHAPES
from scholargraph.queries.binding import bind
from scholargraph.queries.catalogue import Catalogue
from scholargraph.queries.header import THINGS, Query, described, read_header
from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.server.http import negotiation
from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import charts, downloads
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import Panel, fill, ranking_notes
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.tables import FORMATS, Table, read_table
from scholargraph.server.served import Served
from scholargraph.server.site import Site

_ROWS = 500
_RESERVED = ("format", "download", "view", "infer")
_OFFERS = (*negotiation.SOLUTIONS, *negotiation.DESCRIPTIONS)
_LISTS = (("json", ("application/json",)), ("html", ("text/html",)))
_FIRST_QUERY = """SELECT ?work ?year ?citations {
  ?work kg:citedByCount ?citations ; kg:year ?year .
  FILTER(?year >= 2015)
}
ORDER BY DESC(?citations)
LIMIT 10
"""


class Result(NamedTuple):
    """A query's answer as a page shows it, or its error."""

    table: Table | None = None
    chart: charts.Chart = charts.Chart()
    kind: str = ""
    error: str = ""
    status: int = 200
    notes: tuple[str, ...] = ()

    @property
    def line(self) -> int:
        """The line of the query that the error is in, or 0."""
        found = re.match("Syntax error at line ([0-9]+)", self.error)
        return int(found[1]) if found else 0


async def editor(site: Site, request: Request) -> Response:
    """Serve the query editor, with the answer to its query if one was sent."""
    served, given = site.current(), await Arguments.sent(request)
    text = given.one("query", strip=False).replace("\r\n", "\n")
    result, infer = Result(), given.flag("infer")
    if text.strip():
        try:
            query = read_header("The query", text)
            sparql = await _bound(served, query, {})
            if format := given.one("download"):
                return await _download(site, served, request, sparql, format, "answer", infer)
            result = await _result(site, served, request, sparql, query.chart, infer)
        except (UsageError, NotFoundError) as error:
            result = Result(error=str(error), status=400)
    values = {
        "result": result,
        "infer": infer,
        "route": "editor",
        "given": {"query": text, "infer": infer and "true"},
    }
    if given.one("view") == "result":
        return page(request, "result.html", result.status, **values)
    examples = [
        one for one in site.catalogue.listed() if not any(p.is_required for p in one.parameters.values())
    ]
    return page(
        request,
        "editor.html",
        result.status,
        text=text or _FIRST_QUERY,
        terms=_terms(),
        examples=examples,
        **values,
    )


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
    params = {name: values for name, values in given.items() if name not in _RESERVED and any(values)}
    infer, view = given.flag("infer"), given.one("view")
    if view == "panel":
        return await _panel(site, served, request, query, params)
    if view == "sparql":
        return Response(await _bound(served, query, params), media_type="text/plain")
    if format := given.one("download"):
        sparql = await _bound(served, query, params)
        return await _download(site, served, request, sparql, format, query.name, infer)
    format = given.one("format")
    if format and format not in negotiation.CONTENT_TYPES:
        raise Refusal(400, f"The format must be one of {', '.join(negotiation.CONTENT_TYPES)}.")
    accept = negotiation.CONTENT_TYPES[format] if format else request.headers.get("accept", "")
    if negotiation.require(accept, _OFFERS) != "html":
        return await site.respond(
            request, served, await _bound(served, query, params), infer=infer, accept=accept
        )
    sparql, result = "", Result()
    if all(name in params for name, one in query.parameters.items() if one.is_required):
        try:
            sparql = await _bound(served, query, params)
            result = await _result(site, served, request, sparql, query.chart, infer)
            if table := result.table:
                notes = result.notes + ranking_notes(served, query, params, table)
                result = result._replace(table=table.without_repeats(), notes=notes)
        except (UsageError, NotFoundError) as error:
            result = Result(error=str(error), status=400)
    return page(
        request,
        "query.html",
        result.status,
        query=query,
        sparql=sparql,
        result=result,
        things=THINGS,
        route=f"queries/{query.name}",
        given={**params, "infer": infer and "true"},
    )


async def _panel(
    site: Site, served: Served, request: Request, query: Query, params: Mapping[str, list[str]]
) -> Response:
    # The page that asks for it says how to get back to the root from there.
    depth = request.headers.get("x-root", "")
    linker = Linker(served, depth if re.fullmatch(r"(\.\.?/)+", depth) else root_from(request))
    filled = await fill(
        site,
        served,
        linker,
        Panel(query.question, query.name, params),
        served.identify,
    )
    response = page(request, "panel.html", filled=filled, root=linker.root)
    response.headers["cache-control"] = "no-store"
    return response


async def _bound(served: Served, query: Query, params: Mapping[str, object]) -> str:
    return await run_in_threadpool(bind, query, params, served.identify)


async def _result(
    site: Site, served: Served, request: Request, sparql: str, chart: tuple[str, ...], infer: bool
) -> Result:
    try:
        answer = await site.ask_cached(request, served, sparql, FORMATS, infer=infer)
    except Refusal as refusal:
        return Result(error=refusal.message, status=refusal.status)
    table = await run_in_threadpool(read_table, answer, Linker(served, root_from(request)), _ROWS)
    is_plain = chart == ("table",) and not sparql.count("# chart:")
    drawn = charts.draw(table, charts.guessed(table) if is_plain else chart)
    return Result(table, drawn, answer.kind, notes=answer.notes)


async def _download(
    site: Site, served: Served, request: Request, sparql: str, format: str, name: str, infer: bool
) -> Response:
    answer = await site.ask_cached(request, served, sparql, FORMATS, infer=infer)
    async with site.describing:
        return await run_in_threadpool(downloads.answer_file, served, answer, format, name)


@cache
def _terms() -> str:
    """List as JSON, for completion, each term that the graph uses, with our definition if it is ours."""
    texts = [*(path.read_text("utf-8") for path in (*BUILT_IN, SHAPES)), repr((WORK_TYPES, VENUE_CLASSES))]
    texts += [query.text for query in Catalogue().listed()]
    prefixes = "|".join(PREFIXES.keys() - {"sh"})
    terms = dict.fromkeys(sorted(set(re.findall(rf"\b(?:{prefixes}):[A-Za-z]\w*", " ".join(texts)))), "")
    for triple in parse(path=ONTOLOGY):
        if (
            compact(triple.predicate.value) == "rdfs:comment"
            and (name := compact(str(triple.subject))) in terms
        ):
            terms[name] = getattr(triple.object, "value", "")
    terms["kg:matches"] = 'A function: kg:matches(?work, "peat") is true of what a search for the text finds.'
    return json.dumps(terms)
