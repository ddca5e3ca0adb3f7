"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from scholargraph.cli.output import progress_display
from scholargraph.errors import UsageError
from scholargraph.graph import ScholarGraph

Store = Annotated[
    Path | None,
    typer.Option(
        "--store",
        metavar="DIR",
        help="The store's folder. Default: $SCHOLARGRAPH_STORE, else ./scholargraph-data.",
    ),
]
Queries = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder of .rq files to add by name. Default: $SCHOLARGRAPH_QUERIES."),
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", "-p", metavar="NAME=VALUE", help="A value for a query's parameter."),
]
Infer = Annotated[bool, typer.Option("--infer", help="See inferred triples too; `reason` makes them.")]
BaseIri = Annotated[
    str | None,
    typer.Option(metavar="IRI", help="The address under which the store mints IRIs. It is remembered."),
]


@contextmanager
def opened(
    store: Path | None, workers: int | None = None, queries: Path | None = None
) -> Iterator[ScholarGraph]:
    with (
        progress_display() as progress,
        ScholarGraph(store, progress=progress, workers=workers, queries=queries) as graph,
    ):
        yield graph


def format_option(choices: str) -> Any:
    return typer.Option("--format", "-f", metavar="F", help=choices)


def read_params(pairs: list[str] | None) -> dict[str, list[str]]:
    params: dict[str, list[str]] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or not value.strip():  # an unset shell variable must not select the whole graph
            raise UsageError(f"--param takes NAME=VALUE, not {pair!r}.")
        params.setdefault(name, []).append(value)
    return params


def one_of(given: str, *allowed: str) -> str:
    if given.lower() not in allowed:
        raise UsageError(f"{given!r} is not a choice here. Choose one of {', '.join(allowed)}.")
    return given.lower()
