"""The commands that fetch from the services."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scholargraph.cli.options import (
    format_option,
    opened,
    report_format_option,
    store_option,
)
from scholargraph.cli.output import print_report, print_rows, printable, say
from scholargraph.cli.summaries import say_report, source_title
from scholargraph.errors import UsageError
from scholargraph.plurals import counted

if TYPE_CHECKING:
    from scholargraph.commands.harvest import HarvestReport
    from scholargraph.harvest.report import Estimate, Outcome

_MOST_NAMED = 50
_resolve_option = click.option(
    "--no-resolve-references",
    "resolve_references",
    flag_value=False,
    default=True,
    help="Do not ask OpenAlex for the DOIs of the works that are cited.",
)


@click.command()
@store_option
@click.option("--doi", multiple=True, metavar="DOI", help="A work.")
@click.option(
    "--from-file",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="The works in a list of DOIs or PubMed ids, a bibliography or an export.",
)
@click.option("--orcid", multiple=True, metavar="ID", help="A researcher's works.")
@click.option("--ror", multiple=True, metavar="ID", help="An institution's works, with its sub-units'.")
@click.option("--issn", multiple=True, metavar="ISSN", help="A journal's works.")
@click.option(
    "--funder", multiple=True, metavar="ID", help="A funder's works, by Funder ID, ROR id or OpenAlex id."
)
@click.option(
    "--topic", multiple=True, metavar="ID", help="Works on an OpenAlex topic, subfield, field or domain."
)
@click.option("--search", metavar="TEXT", help="Works that a search finds.")
@click.option("--filter", metavar="TEXT", help="A filter in OpenAlex's or Crossref's own syntax.")
@click.option("--year", type=int, metavar="YYYY", help="Only works of this year.")
@click.option("--from-year", type=int, metavar="YYYY", help="Only works of this year or later.")
@click.option("--to-year", type=int, metavar="YYYY", help="Only works of this year or earlier.")
@click.option("--limit", type=int, metavar="N", help="At most this many works.")
@click.option(
    "--source",
    default="both",
    metavar="NAME",
    help="Where to fetch each work from: crossref, openalex, datacite, both (the first two) or all.",
)
@click.option(
    "--expand",
    multiple=True,
    metavar="references|citations",
    help="Also fetch what they cite, or what cites them.",
)
@click.option("--depth", default=1, metavar="N", help="How many steps to expand.")
@click.option("--cap", default=1000, metavar="N", help="The most works that expansion may add.")
@click.option(
    "--related",
    multiple=True,
    metavar="KINDS",
    help="Also fetch the mentioned institutions, funders, authors, sources, concepts, topics, or all.",
)
@click.option("--ror-dump", is_flag=True, help="Also fetch the whole ROR registry.")
@_resolve_option
@click.option("--dry-run", is_flag=True, help="Only say what it would take.")
@report_format_option
def harvest(store: Path | None, dry_run: bool, format: str, **options: Any) -> None:
    """Fetch works from Crossref, OpenAlex and DataCite, and load them.

    Different options must all hold, and a repeated option gives alternatives.
    """
    if not dry_run:
        _fetch(store, lambda graph: graph.harvest(**options), format)
        return
    with opened(store) as graph:
        estimate = graph.estimate(**options)
    if format == "json":
        print_report(estimate)
    else:
        print(printable("\n".join(_estimate_lines(estimate))))


@click.command()
@store_option
@click.option("--full", is_flag=True, help="Fetch everything again, which also shows all that has gone.")
@click.option("--list", "listed", is_flag=True, help="Print the harvests that the store remembers.")
@click.option("--forget", type=int, metavar="N", help="Stop repeating this harvest. Its works stay.")
@_resolve_option
@format_option(
    "text",
    "json",
    "table",
    "csv",
    "tsv",
    default="text",
    help="text, or json for the whole report on standard output. With --list, also table, csv or tsv.",
)
def sync(
    store: Path | None, full: bool, listed: bool, forget: int | None, resolve_references: bool, format: str
) -> None:
    """Bring every earlier harvest up to date.

    It does not read a --from-file again. If the file has changed, repeat its harvest.
    """
    if not listed and forget is None:
        if format not in ("text", "json"):
            raise UsageError(f"--format {format} goes with --list. Choose text or json.")
        _fetch(store, lambda graph: graph.sync(full=full, resolve_references=resolve_references), format)
        return
    with opened(store) as graph:
        if forget is not None:
            graph.forget_harvest(forget)
        columns = ("number", "label", "completed", "is_unfinished")
        print_rows(columns, graph.harvests(), None if format == "text" else format)


def _fetch(store: Path | None, fetch: Callable[[Any], "HarvestReport"], format: str) -> None:
    try:
        with opened(store) as graph:
            report = fetch(graph)
    except KeyboardInterrupt:
        say("Stopped. What arrived is kept, and the same command will go on from there.")
        sys.exit(130)
    if not report.harvests:
        say("The store remembers no harvest. Make one with `scholargraph harvest`.")
    for outcome in report.harvests:
        say("\n".join(_outcome_lines(outcome)))
    if report.newly_retracted and not all(one.is_first for one in report.harvests):
        say(f"Newly retracted: {_some(report.newly_retracted)}")
    if any(report.requests.values()):
        say(f"Requests: {_by_service(report.requests)}.")
    say_report(report.load)
    if format == "json":
        print_report(report)
    sys.exit(0 if report.ok else 1)


def _some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    more = f", and {len(names) - most:,} more (--format json lists all)" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _by_service(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} to {source_title(name)}" for name, count in counts.items() if count)


def _outcome_lines(outcome: "Outcome") -> Iterator[str]:
    resumed = ", resumed" if outcome.was_resumed else ""
    yield f"Harvest {outcome.number} ({outcome.label}){resumed}: {counted(outcome.works, 'work')}."
    for service, announced, received in outcome.listed:
        yield f"  {source_title(service)} announced {announced:,}, and {received:,} arrived."
    if not outcome.is_first:
        yield (
            f"  {len(outcome.new):,} new, {len(outcome.changed):,} changed, {len(outcome.merged):,} merged, "
            f"{len(outcome.gone):,} gone from the selection."
        )
    if outcome.references_resolved:
        yield f"  Looked up the DOIs of {counted(outcome.references_resolved, 'cited work')}."
    named = {
        "New": [] if outcome.is_first else outcome.new,
        "Changed": [] if outcome.is_first else outcome.changed,
        "Merged": [f"{old} into {new}" for old, new in outcome.merged.items()],
        "Gone, but kept until you `remove` them": outcome.gone,
        **{f"Not in {source_title(name)} ({len(found):,})": found for name, found in outcome.lacking.items()},
    }
    yield from (f"  {title}: {_some(found, 10)}" for title, found in named.items() if found)
    to_check = {
        "Retracted": outcome.retracted,
        "With an expression of concern": outcome.concerns,
        "Not found": outcome.not_found,
    }
    yield from (f"  {title} ({len(found):,}): {_some(found)}" for title, found in to_check.items() if found)
    yield from (f"  Note: {note}" for note in outcome.notes)
    yield from (f"  Problem: {problem}." for problem in outcome.problems[:10])
    if not outcome.is_complete:
        yield "  The harvest is incomplete. What arrived is kept, and the same command will go on from there."


def _estimate_lines(estimate: "Estimate") -> Iterator[str]:
    announced = ", ".join(
        f"{source_title(name)} announces {count:,}" for name, count in estimate.announced.items()
    )
    yield f"Works: about {estimate.works:,}" + (f" ({announced})" if announced else "")
    yield f"Requests: about {sum(estimate.requests.values()):,} ({_by_service(estimate.requests) or 'none'})"
    if "openalex" in estimate.requests:
        budget = f"OpenAlex budget: {counted(estimate.credits, 'credit')} (${estimate.credits / 10_000:.4f})"
        if estimate.credits_a_day and estimate.credits_left is not None:
            share = estimate.credits / estimate.credits_a_day
            budget += f", {share:.1%} of a day's {estimate.credits_a_day:,}"
            budget += f"; {estimate.credits_left:,} are left today"
            if estimate.credits > estimate.credits_left:
                budget += ", so it would stop and have to be resumed"
        yield budget
    yield from (f"Note: {note}" for note in estimate.notes)
