"""Ranked lists, which are cut for the page and the workbook and say so."""

from collections.abc import Callable, Sequence

from scholargraph.plurals import counted
from scholargraph.report.figures import Row, Value
from scholargraph.report.works import Thing, Work

PRINTED = 10  # rows of a ranking on the page
LISTED = 100  # rows of a ranking in the workbook


def leading(
    groups: dict[Thing, list[Work]],
    values: Callable[[Sequence[Work]], tuple[Value, ...]],
    weight: Callable[[Sequence[Work]], float] = len,
) -> list[Row]:
    """Make a row for each of the leading things, in order of the weight of their works."""
    ranked = sorted(groups.items(), key=lambda one: (-weight(one[1]), one[0].name, one[0].iri))
    return [Row(thing.name, values(some), some, thing.iri or None) for thing, some in ranked[:LISTED]]


def leader(rows: list[Row]) -> str:
    """Say what leads a ranking by works, and whether others are level with it."""
    first, *others = rows
    text = f"{first.label} ({counted(len(first.works), 'work')})"
    level = [row.label for row in others if len(row.works) == len(first.works)]
    if len(level) == 1:
        return f"{text}, level with {level[0]}"
    return f"{text}, level with others" if level else text


def printed_rows(rows: list[Row], total: int, ranked_by: int | None = 0) -> tuple[list[Row], tuple[str, ...]]:
    """Return the rows to print of a list that has `total` in all, with a note if that cuts it.

    `ranked_by` is the place of the value that orders them, if they are ranked.
    """
    if total <= PRINTED:
        return rows, ()
    in_workbook = "all" if total <= len(rows) else f"the first {len(rows)}"
    note = f"Of {total:,}, the page has the first {PRINTED} and the workbook {in_workbook}."
    if ranked_by is not None and rows[PRINTED - 1].values[ranked_by] == rows[PRINTED].values[ranked_by]:
        note += " Others are level with the last one printed."
    return rows[:PRINTED], (note,)
