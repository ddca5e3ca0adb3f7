"""The commands that change a store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scholargraph.cli.options import BaseIri, Store, one_of, opened
from scholargraph.cli.output import default_format, print_rows, say
from scholargraph.cli.summaries import say_report
from scholargraph.errors import UsageError

if TYPE_CHECKING:
    from scholargraph.pipeline.report import LoadReport


def _conclude(report: "LoadReport", *, strict: bool = False) -> None:
    say_report(report, strict=strict)
    raise typer.Exit(0 if report.ok else 1)


def load(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Files, folders, archives, or - for standard input."),
    ] = None,
    store: Store = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Change nothing if any input is unreadable or invalid.")
    ] = False,
    graph: Annotated[str | None, typer.Option(metavar="IRI", help="The named graph for RDF files.")] = None,
    base_iri: BaseIri = None,
    omit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT", help="Keep `abstracts` out of the graph, or `nothing`. It is remembered."
        ),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes to use. Default: one a core.")
    ] = None,
) -> None:
    """Add records, or your own RDF, to the store."""
    if not paths and base_iri is None and not omit:
        raise UsageError("Name at least one file or folder to load, or - for standard input.")
    with opened(store, workers) as scholar:
        report = scholar.load(paths or [], strict=strict, graph=graph, base_iri=base_iri, omit=omit or None)
    _conclude(report, strict=strict)


def correct(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A CSV with the columns action, subject, field, value, note."),
    ] = None,
    store: Store = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take back the file's corrections.")] = False,
    listed: Annotated[bool, typer.Option("--list", help="Print the corrections in force.")] = False,
) -> None:
    """Apply corrections that outlast reloads."""
    if listed == bool(file):
        raise UsageError("Name a file of corrections, or pass --list.")
    with opened(store) as graph:
        if file is None:
            columns = ("action", "subject", "field", "value", "note", "origin")
            print_rows(
                columns, ([row[name] for name in columns] for row in graph.corrections()), default_format()
            )
            return
        report = graph.correct(file, withdraw=withdraw)
    _conclude(report)


def remove(
    identifiers: Annotated[
        list[str],
        typer.Argument(metavar="ID...", help="Identifiers, or paths of RDF files that were loaded."),
    ],
    store: Store = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Remove only the record from crossref, openalex or ror."),
    ] = None,
) -> None:
    """Remove records from the archive, and so from the graph."""
    with opened(store) as graph:
        report = graph.remove(
            *identifiers, source=source and one_of(source, "crossref", "openalex", "ror", "csl")
        )
    _conclude(report)


def rebuild(store: Store = None) -> None:
    """Make the graph afresh from the archive."""
    with opened(store) as graph:
        report = graph.rebuild()
    _conclude(report)


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    store: Store = None,
) -> None:
    """Copy the archive, from which all else can be rebuilt."""
    with opened(store) as graph:
        graph.backup(destination)
    say(f"Backed up to {destination}. Use it with --store; it builds its graph on first use.")
