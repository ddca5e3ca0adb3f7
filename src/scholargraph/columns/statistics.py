"""What the columns hold, in numbers. Reading them needs no DuckDB."""

import json
import zlib
from pathlib import Path
from typing import NamedTuple

from scholargraph.columns.files import STATISTICS_FILE
from scholargraph.errors import DamagedError
from scholargraph.rdf.namespaces import is_derived

LAYOUT = 1
"""The version of the columns' files. Those of another are ignored until an update replaces them."""
DEFAULT_GRAPH = ""
OWN_GRAPHS = "*"
"""The name under which all the user's named graphs are counted together."""
_GZIP = 31  # zlib's `wbits` for the gzip format


def is_apart(graph: str) -> bool:
    """Say whether a graph is counted in parts of its own, as every graph but the user's named ones is."""
    return graph == DEFAULT_GRAPH or is_derived(graph)


class Degrees(NamedTuple):
    """How the rows of a part are spread over its subjects, or over its objects."""

    distinct: int
    squares: float
    """The sum of the squares of each value's count, which is the size of the column's join with itself."""
    heaviest: dict[str, int]
    """The counts of the commonest values that are IRIs or integers, or short strings."""
    most_of_others: int
    """No value that is left out of `heaviest` has more rows than this."""

    @property
    def most(self) -> int:
        """The count of the commonest value."""
        return max([self.most_of_others, *self.heaviest.values()])


class Part(NamedTuple):
    """The triples in one file that have the same graph, predicate and kind of object."""

    graph: str
    predicate: str
    kind: int
    predicate_id: int
    rows: int
    subjects: Degrees
    objects: Degrees
    is_change: bool = False
    """Whether it is a part of the file of changes.

    Its rows are then the added triples, so it has none if triples were only removed.
    """


class Statistics:
    """The parts of one generation's columns, and the size of their dictionary."""

    def __init__(self, parts: list[Part], nodes: int, added_nodes: int = 0, changes: int = 0) -> None:
        self.parts = parts
        self.nodes = nodes
        """How many nodes the base file has."""
        self.added_nodes = added_nodes
        """How many nodes the file of changes adds."""
        self.changes = changes
        """How many triples the file of changes has, whether added or removed."""
        self.base_rows = sum(part.rows for part in parts if not part.is_change)
        self.graphs_apart = sorted({part.graph for part in parts} - {OWN_GRAPHS})
        self.by_predicate: dict[str, list[Part]] = {}
        for part in parts:
            self.by_predicate.setdefault(part.predicate, []).append(part)

    def write(self, folder: Path) -> None:
        fields = [LAYOUT, self.parts, self.nodes, self.added_nodes, self.changes]
        (folder / STATISTICS_FILE).write_bytes(zlib.compress(json.dumps(fields).encode(), wbits=_GZIP))


def read_statistics(folder: Path) -> Statistics | None:
    """Read a generation's statistics, or return None if it has no columns that this version can read."""
    path = folder / STATISTICS_FILE
    try:
        layout, *fields = json.loads(zlib.decompress(path.read_bytes(), _GZIP))
    except FileNotFoundError:
        return None
    except zlib.error as error:
        raise DamagedError(f"The graph's file {path} is damaged ({error})") from error
    if layout != LAYOUT:
        return None
    parts = [
        Part(graph, predicate, kind, id, rows, Degrees(*subjects), Degrees(*objects), is_change)
        for graph, predicate, kind, id, rows, subjects, objects, is_change in fields[0]
    ]
    return Statistics(parts, *fields[1:])
