"""The queries behind a list of works: the list in each order, and its facets."""

from collections.abc import Mapping
from typing import NamedTuple

from scholargraph.model.types import PLAIN_TYPES
from scholargraph.queries.binding import with_terms
from scholargraph.queries.conditions import FUNDER_PARENT, PARENT
from scholargraph.queries.header import MARK, WHOLE_SELECTION, read_header
from scholargraph.queries.selection import PATHS, only_asserted

Terms = Mapping[str, list[str]]

_SELECTED = f"\n?work a kg:ResearchOutput .  {MARK}\n"
WORKS = read_header("/works", f"{WHOLE_SELECTION}SELECT ?work {{{_SELECTED}}}")
"""The query for the selected works, in no order."""


class Order(NamedTuple):
    """One way to sort works. Those that lack the value come last."""

    words: str
    property: str
    """The property that is read beside the citations, into a variable with its local name."""
    sparql: str
    """What follows ORDER BY."""


ORDERS = {
    "newest": Order("Newest", "kg:year", "DESC(?year) DESC(?citations)"),
    "oldest": Order("Oldest", "kg:year", "(!BOUND(?year)) ?year DESC(?citations)"),
    "citations": Order("Most cited", "kg:year", "DESC(?citations) DESC(?year)"),
    "fwci": Order("Highest FWCI", "kg:fwci", "DESC(?fwci) DESC(?citations)"),
    "title": Order("Title", "dcterms:title", "(!BOUND(?title)) LCASE(?title)"),
}


class Facet(NamedTuple):
    """One way to divide works. It has the name of the parameter that selects each part."""

    title: str
    pattern: str
    """The SPARQL that binds ?value for each ?work.

    If it also binds ?own, to what the work itself names, then only values that some work names are listed.
    """
    may_repeat: bool = False
    """Whether the pattern can reach one value twice from one work."""


_CLASSES = " ".join(f'({name} "{word}")' for name, word in PLAIN_TYPES.items())
FACETS = {
    "year": Facet("Year", "?work kg:year ?value"),
    "type": Facet(
        "Type", f"?work a ?class . VALUES (?class ?value) {{ {_CLASSES} }} {only_asserted('?class')}"
    ),
    "access": Facet("Access", "?work kg:oaStatus ?value"),
    "institution": Facet(
        "Institution", f"?work kg:institution ?own . ?own {PARENT}* ?value", may_repeat=True
    ),
    "unit": Facet("Unit", f"?work {PATHS['unit']} ?value"),
    "funder": Facet(
        "Funder", f"?work frapo:hasFundingAgency ?own . ?own {FUNDER_PARENT}* ?value", may_repeat=True
    ),
    "venue": Facet("Venue", f"?work {PATHS['venue']} ?value", may_repeat=True),
    "publisher": Facet("Publisher", f"?work {PATHS['publisher']} ?value"),
    "topic": Facet("Topic", "?work fabio:hasSubjectTerm ?value . ?value skos:inScheme kg:OpenAlexTopics"),
    "country": Facet("Country", f"?work {PATHS['country']} ?value", may_repeat=True),
    "source": Facet("Source", f"?work {PATHS['source']} ?value"),
}


def sorted_works(terms: Terms, order: str) -> str:
    """Write the query for the selected works in one of the ORDERS."""
    by = ORDERS[order]
    variable = by.property.partition(":")[2]
    text = (
        f"SELECT ?work ?{variable} ?citations {{\n  ?work a kg:ResearchOutput .  {MARK}\n"
        f"  OPTIONAL {{ ?work {by.property} ?{variable} }}\n"
        f"  OPTIONAL {{ ?work kg:citedByCount ?citations }}\n}}\nORDER BY {by.sparql} ?work\n"
    )
    return _bound(text, terms)


def total(terms: Terms) -> str:
    """Write the query for the number of selected works."""
    return _bound(f"SELECT (COUNT(*) AS ?works) {{{_SELECTED}}}", terms)


def facet_counts(terms: Terms, name: str) -> str:
    """Write the query for a facet's values and their numbers of works, with the most first."""
    facet = FACETS[name]
    counted = "DISTINCT ?work" if facet.may_repeat else "*"
    named = " HAVING(SUM(IF(?value = ?own, 1, 0)) > 0)" if "?own" in facet.pattern else ""
    order = "DESC(?value)" if name == "year" else "DESC(?works) ?value"
    text = f"SELECT ?value (COUNT({counted}) AS ?works) {{{_SELECTED}{facet.pattern}\n}}"
    return _bound(f"{text} GROUP BY ?value{named} ORDER BY {order}", terms)


def _bound(text: str, terms: Terms) -> str:
    return with_terms(WORKS._replace(text=text), terms)
