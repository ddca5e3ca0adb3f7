"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from scholargraph.cli.output import progress_display
from scholargraph.errors import UsageError
from scholargraph.graph import ScholarGraph

F = TypeVar("F", bound=Callable[..., Any])

store_option = click.option(
    "--store",
    type=Path,
    metavar="DIR",
    help="The store's folder. Default: $SCHOLARGRAPH_STORE, else ./scholargraph-data.",
)
queries_option = click.option(
    "--queries",
    type=Path,
    metavar="DIR",
    help="A folder of .rq files to add by name. Default: $SCHOLARGRAPH_QUERIES.",
)
param_option = click.option(
    "--param", "-p", multiple=True, metavar="NAME=VALUE", help="A value for a query's parameter."
)
output_option = click.option(
    "--output",
    "-o",
    type=Path,
    metavar="FILE",
    help="Where to write. Its name tells the format, and .gz compresses.",
)
infer_option = click.option("--infer", is_flag=True, help="See inferred triples too; `reason` makes them.")
base_iri_option = click.option(
    "--base-iri", metavar="IRI", help="The address under which the store mints IRIs. It is remembered."
)


@contextmanager
def opened(
    store: Path | None, workers: int | None = None, queries: Path | None = None
) -> Iterator[ScholarGraph]:
    """Open the store for one command, with a progress bar if there is a terminal."""
    with (
        progress_display() as progress,
        ScholarGraph(store, progress=progress, workers=workers, queries=queries) as graph,
    ):
        yield graph


def choice(*choices: str) -> "click.Choice[str]":
    return click.Choice(choices, case_sensitive=False)


def format_option(*choices: str, help: str, default: str | None = None) -> Callable[[F], F]:
    return click.option("--format", "-f", type=choice(*choices), default=default, metavar="F", help=help)


rows_format_option = format_option(
    "table", "csv", "tsv", "json", help="table, csv, tsv or json. Default: table on a terminal, else csv."
)
report_format_option = format_option(
    "text", "json", default="text", help="text, or json for the whole report on standard output."
)


def read_params(pairs: Sequence[str], option: str = "--param") -> dict[str, list[str]]:
    """Group the NAME=VALUE pairs of an option by name."""
    params: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not value.strip():  # an unset shell variable must not select the whole graph
            raise UsageError(f"{option} takes NAME=VALUE, not {pair!r}.")
        params.setdefault(name, []).append(value)
    return params


def destination(output: Path | None, format: str | None) -> Path | None:
    """Return the file that --output names, or None for standard output."""
    if output and str(output) != "-":
        return output
    if (format or "").lower() == "xlsx" and sys.stdout.isatty():
        raise UsageError("A workbook cannot be shown on a terminal. Send it to a file: -o answer.xlsx")
    return None
