"""The generation that a server answers from."""

import os
import weakref
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pyoxigraph import Store

from scholargraph.errors import StoreError
from scholargraph.invented import is_invented
from scholargraph.loaders import registry
from scholargraph.loaders.source import Attribution
from scholargraph.notices import warn
from scholargraph.queries.header import Parameter
from scholargraph.snapshots.identifiers import identify
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.version import VERSION

if TYPE_CHECKING:
    from scholargraph.reasoning.reasoner import Reasoner


class Served:
    """A generation, held for as long as any request refers to this."""

    def __init__(self, folder: StoreFolder, generation: Generation) -> None:
        self._folder, self.generation = folder, generation
        self.base = generation.manifest.base_iri
        self.base_path = urlsplit(self.base).path
        self.damage: str | None = None
        """What is wrong with it, or with the store around it."""
        self.is_unusable = False
        """Whether the damage is in the graph itself, so that no answer from it can be trusted."""
        weakref.finalize(self, generation.close)

    @property
    def store(self) -> Store:
        """Its triples, for bounded look-ups only. Queries go to the workers."""
        return self.generation.open_store()

    @cached_property
    def is_invented(self) -> bool:
        """Whether its records are marked as invented. An error page asks too, so damage must not raise."""
        if not self.generation.manifest.totals.get("own_triples"):
            return False
        try:
            return is_invented(self.store)
        except (StoreError, OSError, RuntimeError):
            return False

    @property
    def credits(self) -> list[Attribution]:
        """The sources to credit for its records. Invented records only borrow their formats."""
        return [] if self.is_invented else registry.credited(self.generation.manifest.sources)

    def snapshot(self) -> Snapshot:
        """Open it with its index, for part of one request.

        A snapshot that stayed open would hold up the log.
        """
        return Snapshot(self._folder, self.generation)

    def identify(self, given: str, parameter: Parameter) -> str:
        """Return the IRI that a query's parameter names."""
        with self.snapshot() as snapshot:
            return identify(snapshot, given, parameter)

    @cached_property
    def reasoner(self) -> "Reasoner | None":
        """Its axioms as rules, which explain its inferences; or None if reasoning is off."""
        from scholargraph.snapshots.axioms import stored_reasoner

        with self.snapshot() as snapshot:
            index, archive = snapshot.with_archive()
            return stored_reasoner(archive, index)

    def tag(self, *parts: object) -> str:
        """Make the ETag of an answer from this generation."""
        identity = repr((VERSION, self.generation.identity, parts))
        return f'W/"{blake2b(identity.encode(errors="backslashreplace"), digest_size=16).hexdigest()}"'


class Follower:
    """Follows a store from one generation to the next."""

    def __init__(self, folder: StoreFolder) -> None:
        self._folder = folder
        self._pointer = str(folder.path / "CURRENT")
        self._seen = (0, 0)
        self._licensed: set[str] = set()
        self._follow(folder.open_current())

    def _follow(self, generation: Generation) -> None:
        """Serve a generation from now on, and say so if it is the first with some licensed data."""
        self._served = Served(self._folder, generation)
        licensed = {one.name for one in registry.credited(generation.manifest.sources) if one.is_licensed}
        if new := sorted(licensed - self._licensed):
            warn(
                f"This store holds licensed data from {' and '.join(new)}. Check that your licence lets you "
                "share it with whoever can reach this server."
            )
        self._licensed |= licensed

    def newest(self) -> Served:
        """Return the newest generation; or the last good one, if the newest cannot be opened."""
        try:
            found = os.stat(self._pointer)
            if (seen := (found.st_ino, found.st_mtime_ns)) != self._seen:
                self._follow(self._folder.open_current())
                self._seen = seen
        except (OSError, StoreError):
            pass
        return self._served

    def advance_to(self, number: int) -> None:
        """Move on to a generation that the index has reached, although CURRENT may not name it yet."""
        if self.newest().generation.manifest.number < number:
            self._follow(self._folder.open_current(at_least=number))
