"""The command that writes the graph out in another format."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from scholargraph.cli.options import (
    destination,
    infer_option,
    opened,
    output_option,
    param_option,
    queries_option,
    read_params,
    store_option,
)
from scholargraph.cli.output import say


@click.command()
@store_option
@output_option
@click.option(
    "--format",
    "-f",
    metavar="F",
    help="nt, nq, ttl, trig, jsonld, rdfxml; csl-json, bibtex, ris; csv, xlsx; vosviewer, graphml. Default: "
    "by the file's name, else nt.",
)
@click.option("--query", metavar="QUERY", help="Only the works in this query's ?work, or first column.")
@param_option
@queries_option
@infer_option
@click.option(
    "--network",
    metavar="KIND",
    help="coauthorship (the default), institutions, countries, topics, keywords, index-keywords, citation, "
    "co-citation or coupling.",
)
@click.option(
    "--counting",
    default="full",
    metavar="HOW",
    help="Count a network's links: full or fractional.",
)
@click.option("--max-nodes", default=1000, metavar="N", help="Keep a network's heaviest nodes; 0 keeps all.")
@click.option(
    "--max-authors",
    default=25,
    metavar="N",
    help="Leave out works with more authors, institutions or countries; 0 keeps all.",
)
@click.option("--linkset", metavar="NAME", help="Write links to semopenalex or wikidata instead.")
@click.option(
    "--profile", metavar="NAME", help="Write it in that model: bibo, opencitations, vivo or a folder."
)
def export(
    store: Path | None,
    output: Path | None,
    format: str | None,
    query: str | None,
    param: Sequence[str],
    queries: Path | None,
    **options: Any,
) -> None:
    """Write the graph as RDF, a bibliography, a table or a network."""
    path = destination(output, format)
    with opened(store, queries=queries) as graph:
        notes = graph.export(
            path or sys.stdout.buffer,
            format,
            query=sys.stdin.read() if query == "-" else query,
            params=read_params(param),
            **options,
        )
    for note in notes:
        say(f"Note: {note}")
