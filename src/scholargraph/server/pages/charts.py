"""The geometry of bar and column charts. Templates draw them as SVG, with no script and no inline style."""

import math
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import parse_qs

from scholargraph.plurals import counted
from scholargraph.queries.header import CHARTS
from scholargraph.server.pages.links import Shown
from scholargraph.server.pages.networks import Network, laid_out
from scholargraph.server.pages.rendering import address
from scholargraph.server.pages.tables import Table

MOST_ROWS = 400
"""How many rows a column chart or a network is drawn from."""
_FEW_COLUMNS = 50
_MOST_COLUMNS = 200
_FEW_SKIPPED = 10
_COUNTS = {"works": "work", "citations": "citation", "without_self": "citation"}
"""The columns that add up, and are 0 in a year that has no row, with what each counts."""
_USAGE = (
    "Write table, bars LABEL VALUE, columns X VALUE or network FROM TO [WEIGHT], with the answer's variables."
)


class Column(NamedTuple):
    """One column of a column chart. Its position and size are percentages of the plot."""

    x: float
    width: float
    height: float | None
    """None where there is no value, which is not zero."""
    label: str
    title: str
    has_tick: bool
    works: str


class Chart(NamedTuple):
    """What a template needs to draw a chart. The default, of kind "table", draws nothing."""

    kind: str = "table"
    value: str = ""
    """The name of the table's column that is drawn."""
    top: float = 0
    """The value at the end of the axis."""
    base: str = ""
    """The name of the column that counts each bar's works."""
    across: str = ""
    """The name of the column along the bottom."""
    columns: tuple[Column, ...] = ()
    skipped: Shown | None = None
    """What lies before the first column, in words."""
    network: Network | None = None
    caption: str = ""


class _Slot(NamedTuple):
    label: str
    value: Shown = Shown("")
    base: Shown = Shown("")


def guessed(table: Table) -> tuple[str, ...]:
    """Guess the chart for a query with no header. It is columns only if they can show every row."""
    last = len(table.columns) - 1
    if last < 1 or len(table.rows) < 2 or not table.is_numeric(last):
        return ("table",)
    values = [row[last].number or 0.0 for row in table.rows if row[last].text]
    if min(values) < 0 or all(1500 <= one <= 2100 and one.is_integer() for one in values):  # such as years
        return ("table",)
    steps = _steps([row[0] for row in table.rows])
    fits = last == 1 and len(table.rows) == table.total and steps and len(steps) <= _MOST_COLUMNS
    return "all-columns" if fits else "bars", table.columns[0], table.columns[last]


def draw(table: Table, wanted: tuple[str, ...], base: str = "") -> Chart:
    """Lay out a table as a chart. `wanted` is the kind of chart, then the columns that it draws."""
    kind, *names = wanted
    if len(names) not in CHARTS[kind.removeprefix("all-")] or not set(names) <= set(table.columns):
        return Chart(caption=f"The comment “chart: {' '.join(wanted)}” draws nothing. {_USAGE}")
    if not names or not table.rows:
        return Chart()
    base = base or names[-1]
    cells = [[row[table.columns.index(name)] for name in (*names, base)] for row in table.rows]
    if kind == "network":
        network = laid_out([row[:-1] for row in cells], names[2] if names[2:] else "")
        if not network:
            return Chart()
        return Chart("network", network=network._replace(is_directed=names[:2] == ["citing", "cited"]))
    top = max(value.number or 0 for _, value, _ in cells)
    if top <= 0:
        return Chart()
    chart = Chart("bars", names[1], top, base, names[0])
    return chart if kind == "bars" else _columns(chart, cells, table.total, may_trim=kind == "columns")


def _steps(labels: list[Shown]) -> range | None:
    """Return the span of labels that are all different whole numbers, such as years."""
    numbers = {int(one.number) for one in labels if one.number is not None and one.number.is_integer()}
    is_span = len(numbers) == len(labels) and max(numbers) - min(numbers) < 10_000
    return range(min(numbers), max(numbers) + 1) if is_span else None


def _columns(chart: Chart, cells: list[list[Shown]], total: int, *, may_trim: bool) -> Chart:
    """Lay out a column for each row, and for each year or other step that lies between two rows."""
    slots = [_Slot(label.text, value, base) for label, value, base in cells]
    is_count, start = chart.value in _COUNTS, 0
    if steps := _steps([label for label, *_ in cells]):
        by_step = {int(row[0].number or 0): slot for row, slot in zip(cells, slots, strict=True)}
        absent = Shown("0", number=0) if is_count and total == len(cells) else Shown("")
        slots = [by_step.get(step) or _Slot(str(step), absent) for step in steps]
        start = _first_drawn(slots, is_count or chart.base != chart.value) if may_trim else 0
    drawn, captions = slots[start : start + _MOST_COLUMNS], []
    if later := total - len(cells) + len(slots) - start - len(drawn):
        captions.append(f"Not drawn: {counted(later, 'further row')}.")
    if any(slot.value.number is None for slot in drawn):
        captions.append("A gap has no value, and a line on the axis is zero.")
    step = next(step for step in (1, 2, 5, 10, 20, 50) if len(drawn) / step <= 8)
    top = _axis_top(max(slot.value.number or 0 for slot in drawn) or chart.top)
    width = 100 / max(len(drawn), 6)
    columns = (
        Column(
            x=round((place + 0.1) * width, 3),
            width=round(0.8 * width, 3),
            height=_height(slot, top, is_count),
            label=slot.label,
            title=_title(slot, chart),
            has_tick=(int(slot.label) if slot.label.isdecimal() else place) % step == 0,
            works=slot.base.works,
        )
        for place, slot in enumerate(drawn)
    )
    skipped = _skipped(slots[:start], chart.value) if start else None
    return chart._replace(
        kind="columns", skipped=skipped, top=top, columns=tuple(columns), caption=" ".join(captions)
    )


def _first_drawn(slots: list[_Slot], has_counts: bool) -> int:
    """Skip the early years that have a hundredth of the works between them, and would squeeze the rest."""
    sums = list(accumulate(max(slot.base.number or 0, 0) for slot in slots))
    negligible = min(sum(total < sums[-1] / 100 for total in sums), len(slots) - _FEW_COLUMNS)
    return max(0, negligible if has_counts and negligible > _FEW_SKIPPED else 0, len(slots) - _MOST_COLUMNS)


def _skipped(slots: list[_Slot], name: str) -> Shown:
    """Say what the columns that are not drawn add up to, with a link to their works if they count works."""
    values = [slot.value for slot in slots if slot.value.number is not None]
    if name not in _COUNTS:
        return Shown(counted(len(values), "value"))
    words = counted(int(sum(one.number or 0 for one in values)), _COUNTS[name])
    one_year = next((one.works for one in values if one.works and name == "works"), "")
    return Shown(words, works=_widened(one_year, slots[0].label, slots[-1].label))


def _widened(link: str, first: str, last: str) -> str:
    """Turn the link to one year's works into the link to a period's. Any other link gives ""."""
    route, _, query_string = link.partition("?")
    params = parse_qs(query_string)
    if "from" not in params or params["from"] != params.get("to"):
        return ""
    return address(route, {**params, "from": first, "to": last})


def _height(slot: _Slot, top: float, is_count: bool) -> float | None:
    if slot.value.number is None:
        return None
    least = 0 if is_count and not slot.value.number else 0.8
    return round(max(100 * slot.value.number / top, least), 2)


def _title(slot: _Slot, chart: Chart) -> str:
    title = f"{slot.label}: {slot.value.text}"
    return title if chart.base == chart.value else f"{title} ({slot.base.text} {chart.base})"


def _axis_top(highest: float) -> float:
    """Return the least round number that is not below the highest value."""
    scale: float = 10 ** math.floor(math.log10(highest))
    return next(
        factor * scale
        for factor in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)
        if factor * scale >= highest and (factor * scale > 9 or factor % 1 == 0)
    )
