"""The command line. It parses arguments and prints; `ScholarGraph` does the work."""

import os
import sys
from typing import Annotated

import typer

import scholargraph
from scholargraph.cli import asking, changing, harvesting, linking, reading, reasoning, serving
from scholargraph.cli.output import say
from scholargraph.errors import ScholarGraphError, UsageError

app = typer.Typer(
    help="Crossref and OpenAlex records as one merged, validated RDF graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(changing.load, harvesting.harvest, harvesting.sync),
    *(
        asking.query,
        asking.search,
        reading.show,
        reading.validate,
        reading.findings,
        reasoning.reason,
        linking.link,
        changing.correct,
    ),
    *(asking.export, serving.serve, reading.status, changing.remove, changing.rebuild, changing.backup),
):
    # A search may begin with a hyphen.
    app.command(context_settings={"ignore_unknown_options": command is asking.search})(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"scholargraph {scholargraph.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(
            errors="backslashreplace", **({} if sys.stdout.isatty() else {"encoding": "utf-8"})
        )
    try:
        app(prog_name="scholargraph")
    except ScholarGraphError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        # What is still buffered cannot be written either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if "Broken pipe" not in str(error):
            say(f"Error: {error}")
        sys.exit(1)
