"""The commands that keep a store safe: check and backup."""

import sys
from pathlib import Path

import click

from scholargraph.cli.options import opened, report_format_option, store_option
from scholargraph.cli.output import print_report, printable, say


@click.command()
@store_option
@click.option("--repair", is_flag=True, help="Make a damaged generation or index again from the archive.")
@report_format_option
def check(store: Path | None, repair: bool, format: str) -> None:
    """Verify the archive, the generation and the index."""
    with opened(store) as graph:
        report = graph.check(repair=repair)
    if format == "json":
        print_report(report)
    else:
        for part in filter(None, (report.archive, report.generation, report.index)):
            print(printable(f"{part}."))
    for note in report.notes:
        say(f"Note: {note}")
    if report.archive:
        say(
            "--repair cannot mend an archive. Restore a backup, or copy what is left to a new store with "
            "`scholargraph backup DEST --salvage`."
        )
    elif report.repaired:
        say("The archive is whole, and the graph has been made again from it.")
    elif report.ok:
        say("No damage was found.")
    else:
        say("The archive is whole. `scholargraph check --repair` makes the graph again from it.")
    sys.exit(0 if report.ok else 1)


@click.command()
@click.argument("destination", type=Path, metavar="DEST")
@store_option
@click.option("--salvage", is_flag=True, help="Copy what is whole in a damaged archive, and name the rest.")
def backup(destination: Path, store: Path | None, salvage: bool) -> None:
    """Copy and verify the archive, from which all else can be rebuilt.

    DEST: A new or empty folder.
    """
    with opened(store) as graph:
        lost = graph.backup(destination, salvage=salvage)
    for one in lost:
        print(printable(f"Not copied: {one}."))
    done = "Copied the rest" if lost else "Backed up"
    say(f"{done} to {destination}. Use it with --store; it builds its graph on first use.")
    sys.exit(1 if lost else 0)
