"""The command that converts dumps on a Dask cluster."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import opened, report_format_option
from scholargraph.cli.output import print_report, say
from scholargraph.cli.summaries import say_conversion


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--output", "-o", required=True, metavar="DIR", help="A new folder that every worker can reach."
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler. Default: a cluster on this machine.")
@click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="Processes of the local cluster. Default: one a core.",
)
@click.option(
    "--partitions",
    type=click.IntRange(1),
    metavar="N",
    help="More need less memory each. Default: by the input's size.",
)
@click.option("--base-iri", metavar="IRI", help="The address under which to mint IRIs.")
@click.option("--omit", multiple=True, metavar="WHAT", help="Keep `abstracts` out of the parts.")
@click.option("--store", type=Path, metavar="DIR", help="Not used, since a conversion has no store.")
@report_format_option
def convert(
    paths: Sequence[str],
    output: str,
    scheduler: str | None,
    workers: int | None,
    partitions: int | None,
    base_iri: str | None,
    omit: Sequence[str],
    store: Path | None,
    format: str,
) -> None:
    """Turn whole dumps into gzipped N-Triples, on Dask.

    PATH: Files, folders, archives or patterns, here or at an address such as s3://bucket/folder.
    """
    try:
        with opened(store, workers) as graph:
            report = graph.convert(
                paths, output=output, scheduler=scheduler, partitions=partitions, base_iri=base_iri, omit=omit
            )
    except KeyboardInterrupt:
        say("Stopped. The folder has no manifest, and the same command will start it again.")
        sys.exit(130)
    say_conversion(report)
    if format == "json":
        print_report(report)
    sys.exit(0 if report.ok else 1)
