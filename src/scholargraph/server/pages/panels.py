"""A named query as a box on a page. One that is slow is left for the browser to fetch."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from scholargraph.errors import UsageError
from scholargraph.queries.binding import Identify, bind
from scholargraph.queries.header import Query
from scholargraph.queries.roll_up import roll_up_notes, rolls_up
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import charts
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.tables import FORMATS, Table, read_table
from scholargraph.server.served import Served
from scholargraph.server.site import Site

NAMED_ONLY = {"named_only": "true"}
"""The parameter with which a ranking of organisations leaves out the parents that no work names."""
_WAIT_SECONDS = 1.0
_LISTED_ROWS = 10
_DRAWN_ROWS = 400
_SHOWN_WHOLE = ("completeness",)  # a row for each field, and none matters less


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


async def fill(
    site: Site, served: Served, linker: Linker, panel: Panel, identify: Identify = lambda iri, _: iri
) -> Filled:
    """Run a panel's query, and lay out its table and chart.

    By default, the identifiers among its parameters must be canonical IRIs.
    """
    try:
        query = site.catalogue.find(panel.query)
        is_list = query.chart[0] in ("table", "bars")
        short = {"limit": _LISTED_ROWS + 1} if is_list and "limit" in query.parameters else {}
        sparql = bind(query, panel.params, identify)
        answer = await site.ask_shared(served, bind(query, {**panel.params, **short}, identify), FORMATS)
    except (UsageError, Refusal) as error:
        return Filled(panel, error=error.message if isinstance(error, Refusal) else str(error))
    most_rows = _LISTED_ROWS if is_list and query.name not in _SHOWN_WHOLE else _DRAWN_ROWS
    table = await run_in_threadpool(read_table, answer, linker, most_rows)
    return Filled(
        panel,
        sparql=sparql,
        table=table.without_repeats(),
        chart=charts.draw(table, query.chart),
        has_more=table.total > len(table.rows),
        notes=ranking_notes(served, query, panel.params, table),
    )


def ranking_notes(
    served: Served, query: Query, params: Mapping[str, object], table: Table
) -> tuple[str, ...]:
    """Return a note if the table is a ranking whose roll-up is partial."""
    return roll_up_notes(served.store, (row[0].iri for row in table.rows)) if rolls_up(query, params) else ()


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
