"""The command that changes the user's own triples."""

from pathlib import Path

import click

from scholargraph.cli.options import infer_option, opened, report_format_option, store_option
from scholargraph.cli.output import print_report, say
from scholargraph.plurals import counted


@click.command()
@click.argument("text", metavar="UPDATE")
@store_option
@infer_option
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="Give up, with nothing changed, after this long."
)
@report_format_option
def update(text: str, store: Path | None, infer: bool, timeout: float | None, format: str) -> None:
    """Change your own triples with SPARQL Update.

    UPDATE: SPARQL Update, an .ru file, or -.
    """
    with opened(store) as graph:
        report = graph.update(Path(text) if text == "-" else text, infer=infer, timeout=timeout)
    if format == "json":
        print_report(report)
    for note in report.notes:
        say(f"Note: {note}")
    say(f"Inserted {counted(report.inserted, 'triple')} and deleted {report.deleted:,}.")
