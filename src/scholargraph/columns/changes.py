"""Writing the file of the triples that have changed since the base file was written."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from scholargraph.columns.connection import attach
from scholargraph.columns.counting import count_parts
from scholargraph.columns.files import BASE_FILE, CHANGES_FILE, Job
from scholargraph.columns.nodes import BASE_AND_ADDED, PLACES_BETWEEN, nearest_in_base
from scholargraph.columns.statistics import Statistics, read_statistics
from scholargraph.columns.tables import TABLES, encode_log, list_nodes


def write_changes(connection: DuckDBPyConnection, job: Job, parent: Path) -> Statistics:
    """Write every triple that has been touched since the base, with whether it `is_present` now.

    Only the log's terms are looked up in the dictionary. The earlier changes are carried over by their ids.
    """
    before = read_statistics(parent)
    assert before
    attach(connection, job.folder / BASE_FILE, "base", "READ_ONLY")
    attach(connection, job.folder / CHANGES_FILE, "changes", "READ_WRITE, BLOCK_SIZE 16384")
    _attach_earlier(connection, parent / CHANGES_FILE if before.changes else None)
    list_nodes(connection, job)
    _number_nodes(connection)
    encode_log(connection, job, "named")
    for table in TABLES:
        carried_over = table.renumbered(f"earlier.{table.name}")
        connection.execute(
            f"""CREATE TABLE changes.{table.name} AS
            WITH latest AS MATERIALIZED ({table.triples()})
            FROM latest UNION ALL FROM ({carried_over}) ANTI JOIN latest USING (g, p, kind, s, o)
            ORDER BY {table.order}"""
        )
    [(added_nodes, changes)] = connection.execute(
        """SELECT (SELECT count(*) FROM changes.nodes),
            (SELECT count(*) FROM changes.numbered) + (SELECT count(*) FROM changes.written)"""
    ).fetchall()
    of_changes = count_parts(connection, "changes", BASE_AND_ADDED)
    of_base = [part for part in before.parts if not part.is_change]
    return Statistics(of_base + of_changes, before.nodes, added_nodes, changes)


def _attach_earlier(connection: DuckDBPyConnection, changes: Path | None) -> None:
    """Attach the parent's file of changes as `earlier`, or empty tables if it has none."""
    if changes:
        attach(connection, changes, "earlier", "READ_ONLY")
        return
    connection.execute("ATTACH ':memory:' AS earlier; CREATE TABLE earlier.nodes AS FROM base.nodes LIMIT 0")
    for name in (table.name for table in TABLES):
        connection.execute(
            f"CREATE TABLE earlier.{name} AS SELECT *, true AS is_present FROM base.{name} LIMIT 0"
        )


def _number_nodes(connection: DuckDBPyConnection) -> None:
    """Write the nodes that the base lacks, numbered afresh so that their ids still sort as their texts do.

    It leaves two tables: `named` has the id of each text in `mentioned`, and `moved` each id that changed.
    """
    connection.execute(
        f"""CREATE TEMP TABLE nearest AS {nearest_in_base("SELECT text FROM mentioned")};
        CREATE TEMP TABLE added AS
            SELECT text, max(earlier_id) AS earlier_id,
                -(follows * {PLACES_BETWEEN} + row_number() OVER (PARTITION BY follows ORDER BY text)) AS id
            FROM (
                SELECT text, -id // {PLACES_BETWEEN} AS follows, id AS earlier_id FROM earlier.nodes
                UNION ALL SELECT text, id, NULL FROM nearest WHERE NOT is_found
            ) GROUP BY follows, text;
        CREATE TABLE changes.nodes AS SELECT id, text FROM added ORDER BY id;
        CREATE TEMP TABLE moved AS SELECT earlier_id, id FROM added WHERE id <> earlier_id;
        CREATE TEMP TABLE named AS SELECT id, text FROM nearest WHERE is_found
            UNION ALL SELECT id, text FROM added SEMI JOIN nearest USING (text)"""
    )
