"""A store's folder: which generation is current, who may write, and what may be deleted.

Oxigraph cannot be read while another process writes to it. So a published generation never
changes: a writer makes the next one beside it, and renames a small file to point there.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scholargraph import disk
from scholargraph.archive.format import check_format
from scholargraph.columns.files import COLUMN_FILES, WHILE_WRITTEN
from scholargraph.errors import BusyError, DamagedArchiveError, DamagedError, StoreError, UsageError
from scholargraph.search.files import SEARCH_FILES
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import DERIVED_FOLDER, GRAPH_FOLDER, MANIFEST_FILE, Manifest, read_manifest

PATIENCE = 0.2
"""The seconds for which a writer waits for another."""

# Nothing is ever deleted unless it has one of these names.
_GENERATION = re.compile(r"[0-9]{6,}")
_IN_GENERATION = {
    GRAPH_FOLDER,
    DERIVED_FOLDER,
    *SEARCH_FILES,
    *COLUMN_FILES,
    *WHILE_WRITTEN,
    MANIFEST_FILE,
    "generation.new",
}
_INDEX = re.compile(r"([0-9]{6,})\.sqlite(-wal|-shm|-journal)?")
# What a first load or a backup leaves, if it is killed before the archive has its name.
_DEBRIS = re.compile(r"writer\.lock|archive\.(new|partial)(-wal|-shm|-journal)?")
_OWN_NAME = re.compile(
    r"archive\.sqlite(-wal|-shm|-journal)?|CURRENT|generations|indexes|(writer|repair)\.lock|superseded-[0-9]+"
)


class StoreFolder:
    """The folder of one store, which need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive_path = path / "archive.sqlite"
        self.indexes = path / "indexes"
        self.repair_lock = path / "repair.lock"
        self._generations = path / "generations"
        self._current = path / "CURRENT"
        self._writer_lock = path / "writer.lock"

    def require(self) -> None:
        """Refuse a folder that is no store, or is one of a later format. A graph alone can be read."""
        if self.archive_path.is_file():
            check_format(self.archive_path)
        elif not self._sealed():
            raise StoreError(
                f"There is no store at {self.path}. Make one with `scholargraph load`, or pass --store."
            )

    def owns(self, path: str | Path) -> bool:
        """Whether a path leads to one of the store's own files, or into one of its own folders."""
        real, root = Path(os.path.realpath(path)), os.path.realpath(self.path)
        inside = real.relative_to(root).parts if real.is_relative_to(root) else ()
        return bool(inside and _OWN_NAME.fullmatch(inside[0]))

    def refuse_as_output(self, path: Path) -> None:
        """Raise UsageError if writing to `path` would touch the store's own files."""
        if self.owns(path):
            raise UsageError(f"{path} is part of the store itself. Write somewhere else.")

    def current_name(self) -> str:
        """Return the folder name of the current generation, or "" if CURRENT names none."""
        try:
            name = disk.patiently(self._current.read_bytes).strip()
        except (FileNotFoundError, NotADirectoryError):
            return ""
        return name.decode() if name.isdigit() else ""

    def open_current(self, at_least: int = 0) -> Generation:
        """Open the current generation; or the one numbered `at_least`, if that is yet to be named current."""
        while True:
            name = ""
            try:
                if not (name := self.current_name()):
                    raise DamagedError(f"The store at {self.path} has no graph yet")
                return Generation(self.generation_path(max(int(name), at_least)))
            except PermissionError as error:
                raise StoreError(
                    f"The store at {self.path} cannot be read. Check its permissions."
                ) from error
            except DamagedError:
                if name == self.current_name():  # else a writer replaced it just now
                    raise
            except (FileNotFoundError, NotADirectoryError, ValueError, TypeError) as error:
                if name == self.current_name():
                    raise DamagedError(f"The graph in {self.path} is missing or damaged ({error})") from error

    def current_manifest(self) -> Manifest:
        """Read the current generation's manifest, whatever the state of its other files."""
        try:
            return read_manifest((self._generations / self.current_name() / MANIFEST_FILE).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError) as error:
            raise DamagedError(f"The graph in {self.path} is missing or damaged ({error})") from error

    def lineage(self) -> str:
        """Return a name that all generations since the last rebuild share, as they share any damage."""
        with suppress(DamagedError):
            return self.current_manifest().index_file
        return ""

    def last_manifest(self) -> Manifest | None:
        """Read the current generation's manifest, or the newest readable one if CURRENT leads nowhere."""
        with suppress(DamagedError):
            return self.current_manifest()
        for path in sorted(self._sealed(), key=lambda path: -int(path.name)):
            with suppress(FileNotFoundError, ValueError, TypeError):
                return read_manifest((path / MANIFEST_FILE).read_bytes())
        return None

    def open_last_graph(self) -> Generation:
        """Open the last generation, so long as its triples can be read, for when it cannot be made again."""
        if (manifest := self.last_manifest()) is None:
            raise DamagedError(f"The store at {self.path} has no graph")
        return Generation(self.generation_path(manifest.number), needs_all=False)

    def index_of(self, manifest: Manifest) -> Path:
        """Return the path of a generation's index. Raises DamagedError if there is no such file."""
        path = self.indexes / manifest.index_file
        if not path.exists():
            raise DamagedError(f"The index {path} is missing")
        return path

    def is_unbuilt(self) -> bool:
        """Whether it has never had a graph, as a backup has not."""
        return not self._current.exists() and not self._sealed()

    def generation_path(self, number: int) -> Path:
        return self._generations / f"{number:06}"

    def next_number(self) -> int:
        """Return a generation number above any that a folder, an index or CURRENT has."""
        names = [
            *os.listdir(self._generations),
            *(path.stem for path in self.indexes.iterdir()),
            self.current_name(),
        ]
        return 1 + max((int(name) for name in names if _GENERATION.fullmatch(name)), default=0)

    def is_vacant(self) -> bool:
        """Whether it is missing, or is a folder that holds nothing of anybody's."""
        if not self.path.is_dir():
            return not self.path.exists()
        return all(map(self._is_negligible, os.listdir(self.path)))

    def _is_negligible(self, name: str) -> bool:
        path = self.path / name
        if path in (self._generations, self.indexes):
            return path.is_dir() and not os.listdir(path)
        return bool(_DEBRIS.fullmatch(name)) or name.startswith(".") or name == "lost+found"

    @contextmanager
    def writing(self, *, patience: float = PATIENCE, keep_lock_file: bool = True) -> Iterator[None]:
        """Be the folder's only writer. The lock dies with the process.

        A folder that has no archive afterwards is left as it was found, or not at all.
        """
        import filelock

        if not self.archive_path.exists() and not self.is_vacant():
            self._refuse_occupied()
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._writer_lock)
        try:
            lock.acquire(timeout=patience)
        except filelock.Timeout:
            raise BusyError(
                f"Another process is writing to {self.path}. Try again when it has finished."
            ) from None
        try:
            yield
        finally:
            is_store = self.archive_path.exists()
            if not (is_store and keep_lock_file):
                with suppress(OSError):
                    self._writer_lock.unlink()
            lock.release()
            if not is_store:
                for folder in made:
                    with suppress(OSError):
                        folder.rmdir()

    def _refuse_occupied(self) -> None:
        if not self.path.is_dir():
            raise StoreError(f"{self.path} is a file. Give --store a folder.")
        if self._sealed():
            raise DamagedArchiveError(f"The archive {self.archive_path} is missing")
        if not self.archive_path.exists():  # else another process has just made the store
            raise StoreError(
                f"{self.path} holds other files and no store. Give --store a new or empty folder."
            )

    def delete_unpublished(self) -> None:
        """Take back `make_subfolders`, and whatever a first load that came to nothing has put in them."""
        for folder in (self._generations, self.indexes):
            shutil.rmtree(folder, ignore_errors=True)

    def make_subfolders(self) -> None:
        self._generations.mkdir(exist_ok=True)
        self.indexes.mkdir(exist_ok=True)

    def publish(self, number: int) -> None:
        """Make a finished generation the current one."""
        disk.write_durably(self._current, self.generation_path(number).name + "\n")

    def set_aside(self, number: int) -> "StoreFolder":
        """Keep a generation for good, in a folder of its own that can be queried and exported."""
        source = self.generation_path(number)
        kept = StoreFolder(self.path / f"superseded-{source.name}")
        if not kept.current_name():
            shutil.rmtree(kept.generation_path(number), ignore_errors=True)
            shutil.copytree(
                source,
                kept.generation_path(number),
                copy_function=lambda old, new: disk.link_or_copy(Path(old), Path(new)),
            )
            kept.publish(number)
        return kept

    def collect(self) -> None:
        """Delete what is neither current nor being read, such as the debris of a killed writer.

        While CURRENT leads nowhere, any finished generation may be the last good copy, and stays.
        """
        current, sealed = self._generations / self.current_name(), self._sealed()
        kept = [current] if current in sealed else sealed
        for path in self._generation_folders():
            if path not in kept and not _discard(path):
                kept.append(path)
        needed = set()
        for path in kept:
            with suppress(OSError, ValueError, TypeError):
                needed.add(read_manifest((path / MANIFEST_FILE).read_bytes()).index_file)
        for path in self.indexes.iterdir():
            if (found := _INDEX.fullmatch(path.name)) and f"{found[1]}.sqlite" not in needed:
                with suppress(OSError):
                    path.unlink()
        self._current.with_suffix(".new").unlink(missing_ok=True)

    def _generation_folders(self) -> list[Path]:
        found = []
        for name in os.listdir(self._generations) if self._generations.is_dir() else ():
            with suppress(OSError):
                held = {one for one in os.listdir(self._generations / name) if not one.startswith(".")}
                if _GENERATION.fullmatch(name) and held <= _IN_GENERATION:
                    found.append(self._generations / name)
        return found

    def _sealed(self) -> list[Path]:
        """List the folders of the finished generations, which are those with a manifest."""
        return [path for path in self._generation_folders() if (path / MANIFEST_FILE).exists()]

    def size(self) -> int:
        """Count the bytes on disk. Generations share files by hard links, which count once."""
        sizes = {}
        for folder, _, names in os.walk(self.path):
            for name in names:
                with suppress(OSError):
                    found = os.stat(os.path.join(folder, name))
                    sizes[found.st_ino] = found.st_size
        return sum(sizes.values())


def _discard(generation: Path) -> bool:
    """Delete a generation unless it is being read. Returns whether it has gone."""
    try:
        with (generation / MANIFEST_FILE).open("rb") as pin:
            disk.lock(pin, exclusive=True)
            if sys.platform == "win32":
                pin.close()
            (generation / MANIFEST_FILE).unlink()
            # Still locked, so a reader that was waiting finds the files gone and looks again.
            shutil.rmtree(generation, ignore_errors=True)
    except FileNotFoundError:
        shutil.rmtree(generation, ignore_errors=True)
    except OSError:
        return False
    return True
