"""The SPARQL editor, and what its script fetches: an answer, a plan, and the terms to complete."""

import json

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from scholargraph.errors import NotFoundError, UsageError
from scholargraph.queries.header import read_header
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.completions import completions
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.results import Result, download, mode_in_address, result_of, window_of
from scholargraph.server.querying import Mode
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.sparql.messages import ENGINES
from scholargraph.sparql.results import Explanation

_FIRST_QUERY = """SELECT ?work ?year ?citations {
  ?work kg:citedByCount ?citations ; kg:year ?year .
  FILTER(?year >= 2015)
}
ORDER BY DESC(?citations)
LIMIT 10
"""


async def editor(site: Site, request: Request) -> Response:
    """Serve the query editor, with the answer to its query or its plan if one was sent."""
    served, given = site.current(), await Arguments.sent(request)
    profile = given.one("profile")
    if given.one("view") == "terms":
        return JSONResponse(await completions(site, served, profile), headers={"cache-control": "no-cache"})
    text = given.one("query", strip=False).replace("\r\n", "\n")
    mode = Mode(given.flag("infer"), given.engine(), profile)
    result, plan = Result(), None
    if text.strip():
        try:
            asked = await run_in_threadpool(_asked, site, served, text, mode)
            if format := given.one("download"):
                return await download(site, served, request, asked, format, "answer")
            if given.flag("explain"):
                plan, result = await _plan(site, served, request, asked)
            else:
                result = await result_of(site, served, request, asked, window_of(given, asked))
        except (UsageError, NotFoundError) as error:
            result = Result(error=str(error), status=400)
    values = {
        "result": result,
        "plan": plan,
        "route": "editor",
        "given": {"query": text, **mode_in_address(mode)},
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
        engines=ENGINES,
        profiles=served.generation.manifest.profiles,
        examples=examples,
        **values,
    )


def _asked(site: Site, served: Served, text: str, mode: Mode) -> Asked:
    """Read the query's header. Comments that only look like one do not stop a query with no parameters."""
    try:
        return Asked.of(site, read_header("The query", text), {}, served.identify, mode)
    except UsageError:
        if "$" in text:
            raise
        return Asked(read_header("The query", "")._replace(text=text), {}, mode=mode)


async def _plan(
    site: Site, served: Served, request: Request, asked: Asked
) -> tuple[Explanation | None, Result]:
    try:
        reply = await site.querier.ask(request, served, asked.sparql, asked.mode._replace(explain=True))
    except Refusal as refusal:
        return None, Result(error=refusal.message, status=refusal.status)
    return Explanation(reply.engine, *json.loads(reply.body)), Result()
