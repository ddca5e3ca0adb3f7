"""The quality page, and the findings behind each of its counts."""

import math
import re
from typing import get_args

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.index.findings import FindingGroup
from scholargraph.loaders import registry
from scholargraph.model.findings import Action, Finding
from scholargraph.rdf.iris import iri_of
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.pages.panels import Panel, fill_all
from scholargraph.server.pages.rendering import address, page
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.snapshot import Snapshot

_PER_PAGE = 100
_PANELS = (
    Panel("How complete each field is", "completeness"),
    Panel("Where the sources disagree", "conflict-counts"),
)


async def quality(site: Site, request: Request) -> Response:
    """Serve the counts of findings, or with ?action= the findings behind one count."""
    served, given = site.current(), Arguments.of(request)
    linker = Linker(served, root_from(request))
    async with site.describing:
        groups = await run_in_threadpool(_groups, served)
        if given.one("action"):
            return await run_in_threadpool(_findings, request, served, linker, given, groups)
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


def _findings(
    request: Request, served: Served, linker: Linker, given: Arguments, groups: list[FindingGroup]
) -> Response:
    like = {name: given.one(name, strip=False) for name in ("action", "field", "reason")}
    number = given.integer("page", 1, 10**7)
    alike = [one for one in groups if one.action == like["action"]]
    total = sum(one.total for one in alike if not like["reason"] or one[:3] == tuple(like.values()))
    with served.snapshot() as snapshot:
        index, _ = snapshot.with_archive()
        found = index.findings.like(**like, start=(number - 1) * _PER_PAGE, most=_PER_PAGE)
        rows = [(one, _concerned(snapshot, linker, one)) for one in found]
    last = math.ceil(total / _PER_PAGE)
    return page(request, "findings.html", like=like, rows=rows, total=total, number=number, last=last)


def _concerned(snapshot: Snapshot, linker: Linker, finding: Finding) -> list[Shown]:
    """Link to the sources of the finding's entity, of its record's, or else of those that it names."""
    source, _, id = finding.record.partition(":")
    if finding.entity:
        iris = [finding.entity]
    else:
        is_record = source in registry.sources_of_records()
        named = [id] if is_record else [finding.value, *re.findall(r"\S*[0-9][^\s,]{7,}", finding.reason)]
        keys = [key for one in named if (key := snapshot.lookup.canonical_key(one))]
        iris = [iri_of(key, linker.base) for key in dict.fromkeys(keys) if snapshot.lookup.is_known(key)]
    return [
        linker.thing(iri)._replace(link=address(linker.root + route_of(iri, linker.base), {}, view="sources"))
        for iri in iris
    ]
