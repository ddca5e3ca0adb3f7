"""The Oxigraph store of the next generation, while it is being written."""

import re
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from pyoxigraph import DefaultGraph, Quad, RdfFormat, Store, parse

from scholargraph import disk
from scholargraph.columns.change_log import ChangeLog, as_stored
from scholargraph.columns.files import LOG_FOLDER
from scholargraph.machine import give_way
from scholargraph.rdf.terms import split_lines
from scholargraph.store.manifest import NEVER_READ, is_shared

# One call to bulk_load holds all its triples in memory, and uses one core well.
_CHUNK_LINES = 50_000
_CHUNK_BYTES = 1 << 21
_THREADS = 2
_BLANK = re.compile(rb"^_:| _:", re.MULTILINE)
# Fewer go through the log: a bulk load would make a set of files just for them.
_FEW_LINES = 2000
# Beyond this, the derived graph is made afresh.
_MOST_IN_JOURNAL = 1_000_000


class Draft:
    """A store that takes N-Quads to add and N-Triples to remove.

    Between two calls to `apply_removals`, no line may be both added and removed.
    """

    def __init__(self, path: Path, parent: Path | None, *, journalled: bool) -> None:
        self.path = path
        (log_folder := path.with_name(LOG_FOLDER)).mkdir(parents=True)
        self.log = ChangeLog(log_folder)
        """What the columns are written from. Whoever finishes the draft deletes its folder."""
        if parent:
            _clone(parent, path)
        self._store: Store | None = Store(path)
        # Left alone, RocksDB compacts the same data again after every few chunks.
        give_way("rocksdb:low")
        self._threads = ThreadPoolExecutor(_THREADS)
        self._loading: deque[Future[None]] = deque()
        self._additions: list[bytes] = []
        self._addition_lines = 0
        self._removals: list[str] = []
        self.changed = 0
        self.journal: list[str] | None = [] if journalled else None
        """The lines by which it may differ from the parent's; None if unwanted or too many."""

    @property
    def store(self) -> Store:
        assert self._store is not None
        return self._store

    def add(self, lines: bytes, count: int) -> None:
        """Add some N-Quads, of which there are `count`."""
        self._additions.append(lines)
        self._note(lambda: split_lines(lines))
        self._addition_lines += count
        self.changed += count
        if self._addition_lines >= _CHUNK_LINES:
            self._load()

    def remove(self, lines: list[str]) -> None:
        self._removals += lines
        self._note(lambda: lines)
        self.changed += len(lines)
        if len(self._removals) >= _CHUNK_LINES:
            self.apply_removals()

    def add_file(self, path: Path) -> int:
        """Add the N-Quads of a file, keeping their blank nodes' labels, and return how many it has."""
        total = 0
        with path.open("rb") as file:
            while lines := file.read(_CHUNK_BYTES) + file.readline():
                total += (count := lines.count(b"\n"))
                if b"_:" in lines and _BLANK.search(lines):
                    self.add_quads(list(parse(lines, RdfFormat.N_QUADS, lenient=True)))
                else:
                    self.add(lines, count)
        return total

    def add_quads(self, quads: list[Quad]) -> None:
        """Add quads now, keeping their blank nodes' labels, which loading text would change."""
        if len(quads) < _FEW_LINES:
            self.store.extend(quads)
        else:
            self.store.bulk_extend(quads)
        self.log.add(as_stored(quads))
        self.changed += len(quads)
        self._note(lambda: [f"{quad} .\n" for quad in quads])

    def remove_quads(self, quads: list[Quad]) -> None:
        """Remove quads now, one by one, since DELETE DATA cannot name a blank node."""
        self.drain()
        for quad in quads:
            self.store.remove(quad)
        self.log.remove(as_stored(quads))
        self.changed += len(quads)
        self._note(lambda: [f"{quad} .\n" for quad in quads])
        for graph in {quad.graph_name for quad in quads} - {DefaultGraph()}:
            if next(self.store.quads_for_pattern(None, None, None, graph), None) is None:
                self.store.remove_graph(graph)

    def apply_removals(self) -> None:
        """Carry out the removals so far, after the additions so far."""
        if self._removals:
            self.drain()
            lines = "".join(self._removals)
            self.store.update(f"DELETE DATA {{\n{lines}}}")
            self.log.remove(lines.encode())
            self._removals = []

    def drain(self) -> None:
        """Wait until the store has every addition."""
        self._load()
        while self._loading:
            self._loading.popleft().result()

    @contextmanager
    def finishing(self, *, optimize: bool) -> Iterator[None]:
        """Make the store whole on disk. That leaves a core idle, which the body can use."""
        self.apply_removals()
        self.drain()
        finishing = self._threads.submit(self._flush, optimize)
        yield
        finishing.result()
        self.close()

    def _note(self, lines: Callable[[], list[str]]) -> None:
        if self.journal is not None:
            self.journal += lines()
            if len(self.journal) > _MOST_IN_JOURNAL:
                self.journal = None

    def _flush(self, optimize: bool) -> None:
        # A log that is left unflushed has to be replayed by every reader that opens the store.
        self.store.flush()
        if optimize:
            self.store.optimize()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._loading.clear()
        self._store = None  # pyoxigraph closes a store when the last reference goes

    def _load(self) -> None:
        if self._addition_lines:
            while len(self._loading) > _THREADS:
                self._loading.popleft().result()
            lines = b"".join(self._additions)
            self._loading.append(self._threads.submit(self._insert, lines, self._addition_lines))
            self.log.add(lines)
        self._additions, self._addition_lines = [], 0

    def _insert(self, lines: bytes, count: int) -> None:
        if count < _FEW_LINES:
            self.store.load(lines, RdfFormat.N_QUADS)
        else:
            # Every IRI was checked when it was made; checking again is a fifth of the store's work.
            self.store.bulk_load(lines, RdfFormat.N_QUADS, lenient=True)


def _clone(parent: Path, path: Path) -> None:
    """Copy a closed store. Its tables are shared by hard links, so that costs next to nothing."""
    path.mkdir()
    for file in parent.iterdir():
        if is_shared(file.name):
            disk.link_or_copy(file, path / file.name)
        elif not file.name.startswith((*NEVER_READ, ".")):
            shutil.copyfile(file, path / file.name)
