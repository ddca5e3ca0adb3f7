"""Templates, and the policy under which every page is sent."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from scholargraph.invented import NOTICE
from scholargraph.loaders import registry
from scholargraph.plurals import counted
from scholargraph.queries.header import FILTERS, THINGS
from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.words import heading, in_lower_case, in_words
from scholargraph.snapshots.names import role_of
from scholargraph.sparql.messages import COLUMNS, OXIGRAPH

STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def address(route: str, parameters: Mapping[str, object], **more: object) -> str:
    """Return a route with a query string made of those parameters that have a value."""
    given = {name: value for name, value in {**parameters, **more}.items() if value}
    if not given:
        return route
    separator = "&" if "?" in route else "?"
    return route + separator + urlencode(given, doseq=True)


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    number="{:,}".format, heading=heading, in_lower_case=in_lower_case, in_words=in_words, counted=counted
)
_templates.globals.update(
    things=THINGS,
    role_of=role_of,
    rarer_filters=FILTERS,
    engine_names={OXIGRAPH: "Oxigraph", COLUMNS: "the columns"},
    address=address,
    title_of=registry.title_of,
)


def page(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    """Render a template as a response, with the security headers that every page has."""
    served = request.scope["site"].follower.newest()
    common = {
        "root": root_from(request),
        "typed": "",
        "credits": served.credits,
        "invented": NOTICE if served.is_invented else "",
    }
    html = _templates.get_template(template).render(common | values)
    headers = {
        "content-security-policy": _POLICY,
        "cache-control": "no-cache",
        "vary": "Accept",
        "referrer-policy": "same-origin",
    }
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def refusal_page(request: Request, refusal: Refusal) -> Response:
    """Render a refusal as an error page, with its status and headers."""
    response = page(request, "refusal.html", refusal.status, refusal=refusal)
    response.headers.update(refusal.headers)
    return response
