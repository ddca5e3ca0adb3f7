"""The quality page, and the findings behind each of its counts."""

from typing import get_args

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.model.findings import Action, Finding
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import Panel, fill_all
from scholargraph.server.pages.rendering import page
from scholargraph.server.routes.sparql import Arguments
from scholargraph.server.site import Site
from scholargraph.snapshots.status import finding_groups, findings_like

_PER_PAGE = 100
_PANELS = (
    Panel("How complete each field is", "completeness"),
    Panel("Where the sources disagree", "conflict-counts"),
)


async def quality(site: Site, request: Request) -> Response:
    served, given = site.current(), Arguments.of(request)
    linker = Linker(served, root_from(request))
    if given.one("action"):
        like = {name: given.one(name, strip=False) for name in ("action", "field", "reason")}
        number = given.integer("page", 1, 10**7)

        def link(finding: Finding) -> str | None:
            """A record's name ends with the identifier of what it describes."""
            source, _, id = finding.record.partition(":")
            target = finding.entity or (id if source in ("crossref", "openalex", "ror", "csl") else "")
            return (linker.root + route_of(target, served.base)) if target else None

        def listed() -> Response:
            found = findings_like(
                site.folder, served.generation, **like, start=(number - 1) * _PER_PAGE, most=_PER_PAGE + 1
            )
            rows = [(one, link(one)) for one in found[:_PER_PAGE]]
            return page(
                request, "findings.html", like=like, rows=rows, number=number, has_next=len(found) > _PER_PAGE
            )

        async with site.describing:
            return await run_in_threadpool(listed)
    async with site.describing:
        groups = await run_in_threadpool(finding_groups, site.folder, served.generation)
    return page(
        request,
        "quality.html",
        panels=await fill_all(site, served, linker, _PANELS),
        groups={action: [one for one in groups if one.action == action] for action in get_args(Action)},
    )
