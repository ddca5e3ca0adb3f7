"""The command that serves a store."""

from typing import Annotated

import typer

from scholargraph.cli.options import BaseIri, Queries, Store, opened
from scholargraph.cli.summaries import say_report
from scholargraph.graph import ScholarGraph


def serve(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files or folders to load first.")
    ] = None,
    store: Store = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes a free one.")
    ] = 7878,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long a query may run.")] = 30,
    base_iri: BaseIri = None,
    queries: Queries = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Queries that run at once. Default: the cores and two.")
    ] = None,
    queue: Annotated[int, typer.Option(metavar="N", help="Queries that may wait; more get a 503.")] = 64,
    memory_mb: Annotated[int, typer.Option(metavar="MB", help="Memory for each worker (Linux only).")] = 2048,
    max_result_mb: Annotated[int, typer.Option(metavar="MB", help="The largest result.")] = 1024,
    cache_mb: Annotated[
        int, typer.Option(metavar="MB", help="Memory for repeated answers; 0 turns it off.")
    ] = 64,
    allow_service: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An endpoint that SERVICE may call.")
    ] = None,
    cors_origin: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="A site whose pages may query. Default: all.")
    ] = None,
    access_log: Annotated[bool, typer.Option(help="Write a line for each request to standard error.")] = True,
) -> None:
    """Serve the graph over SPARQL and as linked data."""
    if paths or base_iri:
        with opened(store) as graph:
            report = graph.load(paths or [], base_iri=base_iri)
        say_report(report)
        if not report.ok and not report.totals:
            raise typer.Exit(1)
    ScholarGraph(store, queries=queries).serve(
        host,
        port,
        timeout=timeout,
        workers=workers,
        queue=queue,
        memory_mb=memory_mb,
        max_result_mb=max_result_mb,
        cache_mb=cache_mb,
        allow_service=allow_service or (),
        cors_origin=cors_origin or ("*",),
        access_log=access_log,
    )
