"""A reader's view of a store, in which the graph, the search files and the index agree.

A generation never changes, but a writer changes the index in place. So a snapshot reads the index in
one transaction, and only if that shows the index at its own generation. If a writer has got there
first it raises `Superseded`, and the reader starts again with the newer generation.
"""

from __future__ import annotations

from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Self

from scholargraph.errors import DamagedError, OutdatedError

if TYPE_CHECKING:
    from pyoxigraph import Store

    from scholargraph.archive.records import Archive
    from scholargraph.index.index import Index
    from scholargraph.index.lookup import Lookup
    from scholargraph.store.folder import StoreFolder
    from scholargraph.store.generation import Generation


class Superseded(Exception):
    """The index has moved on to a later generation, before the snapshot first read it."""

    def __init__(self, generation: int) -> None:
        self.generation = generation


class Snapshot:
    """One generation and its index.

    Each part is imported and opened when first used, as a query needs none.
    """

    def __init__(self, folder: StoreFolder, generation: Generation) -> None:
        self.folder, self.generation, self.manifest = folder, generation, generation.manifest
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    @property
    def store(self) -> Store:
        return self.generation.open_store()

    @cached_property
    def index(self) -> Index:
        """The index as it was when the generation was published."""
        from scholargraph.index.index import Index

        index = self._opened.enter_context(closing(Index(self.folder.index_of(self.manifest))))
        if index.generation > self.manifest.number:
            raise Superseded(index.generation)
        if index.generation < self.manifest.number:
            raise DamagedError(f"The index {index.path} is older than the graph")
        return index

    @cached_property
    def lookup(self) -> Lookup:
        from scholargraph.index.lookup import Lookup

        return Lookup(self.index, self.manifest.base_iri)

    def with_archive(self) -> tuple[Index, Archive]:
        """Open the index and the archive. Raises OutdatedError unless they would give this graph today."""
        from scholargraph.archive.records import Archive
        from scholargraph.snapshots.outdated import why_outdated

        archive = self._opened.enter_context(closing(Archive(self.folder.archive_path)))
        if reason := why_outdated(self.folder, self.manifest, archive):
            raise OutdatedError(reason)
        return self.index, archive
