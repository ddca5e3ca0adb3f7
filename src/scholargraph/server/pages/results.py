"""A query's answer as the editor and a question's page show it: a page of rows, a chart, or a file."""

import re
import time
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from scholargraph.server.http.addresses import root_from
from scholargraph.server.http.arguments import Arguments
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import charts, downloads
from scholargraph.server.pages.asked import Asked
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.tables import MOST_SORTED, Table, Window, read_tables
from scholargraph.server.querying import Mode
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.sparql.messages import AUTO, Reply, ReplyKind

PAGE_ROWS = 100
VIEW_ARGUMENTS = ("page", "sort", "terms")
"""The arguments that say how an answer is shown."""
_FIRST_SELECT = re.compile(
    r"^[^#\n]*?\bSELECT\s*(?:DISTINCT|REDUCED)?\s*(?P<star>\*)?", re.IGNORECASE | re.MULTILINE
)


class Result(NamedTuple):
    """A query's answer as a page shows it, or its error."""

    table: Table | None = None
    chart: charts.Chart = charts.Chart()
    window: Window = Window(PAGE_ROWS)
    kind: str = ""
    error: str = ""
    status: int = 200
    notes: tuple[str, ...] = ()
    whole: int | None = 0
    """Its number of rows without the query's `limit`, or None if that cut it and they were not counted."""
    engine: str = ""
    profile: str = ""
    seconds: float | None = None
    """How long it took, or None if it came from the cache."""

    @property
    def line(self) -> int:
        """The line of the query that the error is in, or 0."""
        found = re.match("Syntax error at line ([0-9]+)", self.error)
        return int(found[1]) if found else 0


def mode_in_address(mode: Mode) -> dict[str, str]:
    """Return the arguments that a link needs to keep a mode. Those that have their defaults are empty."""
    return {
        "infer": "true" if mode.infer else "",
        "engine": "" if mode.engine == AUTO else mode.engine,
        "profile": mode.profile,
    }


def window_of(given: Arguments, asked: Asked) -> Window:
    """Read which rows a request asks for. A query's own parameter of the same name comes first."""
    given = given.without(asked.query.parameters)
    start = (given.integer("page", 1, 10**9) - 1) * PAGE_ROWS
    return Window(PAGE_ROWS, start, given.one("sort"), given.flag("terms"), asked.is_built_in)


async def result_of(site: Site, served: Served, request: Request, asked: Asked, window: Window) -> Result:
    """Run a query, and lay out one window of its answer."""
    sparql, started = asked.sparql, time.perf_counter()
    is_cached = site.querier.is_cached(served, sparql, asked.mode)
    try:
        answer = await site.querier.ask(request, served, sparql, asked.mode)
    except Refusal as refusal:
        return Result(error=refusal.message, status=refusal.status)
    seconds = None if is_cached else time.perf_counter() - started
    linker = Linker(served, root_from(request))
    table, drawn = await run_in_threadpool(_tables, answer, asked, linker, window)
    whole = await asked.count_all(site, served) if asked.is_at_limit(table) else table.total
    notes = (*answer.notes, *asked.notes(drawn, served))
    if window.sort and table.total > MOST_SORTED:
        notes += (f"Over {MOST_SORTED:,} rows are too many to sort here. Add ORDER BY to the query.",)
        window = window._replace(sort="")
    chart = asked.chart(drawn, whole)
    if chart.kind == "bars":  # which stand in the rows that are shown
        place = table.columns.index(chart.value)
        chart = chart._replace(top=max([chart.top, *(row[place].number or 0 for row in table.rows)]))
    return Result(
        table,
        chart,
        window,
        answer.kind,
        notes=notes,
        whole=whole,
        engine=answer.engine,
        profile=asked.mode.profile,
        seconds=seconds,
    )


def _tables(answer: Reply, asked: Asked, linker: Linker, window: Window) -> tuple[Table, Table]:
    """Read the rows to show, and those to draw."""

    def finished(table: Table) -> Table:
        first = _FIRST_SELECT.search(asked.query.text)
        if first and first["star"] and answer.kind is ReplyKind.SOLUTIONS:
            # The engines give the columns of SELECT * in the alphabet's order.
            return table.in_order_of(asked.query.text[first.end() :])
        return asked.linked(table, linker)

    to_draw = Window(charts.MOST_ROWS, is_built_in=asked.is_built_in)
    if window == to_draw._replace(size=PAGE_ROWS):  # the first page, whose rows are among those drawn
        drawn = finished(*read_tables(answer, linker, to_draw))
        return drawn._replace(rows=drawn.rows[:PAGE_ROWS]), drawn
    shown, drawn = map(finished, read_tables(answer, linker, window, to_draw))
    return shown, drawn


async def download(
    site: Site, served: Served, request: Request, asked: Asked, format: str, name: str
) -> Response:
    """Run a query, and respond with its whole answer as a file."""
    answer = await site.querier.ask(request, served, asked.sparql, asked.mode)
    async with site.exporting:
        return await run_in_threadpool(downloads.answer_file, served, answer, format, name)
