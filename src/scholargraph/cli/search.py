"""The command that searches titles, abstracts and names."""

from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import (
    opened,
    rows_format_option,
    store_option,
)
from scholargraph.cli.output import default_format, print_rows, say


@click.command(context_settings={"ignore_unknown_options": True})  # a search may begin with a hyphen
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@store_option
@click.option("--kind", metavar="KIND", help="Only work, person, organization, venue, subject or grant.")
@click.option("--limit", default=20, metavar="N", help="How many hits to print.")
@rows_format_option
def search(
    words: Sequence[str], store: Path | None, kind: str | None, limit: int, format: str | None
) -> None:
    """Search titles, abstracts and names, best match first.

    TEXT: Words, "a phrase", a prefix* or an identifier.
    """
    with opened(store) as graph:
        hits = graph.search(" ".join(words), kind=kind, limit=limit)
    if hits or (format or default_format()) != "table":
        print_rows(("iri", "label", "kind", "score"), hits, format)
    if not hits:
        say("Nothing matches. Every word must occur: try fewer, or end one with *.")
