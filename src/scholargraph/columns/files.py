"""The files of a generation's columns, and the order to write them."""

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
"""What a writer that was killed may also have left."""

FEWEST_TRIPLES = 20_000
"""A smaller graph keeps no columns: Oxigraph is quick on it, and they can be made when they are asked for."""


class Job(NamedTuple):
    """The columns of one generation, to be written."""

    folder: Path
    log: list[Path]
    longest_line: int
    scratch: Path
    parent: Path | None = None
    """The generation that the log is a change to. Its base file must be in `folder` already."""
    extends: Path | None = None
    """Or else a generation whose triples go into the new base too. The log may only add others to them."""
