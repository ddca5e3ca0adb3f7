"""The command that prints one entity with the source of each value."""

from pathlib import Path

import click

from scholargraph.cli.options import (
    opened,
    report_format_option,
    store_option,
)
from scholargraph.cli.output import (
    print_report,
    printable,
)
from scholargraph.cli.summaries import trace_lines


@click.command()
@click.argument("identifier", metavar="ID")
@store_option
@report_format_option
def show(identifier: str, store: Path | None, format: str) -> None:
    """Print one entity with the source of each value.

    ID: A DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI.
    """
    with opened(store) as graph:
        trace = graph.show(identifier)
    if format == "json":
        print_report(trace)
    else:
        print(printable("\n".join(trace_lines(trace))))
