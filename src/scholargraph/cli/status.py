"""The commands that say what a store holds and what was done to its records: status and findings."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scholargraph.cli.options import opened, report_format_option, rows_format_option, store_option
from scholargraph.cli.output import default_format, print_report, print_rows, print_table, printable
from scholargraph.cli.summaries import findings_in_words, records_in_words, totals_in_words

if TYPE_CHECKING:
    from scholargraph.snapshots.status import Status


@click.command()
@store_option
@report_format_option
def status(store: Path | None, format: str) -> None:
    """Say what the store holds."""
    with opened(store) as graph:
        found = graph.status()
    if format == "json":
        print_report(found)
    else:
        print(printable("\n".join(_lines(found))))


def _lines(status: "Status") -> Iterator[str]:
    yield f"Store       {status.path} (format {status.format}, {status.bytes / 1e6:,.1f} MB)"
    yield f"Generation  {status.generation}, published {status.published_at}"
    yield f"Base IRI    {status.base_iri}"
    if status.omit:
        yield f"Omitted     {', '.join(status.omit)}"
    yield f"Records     {records_in_words(status.records) or 'none'}"
    yield f"Graph       {totals_in_words(status.totals)}"
    yield f"Conflicts   {status.totals.get('conflicts', 0):,}"
    yield f"Findings    {findings_in_words(status.findings) or 'none'}"


@click.command()
@store_option
@click.option(
    "--action",
    metavar="WHAT",
    help="Only held-back, dropped, repaired, warning or noted.",
)
@rows_format_option
def findings(store: Path | None, action: str | None, format: str | None) -> None:
    """List what was dropped, repaired or held back, and why."""
    with opened(store) as graph:
        found = graph.iter_findings(action)
        found = chain(list(islice(found, 1)), found)  # so that an error or a repair comes before any output
        if (format or default_format()) == "table":
            rows = ((one.action, one.record or one.entity, one.field, one.value, one.reason) for one in found)
            print_table(("action", "about", "field", "value", "reason"), rows)
        else:
            columns = ("action", "record", "entity", "field", "value", "reason", "origin")
            print_rows(columns, ([getattr(one, name) for name in columns] for one in found), format)
