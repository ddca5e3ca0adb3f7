"""The command that loads a staff table."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scholargraph.cli.options import opened, read_params, report_format_option, store_option
from scholargraph.cli.output import print_report, say
from scholargraph.plurals import counted

if TYPE_CHECKING:
    from scholargraph.commands.staff_report import StaffReport, Unmatched

_MOST_NAMED = 20


@click.command()
@click.argument("file", type=Path, metavar="FILE")
@store_option
@click.option("--institution", metavar="ID", help="The employer: its ROR id, OpenAlex id or name.")
@click.option("--review", type=Path, metavar="FILE", help="Write the doubtful people as CSV or xlsx.")
@click.option("--withdraw", is_flag=True, help="Take back the file's table.")
@click.option(
    "--column",
    multiple=True,
    metavar="ROLE=HEADING",
    help="The column that holds the name, surname, first-name, orcid, openalex, unit, parent, start or end.",
)
@click.option(
    "--grace", default=12, metavar="MONTHS", help="For how long after leaving a member's works count."
)
@click.option(
    "--dates",
    type=click.Choice(("day-first", "month-first")),
    metavar="day-first|month-first",
    help="How to read 03/04/2021, if no other date in the file shows it.",
)
@report_format_option
def staff(
    file: Path,
    store: Path | None,
    institution: str | None,
    review: Path | None,
    withdraw: bool,
    column: Sequence[str],
    grace: int,
    dates: str | None,
    format: str,
) -> None:
    """Load a staff table, and credit its units with their members' works.

    FILE: A CSV or xlsx file with a row for each person in each unit.
    """
    with opened(store) as graph:
        report = graph.staff(
            file,
            institution=institution,
            review=review,
            withdraw=withdraw,
            columns=read_params(column, "--column"),
            grace=grace,
            dates=dates,
        )
    if format == "json":
        print_report(report)
    if withdraw:
        say(f"Withdrew {file}, with its units, memberships and credits.")
        return
    _say_summary(report)
    if review:
        say(f"Wrote {review}. Add the identifiers that you are sure of to {file}, and run this again.")
    elif report.ambiguous or report.not_found:
        say("Add --review FILE to list these people with the authors who could be them.")


def _say_summary(report: "StaffReport") -> None:
    read = "; ".join(f"{role} from {' and '.join(headings)}" for role, headings in report.columns.items())
    say(f"Columns: {read}.")
    if report.unused_columns:
        say(f"Not read or stored: {', '.join(report.unused_columns)}.")
    say(
        f"Read {counted(report.rows, 'row')}: {counted(report.people, 'person')} in "
        f"{counted(report.units, 'unit')} of {report.institution}."
    )
    say(f"Matched: {report.by_identifier:,} by identifier and {report.by_name:,} by name.")
    _say_people("Ambiguous, and so not matched", report.ambiguous)
    _say_people("Not found", report.not_found)
    say(
        f"Credited: {counted(report.credited, 'work')}, allowing {counted(report.grace_months, 'month')} "
        f"after leaving. On {report.without_institution:,} of them the member's institution is not known."
    )
    say(
        f"Not credited: {counted(report.elsewhere, 'work')} written at other institutions alone, and "
        f"{report.outside_membership:,} from outside the dates of membership."
    )
    for note in report.notes[:_MOST_NAMED]:
        say(f"Note: {note}")
    if len(report.notes) > _MOST_NAMED:
        say(f"Note: --format json has {len(report.notes) - _MOST_NAMED:,} more notes.")


def _say_people(title: str, people: "Sequence[Unmatched]") -> None:
    if people:
        named = ", ".join(f"{one.name} (line {one.line})" for one in people[:_MOST_NAMED])
        more = f", and {len(people) - _MOST_NAMED:,} more" if len(people) > _MOST_NAMED else ""
        say(f"{title}: {counted(len(people), 'person')}: {named}{more}.")
