"""The views of one thing: its profile, its authors, the sources of its values, and its triples."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.errors import NotFoundError
from scholargraph.rdf.neighbourhood import describe
from scholargraph.server.http.addresses import root_from, route_of
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.pages import downloads
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import Panel, fill_all
from scholargraph.server.pages.profiles import profile
from scholargraph.server.pages.rendering import page
from scholargraph.server.pages.triples import listing
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.own_statements import own_statements
from scholargraph.snapshots.provenance import show
from scholargraph.snapshots.snapshot import Snapshot


async def entity_page(site: Site, served: Served, request: Request, iri: str) -> Response:
    """Serve the view of an entity that ?view= names, or its bibliography for ?download=."""
    given, linker = Arguments.of(request), Linker(served, root_from(request))
    view = given.one("view")

    def read(snapshot: Snapshot) -> tuple[str, dict[str, object], list[Panel]]:
        shows_facts = view not in ("authors", "sources", "triples")
        own = own_statements(snapshot, iri) if shows_facts else []
        found = profile(linker, iri, own, every_author=view == "authors")
        shown, panels = found or ({"kind": "Resource", "links": [], "values": None, "notices": []}, [])
        shown |= {"title": linker.thing(iri).text, "iri": iri, "has_profile": bool(found)}
        shown["here"] = linker.root + route_of(iri, served.base)
        if view == "sources":
            try:
                return "sources", {**shown, "trace": show(snapshot, iri)}, []
            except NotFoundError:
                return "sources", {**shown, "trace": None}, []
        if view == "triples" or not found:
            return "triples", {**shown, **listing(describe(served.store, iri, served.base), linker)}, []
        return ("authors", shown, []) if view == "authors" else ("profile", shown, panels)

    async with site.describing:
        if format := given.one("download"):
            return await run_in_threadpool(downloads.bibliography, served, [iri], format, "work")
        with served.snapshot() as snapshot:
            name, values, panels = await run_in_threadpool(read, snapshot)
    filled = await fill_all(site, served, linker, panels)
    return await run_in_threadpool(lambda: page(request, f"{name}.html", view=name, panels=filled, **values))
