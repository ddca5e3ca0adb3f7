"""Opening SQLite files the one way that the store uses them."""

import sqlite3
from contextlib import closing
from pathlib import Path


def connect(path: Path, *, write: bool) -> sqlite3.Connection:
    """A connection on which transactions are begun and ended by hand."""
    if write:
        connection = sqlite3.connect(path, isolation_level=None, timeout=30)
        connection.execute("PRAGMA synchronous = FULL")
        return connection
    # mode=rw never creates a file, and lets a reader recover the log that a killed writer left.
    uri = path.resolve().as_uri()
    try:
        with closing(sqlite3.connect(uri + "?mode=rw", uri=True, timeout=30)) as probe:
            probe.execute("PRAGMA schema_version")
        mode = "mode=rw"
    except sqlite3.OperationalError:
        mode = "mode=ro&immutable=1"  # a read-only folder has no room for SQLite's shared memory
    connection = sqlite3.connect(
        f"{uri}?{mode}", uri=True, isolation_level=None, timeout=30, check_same_thread=False
    )
    connection.execute("PRAGMA query_only = ON")
    return connection
