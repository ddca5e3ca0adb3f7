"""The commands that add and remove records, and rebuild the graph from them."""

from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import (
    base_iri_option,
    opened,
    report_format_option,
    store_option,
)
from scholargraph.cli.output import print_report
from scholargraph.cli.summaries import report_and_exit
from scholargraph.errors import UsageError


class _SourceChoice(click.Choice[str]):
    """A choice among the sources. It asks the registry only when used, since that is slow to import."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from scholargraph.loaders import registry

        return registry.sources_of_records()


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@store_option
@click.option("--strict", is_flag=True, help="Change nothing if any input is unreadable or invalid.")
@click.option("--graph", metavar="IRI", help="The named graph for RDF files.")
@base_iri_option
@click.option(
    "--omit",
    multiple=True,
    metavar="WHAT",
    help="Keep `abstracts` out of the graph, or `nothing`. It is remembered.",
)
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Processes to use. Default: one a core.")
@report_format_option
def load(
    paths: Sequence[str],
    store: Path | None,
    strict: bool,
    graph: str | None,
    base_iri: str | None,
    omit: Sequence[str],
    workers: int | None,
    format: str,
) -> None:
    """Add records, or your own RDF, to the store.

    PATH: Files, folders, archives, or - for standard input.
    """
    if not paths and base_iri is None and not omit:
        raise UsageError("Name at least one file or folder to load, or - for standard input.")
    with opened(store, workers) as scholar:
        report = scholar.load(paths, strict=strict, graph=graph, base_iri=base_iri, omit=omit or None)
    if format == "json":
        print_report(report)
    report_and_exit(report, strict=strict)


@click.command()
@click.argument("identifiers", nargs=-1, required=True, metavar="ID...")
@store_option
@click.option(
    "--source",
    type=_SourceChoice(),
    metavar="NAME",
    help="Remove only the record from this source, such as crossref or openalex.",
)
def remove(identifiers: Sequence[str], store: Path | None, source: str | None) -> None:
    """Remove records from the archive, and so from the graph.

    ID: Identifiers, or paths of the RDF files and bibliographies that were loaded.
    """
    with opened(store) as graph:
        report = graph.remove(*identifiers, source=source)
    report_and_exit(report)


@click.command()
@store_option
def rebuild(store: Path | None) -> None:
    """Make the graph afresh from the archive."""
    with opened(store) as graph:
        report = graph.rebuild()
    report_and_exit(report)
