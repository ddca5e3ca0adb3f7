"""A store's folder: which generation is current, who is reading which, and publishing the next.

Oxigraph cannot be read while another process writes to it. So a published generation never
changes: a writer makes the next one beside it, and renames a small file to point there.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from pyoxigraph import Store

from scholargraph.errors import DamagedError, StoreError
from scholargraph.model.format import check_format

_MANIFEST = "generation.json"
GRAPH_FOLDER, SEARCH_FILE = "graph", "search.sqlite"
_OURS = {"archive.sqlite", "generations", "indexes", "CURRENT", "CURRENT.new", "writer.lock"}


class Manifest(NamedTuple):
    number: int
    archive: str
    """The id of the archive that it was derived from, and the revision that it reflects."""
    revision: int
    index_file: str
    rules: str
    """A fingerprint of the code and settings that turn records into triples."""
    base_iri: str
    published: str
    tally: dict[str, int]
    unoptimized: int
    """Triples changed since the Oxigraph files were last compacted."""
    files: dict[str, int]
    """Oxigraph's files and the search index, with their sizes, by which damage is noticed."""
    reasoning: str = ""
    """A fingerprint of the rules that made its inferences; empty if it has none."""


def open_published(path: Path) -> Store:
    try:
        return Store.read_only(str(path))
    except (OSError, RuntimeError) as error:
        raise DamagedError(
            f"The graph in {path} is damaged ({error}). Run `scholargraph rebuild`."
        ) from error


class Generation:
    """A published generation, which no writer will delete until this is closed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.graph_path, self.search_path = path / GRAPH_FOLDER, path / SEARCH_FILE
        self._pin = (path / _MANIFEST).open("rb")
        try:
            _lock(self._pin, exclusive=False)
            self.manifest = Manifest(**json.loads(self._pin.read()))
            for name, size in self.manifest.files.items():
                if (path / name).stat().st_size != size:
                    raise ValueError(f"{name} has changed")
        except BaseException:
            self._pin.close()
            raise
        self.identity = f"{self.manifest.archive}/{self.manifest.number}/{self.manifest.published}"
        self.for_worker = (str(self.graph_path), self.identity)

    def open_store(self) -> Store:
        return open_published(self.graph_path)

    def close(self) -> None:
        self._pin.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class StoreFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive_path = path / "archive.sqlite"
        self.indexes = path / "indexes"
        self._generations = path / "generations"
        self._current = path / "CURRENT"

    def require(self) -> None:
        if not self.archive_path.is_file():
            raise StoreError(
                f"There is no store at {self.path}. Make one with `scholargraph load`, or pass --store."
            )
        check_format(self.archive_path)

    def current_name(self) -> str:
        try:
            name = self._current.read_bytes().strip()
        except (FileNotFoundError, NotADirectoryError):
            return ""
        return name.decode() if name.isdigit() else ""

    def open_current(self) -> Generation:
        while True:
            name = self.current_name()
            try:
                if not name:
                    raise FileNotFoundError("none has been published")
                return Generation(self._generations / name)
            except PermissionError as error:
                raise StoreError(
                    f"The store at {self.path} cannot be read. Check its permissions."
                ) from error
            except (OSError, ValueError, TypeError) as error:
                if name == self.current_name():  # else a writer replaced it just now
                    raise DamagedError(
                        f"The graph in {self.path} is missing or damaged ({error}). Run `scholargraph "
                        "rebuild`."
                    ) from error

    def generation_path(self, number: int) -> Path:
        return self._generations / f"{number:06}"

    def next_number(self) -> int:
        names = [
            *os.listdir(self._generations),
            *(path.stem for path in self.indexes.iterdir()),
            self.current_name(),
        ]
        return 1 + max((int(name) for name in names if name.isdigit()), default=0)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Make the folder if need be, and be its only writer. The lock dies with the process."""
        import filelock

        if self.path.exists() and not self.archive_path.exists():
            if not self.path.is_dir():
                raise StoreError(f"{self.path} is a file. Give --store a folder.")
            if any(
                name not in _OURS and not name.startswith(".") and name != "lost+found"
                for name in os.listdir(self.path)
            ):
                raise StoreError(
                    f"{self.path} holds other files and no store. Give --store a new or empty folder."
                )
            if self.current_name():
                raise StoreError(f"The archive {self.archive_path} is missing. Restore it from a backup.")
        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.path / "writer.lock")
        try:
            lock.acquire(timeout=0.2)
        except filelock.Timeout:
            raise StoreError(
                f"Another process is writing to {self.path}. Try again when it has finished."
            ) from None
        try:
            self._generations.mkdir(exist_ok=True)
            self.indexes.mkdir(exist_ok=True)
            yield
        finally:
            lock.release()

    def seal(self, manifest: Manifest) -> None:
        """Write the manifest, which marks the generation as whole."""
        path = self.generation_path(manifest.number)
        files = {
            file.relative_to(path).as_posix(): file.stat().st_size
            for file in (*(path / GRAPH_FOLDER).iterdir(), path / SEARCH_FILE)
            if file.suffix in (".sst", ".sqlite") or file.name.startswith(("MANIFEST", "CURRENT"))
        }
        _write_durably(path / _MANIFEST, json.dumps(manifest._replace(files=files)._asdict(), indent=1))
        _sync_folder(self._generations)

    def publish(self, number: int) -> None:
        _write_durably(self._current, self.generation_path(number).name + "\n")

    def collect(self) -> None:
        """Delete what is neither current nor being read, such as the debris of a killed writer."""
        current = self.current_name()
        needed = set()
        for path in list(self._generations.iterdir()):
            if path.name == current or not _discard(path):
                with suppress(OSError, ValueError, KeyError, TypeError):
                    needed.add(json.loads((path / _MANIFEST).read_bytes())["index_file"])
        for path in self.indexes.iterdir():
            if path.name.partition("-")[0] not in needed:
                with suppress(OSError):
                    path.unlink()
        self._current.with_suffix(".new").unlink(missing_ok=True)

    def size(self) -> int:
        """Bytes on disk. Generations share files by hard links, which count once."""
        sizes = {}
        for folder, _, names in os.walk(self.path):
            for name in names:
                with suppress(OSError):
                    found = os.stat(os.path.join(folder, name))
                    sizes[found.st_ino] = found.st_size
        return sum(sizes.values())


def _lock(file: IO[Any], *, exclusive: bool) -> None:
    # filelock has no shared lock. On Windows an open file is lock enough: it cannot be deleted.
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)


def _discard(generation: Path) -> bool:
    try:
        with (generation / _MANIFEST).open("rb") as pin:
            _lock(pin, exclusive=True)
            if sys.platform == "win32":
                pin.close()
            (generation / _MANIFEST).unlink()
            # Still locked, so a reader that was waiting finds the files gone and looks again.
            shutil.rmtree(generation, ignore_errors=True)
    except (FileNotFoundError, NotADirectoryError):
        shutil.rmtree(generation, ignore_errors=True)
    except OSError:
        return False
    return True


def _write_durably(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    _sync_folder(path.parent)


def _sync_folder(path: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
