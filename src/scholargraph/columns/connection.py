"""Connecting to DuckDB, with the settings that writers and readers share."""

from pathlib import Path

import duckdb

from scholargraph.columns.files import BASE_FILE, CHANGES_FILE
from scholargraph.machine import usable_cores

_BYTES_FOR_A_THREAD = 1 << 28
WRITERS_MEMORY = 640 << 20
"""The bytes that DuckDB may hold during an update."""


def connect(scratch: Path, memory: int) -> duckdb.DuckDBPyConnection:
    """Open an empty database that loads no extension, keeps to `memory` bytes, and spills into `scratch`."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_community_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "preserve_insertion_order": False,
            "memory_limit": f"{memory}B",
            "temp_directory": str(scratch / "spilled"),
            "threads": max(1, min(usable_cores(), memory // _BYTES_FOR_A_THREAD)),
            "async_threads": 0,  # the files are local, and each thread's stack counts as the query's memory
            # Each statement has its joins in the order that it wants, with the side to hash on the right.
            "disabled_optimizers": "join_order,build_side_probe_side",
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach_columns(connection: duckdb.DuckDBPyConnection, folder: Path, *, has_changes: bool) -> None:
    """Attach a generation's files for reading, as `base` and `changes`."""
    attach(connection, folder / BASE_FILE, "base", "READ_ONLY")
    if has_changes:
        attach(connection, folder / CHANGES_FILE, "changes", "READ_ONLY")


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str, options: str) -> None:
    """Attach a DuckDB file under a name, with options as ATTACH takes them."""
    quoted = str(path.absolute()).replace("'", "''")  # ATTACH takes no parameter
    connection.execute(f"ATTACH '{quoted}' AS {name} (TYPE DUCKDB, {options})")
