"""The command that turns the matching of text on."""

from pathlib import Path
from typing import Annotated

import typer

from scholargraph.cli.options import Store, opened
from scholargraph.cli.output import say


def link(
    store: Store = None,
    off: Annotated[bool, typer.Option("--off", help="Remove every match.")] = False,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the uncertain texts as a CSV for `correct`.")
    ] = None,
) -> None:
    """Match affiliations, funders and references by their text, from now on."""
    with opened(store) as graph:
        report = graph.link(off=off, review=review)
    if not report.is_on:
        say("Linking is off.")
        return
    for name in ("affiliations", "funders", "references"):
        texts, matched, uncertain = getattr(report, name)
        say(
            f"{name.capitalize():13} {matched:,} of {texts:,} distinct texts matched; {uncertain:,} "
            "uncertain."
        )
    if report.affiliations.texts and not report.registered:
        say(
            "Note: no ROR records are loaded, so few organisations are known. `scholargraph harvest "
            "--ror-dump` fetches them."
        )
    if review:
        say(
            f"Wrote {review}. Check each row, delete those that you are unsure of, and run "
            "`scholargraph correct` on it."
        )
    say("Linking is on, and later loads keep it current.")
