"""The commands that read a store."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scholargraph.cli.options import Store, one_of, opened
from scholargraph.cli.output import default_format, print_json, print_rows, print_table, printable, say
from scholargraph.cli.summaries import counted, status_lines, trace_lines
from scholargraph.errors import UsageError
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS


def _format(choices: str) -> Any:
    return typer.Option("--format", "-f", metavar="F", help=choices)


def query(
    text: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="SPARQL, an .rq file, a named query, or -.")
    ] = None,
    store: Store = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A value for a parameter.")
    ] = None,
    format: Annotated[
        str | None, _format("table, csv, tsv, json or xml; an RDF format for CONSTRUCT and DESCRIBE.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop the query after this long.")
    ] = None,
    listed: Annotated[bool, typer.Option("--list", help="Print the named queries.")] = False,
) -> None:
    """Run a SPARQL query."""
    if listed:
        from scholargraph.queries.catalogue import catalogue

        print("\n".join(f"{name:20} {question}" for name, question in catalogue().items()))
        return
    if text is None:
        raise UsageError(
            "Give a query: SPARQL text, an .rq file, - for standard input, or a name from --list."
        )
    if bad := [pair for pair in param or () if "=" not in pair]:
        raise UsageError(f"--param takes NAME=VALUE, not {bad[0]!r}.")
    format = format and one_of(format, "table", *RESULT_FORMATS, *RDF_FORMATS, "turtle")
    params = dict(pair.split("=", 1) for pair in param or ())
    with opened(store) as graph:
        result = graph.query(sys.stdin.read() if text == "-" else text, params, timeout=timeout)
    format = format or ("ttl" if result.kind == "triples" else default_format())
    if result.kind == "boolean" and format in ("table", "csv", "tsv"):
        print(str(bool(result)).lower())
    elif format == "table":
        print_table(result.columns, (list(row.values()) for row in result))
    else:
        result.write(sys.stdout.buffer, format)
        if format in ("json", "xml", "jsonld", "rdfxml"):
            sys.stdout.buffer.write(b"\n")


def show(
    identifier: Annotated[
        str, typer.Argument(metavar="ID", help="A DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI.")
    ],
    store: Store = None,
    format: Annotated[str, _format("text, or json, which adds the raw records.")] = "text",
) -> None:
    """Print one entity with the source of each value."""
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


def validate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="RDF files to check instead of the store."),
    ] = None,
    store: Store = None,
    shapes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="SHACL to use instead of the built-in shapes.")
    ] = None,
    engine: Annotated[
        str, typer.Option(metavar="auto|pyshacl", help="pyshacl runs the reference engine.")
    ] = "auto",
    format: Annotated[
        str, _format("table, csv or json; or an RDF format for a sh:ValidationReport.")
    ] = "table",
) -> None:
    """Check the store, or RDF files, against SHACL shapes."""
    from scholargraph.rdf.formats import rdf_format
    from scholargraph.validation.report import ValidationResult

    format = one_of(format, "table", "csv", "tsv", "json", *RDF_FORMATS, "turtle")
    with opened(store) as graph:
        report = graph.validate(*files or (), shapes=shapes, engine=engine)  # type: ignore[arg-type]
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
    elif results or format != "table":
        print_rows(ValidationResult._fields, results, format)
    violations = sum(one.severity == "violation" for one in results)
    verdict = "Conforms" if report.conforms else "Does not conform"
    say(f"{verdict}: {counted(violations, 'violations')}, {counted(len(results) - violations, 'warnings')}.")
    if held_back:
        say(
            f"Not checked, because they were held back from the graph: {held_back:,}. `scholargraph "
            "findings` says why."
        )
    raise typer.Exit(0 if report.conforms else 1)


def findings(
    store: Store = None,
    action: Annotated[
        str | None, typer.Option(metavar="WHAT", help="Only held-back, dropped, repaired, warning or noted.")
    ] = None,
    format: Annotated[str | None, _format("table, csv, tsv or json.")] = None,
) -> None:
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


def export(
    store: Store = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write; .gz compresses.")
    ] = None,
    format: Annotated[
        str | None, _format("nt, nq, ttl, trig, jsonld or rdfxml. Default: by the file's name, else nt.")
    ] = None,
    linkset: Annotated[
        str | None, typer.Option(metavar="semopenalex", help="Write owl:sameAs links to that graph instead.")
    ] = None,
) -> None:
    """Write the graph as RDF."""
    from scholargraph.export.dumps import dump_format

    with opened(store) as graph:
        graph.export(output if output and str(output) != "-" else sys.stdout.buffer, format, linkset=linkset)
        if (
            not linkset
            and not dump_format(format, output).supports_datasets
            and graph.query("ASK { GRAPH ?g {} }")
        ):
            say("Note: your named graphs were left out, since this format has none. Use nq, trig or jsonld.")


def status(store: Store = None, format: Annotated[str, _format("text or json.")] = "text") -> None:
    """Say what the store holds."""
    format = one_of(format, "text", "table", "json")
    with opened(store) as graph:
        found = graph.status()
    if format == "json":
        print_json(vars(found))
    else:
        print(printable("\n".join(status_lines(found))))
