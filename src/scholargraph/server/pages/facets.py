"""The facets beside a list of works: each value with its count, and the selection that it narrows to."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.model.types import OPEN_ROUTES
from scholargraph.queries.criteria import value_in_words
from scholargraph.queries.header import SELECTION
from scholargraph.queries.selection import Chosen, narrowed
from scholargraph.queries.works_list import FACETS, WORKS, facet_counts, total
from scholargraph.rdf import stored
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.choices import differing
from scholargraph.server.pages.links import Linker
from scholargraph.server.replies import plain_rows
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


async def count_with_facets(
    site: Site, served: Served, linker: Linker, asked: Asked, only: str, number: int
) -> tuple[int, list[FacetPage]]:
    """Count the works, and the first values of every facet that has any, or one page of `only` one facet."""
    start, size = ((number - 1) * WHOLE_SIZE, WHOLE_SIZE) if only else (0, _SHORT_SIZE)

    async def rows(sparql: str) -> list[dict[str, str]]:
        return plain_rows(await site.querier.ask_shared(served, sparql, asked.mode))

    async def page(name: str) -> FacetPage:
        window = "" if name in _READ_WHOLE else f" LIMIT {size + 1} OFFSET {start}"
        try:
            counts = {
                row["value"]: int(row["works"])
                for row in await rows(facet_counts(asked.terms, name) + window)
            }
        except Refusal as refusal:
            return FacetPage(name, FACETS[name].title, [], error=refusal.message)
        values = list(_values(name, counts, await works, differing(WORKS, asked.given), linker))
        values = values if window else values[start:]
        return FacetPage(name, FACETS[name].title, values[:size], len(values) > size)

    async def count_works() -> int:
        return int((await rows(total(asked.terms)))[0]["works"])

    works = asyncio.ensure_future(count_works())
    slowest_first = sorted(FACETS, key=lambda name: not FACETS[name].may_repeat)
    names = [only] if only else slowest_first
    pages = dict(zip(names, await asyncio.gather(*map(page, names)), strict=True))
    in_order = [pages[name] for name in FACETS if name in pages]
    return await works, [one for one in in_order if one.values or one.error or only]


def _values(
    name: str, counts: dict[str, int], of: int, chosen: Chosen, linker: Linker
) -> Iterator[FacetValue]:
    rest = of - sum(counts.values())
    if name == "access":
        routes = {route: works for route, works in counts.items() if route in OPEN_ROUTES}
        is_open = counts.get("open", 0) + sum(routes.values())
        counts = {"open": is_open, **routes, "closed": counts.get("closed", 0), "unknown": rest}
    for value, works in counts.items():
        if not works:
            continue
        words = value if name == "year" else value_in_words(SELECTION[name], value, linker.name)
        if name == "unit":  # of which many an institution has two of one name
            words += "".join(
                f", {linker.name(one)}"
                for one in stored.linked(linker.store, value, "org:unitOf")
                if stored.has(linker.store, one, "org:unitOf")
            )
        # The count is of the works that have this very topic.
        is_broad = name == "topic" and stored.is_linked_to(linker.store, "skos:broader", value)
        yield FacetValue(value, words, works, narrowed(chosen, "subject" if is_broad else name, value))
    if name == "year" and rest > 0:
        yield FacetValue("", "no date", rest, narrowed(chosen, "lacks", "date"))
