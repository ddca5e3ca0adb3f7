"""The command line. It parses arguments and prints; `ScholarGraph` does the work."""

import os
import sys

import click

import scholargraph
from scholargraph.cli import (
    check,
    convert,
    correct,
    export,
    harvest,
    link,
    load,
    profile,
    query,
    reason,
    report,
    search,
    serve,
    show,
    staff,
    status,
    update,
    validate,
)
from scholargraph.cli.output import say
from scholargraph.errors import ScholarGraphError, UsageError


class _InOrder(click.Group):
    """A group whose help lists the commands in the order given, not alphabetically."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


# Click, not Typer: importing Typer takes longer than all the rest of a look-up.
@click.group(
    cls=_InOrder,
    commands=[
        load.load,
        harvest.harvest,
        harvest.sync,
        staff.staff,
        report.report,
        query.query,
        search.search,
        show.show,
        validate.validate,
        status.findings,
        reason.reason,
        profile.profile,
        update.update,
        link.link,
        correct.correct,
        export.export,
        serve.serve,
        status.status,
        load.remove,
        load.rebuild,
        check.check,
        check.backup,
        convert.convert,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)
@click.version_option(scholargraph.__version__, message="scholargraph %(version)s", help="Print the version.")
def app() -> None:
    """Scholarly records from Crossref, OpenAlex and more, as one merged, validated RDF graph."""


def run() -> None:
    """Run the command line, and turn each expected error into a message and an exit status."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(
            errors="backslashreplace", **({} if sys.stdout.isatty() else {"encoding": "utf-8"})
        )
    try:
        app(prog_name="scholargraph", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except ScholarGraphError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        # What is still buffered cannot be written either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if "Broken pipe" not in str(error):
            say(f"Error: {error}")
        sys.exit(1)
