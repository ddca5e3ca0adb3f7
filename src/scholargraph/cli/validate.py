"""The command that checks a store, or RDF files, against SHACL shapes."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scholargraph.cli.options import (
    format_option,
    infer_option,
    opened,
    store_option,
)
from scholargraph.cli.output import (
    print_json,
    print_rows,
    printable,
    say,
)
from scholargraph.plurals import counted
from scholargraph.rdf.formats import RDF_FORMATS

if TYPE_CHECKING:
    from scholargraph.validation.report import ValidationResult

_MOST_ALIKE = 20
_MOST_MESSAGES = 3
_SLOW_SECONDS = 2


@click.command()
@click.argument("files", type=Path, nargs=-1, metavar="[FILE]...")
@store_option
@click.option("--shapes", type=Path, metavar="FILE", help="SHACL to use instead of the built-in shapes.")
@click.option("--engine", default="auto", metavar="auto|pyshacl", help="pyshacl runs the reference engine.")
@infer_option
@format_option(
    "table",
    "csv",
    "tsv",
    "json",
    *RDF_FORMATS,
    "turtle",
    default="table",
    help="table, csv, tsv or json; or an RDF format for a sh:ValidationReport.",
)
def validate(
    files: Sequence[Path], store: Path | None, shapes: Path | None, engine: str, infer: bool, format: str
) -> None:
    """Check the store, or RDF files, against SHACL shapes.

    FILE: RDF files to check instead of the store.
    """
    from scholargraph.validation.report import ValidationResult

    with opened(store) as graph:
        held_back = 0 if files or shapes else graph.status().totals.get("held_back", 0)
        report = graph.validate(*files, shapes=shapes, engine=engine, infer=infer)  # type: ignore[arg-type]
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
        sys.stdout.buffer.write(report.serialize(format))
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
    say(f"{verdict}: {counted(violations, 'violation')}, {counted(len(results) - violations, 'warning')}.")
    if held_back:
        say(
            f"Not checked, because they were held back from the graph: {held_back:,}. `scholargraph "
            "findings` says why."
        )
    sys.exit(0 if report.conforms else 1)


def _print_by_shape(results: Sequence["ValidationResult"]) -> None:
    for (severity, shape), group in groupby(results, lambda one: (one.severity, one.shape)):
        some = list(group)
        print(printable(f"{shape}: {counted(len(some), severity)}"))
        for heading, rows in _under_headings(some).items():
            print(printable(f"  {heading}"))
            for row in rows[:_MOST_ALIKE]:
                print(printable("    " + "  ".join(filter(None, row))).replace("\n", " "))
            if len(rows) > _MOST_ALIKE:
                print(f"    and {len(rows) - _MOST_ALIKE:,} more, which --format csv lists")


def _under_headings(results: Sequence["ValidationResult"]) -> dict[str, list[tuple[str, ...]]]:
    """Group one shape's results by message. Many different ones share their constraint's heading."""
    messages = Counter(one[:2] for one in {(one.constraint, one.path, one.message) for one in results})
    grouped: dict[str, list[tuple[str, ...]]] = {}
    for one in results:
        row = (one.doi or one.focus, one.path, one.value if one.value != one.focus else "")
        if messages[one.constraint, one.path] > _MOST_MESSAGES:
            grouped.setdefault(f"The value breaks {one.constraint}.", []).append((*row, one.message))
        else:
            grouped.setdefault(one.message, []).append(row)
    return grouped
