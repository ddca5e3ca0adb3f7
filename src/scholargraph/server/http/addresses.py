"""Which route serves an IRI. Links are relative, so that they hold behind any proxy."""

import re
from urllib.parse import quote

from starlette.requests import Request

ROUTES = {
    "doi": "https://doi.org/",
    "orcid": "https://orcid.org/",
    "ror": "https://ror.org/",
    "openalex": "https://openalex.org/",
}

# Browsers and proxies rewrite empty and dot segments, and some old DOIs have them.
_FRAGILE = re.compile(r"//|(?:^|/)\.\.?(?:/|$)|[?#\\]|%2f|%5c", re.IGNORECASE)


def root_from(request: Request) -> str:
    """Return the relative path from this request back to the site's root."""
    return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"


def route_of(iri: str, base: str) -> str:
    """Return the address that serves an IRI, relative to the site's root."""
    for route, namespace in (*ROUTES.items(), ("id", base + "id/")):
        if iri.startswith(namespace) and not _FRAGILE.search(rest := iri[len(namespace) :]):
            return f"{route}/{quote(rest, safe='%/:()@,;=')}"
    return "describe?iri=" + quote(iri, safe="")
