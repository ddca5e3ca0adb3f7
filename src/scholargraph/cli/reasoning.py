"""The command that turns inference on, and explains it."""

from pathlib import Path
from typing import Annotated

import typer

from scholargraph.cli.options import Store, format_option, one_of, opened
from scholargraph.cli.output import print_json, printable, say
from scholargraph.cli.summaries import counted
from scholargraph.errors import UsageError

_MOST_SHOWN = 30


def reason(
    store: Store = None,
    ontology: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="An RDFS or OWL ontology to add. It is remembered."),
    ] = None,
    off: Annotated[
        bool, typer.Option("--off", help="Remove the inferences, and forget the ontologies.")
    ] = False,
    explain: Annotated[
        tuple[str, str, str] | None, typer.Option(metavar="S P O", help="Print how a triple was derived.")
    ] = None,
    format: Annotated[str, format_option("text, or json, which lists everything.")] = "text",
) -> None:
    """Make inferences, and keep them current from now on."""
    format = one_of(format, "text", "json")
    with opened(store) as graph:
        if explain:
            if ontology or off:
                raise UsageError("--explain changes nothing, so it takes neither --ontology nor --off.")
            print(printable(graph.explain(*explain)))
            return
        report = graph.reason(*ontology or (), off=off)
    if format == "json":
        print_json({**vars(report), "inconsistencies": [one._asdict() for one in report.inconsistencies]})
    else:
        for axiom in report.unapplied[:_MOST_SHOWN]:
            say(f"Not applied: {axiom}")
        if len(report.unapplied) > _MOST_SHOWN:
            say(
                f"Not applied: {len(report.unapplied) - _MOST_SHOWN:,} more axioms. --format json names "
                "them all."
            )
        for found in report.inconsistencies:
            print(printable("\n  ".join((f"Inconsistent with {found.axiom}:", *found.triples))))
    if not report.is_on:
        say("Reasoning is off.")
        return
    own = "".join(f", {Path(name).name}" for name in report.ontologies)
    say(f"Reasoning is on, with the built-in ontology{own}: {counted(report.inferred, 'triples')} inferred.")
    found_count = len(report.inconsistencies)
    say(
        f"Inconsistencies: {found_count:,}."
        if found_count
        else "No inconsistency was found. Query with --infer."
    )
    raise typer.Exit(1 if found_count else 0)
