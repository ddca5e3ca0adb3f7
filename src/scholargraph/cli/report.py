"""The command that writes a report."""

from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import opened, read_params, store_option
from scholargraph.cli.output import say


@click.command()
@store_option
@click.option(
    "--output", "-o", type=Path, required=True, metavar="FILE", help="An .html page or an .xlsx workbook."
)
@click.option(
    "--param",
    "-p",
    multiple=True,
    metavar="NAME=VALUE",
    help="Which works to report on, such as institution=ID, unit=NAME or year=2024.",
)
@click.option("--title", metavar="TEXT", help="The heading. Default: the name of what is selected.")
def report(store: Path | None, output: Path, param: Sequence[str], title: str | None) -> None:
    """Write a report on the selected works, to print or as a workbook."""
    with opened(store) as graph:
        notes = graph.report(output, read_params(param), title=title)
    for note in notes:
        say(f"Note: {note}")
    say(f"Wrote {output}.")
