"""The commands that change a store."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scholargraph.cli.options import (
    base_iri_option,
    opened,
    report_format_option,
    rows_format_option,
    store_option,
)
from scholargraph.cli.output import print_report, print_rows
from scholargraph.cli.summaries import say_report
from scholargraph.errors import DamagedArchiveError, UsageError

if TYPE_CHECKING:
    from scholargraph.transform.report import LoadReport


class _SourceChoice(click.Choice[str]):
    """A choice among the sources. It asks the registry only when used, since that is slow to import."""

    def __init__(self) -> None:
        self.case_sensitive = False

    @property
    def choices(self) -> Sequence[str]:  # type: ignore[override]
        from scholargraph.loaders import registry

        return registry.sources_of_records()


def _conclude(report: "LoadReport", *, strict: bool = False) -> None:
    say_report(report, strict=strict)
    sys.exit(0 if report.ok else 1)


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
    _conclude(report, strict=strict)


@click.command()
@click.argument("file", type=Path, required=False, metavar="[FILE]")
@store_option
@click.option("--withdraw", is_flag=True, help="Take back the file's corrections.")
@click.option("--list", "listed", is_flag=True, help="Print the corrections in force.")
@rows_format_option
def correct(file: Path | None, store: Path | None, withdraw: bool, listed: bool, format: str | None) -> None:
    """Apply corrections that outlast reloads.

    FILE: A CSV with the columns action, subject, field, value, note.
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
    _conclude(report)


def _print_corrections(rows: Sequence[Any], format: str | None) -> None:
    columns = ("action", "subject", "field", "value", "note", "origin")
    print_rows(columns, ([row[name] for name in columns] for row in rows), format)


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

    ID: Identifiers, or paths of RDF files that were loaded.
    """
    with opened(store) as graph:
        report = graph.remove(*identifiers, source=source)
    _conclude(report)


@click.command()
@store_option
def rebuild(store: Path | None) -> None:
    """Make the graph afresh from the archive."""
    with opened(store) as graph:
        report = graph.rebuild()
    _conclude(report)
