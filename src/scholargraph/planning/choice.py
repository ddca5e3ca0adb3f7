"""Choosing the engine that is likely to answer sooner."""

from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.algebra.scope import is_grouped, is_page
from scholargraph.algebra.tree import Filter, Minus, PathPattern, Query, Select, Triple
from scholargraph.algebra.walking import descendants
from scholargraph.planning.estimator import Estimator
from scholargraph.planning.filters import Search
from scholargraph.planning.ordering import Orderer

# Costs are in microseconds, on a core where one look-up in Oxigraph takes 10.
_TO_START, _FOR_A_PATTERN, _TO_SCAN_A_ROW = 8000, 3000, 0.004  # on the columns
_TO_WRITE_A_TERM = 3  # in Oxigraph
# A query with a LIMIT and no order stops early. Its pages must all come from one engine, whatever their size.
_ROWS_IN_A_PAGE = 1000


class Choice(NamedTuple):
    """What each engine is expected to take, in milliseconds, and the query in Oxigraph's order."""

    for_oxigraph: Query
    oxigraph_ms: float
    columns_ms: float

    @property
    def prefers_columns(self) -> bool:
        return self.columns_ms < self.oxigraph_ms

    @property
    def is_quick(self) -> bool:
        """Whether Oxigraph will have answered before the columns could have begun."""
        return self.oxigraph_ms < (_TO_START + _FOR_A_PATTERN) / 1000

    @property
    def reason(self) -> str:
        return (
            f"by the statistics, Oxigraph would take about {self.oxigraph_ms:,.0f} ms "
            f"and the columns about {self.columns_ms:,.0f} ms"
        )


def choose(query: Query, estimator: Estimator, search: Search | None) -> Choice:
    """Order a query for Oxigraph, and estimate how long each engine would take on it."""
    select = query.select
    ordered = Orderer(estimator, search).select(select._replace(limit=None))
    rows = min(ordered.after.rows, _ROWS_IN_A_PAGE) if is_page(select) else ordered.after.rows
    work = ordered.work
    stops_early = _is_likely_to_match(select) if query.form == "ASK" else is_page(select)
    if stops_early and not reads_everything_first(select):
        rows_read = 1 if query.form == "ASK" else rows
        work *= min(1, rows_read / max(ordered.after.rows, 1))
    if not _is_a_dump(select):
        work += rows * len(select.columns) * _TO_WRITE_A_TERM
    assert isinstance(ordered.pattern, Select)
    for_oxigraph = query._replace(select=ordered.pattern._replace(limit=select.limit))
    columns = float("inf") if _is_a_dump(select) else _work_on_columns(select, estimator)
    return Choice(for_oxigraph, work / 1000, columns / 1000)


def reads_everything_first(select: Select) -> bool:
    """Say whether Oxigraph must find all solutions of some part before it can give its first row."""
    has_inner = any(descendants(select.pattern, Select)) or any(descendants(select.pattern, Minus))
    return has_inner or is_grouped(select) or bool(select.order_by)


def _is_likely_to_match(select: Select) -> bool:
    """Say whether an ASK is likely to find a solution early.

    One with a filter or a cycle is not: it is typically a search for faults, and finds none.
    """
    ends = [
        [term for term in (start, end) if isinstance(term, Variable)]
        for start, _, end in (*descendants(select, Triple), *descendants(select, PathPattern))
    ]
    variables = {one for pair in ends for one in pair}
    edges = sum(len(pair) == 2 for pair in ends)
    has_cycle = bool(variables) and edges >= len(variables)
    return not (has_cycle or any(descendants(select, Filter)))


def _is_a_dump(select: Select) -> bool:
    """Say whether a query only lists all triples. Oxigraph begins that at once, and needs no memory."""
    is_everything = isinstance(select.pattern, Triple) and all(
        isinstance(one, Variable) for one in select.pattern
    )
    return is_everything and not (select.duplicates or reads_everything_first(select))


def _work_on_columns(select: Select, estimator: Estimator) -> float:
    scans = [estimator.parts(triple, {}) for triple in descendants(select, Triple)]
    rows = sum(part.rows for parts in scans for part in parts)
    return _TO_START + _FOR_A_PATTERN * len(scans) + _TO_SCAN_A_ROW * rows
