"""The views of one thing: its profile, authors, inferences and triples, and the sources of its values."""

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
from scholargraph.server.pages.profiles import page_kind, profile
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.sections import sections
from scholargraph.server.pages.triples import listing
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.own_statements import own_statements
from scholargraph.snapshots.provenance import show
from scholargraph.snapshots.snapshot import Snapshot

_FIRST_INFERENCES = 6
_NO_PROFILE: dict[str, object] = {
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
    view, number = given.one("view"), given.integer("page", 1, 10**7)

    def read(snapshot: Snapshot) -> tuple[str, str | None, dict[str, object]]:
        shows_facts = view not in ("authors", "sources", "triples", "inferences")
        own = own_statements(snapshot, iri) if shows_facts else []
        kind = page_kind(served.store, iri)
        shown = profile(linker, iri, kind, own, every_author=view == "authors") if kind else {**_NO_PROFILE}
        shown |= {"title": linker.name(iri), "iri": iri, "has_profile": bool(kind)}
        shown["here"] = linker.root + route_of(iri, served.base)
        first = inferences(served, linker, iri, 0, _FIRST_INFERENCES + 1, explained=False)
        shown |= {"inferred": first[:_FIRST_INFERENCES], "has_more_inferred": len(first) > _FIRST_INFERENCES}
        if view == "inferences":
            listed = inferences(served, linker, iri, (number - 1) * PER_PAGE, PER_PAGE + 1, explained=True)
            return (
                view,
                kind,
                {
                    **shown,
                    "thing": linker.thing,
                    "explained": listed[:PER_PAGE],
                    "number": number,
                    "has_next": len(listed) > PER_PAGE,
                },
            )
        if view == "sources":
            try:
                return view, kind, {**shown, "trace": show(snapshot, iri)}
            except NotFoundError:
                return view, kind, {**shown, "trace": None}
        if view == "triples" or not kind:
            return "triples", kind, {**shown, **listing(describe(served.store, iri, served.base), linker)}
        return "authors" if view == "authors" else "profile", kind, shown

    async with site.describing:
        if format := given.one("download"):
            return await run_in_threadpool(downloads.works_file, served, [iri], format, "work")
        with served.snapshot() as snapshot:
            name, kind, values = await run_in_threadpool(read, snapshot)
    parts = await sections(site, served, linker, iri, kind) if kind and name == "profile" else []
    return await run_in_threadpool(lambda: page(request, f"{name}.html", view=name, sections=parts, **values))
