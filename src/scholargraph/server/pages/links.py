"""An RDF term as a page shows it."""

from typing import NamedTuple
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode

from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.search.results import label_of
from scholargraph.server.http.addresses import ROUTES, route_of
from scholargraph.server.served import Served

_NUMBERS = {PREFIXES["xsd"] + name for name in ("integer", "decimal", "double", "float")}


class Shown(NamedTuple):
    """A term's text on a page, with its link, its numeric value and its IRI where it has them."""

    text: str
    link: str | None = None
    number: float | None = None
    iri: str | None = None
    value: str = ""
    """The IRI or the literal as it is, where the text may be a label or a rounded number."""
    warning: str = ""
    """What a reader must know of a work wherever it appears."""
    works: str = ""
    """For a count, the link to the works that it counts."""
    rests_on: str = ""
    """For another number, the link to the works that it is worked out from."""


def is_web(iri: str) -> bool:
    return iri.startswith(("http://", "https://"))


class Linker:
    """Turns RDF terms into text and links, for a page from which `root` leads to the site's root."""

    def __init__(self, served: Served, root: str) -> None:
        self.store, self.base, self.root = served.store, served.base, root
        self._links_out = not served.is_invented

    def term(self, term: object) -> Shown:
        """Show any term. None, which is an unbound value, is shown as empty text."""
        if isinstance(term, NamedNode):
            return self.thing(term.value)
        if not isinstance(term, Literal):
            return Shown("") if term is None else Shown(str(term), value=str(term))
        try:
            number = float(term.value) if term.datatype.value in _NUMBERS else None
        except ValueError:
            number = None
        if number is not None and not abs(number) < 1e300:  # infinity and NaN cannot be drawn
            number = None
        return Shown(term.value, number=number, value=term.value)

    def as_it_is(self, term: object) -> Shown:
        """Show a term as SPARQL writes it, with its datatype or language."""
        if isinstance(term, NamedNode):
            return self.thing(term.value)._replace(text=str(term))
        text = "" if term is None else str(term)
        if isinstance(term, Literal) and text.endswith(datatype := str(term.datatype)):
            short = compact(datatype)
            if short != datatype[1:-1]:  # a prefix is known for it
                text = text.removesuffix(datatype) + short
        return self.term(term)._replace(text=text)

    def thing(self, iri: str) -> Shown:
        """Show an IRI, linked to its page here if it can have one, or else to its address on the web."""
        label = label_of(self.store, iri)
        if label or iri.startswith((self.base + "id/", *ROUTES.values())):
            short = iri.removeprefix(self.base).removeprefix("https://").removeprefix("doi.org/")
            text = label or unquote(short)
            link = self.root + route_of(iri, self.base)
            return Shown(text, link, iri=iri, value=iri, warning=self.warning(iri))
        return self.outside(iri)

    def outside(self, iri: str, text: str | None = None) -> Shown:
        """Show an IRI that has no page here, as a link if it is on the web and is not invented."""
        short = compact(iri).removeprefix("https://").removeprefix("http://")
        return Shown(text or short, iri if is_web(iri) and self._links_out else None, iri=iri, value=iri)

    def name(self, iri: str) -> str:
        return self.thing(iri).text

    def warning(self, iri: str) -> str:
        """Say that a work is retracted, or that there is an expression of concern about it, if so."""
        if stored.has(self.store, iri, "kg:retracted"):
            return "Retracted"
        return "Expression of concern" if stored.is_linked_to(self.store, "kg:concernAbout", iri) else ""
