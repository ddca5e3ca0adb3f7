"""The names of the files of a generation's columns, and the job of writing them."""

from pathlib import Path
from typing import NamedTuple

BASE_FILE = "columns.duckdb"
"""Every triple, as of the last time that the columns were written whole. Later generations share it."""
CHANGES_FILE = "columns-changes.duckdb"
"""The triples that have been added or removed since then, if there are any."""
STATISTICS_FILE = "columns-statistics.json.gz"
COLUMN_FILES = (BASE_FILE, CHANGES_FILE, STATISTICS_FILE)
LOG_FOLDER = "changes"
WHILE_WRITTEN = (LOG_FOLDER, f"{BASE_FILE}.wal", f"{CHANGES_FILE}.wal")
"""The other files and folders that exist while the columns are written. A killed writer leaves them."""

FEWEST_TRIPLES = 20_000
"""A smaller graph keeps no columns: Oxigraph is quick on it, and they can be made when they are asked for."""


class Job(NamedTuple):
    """What the writer needs in order to write one generation's columns."""

    folder: Path
    log: list[Path]
    """The files of the change log."""
    longest_line: int
    scratch: Path
    parent: Path | None = None
    """The generation that the log is a change to. Its base file must be in `folder` already."""
    extends: Path | None = None
    """A generation whose triples go into the new base too, for a job with no `parent`.

    The log may then only add triples that this generation lacks.
    """
