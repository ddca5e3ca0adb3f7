"""A named query as a box on a page. One that is slow is left for the browser to fetch."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from scholargraph.errors import UsageError
from scholargraph.queries.binding import Identify
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import charts
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.tables import Table, Window, read_tables
from scholargraph.server.pages.words import in_words
from scholargraph.server.served import Served
from scholargraph.server.site import Site

NAMED_ONLY = {"named_only": "true"}
"""The parameter with which a ranking of organisations leaves out the parents that no work names."""
KEY_FIGURES = "key-figures"
_WAIT_SECONDS = 1.0
_LISTED_ROWS = 10
_SHOWN_WHOLE = ("completeness", "narrower-topics")  # in which no row matters less


class Panel(NamedTuple):
    """A box to show on a page: its title, and the named query and parameters that fill it."""

    title: str
    query: str
    params: Mapping[str, object] = {}
    is_wide: bool = False


class Filled(NamedTuple):
    """A panel with its query's answer, or with the error that the query gave."""

    panel: Panel
    sparql: str = ""
    table: Table | None = None
    """The answer, or None while it is being worked out."""
    chart: charts.Chart = charts.Chart()
    error: str = ""
    has_more: bool = False
    notes: tuple[str, ...] = ()
    method: str = ""
    """How its query counts."""
    is_key_figures: bool = False


async def fill(
    site: Site, served: Served, linker: Linker, panel: Panel, identify: Identify = lambda iri, _: iri
) -> Filled:
    """Run a panel's query, and lay out its table and chart.

    By default, the identifiers among its parameters must be canonical IRIs.
    """
    try:
        asked = await run_in_threadpool(
            Asked.of, site, site.catalogue.find(panel.query), panel.params, identify
        )
        query = asked.query
        is_list = query.chart[0] in ("table", "bars") and query.name not in _SHOWN_WHOLE
        short = asked.with_limit(_LISTED_ROWS + 1) if is_list and "limit" in query.parameters else asked
        answer = await site.querier.ask_shared(served, short.sparql)
    except (UsageError, Refusal) as error:
        return Filled(panel, error=error.message if isinstance(error, Refusal) else str(error))
    window = Window(_LISTED_ROWS if is_list else charts.MOST_ROWS, is_built_in=asked.is_built_in)
    table = await run_in_threadpool(lambda: asked.linked(read_tables(answer, linker, window)[0], linker))
    is_key_figures = asked.is_built_in and query.name == KEY_FIGURES
    is_cut = not is_list and table.rows and asked.is_at_limit(table)
    return Filled(
        panel,
        sparql=asked.sparql,
        method=in_words(query.notes, query.text),
        is_key_figures=is_key_figures,
        table=table if is_key_figures else table.without_repeats(),
        chart=asked.chart(table, await asked.count_all(site, served) if is_cut else table.total),
        has_more=table.total > len(table.rows),
        notes=asked.notes(table, served),
    )


async def fill_all(site: Site, served: Served, linker: Linker, panels: Iterable[Panel]) -> list[Filled]:
    """Fill these panels side by side, and leave out those that have no rows.

    One that is not ready in time comes back with no table, for the browser to fetch.
    """
    tasks = [(panel, asyncio.ensure_future(fill(site, served, linker, panel))) for panel in panels]
    if tasks:
        await asyncio.wait([task for _, task in tasks], timeout=_WAIT_SECONDS)
    filled = [task.result() if task.done() else Filled(panel) for panel, task in tasks]
    for _, task in tasks:
        task.cancel()  # a query that has begun goes on, and its answer waits in the cache
    return [one for one in filled if one.table is None or one.table.rows]
