"""The command that turns matching and joining on."""

from pathlib import Path

import click

from scholargraph.cli.options import opened, report_format_option, store_option
from scholargraph.cli.output import print_report, say
from scholargraph.model.joins import KINDS


@click.command()
@store_option
@click.option("--off", is_flag=True, help="Remove every match.")
@click.option(
    "--with",
    "kinds",
    multiple=True,
    metavar="KINDS",
    help="Also join organizations, venues, works or people, with commas between; or all, or none.",
)
@click.option(
    "--review", type=Path, metavar="FILE", help="Write the doubtful cases as CSV or xlsx, for `correct`."
)
@report_format_option
def link(store: Path | None, off: bool, kinds: tuple[str, ...], review: Path | None, format: str) -> None:
    """Match affiliations, funders and references by their text, and join twins."""
    with opened(store) as graph:
        report = graph.link(off=off, review=review, join=kinds or None)
    if format == "json":
        print_report(report)
    if not report.is_on:
        say("Linking is off.")
        return
    for name in ("affiliations", "funders", "references"):
        texts, matched, uncertain = getattr(report, name)
        outcome = f"{matched:,} of {texts:,} distinct texts matched; {uncertain:,} uncertain"
        say(f"{name.capitalize():13} {outcome}.")
    for kind, count in report.joined.items():
        joined = "authorships with no identifier joined" if kind == "people" else "joined to a twin"
        say(f"{kind.capitalize():13} {count:,} {joined}.")
    if others := [kind for kind in KINDS if kind not in report.joined]:
        say(
            f"Not joined, so that one may count as two: {', '.join(others)}. "
            "`scholargraph link --with all` joins those that are safe, and `scholargraph query duplicates` "
            "lists the doubtful ones."
        )
    if report.affiliations.texts and not report.registered:
        say(
            "Note: no ROR records are loaded, so few organisations are known. `scholargraph harvest "
            "--ror-dump` fetches them."
        )
    if review:
        say(
            f"Wrote {review}. Put an x under apply in each row that you have checked, and run "
            "`scholargraph correct` on it."
        )
    say("Linking is on, and later loads keep it current.")
