"""Printing. Results go to standard output, and everything else to standard error."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from scholargraph.export.sheets import inert

# Text from a record must not be able to move the cursor or recolour the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TABLE_ROWS = 1000


def printable(value: object) -> str:
    """Return a value as text with its control characters escaped, or "" for None."""
    return "" if value is None else _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(value))


def say(text: str) -> None:
    """Print a message to standard error."""
    print(printable(text), file=sys.stderr)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else 10_000)
    rows = iter(rows)
    some = list(islice(rows, _TABLE_ROWS))
    is_first = True
    while some or is_first:  # a table at a time, so that a long result starts to print at once
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=is_first)
        for place, name in enumerate(columns):
            is_number = bool(some) and all(type(row[place]) in (int, float, type(None)) for row in some)
            table.add_column(Text(name), justify="right" if is_number else "left", overflow="fold")
        for row in some:
            table.add_row(*(Text(printable(cell)) for cell in row))
        with console.capture() as captured:
            console.print(table)
        print(re.sub(r" +\n", "\n", captured.get()), end="")
        some, is_first = list(islice(rows, _TABLE_ROWS)), False


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], format: str | None) -> None:
    """Print rows as a table, as JSON, or as CSV or TSV in which no cell runs as a formula."""
    format = format or default_format()
    if format == "table":
        print_table(columns, rows)
    elif format == "json":
        _print_json_array(dict(zip(columns, row, strict=True)) for row in rows)
    else:
        writer = csv.writer(sys.stdout, delimiter="\t" if format == "tsv" else ",", lineterminator="\n")
        writer.writerow(columns)
        for row in rows:
            writer.writerow(inert(printable(cell)) for cell in row)


def print_json(value: object) -> None:
    json.dump(value, sys.stdout, indent=2, ensure_ascii=False)
    print()


def _print_json_array(items: Iterable[object]) -> None:
    """Print what `print_json` would, an item at a time."""
    before = "[\n"
    for item in items:
        lines = json.dumps(item, indent=2, ensure_ascii=False).split("\n")
        sys.stdout.write(before + "\n".join("  " + line for line in lines))
        before = ",\n"
    print("[]" if before == "[\n" else "\n]")


def print_report(report: object) -> None:
    """Print a report as JSON."""
    print_json(_plain(report))


def _plain(value: Any) -> object:
    """Turn each dataclass, named tuple and struct in a report into a dict of its public fields."""
    kinds = ("__dataclass_fields__", "_fields", "__struct_fields__")
    if names := next(filter(None, (getattr(value, kind, None) for kind in kinds)), None):
        beyond_fields = [name for name in ("ok", "values") if hasattr(value, name)]
        public = [name for name in names if not name.startswith("_")]
        return {name: _plain(getattr(value, name)) for name in (*public, *beyond_fields)}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def default_format() -> str:
    return "table" if sys.stdout.isatty() else "csv"


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int | None], None] | None]:
    """Yield a callback that draws a progress bar from its first call, or None without a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    bars: Any = None
    current, task = "", None

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bars, current, task
        if bars is None:
            from rich.console import Console
            from rich.progress import Progress

            bars = stack.enter_context(
                Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            )
        if stage != current:
            if task is not None:
                bars.update(task, total=1, completed=1)
            current, task = stage, bars.add_task(stage, total=total)
        bars.update(task, completed=done)

    with ExitStack() as stack:
        yield report
