"""The facets beside a list of works: each value with its count, and the selection that it narrows to."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.queries.criteria import value_in_words
from scholargraph.queries.header import OPEN_ROUTES, SELECTION
from scholargraph.queries.selection import Chosen, narrowed
from scholargraph.queries.works_list import FACETS, WORKS, facet_counts
from scholargraph.rdf import stored
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.choices import differing
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.tables import FORMATS, plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site

WHOLE_SIZE = 100
"""How many values there are on each page of one facet."""
_SHORT_SIZE = 8
_READ_WHOLE = ("year", "access")  # whose remainder is the works that have no value


class FacetValue(NamedTuple):
    """One value of a facet."""

    value: str
    words: str
    works: int
    selection: Chosen
    """The parameters that select exactly these works."""


class FacetPage(NamedTuple):
    """Some of a facet's values, or why they could not be counted."""

    name: str
    title: str
    values: list[FacetValue]
    has_more: bool = False
    error: str = ""

    def as_json(self) -> dict[str, object]:
        values = [{"value": one.value, "name": one.words, "works": one.works} for one in self.values]
        return {"error": self.error} if self.error else {"values": values, "has_more": self.has_more}


async def facet_pages(
    site: Site, served: Served, linker: Linker, asked: Asked, total: int, only: str, number: int
) -> list[FacetPage]:
    """Count the first values of every facet that has any, or one page of `only` one facet."""
    start, size = ((number - 1) * WHOLE_SIZE, WHOLE_SIZE) if only else (0, _SHORT_SIZE)
    chosen = differing(WORKS, asked.given)

    async def counted(name: str) -> FacetPage:
        window = "" if name in _READ_WHOLE else f" LIMIT {size + 1} OFFSET {start}"
        try:
            sparql = facet_counts(asked.terms, name) + window
            answer = await site.ask_shared(served, sparql, FORMATS, infer=asked.infer)
        except Refusal as refusal:
            return FacetPage(name, FACETS[name].title, [], error=refusal.message)
        counts = {row["value"]: int(row["works"]) for row in plain_rows(answer)}
        values = list(_values(name, counts, total, chosen, linker))[0 if window else start :]
        return FacetPage(name, FACETS[name].title, values[:size], len(values) > size)

    pages = await asyncio.gather(*map(counted, [only] if only else FACETS if total else ()))
    return [one for one in pages if one.values or one.error or only]


def _values(
    name: str, counts: dict[str, int], total: int, chosen: Chosen, linker: Linker
) -> Iterator[FacetValue]:
    rest = total - sum(counts.values())
    if name == "access":
        routes = {route: works for route, works in counts.items() if route in OPEN_ROUTES}
        is_open = counts.get("open", 0) + sum(routes.values())
        counts = {"open": is_open, **routes, "closed": counts.get("closed", 0), "unknown": rest}
    for value, works in counts.items():
        if not works:
            continue
        words = value if name == "year" else value_in_words(SELECTION[name], value, linker.name)
        # The count is of the works that have this very topic.
        is_broad = name == "topic" and stored.is_linked_to(linker.store, "skos:broader", value)
        yield FacetValue(value, words, works, narrowed(chosen, "subject" if is_broad else name, value))
    if name == "year" and rest > 0:
        yield FacetValue("", "no date", rest, narrowed(chosen, "lacks", "date"))
