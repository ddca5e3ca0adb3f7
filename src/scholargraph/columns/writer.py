"""Writing a generation's columns from a change log."""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from pyoxigraph import Store

from scholargraph.columns.change_log import ChangeLog
from scholargraph.columns.changes import write_changes
from scholargraph.columns.connection import WRITERS_MEMORY, attach, attach_columns, connect
from scholargraph.columns.counting import count_parts
from scholargraph.columns.files import BASE_FILE, CHANGES_FILE, Job
from scholargraph.columns.nodes import BOUNDARY, FENCE_EVERY, dictionary
from scholargraph.columns.statistics import Statistics, read_statistics
from scholargraph.columns.tables import TABLES, current_rows, encode_log, list_nodes
from scholargraph.errors import DamagedError
from scholargraph.processes import answer_requests


def write_columns(job: Job) -> Statistics:
    """Write a job's columns and their statistics: a file of changes if it has a parent, or else a base."""
    try:
        statistics = _write(job, WRITERS_MEMORY)
    except duckdb.OutOfMemoryException:
        # DuckDB spills most of its work to disk. On tens of millions of rows its threads still, now and
        # then, need more at one moment than the limit allows.
        for file in job.folder.glob((CHANGES_FILE if job.parent else BASE_FILE) + "*"):
            file.unlink()
        statistics = _write(job, 2 * WRITERS_MEMORY, threads=1)
    statistics.write(job.folder)
    return statistics


def _write(job: Job, memory: int, threads: int | None = None) -> Statistics:
    with connect(job.scratch, memory) as connection:
        if threads:
            connection.execute(f"SET threads = {threads}")
        return write_changes(connection, job, job.parent) if job.parent else _write_base(connection, job)


def serve_jobs() -> None:
    """Write columns for the parent process, and answer each job with what went wrong, if anything did."""

    def answer(job: Job, send: object) -> str | None:
        try:
            write_columns(job)
        except (duckdb.Error, OSError, DamagedError) as error:
            return str(error).splitlines()[0]
        return None

    answer_requests(answer)


def write_temporary_columns(store: Store, folder: Path) -> Statistics:
    """Write the columns of a graph that is too small to keep any, in a folder that exists."""
    log = ChangeLog(folder)
    log.add_all(store)
    return write_columns(Job(folder, log.files, log.longest_line, folder))


def _write_base(connection: DuckDBPyConnection, job: Job) -> Statistics:
    """Write a base file from the log, and from the generation that the job extends, if any."""
    attach(connection, job.folder / BASE_FILE, "new", "READ_WRITE")
    list_nodes(connection, job)
    texts = f"SELECT text FROM mentioned WHERE text <> '' UNION ALL VALUES (''), ('{BOUNDARY}')"
    if extended := job.extends and read_statistics(job.extends):
        assert job.extends
        attach_columns(connection, job.extends, has_changes=bool(extended.changes))
        old = dictionary(extended)
        added = f"SELECT text FROM mentioned ANTI JOIN {old} USING (text)"
        texts = _gathered(connection, f"SELECT text FROM {old} UNION ALL {added}")
    connection.execute(
        f"""CREATE TABLE new.nodes AS
            SELECT row_number() OVER (ORDER BY text) - 1 AS id, text FROM ({texts}) ORDER BY id;
        CREATE TABLE new.fences AS FROM new.nodes WHERE id % {FENCE_EVERY} = 0 ORDER BY id"""
    )
    if extended:
        connection.execute(
            f"""CREATE TEMP TABLE moved AS
            SELECT old.id AS earlier_id, node.id FROM {old} AS old JOIN new.nodes AS node USING (text)"""
        )
    encode_log(connection, job, "new.nodes")
    # Otherwise a group of rows that has one long abstract is not compressed at all.
    connection.execute("SET zstd_min_string_length = 50")
    for table in TABLES:
        rows = f"SELECT g, p, kind, s, o FROM ({table.triples()}) WHERE is_present"
        if extended:
            earlier = f"(FROM {current_rows(table.name, 'true', is_changed=bool(extended.changes))})"
            rows = _gathered(connection, f"{table.additions()} UNION ALL {table.renumbered(earlier)}")
        connection.execute(f"CREATE TABLE new.{table.name} AS FROM ({rows}) ORDER BY {table.order}")
    connection.execute("DROP TABLE encoded")
    [(nodes,)] = connection.execute("SELECT count(*) FROM new.nodes").fetchall()
    return Statistics(count_parts(connection, "new", "new.nodes"), nodes)


def _gathered(connection: DuckDBPyConnection, rows: str) -> str:
    """Put some rows in a temporary table, in place of the last that were, and return SQL that reads them.

    DuckDB can sort a table of any size. It runs out of memory if it sorts a union of large joins directly.
    """
    connection.execute("DROP TABLE IF EXISTS gathered")
    connection.execute(f"CREATE TEMP TABLE gathered AS {rows}")
    return "FROM gathered"
