"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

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
BaseIri = Annotated[
    str | None,
    typer.Option(metavar="IRI", help="The address under which the store mints IRIs. It is remembered."),
]


@contextmanager
def opened(store: Path | None, workers: int | None = None) -> Iterator[ScholarGraph]:
    with progress_display() as progress, ScholarGraph(store, progress=progress, workers=workers) as graph:
        yield graph


def one_of(given: str, *allowed: str) -> str:
    if given.lower() not in allowed:
        raise UsageError(f"{given!r} is not a choice here. Choose one of {', '.join(allowed)}.")
    return given.lower()
