"""The generation that a server answers from."""

import os
import weakref
from functools import cached_property
from hashlib import blake2b
from urllib.parse import urlsplit

from pyoxigraph import Store

from scholargraph.errors import StoreError
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation
from scholargraph.version import VERSION


class Served:
    """A generation, held for as long as any request refers to this."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.base = generation.manifest.base_iri
        self.base_path = urlsplit(self.base).path
        self.damage: str | None = None
        """What is wrong with it, or with the store around it."""
        self.is_unusable = False
        """Whether the damage is in the graph itself, so that no answer from it can be trusted."""
        weakref.finalize(self, generation.close)

    @cached_property
    def store(self) -> Store:
        """For bounded look-ups only. Queries go to the workers."""
        return self.generation.open_store()

    def tag(self, *parts: object) -> str:
        identity = repr((VERSION, self.generation.identity, parts))
        return f'W/"{blake2b(identity.encode(errors="backslashreplace"), digest_size=16).hexdigest()}"'


class Follower:
    """Follows a store from one generation to the next."""

    def __init__(self, folder: StoreFolder) -> None:
        self._folder = folder
        self._pointer = str(folder.path / "CURRENT")
        self._seen = (0, 0)
        self._served = Served(folder.open_current())

    def newest(self) -> Served:
        """The newest generation; or the last good one, if the newest cannot be opened."""
        try:
            found = os.stat(self._pointer)
            if (seen := (found.st_ino, found.st_mtime_ns)) != self._seen:
                self._served, self._seen = Served(self._folder.open_current()), seen
        except (OSError, StoreError):
            pass
        return self._served
