"""The command that keeps the graph available in other communities' models."""

from collections.abc import Sequence
from pathlib import Path

import click

from scholargraph.cli.options import opened, report_format_option, store_option
from scholargraph.cli.output import print_json, say
from scholargraph.plurals import counted


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@store_option
@click.option("--off", is_flag=True, help="Turn these profiles off, or all if none is named.")
@report_format_option
def profile(names: Sequence[str], store: Path | None, off: bool, format: str) -> None:
    """Keep the graph available in another model, or list the profiles that are on.

    NAME: bibo, opencitations, vivo, or a folder of your own CONSTRUCT queries.
    """
    with opened(store) as graph:
        sizes = graph.profile(*names, off=off)
    if format == "json":
        print_json(sizes)
    for name, size in sizes.items():
        say(f"The profile {name} is on, and adds {counted(size, 'triple')}. Query it with --profile {name}.")
    if not sizes:
        say("No profile is on.")
