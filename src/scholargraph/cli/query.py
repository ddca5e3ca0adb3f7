"""The command that runs a named query, or SPARQL."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

import click

from scholargraph.cli.options import (
    destination,
    format_option,
    infer_option,
    opened,
    output_option,
    param_option,
    queries_option,
    read_params,
    store_option,
)
from scholargraph.cli.output import default_format, print_json, print_rows, print_table, printable, say
from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file
from scholargraph.export.sheets import write_xlsx
from scholargraph.queries.header import Query, described
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS
from scholargraph.sparql.messages import AUTO, ENGINES
from scholargraph.sparql.results import Explanation, QueryResult
from scholargraph.store.folder import StoreFolder

_ANSWER_FORMATS = (*RESULT_FORMATS, "xlsx", *RDF_FORMATS, "turtle")


@click.command()
@click.argument("text", required=False, metavar="[QUERY]")
@store_option
@param_option
@output_option
@format_option(
    "table",
    *_ANSWER_FORMATS,
    help="table, csv, tsv, json, xml or xlsx; an RDF format for CONSTRUCT and DESCRIBE.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop the query after this long.")
@click.option(
    "--memory-mb",
    type=int,
    metavar="MB",
    help="Stop the query if it needs more (Linux only). Default: three quarters of the machine's memory.",
)
@queries_option
@infer_option
@click.option("--profile", metavar="NAME", help="See that profile's triples too; `profile` makes them.")
@click.option(
    "--list", "listed", is_flag=True, help="Print the named queries; or, given one, its notes and parameters."
)
@click.option("--sparql", is_flag=True, help="Print the SPARQL instead of running it.")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    default=AUTO,
    help="The engine to use. By default, statistics choose.",
)
@click.option(
    "--explain", is_flag=True, help="Print the engine, the reason and the plan instead of running it."
)
def query(
    text: str | None,
    store: Path | None,
    param: Sequence[str],
    output: Path | None,
    format: str | None,
    timeout: float | None,
    memory_mb: int | None,
    queries: Path | None,
    infer: bool,
    profile: str | None,
    listed: bool,
    sparql: bool,
    engine: str,
    explain: bool,
) -> None:
    """Run a named query, or SPARQL.

    QUERY: SPARQL, an .rq file, a named query, or -.
    """
    if text is None and not listed:
        raise UsageError(
            "Give a query: SPARQL text, an .rq file, - for standard input, or a name from --list."
        )
    if output := destination(output, format):
        format = format or _named_format(output)
        if format == "table" or listed or sparql or explain:
            raise UsageError(
                "A table, --list, --sparql and --explain go to standard output. Leave --output out."
            )
    text = sys.stdin.read() if text == "-" else text or ""
    with opened(store, queries=queries) as graph:
        params = read_params(param)
        if output:
            StoreFolder(graph.path).refuse_as_output(output)
        if listed:
            _print_queries(graph.queries(), text, format)
        elif sparql:
            print(graph.sparql(text, params).rstrip())
        elif explain:
            _print_explanation(
                graph.explain_query(
                    text, params, infer=infer, memory_mb=memory_mb, engine=engine, profile=profile
                ),
                format,
            )
        else:
            result = graph.query(
                text,
                params,
                timeout=timeout,
                infer=infer,
                memory_mb=memory_mb,
                engine=engine,
                profile=profile,
            )
            _write_result(result, format, output)
            for note in result.notes:
                say(f"Note: {note}")
            if re.fullmatch(r"[\w-]+", text):
                with suppress(UsageError):  # a mistake in another of the user's files is not this query's
                    _say_doubts({one.name: one for one in graph.queries()}.get(text), params, result)


def _print_queries(queries: Sequence[Query], name: str, format: str | None) -> None:
    if name and not (queries := [one for one in queries if one.name == name]):
        raise UsageError(f"No query is named {name!r}. `scholargraph query --list` prints the names.")
    if format == "json":
        print_json(list(map(described, queries)))
    elif format in ("table", "csv", "tsv"):
        print_rows(("name", "question", "notes"), (one[:3] for one in queries), format)
    elif format:
        raise UsageError(f"The list cannot be written as {format}. Choose table, csv, tsv or json.")
    elif name:
        parameters = (f"  --param {one}" for one in queries[0].parameters.values())
        print(printable("\n".join(filter(None, (queries[0].question, queries[0].notes, *parameters)))))
    else:
        print(printable("\n".join(f"{one.name:23} {one.question}" for one in queries)))


def _print_explanation(explanation: Explanation, format: str | None) -> None:
    if format == "json":
        print_json(explanation._asdict())
    else:
        engine, reason, plan = explanation
        print(printable(f"Engine: {engine}\nReason: {reason}\nPlan:\n{plan.rstrip()}"))


def _say_doubts(query: Query | None, params: Mapping[str, object], result: QueryResult) -> None:
    """Print a note if the answer could mislead: it was cut at the default limit, or is oddly empty."""
    limit = query.parameters.get("limit") if query and "limit" not in params else None
    if limit and limit.default and limit.default == str(len(result)):
        say(f"Note: these are the first {limit.default} rows. For every row, add -p limit=all")
    elif query and query.name == "units" and not result:
        say("Note: no rows. Load the institution's staff table with `scholargraph staff`.")
    elif params.keys() & {"institution", "funder"} and "unit" not in params and not result:
        say(
            "Note: no rows. Unless ROR's registry is loaded, an organisation can have one id as an "
            "institution and another as a funder. `scholargraph search NAME` shows both."
        )


def _named_format(output: Path) -> str:
    suffix = Path(output.name.lower().removesuffix(".gz")).suffix[1:]
    if (format := {"rdf": "rdfxml"}.get(suffix, suffix)) not in _ANSWER_FORMATS:
        raise UsageError(
            f"The name {output} does not tell the format. End it with .csv or .xlsx, or add --format."
        )
    return format


def _write_result(result: QueryResult, format: str | None, output: Path | None) -> None:
    format = format or ("ttl" if result.kind == "triples" else default_format())
    rows = (list(row.values()) for row in result)
    with whole_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        if result.kind == "boolean" and format in ("table", "csv", "tsv"):
            file.write(b"true\n" if result else b"false\n")
        elif format == "table":
            print_table(result.columns, rows)
        elif format == "xlsx":
            write_xlsx(file, result.columns, rows)
        else:
            result.write(file, format)
            if format in ("json", "xml", "jsonld", "rdfxml"):
                file.write(b"\n")
