"""Pages for people. Text from records is escaped, and only http and https addresses become links."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pyoxigraph import Literal, NamedNode
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from scholargraph.rdf.namespaces import compact
from scholargraph.server.addresses import ROUTES, root_from, route_of
from scholargraph.server.credits import SOURCES
from scholargraph.server.description import LABEL, MOST_INCOMING, Description
from scholargraph.server.site import Served, Site

STATIC = Path(__file__).with_name("static")
_POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
_FIRST = (
    "rdf:type",
    "dcterms:issued",
    "frbr:partOf",
    "dcterms:abstract",
    "kg:authorship",
    "kg:position",
    "pro:isHeldBy",
)
_TOTALS = ("publications", "people", "organisations", "venues", "grants", "subjects", "citations", "triples")

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Shown(NamedTuple):
    text: str
    link: str | None = None
    inner: list[tuple[str, list["Shown"]]] | None = None
    """The properties of one of the entity's own nodes."""


def _page(request: Request, template: str, headers: dict[str, str], **values: object) -> Response:
    html = _templates.get_template(template).render(root=root_from(request), sources=SOURCES, **values)
    return HTMLResponse(html, headers={**headers, "content-security-policy": _POLICY})


async def home(site: Site, request: Request) -> Response:
    manifest = site.current().generation.manifest
    totals = {name: f"{manifest.tally.get(name, 0):,}" for name in _TOTALS}
    return _page(
        request,
        "home.html",
        {},
        totals=totals,
        published=manifest.published[:10],
        address=site.address(request),
    )


def entity(request: Request, served: Served, found: Description, headers: dict[str, str]) -> Response:
    view, iri = _View(found, served.base, root_from(request)), found.subject.value
    incoming: defaultdict[str, list[Shown]] = defaultdict(list)
    for triple in found.incoming:
        incoming[compact(triple.predicate.value)].append(view.link(triple.subject))
    properties = view.properties(found.subject)
    route = route_of(iri, served.base)
    return _page(
        request,
        "entity.html",
        headers,
        title=view.link(found.subject).text,
        iri=iri,
        is_external=iri.startswith(tuple(ROUTES.values())),
        is_retracted=any(name == "kg:retracted" for name, _ in properties),
        properties=properties,
        incoming=sorted(incoming.items()),
        most_incoming=MOST_INCOMING if found.is_cut else None,
        as_format=f"{route}{'&' if '?' in route else '?'}format=",
    )


class _View:
    def __init__(self, found: Description, base: str, root: str) -> None:
        self._base, self._root = base, root
        self._labels = {
            t.subject: t.object.value
            for t in found.triples
            if t.predicate == LABEL and isinstance(t.object, Literal)
        }
        self._nodes: defaultdict[object, defaultdict[str, list[object]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for triple in found.outgoing:
            self._nodes[triple.subject][compact(triple.predicate.value)].append(triple.object)

    def properties(self, node: object, depth: int = 0) -> list[tuple[str, list[Shown]]]:
        listed = self._nodes[node]
        # An own node's type goes without saying, and the label is the heading.
        names = [name for name in listed if name != ("rdf:type" if depth else "rdfs:label")]
        names.sort(key=lambda name: (_FIRST.index(name) if name in _FIRST else len(_FIRST), name))
        return [
            (name, [self._value(value, depth) for value in sorted(listed[name], key=self._order)])
            for name in names
        ]

    def link(self, term: object) -> Shown:
        if not isinstance(term, NamedNode):
            return Shown(term.value if isinstance(term, Literal) else str(term))
        iri = term.value
        text = self._labels.get(term) or compact(iri).removeprefix(self._base)
        if term in self._labels or iri.startswith(self._base + "id/"):
            return Shown(text, self._root + route_of(iri, self._base))
        return Shown(text, iri if iri.startswith(("http://", "https://")) else None)

    def _value(self, term: object, depth: int) -> Shown:
        if term in self._nodes and term not in self._labels and depth < 2:
            return Shown("", inner=self.properties(term, depth + 1))
        return self.link(term)

    def _order(self, term: object) -> list[str]:
        """Numbers in their order, so that author 10 follows author 9."""
        return [
            part.zfill(12) if part.isdigit() else part for part in re.split("([0-9]+)", self.link(term).text)
        ]
