"""The geometry of charts. The templates draw them as SVG, so they need no script and no inline style."""

import math
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from scholargraph.server.pages.links import Shown
from scholargraph.server.pages.tables import Table

_FEW_COLUMNS = 50
_MOST_COLUMNS = 200
_MOST_NODES = 22
_WIDTH, _HEIGHT = 760, 400
_X_RADIUS, _Y_RADIUS = 150, 175


class Column(NamedTuple):
    """One column of a column chart. Its position and size are percentages of the plot."""

    x: float
    width: float
    height: float
    label: str
    value: str
    has_tick: bool


class Dot(NamedTuple):
    """One node of a network chart."""

    x: float
    y: float
    radius: float
    shown: Shown


class Curve(NamedTuple):
    """One edge of a network chart, as an SVG path."""

    path: str
    width: float
    title: str


class Chart(NamedTuple):
    """What a template needs to draw a chart. The default, of kind "table", draws nothing."""

    kind: str = "table"
    value: str = ""
    """The name of the table's column that is drawn."""
    top: float = 0
    """The value at the end of the axis."""
    columns: tuple[Column, ...] = ()
    dots: tuple[Dot, ...] = ()
    curves: tuple[Curve, ...] = ()
    caption: str = ""


def guessed(table: Table) -> tuple[str, ...]:
    """Guess the chart for a query with no header: columns for a count by year, bars for other counts."""
    last = len(table.columns) - 1
    if last < 1 or len(table.rows) < 2 or not table.is_numeric(last) or "year" in table.columns[last].lower():
        return ("table",)
    kind = "columns" if last == 1 and table.is_numeric(0) else "bars"
    return kind, table.columns[0], table.columns[last]


def draw(table: Table, wanted: tuple[str, ...]) -> Chart:
    """Lay out a table as a chart. `wanted` is the kind of chart, then the columns that it draws."""
    kind, *names = wanted
    if not names or not table.rows or not set(names) <= set(table.columns):
        return Chart()
    cells = [[row[table.columns.index(name)] for name in names] for row in table.rows]
    if kind == "network":
        return _ring(cells)
    top = max(value.number or 0 for _, value in cells)
    if top <= 0:
        return Chart()
    return Chart(kind, names[1], top) if kind == "bars" else _columns(cells, names[1], top)


def _columns(cells: list[list[Shown]], name: str, top: float) -> Chart:
    slots = [(label.text, value) for label, value in cells]
    if all(label.number is not None and label.number.is_integer() for label, _ in cells):
        by_year = {int(label.number or 0): value for label, value in cells}
        if len(by_year) == len(cells) and max(by_year) - min(by_year) < 10_000:
            years = range(min(by_year), max(by_year) + 1)  # a year with no row keeps its place
            slots = [(str(year), by_year.get(year, Shown("0"))) for year in years]
    # A few very early works would squeeze all the rest.
    sums = list(accumulate(max(value.number or 0, 0) for _, value in slots))
    negligible = min(sum(total < sums[-1] / 100 for total in sums), len(slots) - _FEW_COLUMNS)
    start = max(0, negligible, len(slots) - _MOST_COLUMNS)
    caption = f"Not drawn: {sums[start - 1]:,g} before {slots[start][0]}." if start else ""
    slots = slots[start:]
    step = next(step for step in (1, 2, 5, 10, 20, 50) if len(slots) / step <= 8)
    top = _axis_top(top)
    width = 100 / max(len(slots), 6)
    columns = (
        Column(
            x=round((place + 0.1) * width, 3),
            width=round(0.8 * width, 3),
            height=round(100 * max(value.number or 0, 0) / top, 2),
            label=label,
            value=value.text,
            has_tick=(int(label) if label.isdecimal() else place) % step == 0,
        )
        for place, (label, value) in enumerate(slots)
    )
    return Chart("columns", name, top, tuple(columns), caption=caption)


def _axis_top(highest: float) -> float:
    """The least round number that is not below the highest value."""
    scale: float = 10 ** math.floor(math.log10(highest))
    return next(
        factor * scale
        for factor in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
        if factor * scale >= highest and (factor * scale > 9 or factor % 1 == 0)
    )


def _ring(edges: list[list[Shown]]) -> Chart:
    """Lay a network out on an ellipse, where no two labels can overlap, with linked nodes near each other."""
    strengths: Counter[Shown] = Counter()
    kept = []
    for source, target, *weight in edges:
        if source != target and len(strengths.keys() | {source, target}) <= _MOST_NODES:
            strength = max(weight[0].number or 1, 0.001) if weight else 1
            kept.append((source, target, strength))
            strengths.update({source: strength, target: strength})
    if not kept:
        return Chart()
    order: list[Shown] = []
    pending = [node for node, _ in reversed(strengths.most_common())]
    while pending:
        if (node := pending.pop()) not in order:
            order.append(node)
            pending += [b if a == node else a for a, b, _ in reversed(kept) if node in (a, b)]
    dots = {}
    rows = math.ceil(len(order) / 2)
    heaviest = max(strengths.values())
    for place, node in enumerate(order):
        # Down the right side and up the left, at even heights, so that the labels have equal room.
        side, row = (1, place) if place < rows else (-1, 2 * rows - 1 - place)
        height = (2 * row + 1) / rows - 1
        x = _WIDTH / 2 + side * _X_RADIUS * math.sqrt(1 - 0.9 * height**2)
        y = _HEIGHT / 2 + _Y_RADIUS * height
        radius = 4 + 6 * math.sqrt(strengths[node] / heaviest)
        dots[node] = Dot(round(x, 1), round(y, 1), round(radius, 1), node)
    thickest = max(strength for *_, strength in kept)
    curves = []
    for source, target, strength in kept:
        a, b = dots[source], dots[target]
        bend = f"{(a.x + b.x + 2 * _WIDTH) / 6:.1f} {(a.y + b.y + _HEIGHT / 2) / 3:.1f}"
        width = round(1 + 4 * (strength - 1) / thickest, 1) if strength >= 1 else 1
        title = f"{source.text} – {target.text}: {strength:g}"
        curves.append(Curve(f"M{a.x} {a.y} Q{bend} {b.x} {b.y}", width, title))
    caption = ""
    if len(order) >= _MOST_NODES - 1 and len(kept) < len(edges):
        caption = f"The first {len(kept)} of {len(edges)} links."
    return Chart("network", dots=tuple(dots.values()), curves=tuple(curves), caption=caption)
