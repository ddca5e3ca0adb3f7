"""The command that serves a store."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from scholargraph.cli.options import (
    base_iri_option,
    opened,
    queries_option,
    store_option,
)
from scholargraph.cli.summaries import say_report
from scholargraph.errors import StoreError
from scholargraph.graph import ScholarGraph


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@store_option
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7878, metavar="N", help="The port; 0 takes a free one."
)
@click.option("--timeout", type=float, default=30, metavar="SECONDS", help="How long a query may run.")
@base_iri_option
@click.option(
    "--title", default="Scholarly graph", metavar="TEXT", help="The name on the home page and in VoID."
)
@queries_option
@click.option(
    "--workers", type=int, metavar="N", help="Queries that run at once. Default: the cores and two."
)
@click.option("--queue", default=64, metavar="N", help="Queries that may wait; more get a 503.")
@click.option("--memory-mb", default=2048, metavar="MB", help="Memory for each worker (Linux only).")
@click.option("--max-result-mb", default=1024, metavar="MB", help="The largest result.")
@click.option("--cache-mb", default=64, metavar="MB", help="Memory for repeated answers; 0 turns it off.")
@click.option("--allow-service", multiple=True, metavar="URL", help="An endpoint that SERVICE may call.")
@click.option(
    "--cors-origin", multiple=True, default=["*"], metavar="ORIGIN", help="A site whose pages may query."
)
@click.option(
    "--access-log/--no-access-log", default=True, help="Write a line for each request to standard error."
)
def serve(
    paths: Sequence[str], store: Path | None, base_iri: str | None, queries: Path | None, **options: Any
) -> None:
    """Serve the graph over SPARQL and as linked data.

    PATH: Files or folders to load first.
    """
    if paths or base_iri:
        with opened(store) as graph:
            report = graph.load(paths, base_iri=base_iri)
        say_report(report)
        if not report.ok and not report.generation:
            sys.exit(1)
    elif sys.stderr.isatty():
        with opened(store) as graph, suppress(StoreError):  # which serving will report, if it matters
            graph.status()  # so that any rebuild shows its progress
    ScholarGraph(store, queries=queries).serve(**options)
