"""A graph that is made only to be queried, and is never published."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

from pyoxigraph import Quad

from scholargraph.store.draft import Draft
from scholargraph.store.manifest import GRAPH_FOLDER
from scholargraph.update.columns import writing_columns

_BATCH = 50_000


def write_scratch_graph(
    folder: Path, source: Path | None, added: Iterable[Quad], removed: Iterable[Quad] = ()
) -> None:
    """Write, in a new folder, the graph and the columns of the folder `source` with some changes."""
    with closing(Draft(folder / GRAPH_FOLDER, source and source / GRAPH_FOLDER, journalled=False)) as draft:
        draft.remove_quads(list(removed))
        rest = iter(added)
        while some := list(islice(rest, _BATCH)):
            draft.add_quads(some)
        with draft.finishing(optimize=source is None), writing_columns(folder, draft, source, 0):
            pass
