"""Keyed rows that are spread over a cluster, and the two things to do with them: a step and a shuffle.

A step is a pure function of one partition of each of its tables, so Dask can repeat it when a
worker dies. Every table has the same number of partitions, and a shuffle sends a key to the same
one whatever its table. So a step that is given shuffled tables can join them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import getitem
from typing import Any, TypeAlias, TypeVar

import dask.dataframe
import pandas
import pyarrow
from distributed import Client, Future, as_completed

from scholargraph.progress import Progress

T = TypeVar("T")
Rows = pandas.DataFrame
"""One partition: the columns `key`, which is text, and `value`, which is bytes."""
Table: TypeAlias = "list[Future[Any]]"
"""A future for each partition."""


def rows(pairs: Iterable[tuple[str, bytes]]) -> Rows:
    listed = list(pairs)
    keys = pyarrow.array([key for key, _ in listed], pyarrow.large_string())
    values = pyarrow.array([value for _, value in listed], pyarrow.large_binary())
    return Rows(
        {"key": pandas.arrays.ArrowExtensionArray(keys), "value": pandas.arrays.ArrowExtensionArray(values)}
    )


def pairs(partition: Rows) -> Iterator[tuple[str, bytes]]:
    return zip(*(pyarrow.array(partition[name]).to_pylist() for name in ("key", "value")), strict=True)


def by_key(partition: Rows, decode: Callable[[bytes], T]) -> dict[str, list[T]]:
    grouped: defaultdict[str, list[T]] = defaultdict(list)
    for key, value in pairs(partition):
        grouped[key].append(decode(value))
    return dict(grouped)


class Tables:
    """Runs steps and shuffles on a cluster, over tables with one number of partitions."""

    def __init__(self, client: Client, partitions: int, progress: Progress) -> None:
        self.client, self.partitions, self._progress = client, partitions, progress

    def step(self, function: Callable[..., Any], *tables: Sequence[Any], **shared: Any) -> Table:
        """Start `function` on each partition."""
        return list(self.client.map(function, *tables, pure=False, retries=2, **shared))

    def split(self, table: Table, count: int) -> list[Table]:
        """Split the result of a step that returns tuples into a table for each member."""
        return [self.step(getitem, table, [place] * len(table)) for place in range(count)]

    def shuffle(self, *tables: Table) -> Table:
        """Combine tables into one in which the rows of each key share a partition.

        The shuffle is peer to peer, and spills to disk.
        """
        parts = [part for table in tables for part in table]
        with dask.config.set({"dataframe.convert-string": False}):
            frame = dask.dataframe.from_delayed(parts, meta=rows([]), verify_meta=False)
            moved = frame.shuffle("key", npartitions=self.partitions, ignore_index=True, shuffle_method="p2p")
            return list(self.client.compute(moved.to_delayed()))

    def gather(self, stage: str, table: Table) -> list[Any]:
        """Wait for small results, and fetch them."""
        self._progress(stage, 0, len(table))
        for done, _ in enumerate(as_completed(table, loop=self.client.loop), 1):
            self._progress(stage, done, len(table))
        return list(self.client.gather(table))
