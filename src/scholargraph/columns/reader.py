"""A generation's columns, opened for queries."""

import json
from collections.abc import Collection, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from scholargraph.columns import nodes
from scholargraph.columns.connection import attach_columns, connect
from scholargraph.columns.statistics import Statistics

SPILL_FACTOR = 8
"""A query may spill this many times its memory to disk."""
_FEW_NODES = 4


class Columns:
    """A connection that can read one generation's columns, and can reach nothing else but `scratch`."""

    def __init__(self, folder: Path, statistics: Statistics, scratch: Path, memory: int) -> None:
        self.statistics = statistics
        # DuckDB counts only its larger buffers, and Oxigraph and Python share the process.
        self._connection = connection = connect(scratch, memory // 2)
        attach_columns(connection, folder, has_changes=bool(statistics.changes))
        connection.execute(
            f"""SET max_temp_directory_size = '{SPILL_FACTOR * memory}B';
            SET enable_external_access = false;
            SET lock_configuration = true"""
        )
        self._neighbour = lru_cache(10_000)(self._find_neighbour)

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, parameters: Mapping[str, str]) -> DuckDBPyConnection:
        """Start a statement. Its rows must be fetched before anything else is asked."""
        return self._connection.execute(sql, parameters)

    @property
    def dictionary(self) -> str:
        """SQL for the table of every node's `id` and `text`."""
        return nodes.dictionary(self.statistics)

    def place(self, id: str) -> str:
        """Write SQL for a number by which nodes sort as their texts do."""
        return nodes.place(id) if self.statistics.added_nodes else id

    def place_before(self, text: str) -> int:
        """Return the `place` that divides the nodes at a text.

        A node's place is greater exactly if its own text is this one or sorts after it.
        """
        id, found = self._neighbour(text)
        if self.statistics.added_nodes:
            id = id * nodes.PLACES_BETWEEN if id >= 0 else -id
        return id - 1 if found == text else id

    @cached_property
    def last_blank_place(self) -> int:
        """The `place` that divides blank nodes from IRIs. Only an IRI's place is greater."""
        return self.place_before(nodes.BOUNDARY)

    def ids(self, iris: Collection[str]) -> dict[str, int]:
        """Return the ids of those of these IRIs that the dictionary has."""
        if len(iris) <= _FEW_NODES:
            neighbours = {iri: self._neighbour(iri) for iri in iris}
            return {iri: id for iri, (id, text) in neighbours.items() if text == iri}
        texts = "SELECT unnest($texts::JSON::VARCHAR[]) AS text"
        # The fences pay only while they lead to less than a tenth of the dictionary.
        if len(iris) * nodes.FENCE_EVERY > self.statistics.nodes // 10:
            sql = f"SELECT text, id FROM {self.dictionary} SEMI JOIN ({texts}) USING (text)"
        else:
            sql = f"SELECT text, id FROM ({nodes.nearest_in_base(texts)}) WHERE is_found"
            if self.statistics.added_nodes:
                sql += f" UNION ALL SELECT text, id FROM changes.nodes SEMI JOIN ({texts}) USING (text)"
        return dict(self.run(sql, {"texts": json.dumps([*iris])}).fetchall())

    def _find_neighbour(self, text: str) -> tuple[int, str]:
        """Return the id and the text of the last node that does not sort after this text."""
        [(fence,)] = self.run(
            "SELECT max(id) FROM base.fences WHERE text <= $text", {"text": text}
        ).fetchall()
        near = f"FROM base.nodes WHERE id >= {fence} AND id < {fence + nodes.FENCE_EVERY}"
        if self.statistics.added_nodes:
            near += " UNION ALL FROM changes.nodes"
        sql = f"SELECT max_by(id, text), max(text) FROM ({near}) WHERE text <= $text"
        [(id, found)] = self.run(sql, {"text": text}).fetchall()
        return id, found
