"""SQL that takes a change log to the two tables of triples that each file of columns has.

The tables `numbered` and `written` have the graph `g`, predicate `p`, subject `s`, and the `kind` and
value `o` of the object. They are sorted, so that one predicate can be read alone.
"""

from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from scholargraph.columns.files import Job
from scholargraph.columns.kinds import NUMBERED, Kind
from scholargraph.columns.lines import node_text, nodes_of, read_lines, terms_of, written_node

_IS_NUMBERED = f"kind IN ({', '.join(map(str, NUMBERED))})"


class Table(NamedTuple):
    """One of a file's two tables of triples."""

    name: str
    value: str
    """The column of `encoded` that has its objects."""
    condition: str
    """SQL that is true of the rows of `encoded` that belong in it."""
    order: str

    def triples(self) -> str:
        """Write SQL for its triples in `encoded`, each once, with whether its last step added it."""
        return f"""
            SELECT g, p, kind, s, {self.value} AS o, max(step) > -min(step) AS is_present
            FROM encoded WHERE {self.condition} GROUP BY g, p, kind, s, {self.value}
        """

    def additions(self) -> str:
        """Write SQL for its triples in `encoded`, where the log has each once and removes none."""
        return f"SELECT g, p, kind, s, {self.value} AS o FROM encoded WHERE {self.condition}"

    def renumbered(self, rows: str) -> str:
        """Write SQL for some of its rows, with each `earlier_id` in `moved` replaced by the new `id`."""
        ids = {"g": "g", "p": "p", "s": "s"}
        if self.value == "number":
            ids["o"] = f"CASE WHEN kind = {Kind.NODE} THEN o END"
        columns = (f"coalesce(new_{column}.id, {column}) AS {column}" for column in ids)
        joins = (
            f"LEFT JOIN moved AS new_{column} ON new_{column}.earlier_id = {id}" for column, id in ids.items()
        )
        return f"SELECT old.* REPLACE ({', '.join(columns)}) FROM {rows} AS old {' '.join(joins)}"


TABLES = (
    # By object first, so that one class or one institution is read alone.
    Table("numbered", "number", _IS_NUMBERED, "g, p, kind, o, s"),
    Table("written", "text", f"NOT {_IS_NUMBERED}", "g, p, kind, s"),
)


def current_rows(table: str, condition: str, *, is_changed: bool) -> str:
    """Write SQL for a table's rows that meet a condition, as they are after the changes."""
    if not is_changed:
        return f"base.{table} WHERE {condition}"
    base, changes = (f"FROM {file}.{table} WHERE {condition}" for file in ("base", "changes"))
    return (
        f"(FROM ({base}) ANTI JOIN ({changes}) USING (s, o, p, g, kind) "
        f"UNION ALL SELECT g, p, kind, s, o {changes} AND is_present)"
    )


def list_nodes(connection: DuckDBPyConnection, job: Job) -> None:
    """Make the table `mentioned`, with the `text` of each node in the log."""
    lines, parameters = lines_in(job.log, job.longest_line)
    connection.execute(
        f"""CREATE TEMP TABLE mentioned AS
        SELECT {node_text("written")} AS text, bool_or(is_pair) AS is_graph_or_predicate
        FROM (
            SELECT unnest([g, p, s, node]) AS written, p IS NOT NULL AS is_pair
            FROM ({nodes_of(lines)}) GROUP BY GROUPING SETS ((g, p), (s), (node))
        )
        WHERE written IS NOT NULL GROUP BY written""",
        parameters,
    )


def encode_log(connection: DuckDBPyConnection, job: Job, dictionary: str) -> None:
    """Make the table `encoded`: the log with ids for nodes, and each object as a `number` or as `text`.

    The table `dictionary` must have an `id` for each `text` in `mentioned`, which is dropped.
    """
    lines, parameters = lines_in(job.log, job.longest_line)
    ids = f"SELECT id, {written_node('text')} AS written FROM {dictionary}"
    connection.execute(
        f"""CREATE TEMP TABLE graphs_and_predicates AS
            {ids} SEMI JOIN (FROM mentioned WHERE is_graph_or_predicate) USING (text);
        DROP TABLE mentioned"""
    )
    connection.execute(
        f"""CREATE TEMP TABLE encoded AS
        SELECT step, graph.id AS g, predicate.id AS p, kind, subject.id AS s,
            CASE WHEN kind = {Kind.INTEGER} THEN o::BIGINT ELSE object.id END AS number,
            CASE WHEN NOT {_IS_NUMBERED} THEN o END AS text
        FROM ({terms_of(lines)}) AS terms
        JOIN graphs_and_predicates AS graph ON graph.written = g
        JOIN graphs_and_predicates AS predicate ON predicate.written = p
        JOIN ({ids}) AS subject ON subject.written = s
        LEFT JOIN ({ids}) AS object ON object.written = node""",
        parameters,
    )


def lines_in(files: list[Path], longest_line: int) -> tuple[str, dict[str, object]]:
    """Return SQL for the lines in a log's files, and its parameters."""
    if not files:
        return "SELECT NULL::VARCHAR AS line, 0 AS step LIMIT 0", {}
    return read_lines(longest_line), {"files": list(map(_as_pattern, files))}


def _as_pattern(path: Path) -> str:
    """Escape a path, since DuckDB reads it as a glob pattern."""
    return "".join(f"[{letter}]" if letter in "*?[" else letter for letter in str(path.absolute()))
