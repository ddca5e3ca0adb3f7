"""Counting the parts of a file of columns, for its statistics."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from scholargraph.columns.kinds import Kind
from scholargraph.columns.statistics import DEFAULT_GRAPH, OWN_GRAPHS, Degrees, Part
from scholargraph.rdf.namespaces import INFERRED, PROFILE_GRAPHS, WORKING

_HEAVIEST = 64  # how many of a column's commonest values may be listed
_LEAST_HEAVY = 200  # rows, below which Oxigraph can count a value's triples at no cost
_LONGEST_LISTED = 40  # bytes
_HASHED = "hash of "  # a longer text is counted by its hash, which takes less memory
_OWN = -(2**63) + 1  # an id that no node has, under which the user's graphs are counted together


class _Column(NamedTuple):
    """The subjects or the objects of one part, as DuckDB has counted them."""

    g: int
    p: int
    kind: int
    rows: int
    distinct: int
    squares: float
    commonest: list[tuple[Any, int]]
    """Values with their counts, from the highest down."""

    @property
    def heavy(self) -> list[tuple[Any, int]]:
        """The values that have enough rows to be listed in the statistics, with their counts."""
        return [(value, count) for value, count in self.commonest[:_HEAVIEST] if count >= _LEAST_HEAVY]


def count_parts(connection: DuckDBPyConnection, file: str, nodes: str) -> list[Part]:
    """Count the tables of an attached file. The table `nodes` has the text of every id in them."""
    apart = f"SELECT id, text FROM {nodes} WHERE text IN (?, ?, ?) OR prefix(text, ?)"
    names = (DEFAULT_GRAPH, INFERRED, WORKING, PROFILE_GRAPHS)
    graphs = {_OWN: OWN_GRAPHS, **dict(connection.execute(apart, names).fetchall())}
    graph = f"CASE WHEN g IN ({', '.join(map(str, graphs))}) THEN g ELSE {_OWN} END"
    count_column = partial(_count, connection, file, graph)
    subjects = count_column("numbered", "s") + count_column("written", "s")
    short = f"CASE WHEN strlen(o) > {_LONGEST_LISTED} THEN '{_HASHED}' || hash(o) ELSE o END"
    objects = count_column("numbered", "o") + count_column("written", short)

    of_nodes = subjects + [column for column in objects if column.kind == Kind.NODE]
    ids = {column.p for column in subjects} | {id for column in of_nodes for id, _ in column.heavy}
    named = f"SELECT id, text FROM {nodes} SEMI JOIN unnest($1::JSON::BIGINT[]) AS wanted (id) USING (id)"
    texts = dict(connection.execute(named, [json.dumps([*ids])]).fetchall())
    return [
        Part(
            graphs[s.g],
            texts[s.p],
            s.kind,
            s.p,
            s.rows,
            _degrees(s, texts.__getitem__),
            _degrees(o, texts.__getitem__ if o.kind == Kind.NODE else str),
            is_change=file == "changes",
        )
        for s, o in zip(subjects, objects, strict=True)
    ]


def _count(connection: DuckDBPyConnection, file: str, graph: str, table: str, value: str) -> list[_Column]:
    """Count one column of a table for each part. `graph` and `value` are SQL for what to count by."""
    rows = "count(*) FILTER (is_present)" if file == "changes" else "count(*)"
    sql = f"""
        SELECT g, p, kind, sum(n), count(*), sum(n::DOUBLE * n), max_by((value, n), n, {_HEAVIEST + 1})
        FROM (
            SELECT {graph} AS g, p, kind, {value} AS value, {rows} AS n
            FROM {file}.{table} GROUP BY 1, 2, 3, 4
        )
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    """
    return [_Column(*row) for row in connection.execute(sql).fetchall()]


def _degrees(column: _Column, text_of: Callable[[Any], str]) -> Degrees:
    """Sum up a column. A hashed text cannot be listed, so it counts among the other values."""
    heaviest = {text_of(value): count for value, count in column.heavy if not str(value).startswith(_HASHED)}
    others = [count for value, count in column.commonest if (value, count) not in column.heavy]
    others += [count for value, count in column.heavy if str(value).startswith(_HASHED)]
    return Degrees(column.distinct, column.squares, heaviest, max(others, default=0))
