"""The home page."""

from starlette.requests import Request
from starlette.responses import Response

from scholargraph.server.http.addresses import root_from
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import NAMED_ONLY, Panel, fill_all
from scholargraph.server.pages.rendering import page
from scholargraph.server.site import Site

_TOTALS = ("publications", "people", "organizations", "venues", "citations", "triples")
_PANELS = (
    Panel("Works per year", "works-per-year", is_wide=True),
    Panel("Leading institutions", "top-institutions", NAMED_ONLY),
    Panel("Leading funders", "top-funders", NAMED_ONLY),
    Panel("Leading venues", "top-venues"),
    Panel("Leading topics", "top-subjects"),
    Panel("Types", "top-types"),
    Panel("Broadest subjects", "narrower-topics"),
    Panel("Units", "units"),
)


async def home(site: Site, request: Request) -> Response:
    """Serve the graph's totals, its leading things and the list of questions."""
    served = site.current()
    manifest = served.generation.manifest
    panels = _PANELS if manifest.totals.get("publications") else ()
    return page(
        request,
        "home.html",
        totals={name: manifest.totals.get(name, 0) for name in _TOTALS},
        title=site.options.title,
        published=manifest.published[:10],
        endpoint=site.address(request) + "sparql",
        panels=await fill_all(site, served, Linker(served, root_from(request)), panels),
        queries=site.catalogue.listed(),
    )
