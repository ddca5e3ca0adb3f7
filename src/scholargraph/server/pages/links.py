"""An RDF term as a page shows it."""

from typing import NamedTuple
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode

from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.search.results import label_of
from scholargraph.server.http.addresses import ROUTES, route_of
from scholargraph.server.served import Served

_NUMBERS = {PREFIXES["xsd"] + name for name in ("integer", "decimal", "double", "float")}


class Shown(NamedTuple):
    text: str
    link: str | None = None
    number: float | None = None
    iri: str | None = None


def is_web(iri: str) -> bool:
    return iri.startswith(("http://", "https://"))


class Linker:
    def __init__(self, served: Served, root: str) -> None:
        self.store, self.base, self.root = served.store, served.base, root

    def term(self, term: object) -> Shown:
        if isinstance(term, NamedNode):
            return self.thing(term.value)
        if not isinstance(term, Literal):
            return Shown("" if term is None else str(term))
        try:
            number = float(term.value) if term.datatype.value in _NUMBERS else None
        except ValueError:
            number = None
        return Shown(term.value, number=number if number is not None and abs(number) < 1e300 else None)

    def thing(self, iri: str) -> Shown:
        """Its page here, if it can have one; else its own address, if that is on the web."""
        label = label_of(self.store, iri)
        if label or iri.startswith((self.base + "id/", *ROUTES.values())):
            text = label or unquote(
                iri.removeprefix(self.base).removeprefix("https://").removeprefix("doi.org/")
            )
            return Shown(text, self.root + route_of(iri, self.base), iri=iri)
        return outside(iri)


def outside(iri: str, text: str | None = None) -> Shown:
    short = compact(iri).removeprefix("https://").removeprefix("http://")
    return Shown(text or short, iri if is_web(iri) else None, iri=iri)
