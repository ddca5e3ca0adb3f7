"""The parts of a report, which the page and the workbook both show. Each row keeps the works behind it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple, TypeVar

from scholargraph.plurals import counted
from scholargraph.report.works import Work

K = TypeVar("K", bound=Hashable)
Kind = Literal["text", "count", "percent", "decimal", "dollars", "year", "date", "phrase"]
Value = str | float | None
_PLACES = {"percent": 1, "decimal": 2, "dollars": 0}


class Column(NamedTuple):
    """A column's heading, and how its values are shown."""

    heading: str
    kind: Kind = "count"


WORKS, SHARE = Column("Works"), Column("Share", "percent")


class Row(NamedTuple):
    """One row of a figure. A value that is not known is None."""

    label: str
    values: tuple[Value, ...]
    works: Sequence[Work] = ()
    iri: str | None = None
    depth: int = 0
    """How far it is indented, as a unit is under its parent."""
    is_aside: bool = False
    """Whether it is a total or a remainder, which has no bar."""
    listed_as: str | None = None
    """The name under which the workbook lists the row's works, if that is not its label."""


class Figure(NamedTuple):
    """A table, with how it counts and on how many works it rests."""

    title: str
    method: str
    base: str
    """The sentence that says how many works it rests on."""
    columns: tuple[Column, ...]
    """The column of the rows' labels, and then one for each value."""
    rows: list[Row]
    bar: int | None = None
    """The place, among a row's values, of the one that is drawn as a bar."""
    printed: list[Row] | None = None
    """The shorter list of rows that the page shows, if there are too many to print."""
    notes: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    """What the report's maker, and not its reader, could do about the notes."""
    chart: Sequence[tuple[int, int, bool]] = ()
    """Each year to draw as a column, with its count and whether it is in the report's period."""
    headline: str | None = None
    """What the front page calls its first row, if it is a ranking by works that is shown there."""
    not_leading: Collection[str] = ()
    """The labels that the front page passes over, such as the institution's own country."""
    when_empty: str = "The sources record none."


class Section(NamedTuple):
    title: str
    figures: list[Figure]


def grouped(works: Iterable[Work], keys_of: Callable[[Work], Iterable[K]]) -> dict[K, list[Work]]:
    """List each work once under each of its keys."""
    groups: defaultdict[K, list[Work]] = defaultdict(list)
    for work in works:
        for key in dict.fromkeys(keys_of(work)):
            groups[key].append(work)
    return dict(groups)


def percent(part: int, whole: int) -> float | None:
    """Return a part as a percentage of a whole, or None if the whole is zero."""
    return 100 * part / whole if whole else None


def rounded(value: Value, kind: Kind) -> Value:
    """Round a number as it is shown. A half goes up, as it does in SPARQL and in a spreadsheet."""
    if isinstance(value, float) and kind in _PLACES:
        return float(Decimal(f"{value:.9f}").quantize(Decimal(10) ** -_PLACES[kind], ROUND_HALF_UP))
    return value


def shown(value: Value, kind: Kind) -> str:
    """Write a value for a reader. What is not known is a dash."""
    forms = {"count": "{:,}", "percent": "{:.1f}%", "decimal": "{:,.2f}", "dollars": "${:,.0f}"}
    return "–" if value is None else forms.get(kind, "{}").format(rounded(value, kind))


def whole_base_text(whole: int) -> str:
    """Say that a figure rests on all of a report's works."""
    return f"All {counted(whole, 'work')}." if whole > 1 else f"{counted(whole, 'work')}."


def base_text(part: int, whole: int, having: str) -> str:
    """Say on how many of a report's works a figure rests. `having` describes those works."""
    if part == whole:
        return whole_base_text(whole)
    return f"{part:,} of {counted(whole, 'work')}: those {having}."
