"""Writing a generation's columns from a change log.

Each file has the tables `numbered` and `written`, of the graph `g`, predicate `p`, subject `s`, and the
`kind` and value `o` of the object. They are sorted, so that one predicate can be read alone.
"""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from scholargraph.columns.connection import attach, connect
from scholargraph.columns.counting import count_parts
from scholargraph.columns.files import BASE_FILE, CHANGES_FILE, Job
from scholargraph.columns.kinds import NUMBERED, Kind
from scholargraph.columns.lines import read_lines, terms_of
from scholargraph.columns.nodes import BOUNDARY, FENCE_EVERY, PLACES_BETWEEN, nearest_in_base
from scholargraph.columns.statistics import Statistics, read_statistics
from scholargraph.errors import DamagedError
from scholargraph.processes import answer_requests

_MEMORY = 640 << 20
_IS_NUMBERED = f"kind IN ({', '.join(map(str, NUMBERED))})"
_NODES = (
    f"SELECT DISTINCT unnest([g, s, p, CASE WHEN kind = {Kind.NODE} THEN o ELSE '' END]) AS text FROM {{}}"
)


def write_columns(job: Job) -> None:
    with connect(job.scratch, _MEMORY) as connection:
        statistics = (
            _write_changes(connection, job, job.parent) if job.parent else _write_base(connection, job)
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


def _logged(job: Job) -> tuple[str, dict[str, object]]:
    """Return SQL for the log's terms, and its parameters."""
    if not job.log:
        return f"({terms_of('SELECT NULL::VARCHAR AS line, 0 AS step LIMIT 0')})", {}
    return f"({terms_of(read_lines(job.longest_line))})", {"files": list(map(_as_pattern, job.log))}


def _as_pattern(path: Path) -> str:
    """Escape a path, since DuckDB takes it for a pattern."""
    return "".join(f"[{letter}]" if letter in "*?[" else letter for letter in str(path.absolute()))


def _write_base(connection: DuckDBPyConnection, job: Job) -> Statistics:
    logged, parameters = _logged(job)
    attach(connection, job.folder / BASE_FILE, "base", "READ_WRITE")
    texts = f"{_NODES.format(logged)} UNION ALL SELECT '{BOUNDARY}' UNION ALL SELECT ''"
    connection.execute(
        f"""CREATE TABLE base.nodes AS
        SELECT row_number() OVER (ORDER BY text) - 1 AS id, text FROM (SELECT DISTINCT text FROM ({texts}))
        ORDER BY id""",
        parameters,
    )
    connection.execute(
        f"CREATE TABLE base.fences AS FROM base.nodes WHERE id % {FENCE_EVERY} = 0 ORDER BY id"
    )
    connection.execute(f"CREATE TEMP TABLE encoded AS {_encoded(logged, 'base.nodes')}", parameters)
    _write_tables(connection, "base", "", "HAVING max(step) > -min(step)")
    [(nodes,)] = connection.execute("SELECT count(*) FROM base.nodes").fetchall()
    return Statistics(count_parts(connection, "base", "base.nodes"), nodes)


def _write_changes(connection: DuckDBPyConnection, job: Job, parent: Path) -> Statistics:
    """Write every triple that has been touched since the base, with whether it `is_present` now.

    The file also keeps them as text, in `log`, so that the next update can number the added nodes afresh.
    """
    before = read_statistics(parent)
    assert before
    logged, parameters = _logged(job)
    attach(connection, job.folder / BASE_FILE, "base", "READ_ONLY")
    attach(connection, job.folder / CHANGES_FILE, "changes", "READ_WRITE, BLOCK_SIZE 16384")
    steps = f"SELECT step * 2 AS step, g, s, p, kind, o FROM {logged}"
    if before.changes:
        attach(connection, parent / CHANGES_FILE, "earlier", "READ_ONLY")
        steps += " UNION ALL FROM earlier.log"
    connection.execute(
        f"""CREATE TABLE changes.log AS
        SELECT CASE WHEN max(step) > -min(step) THEN 1 ELSE -1 END AS step, g, s, p, kind, o
        FROM ({steps}) GROUP BY g, s, p, kind, o""",
        parameters,
    )
    connection.execute(
        f"""CREATE TEMP TABLE named AS
        SELECT text, CASE WHEN is_found THEN id ELSE
            -(id * {PLACES_BETWEEN} + row_number() OVER (PARTITION BY id, is_found ORDER BY text)) END AS id
        FROM ({nearest_in_base(_NODES.format("changes.log"))})"""
    )
    connection.execute("CREATE TABLE changes.nodes AS SELECT id, text FROM named WHERE id < 0 ORDER BY id")
    connection.execute(f"CREATE TEMP TABLE encoded AS {_encoded('changes.log', 'named')}")
    _write_tables(connection, "changes", ", max(step) > 0 AS is_present", "")
    counts = "SELECT (SELECT count(*) FROM changes.nodes), (SELECT count(*) FROM changes.log)"
    [(added_nodes, changes)] = connection.execute(counts).fetchall()
    parts = [part for part in before.parts if not part.is_change] + count_parts(
        connection, "changes", "named"
    )
    return Statistics(parts, before.nodes, added_nodes, changes)


def _encoded(terms: str, nodes: str) -> str:
    """Write SQL that replaces each node with its id, and gives each object as a `number` or as `text`."""
    return f"""
        SELECT step, graph.id AS g, predicate.id AS p, kind, subject.id AS s,
            CASE WHEN kind = {Kind.INTEGER} THEN o::BIGINT ELSE object.id END AS number,
            CASE WHEN NOT {_IS_NUMBERED} THEN o END AS text
        FROM {terms} AS terms
        JOIN {nodes} AS graph ON graph.text = g
        JOIN {nodes} AS predicate ON predicate.text = p
        JOIN {nodes} AS subject ON subject.text = s
        LEFT JOIN {nodes} AS object ON object.text = CASE WHEN kind = {Kind.NODE} THEN o END
    """


def _write_tables(connection: DuckDBPyConnection, file: str, more_columns: str, having: str) -> None:
    tables = {
        "numbered": ("number", _IS_NUMBERED, "o, s"),  # so that one class or one institution is read alone
        "written": ("text", f"NOT {_IS_NUMBERED}", "s"),
    }
    for table, (value, condition, order) in tables.items():
        connection.execute(
            f"""CREATE TABLE {file}.{table} AS
            SELECT g, p, kind, s, {value} AS o {more_columns} FROM encoded WHERE {condition}
            GROUP BY g, p, kind, s, {value} {having} ORDER BY g, p, kind, {order}"""
        )
    connection.execute("DROP TABLE encoded")
