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
from scholargraph.server.pages.results import Result, download, result_of, window_of
from scholargraph.server.pages.tables import FORMATS
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.sparql.messages import AUTO, ENGINES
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
    text, engine = given.one("query", strip=False).replace("\r\n", "\n"), given.one("engine") or AUTO
    if engine not in ENGINES:
        raise Refusal(400, f"engine must be one of {', '.join(ENGINES)}.")
    result, plan, infer = Result(), None, given.flag("infer")
    if text.strip():
        try:
            asked = await run_in_threadpool(_asked, site, served, text, infer)
            asked = asked._replace(profile=profile)
            if format := given.one("download"):
                return await download(site, served, request, asked, format, "answer", engine)
            if given.flag("explain"):
                plan, result = await _plan(site, served, request, asked, engine)
            else:
                result = await result_of(site, served, request, asked, window_of(given, asked), engine)
        except (UsageError, NotFoundError) as error:
            result = Result(error=str(error), status=400)
    values = {
        "result": result,
        "plan": plan,
        "route": "editor",
        "given": {
            "query": text,
            "infer": infer and "true",
            "engine": engine != AUTO and engine,
            "profile": profile,
        },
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


def _asked(site: Site, served: Served, text: str, infer: bool) -> Asked:
    """Read the query's header. Comments that only look like one do not stop a query with no parameters."""
    try:
        return Asked.of(site, read_header("The query", text), {}, served.identify, infer=infer)
    except UsageError:
        if "$" in text:
            raise
        return Asked(read_header("The query", "")._replace(text=text), {}, infer=infer)


async def _plan(
    site: Site, served: Served, request: Request, asked: Asked, engine: str
) -> tuple[Explanation | None, Result]:
    try:
        reply = await site.ask(
            request,
            served,
            asked.sparql,
            FORMATS,
            infer=asked.infer,
            engine=engine,
            explain=True,
            profile=asked.profile,
        )
    except Refusal as refusal:
        return None, Result(error=refusal.message, status=refusal.status)
    return Explanation(reply.engine, *json.loads(reply.body)), Result()
