"""A query's answer as rows to show."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from scholargraph.cleaning.countries import country_name
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.replies import body_of, parse_rows
from scholargraph.sparql.messages import Reply, ReplyKind

MOST_SORTED = 100_000
_YEARS = ("year", "since", "until", "latest")
_DIGITS = 4
_CLEARER = {("route", "open"): "open, route unknown", ("publisher", ""): "No known publisher"}


class Table(NamedTuple):
    """Some rows of an answer, ready to show, with the total number of its rows."""

    columns: list[str]
    rows: list[list[Shown]]
    total: int
    start: int = 0
    """How many rows come before these."""

    def is_numeric(self, place: int) -> bool:
        """Whether the column at this position has values, and all of them are numbers."""
        cells = [row[place] for row in self.rows if row[place].text]
        return bool(cells) and all(cell.number is not None for cell in cells)

    def without_repeats(self) -> "Table":
        """Drop the columns that are empty, or only repeat what a link to their left shows."""
        kept = [place for place in range(len(self.columns)) if place == 0 or self._adds_something(place)]
        return self._with(kept)

    def in_order_of(self, query: str) -> "Table":
        """Put the columns in the order in which a query first names them, for a SELECT *."""
        named = [*re.findall(r"[?$](\w+)", query), *self.columns]
        return self._with(
            sorted(range(len(self.columns)), key=lambda place: named.index(self.columns[place]))
        )

    def _with(self, kept: list[int]) -> "Table":
        columns = [self.columns[place] for place in kept]
        return self._replace(columns=columns, rows=[[row[place] for place in kept] for row in self.rows])

    def _adds_something(self, place: int) -> bool:
        for row in self.rows:
            cell, column = row[place], self.columns[place]
            is_repeat = not cell.iri and any(left.iri and cell.text == left.text for left in row[:place])
            is_marked = column == "retracted" and not cell.iri and row[0].warning
            is_no_caveat = (column, cell.text) in (("left_out", "0"), ("lower_bound", "false"))
            if cell.text and not (is_repeat or is_marked or is_no_caveat):
                return True
        return False

    def namesakes(self) -> set[str]:
        """Find the IRIs that have the same label as another in the table, which must be told apart."""
        by_label: defaultdict[str, set[str]] = defaultdict(set)
        for cell in (cell for row in self.rows for cell in row):
            if cell.iri:
                by_label[cell.text.casefold()].add(cell.iri)
        return {iri for iris in by_label.values() if len(iris) > 1 for iri in iris}


class Window(NamedTuple):
    """Which rows of an answer to show, and how."""

    size: int
    start: int = 0
    sort: str = ""
    """A column's name, with a minus in front for descending order."""
    is_raw: bool = False
    """Whether to show terms as they are, and not as labels and rounded numbers."""
    is_built_in: bool = False
    """Whether the columns' names can be trusted to tell years and countries."""


def read_tables(answer: Reply, linker: Linker, *windows: Window) -> list[Table]:
    """Read an answer once for each window."""
    with body_of(answer) as body:
        header = body.readline() if answer.kind is not ReplyKind.TRIPLES else b""
        begin, total = body.tell(), sum(1 for _ in body)
        tables = []
        for window in windows:
            body.seek(begin)
            tables.append(_table(answer, header, body, total, linker, window))
    return tables


def _table(
    answer: Reply, header: bytes, lines: Iterable[bytes], total: int, linker: Linker, window: Window
) -> Table:
    start, end = window.start, window.start + window.size
    if window.sort and total <= MOST_SORTED:
        columns, terms = parse_rows(answer.kind, header + b"".join(lines))
        terms = _sorted(columns, terms, window.sort, linker)[start:end]
    else:
        columns, terms = parse_rows(answer.kind, header + b"".join(islice(lines, start, end)))
    rows = [[_cell(*pair, linker, window) for pair in zip(columns, row, strict=True)] for row in terms]
    return Table(columns, rows, 1 if answer.kind is ReplyKind.BOOLEAN else total, start)


def _sorted(columns: list[str], rows: list[Sequence[Any]], sort: str, linker: Linker) -> list[Sequence[Any]]:
    """Sort by what the reader sees, with numbers before text. Empty cells come last in either direction."""
    if (name := sort.removeprefix("-")) not in columns:
        return rows
    place = columns.index(name)

    def key(row: Sequence[object]) -> tuple[float, str]:
        cell = linker.term(row[place])
        return (math.inf if cell.number is None else cell.number), cell.text.casefold()

    filled = sorted((row for row in rows if row[place] is not None), key=key, reverse=sort != name)
    return filled + [row for row in rows if row[place] is None]


def _cell(column: str, term: object, linker: Linker, window: Window) -> Shown:
    if window.is_raw:
        return linker.as_it_is(term)
    cell = linker.term(term)
    if window.is_built_in and column == "country":
        return cell._replace(text=country_name(cell.text))
    if window.is_built_in and (column, cell.text) in _CLEARER:
        return cell._replace(text=_CLEARER[column, cell.text])
    if cell.number is None:
        return cell
    # In anyone else's query, a number of four digits may be a year.
    is_grouped = not column.endswith(_YEARS) if window.is_built_in else abs(cell.number) >= 10_000
    if cell.text.lstrip("-").isdecimal():
        return cell._replace(text=f"{int(cell.text):,}") if is_grouped else cell
    if not 1e-9 < abs(cell.number) < 1e15:
        return cell._replace(text=f"{cell.number:.{_DIGITS}g}")
    decimals = max(3, _DIGITS - 1 - math.floor(math.log10(abs(cell.number))))
    text = f"{cell.number:,.{decimals}f}" if is_grouped else f"{cell.number:.{decimals}f}"
    return cell._replace(text=text.rstrip("0").rstrip("."))
