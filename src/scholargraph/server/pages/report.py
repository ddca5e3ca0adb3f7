"""The report on a selection, as a page or as a workbook."""

import io

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from scholargraph.commands.report import checked_scope, report_on
from scholargraph.report.page import POLICY, as_html
from scholargraph.report.scope import Scope
from scholargraph.report.workbook import write_workbook
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.downloads import attachment
from scholargraph.server.replies import plain_rows
from scholargraph.server.site import Site

_MOST_WORKS = 50_000  # which are read in the server's own process


async def report(site: Site, request: Request) -> Response:
    """Serve the report on the works that the arguments select."""
    served, given = site.current(), Arguments.of(request)
    format, title = given.one_of("format", ("html", "xlsx")) or "html", given.one("title")
    params = given.other_than("format", "title")

    def resolve() -> Scope:
        with served.snapshot() as snapshot:
            return checked_scope(snapshot, params)

    def write(works: list[str]) -> Response:
        with served.snapshot() as snapshot:
            made = report_on(snapshot, scope, works, title)
        if format == "html":
            headers = {
                "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
                "cache-control": "no-cache",
            }
            return HTMLResponse(as_html(made), headers=headers)
        write_workbook(file := io.BytesIO(), made)
        return attachment(file, format, "report")

    scope = await run_in_threadpool(resolve)
    answer = await site.querier.ask(request, served, f"{scope.sparql} LIMIT {_MOST_WORKS + 1}")
    works = [row["work"] for row in await run_in_threadpool(plain_rows, answer)]
    if len(works) > _MOST_WORKS:
        raise Refusal(
            413,
            f"A report from the server covers up to {_MOST_WORKS:,} works, with those of the earlier years "
            "that it shows. Select fewer, or use `scholargraph report`.",
        )
    async with site.describing:
        return await run_in_threadpool(write, works)
