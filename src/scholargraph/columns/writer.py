"""Writing a generation's columns from a change log."""

import duckdb
from duckdb import DuckDBPyConnection

from scholargraph.columns.changes import write_changes
from scholargraph.columns.connection import attach, connect
from scholargraph.columns.counting import count_parts
from scholargraph.columns.files import BASE_FILE, Job
from scholargraph.columns.nodes import BOUNDARY, FENCE_EVERY
from scholargraph.columns.statistics import Statistics
from scholargraph.columns.tables import TABLES, encode_log, list_nodes
from scholargraph.errors import DamagedError
from scholargraph.processes import answer_requests

_MEMORY = 640 << 20


def write_columns(job: Job) -> None:
    with connect(job.scratch, _MEMORY) as connection:
        statistics = (
            write_changes(connection, job, job.parent) if job.parent else _write_base(connection, job)
        )
    statistics.write(job.folder)


def serve_jobs() -> None:
    """Write columns for the parent process, and answer each job with what went wrong, if anything did."""

    def answer(job: Job, send: object) -> str | None:
        try:
            write_columns(job)
        except (duckdb.Error, OSError, DamagedError) as error:
            return str(error).splitlines()[0]
        return None

    answer_requests(answer)


def _write_base(connection: DuckDBPyConnection, job: Job) -> Statistics:
    attach(connection, job.folder / BASE_FILE, "base", "READ_WRITE")
    list_nodes(connection, job)
    connection.execute(
        f"""CREATE TABLE base.nodes AS
        SELECT row_number() OVER (ORDER BY text) - 1 AS id, text
        FROM (SELECT text FROM mentioned WHERE text <> '' UNION ALL VALUES (''), ('{BOUNDARY}'))
        ORDER BY id"""
    )
    connection.execute(
        f"CREATE TABLE base.fences AS FROM base.nodes WHERE id % {FENCE_EVERY} = 0 ORDER BY id"
    )
    encode_log(connection, job, "base.nodes")
    # Otherwise a group of rows that has one long abstract is not compressed at all.
    connection.execute("SET zstd_min_string_length = 50")
    for table in TABLES:
        connection.execute(
            f"""CREATE TABLE base.{table.name} AS
            SELECT g, p, kind, s, o FROM ({table.triples()}) WHERE is_present ORDER BY {table.order}"""
        )
    connection.execute("DROP TABLE encoded")
    [(nodes,)] = connection.execute("SELECT count(*) FROM base.nodes").fetchall()
    return Statistics(count_parts(connection, "base", "base.nodes"), nodes)
