"""The quality page, and the findings behind each of its counts."""

from typing import get_args

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.index.findings import FindingGroup
from scholargraph.loaders import registry
from scholargraph.model.findings import Action, Finding
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import Panel, fill_all
from scholargraph.server.pages.rendering import page
from scholargraph.server.served import Served
from scholargraph.server.site import Site

_PER_PAGE = 100
_PANELS = (
    Panel("How complete each field is", "completeness"),
    Panel("Where the sources disagree", "conflict-counts"),
)


async def quality(site: Site, request: Request) -> Response:
    """Serve the counts of findings, or with ?action= the findings behind one count."""
    served, given = site.current(), Arguments.of(request)
    linker = Linker(served, root_from(request))
    if given.one("action"):
        like = {name: given.one(name, strip=False) for name in ("action", "field", "reason")}
        number = given.integer("page", 1, 10**7)

        def link(finding: Finding) -> str | None:
            """Link to the entity, or else to the identifier with which the record's name ends."""
            source, _, id = finding.record.partition(":")
            target = finding.entity or (id if source in registry.sources_of_records() else "")
            return (linker.root + route_of(target, served.base)) if target else None

        def listed() -> Response:
            with served.snapshot() as snapshot:
                index, _ = snapshot.with_archive()
                found = index.findings.like(**like, start=(number - 1) * _PER_PAGE, most=_PER_PAGE + 1)
            rows = [(one, link(one)) for one in found[:_PER_PAGE]]
            return page(
                request, "findings.html", like=like, rows=rows, number=number, has_next=len(found) > _PER_PAGE
            )

        async with site.describing:
            return await run_in_threadpool(listed)
    async with site.describing:
        groups = await run_in_threadpool(_groups, served)
    return page(
        request,
        "quality.html",
        panels=await fill_all(site, served, linker, _PANELS),
        groups={action: [one for one in groups if one.action == action] for action in get_args(Action)},
    )


def _groups(served: Served) -> list[FindingGroup]:
    with served.snapshot() as snapshot:
        index, _ = snapshot.with_archive()
        return index.findings.groups()
