"""A file or folder on any of fsspec's file systems."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import fsspec
from fsspec.implementations.local import LocalFileSystem

from scholargraph.errors import UsageError
from scholargraph.keywords import StrPath


class Place(NamedTuple):
    """A path, with the file system that it is on."""

    system: Any
    path: str

    @classmethod
    def of(cls, given: StrPath) -> "Place":
        try:
            return cls(*fsspec.core.url_to_fs(os.fspath(given)))
        except (ImportError, ValueError) as error:
            raise UsageError(f"That kind of address cannot be opened ({error}).") from error

    def __truediv__(self, name: str) -> "Place":
        return Place(self.system, f"{self.path.rstrip('/')}/{name}")

    @property
    def is_local(self) -> bool:
        return isinstance(self.system, LocalFileSystem)

    @property
    def name(self) -> str:
        """The address to show in messages and findings, without any password or signature."""
        if self.is_local:
            return self.path
        scheme, _, rest = self.system.unstrip_protocol(self.path).partition("://")
        host, slash, path = rest.partition("?")[0].partition("/")
        return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"

    def exists(self) -> bool:
        self.system.invalidate_cache()  # other machines write here
        return bool(self.system.exists(self.path))

    @contextmanager
    def replacing(self, work: "Place") -> Iterator[IO[bytes]]:
        """Open a file that appears whole or not at all, since a task can be killed, or run twice."""
        is_atomic = "s3" in self.system.protocol
        draft = self if is_atomic else work / uuid.uuid4().hex
        with self.system.open(draft.path, "wb") as file:
            yield file
        if not is_atomic:
            self.system.mv(draft.path, self.path)
