"""A published generation, as a reader holds it."""

import threading
from pathlib import Path
from typing import Self

from pyoxigraph import Store

from scholargraph import disk
from scholargraph.errors import DamagedError
from scholargraph.store.manifest import (
    GRAPH_FOLDER,
    MANIFEST_FILE,
    derived_folder,
    glance_over,
    only_triples,
    read_manifest,
    verify_files,
)


def open_published(path: Path) -> Store:
    """Open a generation's Oxigraph store for reading. Raises DamagedError if it is damaged."""
    try:
        return Store.read_only(str(path))
    except RuntimeError as error:
        raise DamagedError(f"The graph in {path} is damaged ({error})") from error


class Generation:
    """A published generation, which no writer will delete until this is closed."""

    def __init__(self, path: Path, *, needs_all: bool = True) -> None:
        self.path = path
        self.graph_path = path / GRAPH_FOLDER
        self._store: Store | None = None
        self._derived: Store | None = None
        self._pin = (path / MANIFEST_FILE).open("rb")
        try:
            disk.lock(self._pin, exclusive=False)
            self.manifest = read_manifest(self._pin.read())
            if not needs_all:
                self.manifest = only_triples(self.manifest)
            glance_over(path, self.manifest)
        except BaseException:
            self._pin.close()
            raise
        self.identity = f"{self.manifest.archive}/{self.manifest.number}/{self.manifest.published}"
        self.for_worker = (str(self.graph_path), self.identity)

    def open_store(self) -> Store:
        """Open its triples for bounded look-ups, unless they are open. Queries belong in a worker."""
        if self._store is None:
            self._store = open_published(self.graph_path)
        return self._store

    def open_derived(self) -> Store:
        """Open its triples together with the graphs of any inferences and profiles, for bounded look-ups."""
        if self._derived is None:
            folder = derived_folder(self.path)
            self._derived = (
                self.open_store() if folder == self.path else open_published(folder / GRAPH_FOLDER)
            )
        return self._derived

    def verify(self, stop: threading.Event | None = None) -> None:
        """Read every file, and raise DamagedError for one that does not match its checksum.

        Whatever runs SPARQL in this process must call it first: Oxigraph never finishes an
        aggregate, a sort or a join once it has met a damaged block.
        """
        verify_files(self.path, self.manifest, self.manifest.checksums, stop)

    def read_triples(self, stop: threading.Event | None = None) -> None:
        """Look for damage by reading every triple, for a generation with no checksums.

        It is slower than `verify`, and covers only some of the files.
        """
        try:
            for count, _ in enumerate(self.open_store()):
                if stop and not count % 1000 and stop.is_set():
                    return
        except RuntimeError as error:
            raise DamagedError(f"The graph in {self.path} is damaged ({error})") from error

    def close(self) -> None:
        self._store = self._derived = None
        self._pin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
