"""Ranked lists, which are cut for the page and the workbook and say so."""

from collections.abc import Callable, Sequence

from scholargraph.report.figures import Row, Value, works_text
from scholargraph.report.works import Thing, Work

PRINTED = 10
LISTED = 100


def leading(
    groups: dict[Thing, list[Work]],
    values: Callable[[Sequence[Work]], tuple[Value, ...]],
    weight: Callable[[Sequence[Work]], float] = len,
) -> list[Row]:
    """Make the rows of the things whose works weigh most."""
    ranked = sorted(groups.items(), key=lambda one: (-weight(one[1]), one[0].name, one[0].iri))
    return [Row(thing.name, values(some), some, thing.iri or None) for thing, some in ranked[:LISTED]]


def leader(rows: list[Row]) -> str:
    """Say what leads a ranking by works, and whether others are level with it."""
    level = [row.label for row in rows if len(row.works) == len(rows[0].works)]
    tie = f", level with {level[1] if len(level) == 2 else 'others'}" if len(level) > 1 else ""
    return f"{level[0]} ({works_text(len(rows[0].works))}){tie}"


def printed_rows(rows: list[Row], total: int, ranked_by: int | None = 0) -> tuple[list[Row], tuple[str, ...]]:
    """Return the rows to print of a list that has `total` in all, with a note if that cuts it.

    `ranked_by` is the place of the value that orders them, if they are ranked.
    """
    if total <= PRINTED:
        return rows, ()
    in_workbook = "all" if total <= len(rows) else f"the first {len(rows)}"
    is_tied = ranked_by is not None and rows[PRINTED - 1].values[ranked_by] == rows[PRINTED].values[ranked_by]
    tie = " Others are level with the last one printed." if is_tied else ""
    return rows[:PRINTED], (
        f"Of {total:,}, the page has the first {PRINTED} and the workbook {in_workbook}.{tie}",
    )
