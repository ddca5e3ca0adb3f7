"""The command that applies, withdraws and lists the user's corrections."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from scholargraph.cli.options import (
    opened,
    rows_format_option,
    store_option,
)
from scholargraph.cli.output import print_rows
from scholargraph.cli.summaries import report_and_exit
from scholargraph.errors import DamagedArchiveError, UsageError


@click.command()
@click.argument("file", type=Path, required=False, metavar="[FILE]")
@store_option
@click.option("--withdraw", is_flag=True, help="Take back the file's corrections.")
@click.option("--list", "listed", is_flag=True, help="Print the corrections in force.")
@rows_format_option
def correct(file: Path | None, store: Path | None, withdraw: bool, listed: bool, format: str | None) -> None:
    """Apply corrections that outlast reloads.

    FILE: A CSV or xlsx file with the columns action, subject, field, value, note.
    """
    if listed == bool(file):
        raise UsageError("Name a file of corrections, or pass --list.")
    with opened(store) as graph:
        if file is None:
            try:
                _print_corrections(graph.corrections(), format)
            except DamagedArchiveError as damage:
                if damage.readable:
                    _print_corrections(damage.readable, format)
                raise
            return
        report = graph.correct(file, withdraw=withdraw)
    report_and_exit(report)


def _print_corrections(rows: Sequence[Any], format: str | None) -> None:
    columns = ("action", "subject", "field", "value", "note", "origin")
    print_rows(columns, ([row[name] for name in columns] for row in rows), format)
