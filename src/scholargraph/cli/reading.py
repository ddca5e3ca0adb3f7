"""The commands that inspect a store."""

import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scholargraph.cli.options import format_option, infer_option, one_of, opened, store_option
from scholargraph.cli.output import default_format, print_json, print_rows, print_table, printable, say
from scholargraph.cli.summaries import counted, status_lines, trace_lines
from scholargraph.rdf.formats import RDF_FORMATS

if TYPE_CHECKING:
    from scholargraph.validation.report import ValidationResult

_MOST_ALIKE = 20
_SLOW_SECONDS = 2


@click.command()
@click.argument("identifier", metavar="ID")
@store_option
@format_option("text, or json, which adds the raw records.", "text")
def show(identifier: str, store: Path | None, format: str) -> None:
    """Print one entity with the source of each value.

    ID: A DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI.
    """
    from msgspec import structs

    format = one_of(format, "text", "table", "json")
    with opened(store) as graph:
        trace = graph.show(identifier)
    if format == "json":
        lists = {
            name: [one._asdict() for one in getattr(trace, name)]
            for name in ("values", "aliases", "conflicts", "records")
        }
        print_json({**vars(trace), **lists, "findings": [structs.asdict(one) for one in trace.findings]})
    else:
        print(printable("\n".join(trace_lines(trace))))


@click.command()
@click.argument("files", type=Path, nargs=-1, metavar="[FILE]...")
@store_option
@click.option("--shapes", type=Path, metavar="FILE", help="SHACL to use instead of the built-in shapes.")
@click.option("--engine", default="auto", metavar="auto|pyshacl", help="pyshacl runs the reference engine.")
@infer_option
@format_option("table, csv or json; or an RDF format for a sh:ValidationReport.", "table")
def validate(
    files: Sequence[Path], store: Path | None, shapes: Path | None, engine: str, infer: bool, format: str
) -> None:
    """Check the store, or RDF files, against SHACL shapes.

    FILE: RDF files to check instead of the store.
    """
    from scholargraph.rdf.formats import rdf_format
    from scholargraph.validation.report import ValidationResult

    format = one_of(format, "table", "csv", "tsv", "json", *RDF_FORMATS, "turtle")
    with opened(store) as graph:
        report = graph.validate(*files, shapes=shapes, engine=engine, infer=infer)  # type: ignore[arg-type]
        held_back = 0 if files or shapes else graph.status().totals.get("held back", 0)
    results = report.results
    if format == "json":
        print_json(
            {
                "conforms": report.conforms,
                "engine": report.engine,
                "results": [one._asdict() for one in results],
            }
        )
    elif format not in ("table", "csv", "tsv"):
        sys.stdout.buffer.write(report.serialize(format=rdf_format(format)))
    elif format == "table":
        _print_by_shape(results)
    else:
        print_rows(ValidationResult._fields, results, format)
    for note in report.notes:
        say(f"Note: {note}")
    for name, seconds in sorted(report.seconds.items(), key=lambda item: -item[1]):
        if seconds > _SLOW_SECONDS:
            say(f"Slow: {name} took {seconds:.1f} s, because pySHACL had to check it node by node.")
    violations = sum(one.severity == "violation" for one in results)
    verdict = "Conforms" if report.conforms else "Does not conform"
    say(f"{verdict}: {counted(violations, 'violations')}, {counted(len(results) - violations, 'warnings')}.")
    if held_back:
        say(
            f"Not checked, because they were held back from the graph: {held_back:,}. `scholargraph "
            "findings` says why."
        )
    sys.exit(0 if report.conforms else 1)


def _print_by_shape(results: Sequence["ValidationResult"]) -> None:
    for (severity, shape), group in groupby(results, lambda one: (one.severity, one.shape)):
        some = list(group)
        print(printable(f"{shape}: {counted(len(some), severity + 's')}"))
        for message, alike in groupby(some, lambda one: one.message):
            rows = [
                (one.doi or one.focus, one.path, one.value if one.value != one.focus else "") for one in alike
            ]
            print(printable(f"  {message}"))
            for row in rows[:_MOST_ALIKE]:
                print(printable("    " + "  ".join(filter(None, row))).replace("\n", " "))
            if len(rows) > _MOST_ALIKE:
                print(f"    and {len(rows) - _MOST_ALIKE:,} more, which --format csv lists")


@click.command()
@store_option
@click.option("--action", metavar="WHAT", help="Only held-back, dropped, repaired, warning or noted.")
@format_option("table, csv, tsv or json.")
def findings(store: Path | None, action: str | None, format: str | None) -> None:
    """List what was dropped, repaired or held back, and why."""
    format = one_of(format or default_format(), "table", "csv", "tsv", "json")
    action = action and one_of(
        action.replace(" ", "-"), "held-back", "dropped", "repaired", "warning", "noted"
    ).replace("-", " ")
    with opened(store) as graph:
        found = graph.findings(action)
    if format == "table":
        rows = ((one.action, one.record or one.entity, one.field, one.value, one.reason) for one in found)
        print_table(("action", "about", "field", "value", "reason"), rows)
    else:
        columns = ("action", "record", "entity", "field", "value", "reason", "origin")
        print_rows(columns, ([getattr(one, name) for name in columns] for one in found), format)


@click.command()
@store_option
@format_option("text or json.", "text")
def status(store: Path | None, format: str) -> None:
    """Say what the store holds."""
    format = one_of(format, "text", "table", "json")
    with opened(store) as graph:
        found = graph.status()
    if format == "json":
        print_json(vars(found))
    else:
        print(printable("\n".join(status_lines(found))))
