"""The views of one thing: its overview, authors, inferences and triples, and the sources of its values."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.errors import NotFoundError
from scholargraph.rdf.neighbourhood import describe
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.pages import downloads
from scholargraph.server.pages.inferences import PER_PAGE, inferences
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.overview import overview, page_kind
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.sections import sections
from scholargraph.server.pages.triples import listing
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.own_statements import own_statements
from scholargraph.snapshots.provenance import Trace, show
from scholargraph.snapshots.snapshot import Snapshot

_FIRST_INFERENCES = 6
_NO_OVERVIEW: dict[str, object] = {
    "kind": "Resource",
    "links": [],
    "values": None,
    "notices": [],
    "doubted": [],
    "lineage": [],
}


async def entity_page(site: Site, served: Served, request: Request, iri: str) -> Response:
    """Serve the view of an entity that ?view= names, or its bibliography for ?download=."""
    given, linker = Arguments.of(request), Linker(served, root_from(request))
    number = given.integer("page", 1, 10**7)

    def read() -> tuple[str, str | None, dict[str, object]]:
        kind = page_kind(served.store, iri)
        view = _view(given.one("view"), has_overview=bool(kind))
        with served.snapshot() as snapshot:
            values = _for_every_view(served, snapshot, linker, iri, kind, view)
            if view == "inferences":
                values |= _page_of_inferences(served, linker, iri, number)
            elif view == "sources":
                values["trace"] = _trace(snapshot, iri)
            elif view == "triples":
                values |= listing(describe(served.store, iri, served.base), linker)
        return view, kind, values

    async with site.describing:
        if format := given.one("download"):
            return await run_in_threadpool(downloads.works_file, served, [iri], format, "work")
        view, kind, values = await run_in_threadpool(read)
    parts = await sections(site, served, linker, iri, kind) if kind and view == "overview" else []
    return await run_in_threadpool(lambda: page(request, f"{view}.html", view=view, sections=parts, **values))


def _view(asked: str, *, has_overview: bool) -> str:
    """Choose the view to show. A thing that has no overview opens with its triples."""
    if asked in ("inferences", "sources", "triples"):
        return asked
    if not has_overview:
        return "triples"
    return "authors" if asked == "authors" else "overview"


def _for_every_view(
    served: Served, snapshot: Snapshot, linker: Linker, iri: str, kind: str | None, view: str
) -> dict[str, object]:
    """Return the template's values for the heading, the notices and the tabs, which every view has."""
    own = own_statements(snapshot, iri) if view == "overview" else []
    values = overview(linker, iri, kind, own, every_author=view == "authors") if kind else _NO_OVERVIEW
    inferred = inferences(served, linker, iri, 0, _FIRST_INFERENCES + 1, explained=False)
    return {
        **values,
        "title": linker.name(iri),
        "iri": iri,
        "here": linker.root + route_of(iri, served.base),
        "has_overview": bool(kind),
        "inferred": inferred[:_FIRST_INFERENCES],
        "has_more_inferred": len(inferred) > _FIRST_INFERENCES,
    }


def _page_of_inferences(served: Served, linker: Linker, iri: str, number: int) -> dict[str, object]:
    listed = inferences(served, linker, iri, (number - 1) * PER_PAGE, PER_PAGE + 1, explained=True)
    return {
        "thing": linker.thing,
        "explained": listed[:PER_PAGE],
        "number": number,
        "has_next": len(listed) > PER_PAGE,
    }


def _trace(snapshot: Snapshot, iri: str) -> Trace | None:
    try:
        return show(snapshot, iri)
    except NotFoundError:
        return None
