"""The commands that get answers out of a store: query, search and export."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from scholargraph.cli.options import Infer, Params, Queries, Store, format_option, one_of, opened, read_params
from scholargraph.cli.output import default_format, print_rows, print_table, printable, say
from scholargraph.errors import UsageError
from scholargraph.export.sheets import write_xlsx
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS
from scholargraph.store.results import QueryResult


def query(
    text: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="SPARQL, an .rq file, a named query, or -.")
    ] = None,
    store: Store = None,
    param: Params = None,
    format: Annotated[
        str | None,
        format_option("table, csv, tsv, json, xml or xlsx; an RDF format for CONSTRUCT and DESCRIBE."),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop the query after this long.")
    ] = None,
    queries: Queries = None,
    infer: Infer = False,
    listed: Annotated[
        bool, typer.Option("--list", help="Print the named queries; or, given one, its notes and parameters.")
    ] = False,
    sparql: Annotated[bool, typer.Option("--sparql", help="Print the SPARQL instead of running it.")] = False,
) -> None:
    """Run a named query, or SPARQL."""
    if text is None and not listed:
        raise UsageError(
            "Give a query: SPARQL text, an .rq file, - for standard input, or a name from --list."
        )
    format = format and one_of(format, "table", *RESULT_FORMATS, "xlsx", *RDF_FORMATS, "turtle")
    text = sys.stdin.read() if text == "-" else text or ""
    with opened(store, queries=queries) as graph:
        if not listed:
            if sparql:
                print(graph.sparql(text, read_params(param)).rstrip())
            else:
                _print_result(graph.query(text, read_params(param), timeout=timeout, infer=infer), format)
        elif not text:
            print(printable("\n".join(f"{one.name:23} {one.question}" for one in graph.queries())))
        elif found := next((one for one in graph.queries() if one.name == text), None):
            parameters = (f"  --param {one}" for one in found.parameters.values())
            print(printable("\n".join(filter(None, (found.question, found.notes, *parameters)))))
        else:
            raise UsageError(f"No query is named {text!r}. `scholargraph query --list` prints the names.")


def _print_result(result: QueryResult, format: str | None) -> None:
    format = format or ("ttl" if result.kind == "triples" else default_format())
    if result.kind == "boolean" and format in ("table", "csv", "tsv"):
        print(str(bool(result)).lower())
    elif format == "table":
        print_table(result.columns, (list(row.values()) for row in result))
    elif format == "xlsx":
        _refuse_terminal()
        write_xlsx(sys.stdout.buffer, result.columns, (list(row.values()) for row in result))
    else:
        result.write(sys.stdout.buffer, format)
        if format in ("json", "xml", "jsonld", "rdfxml"):
            sys.stdout.buffer.write(b"\n")


def _refuse_terminal() -> None:
    if sys.stdout.isatty():
        raise UsageError("A workbook cannot be shown on a terminal. Send it to a file: > answer.xlsx")


def search(
    words: Annotated[
        list[str], typer.Argument(metavar="TEXT", help='Words, "a phrase", a prefix* or an identifier.')
    ],
    store: Store = None,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind", metavar="KIND", help="Only work, person, organization, venue, subject or grant."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many hits to print.")] = 20,
    format: Annotated[str | None, format_option("table, csv, tsv or json.")] = None,
) -> None:
    """Search titles, abstracts and names, best match first."""
    format = one_of(format or default_format(), "table", "csv", "tsv", "json")
    with opened(store) as graph:
        hits = graph.search(" ".join(words), kind=kind, limit=limit)
    if hits or format != "table":
        print_rows(("iri", "label", "kind", "score"), hits, format)
    if not hits:
        say("Nothing matches. Every word must occur: try fewer, or end one with *.")


def export(
    store: Store = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write; .gz compresses.")
    ] = None,
    format: Annotated[
        str | None,
        format_option(
            "nt, nq, ttl, trig, jsonld, rdfxml; csl-json, bibtex, ris; csv, xlsx; vosviewer, graphml. "
            "Default: by the file's name, else nt."
        ),
    ] = None,
    query: Annotated[
        str | None,
        typer.Option(
            "--query", metavar="QUERY", help="Only the works in this query's ?work, or first column."
        ),
    ] = None,
    param: Params = None,
    queries: Queries = None,
    infer: Infer = False,
    network: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="coauthorship (the default), citation, co-citation or coupling."),
    ] = None,
    max_nodes: Annotated[
        int, typer.Option(metavar="N", help="Keep a network's heaviest nodes; 0 keeps all.")
    ] = 1000,
    max_authors: Annotated[
        int, typer.Option(metavar="N", help="Leave works with more out of co-authorship; 0 keeps all.")
    ] = 25,
    linkset: Annotated[
        str | None, typer.Option(metavar="semopenalex", help="Write owl:sameAs links to that graph instead.")
    ] = None,
) -> None:
    """Write the graph as RDF, a bibliography, a table or a network."""
    path = output if output and str(output) != "-" else None
    if not path and (format or "").lower() == "xlsx":
        _refuse_terminal()
    with opened(store, queries=queries) as graph:
        notes = graph.export(
            path or sys.stdout.buffer,
            format,
            query=sys.stdin.read() if query == "-" else query,
            params=read_params(param),
            network=network,
            max_nodes=max_nodes,
            max_authors=max_authors,
            linkset=linkset,
            infer=infer,
        )
    for note in notes:
        say(f"Note: {note}")
