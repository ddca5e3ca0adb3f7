"""The command that turns inference on, and explains it."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import (
    opened,
    report_format_option,
    store_option,
)
from scholargraph.cli.output import print_report, printable, say
from scholargraph.errors import UsageError
from scholargraph.plurals import counted

_MOST_SHOWN = 30


@click.command()
@store_option
@click.option(
    "--ontology",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="An RDFS or OWL ontology to add. It is remembered.",
)
@click.option("--off", is_flag=True, help="Remove the inferences, and forget the ontologies.")
@click.option("--explain", nargs=3, metavar="S P O", help="Print how a triple was derived.")
@report_format_option
def reason(
    store: Path | None, ontology: Sequence[Path], off: bool, explain: tuple[str, str, str] | None, format: str
) -> None:
    """Make inferences, and keep them current from now on."""
    with opened(store) as graph:
        if explain:
            if ontology or off:
                raise UsageError("--explain changes nothing, so it takes neither --ontology nor --off.")
            print(printable(graph.explain(*explain)))
            return
        report = graph.reason(*ontology, off=off)
    if format == "json":
        print_report(report)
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
    say(f"Reasoning is on, with the built-in ontology{own}: {counted(report.inferred, 'triple')} inferred.")
    found_count = len(report.inconsistencies)
    say(
        f"Inconsistencies: {found_count:,}."
        if found_count
        else "No inconsistency was found. Query with --infer."
    )
    sys.exit(1 if found_count else 0)
