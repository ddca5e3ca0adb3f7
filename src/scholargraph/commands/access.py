"""Reading and changing a store that may prove to be damaged, with a repair where one is possible.

It imports the rest only when that is needed, so that a query does not pay for the loaders.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from scholargraph.errors import DamagedArchiveError, DamagedError, ScholarGraphError
from scholargraph.notices import warn
from scholargraph.snapshots.snapshot import Snapshot, Superseded

if TYPE_CHECKING:
    from scholargraph.progress import Progress
    from scholargraph.store.folder import StoreFolder
    from scholargraph.store.generation import Generation
    from scholargraph.transform.report import LoadReport
    from scholargraph.update.transaction import Update

T = TypeVar("T")


class StoreAccess:
    """The ways in which a command gets at a store."""

    def __init__(self, folder: StoreFolder, progress: Progress, workers: int | None) -> None:
        self._folder, self._progress, self._workers = folder, progress, workers

    def change(self, change: Callable[[Update], None], **options: Any) -> LoadReport:
        """Make a change and publish it. The options are those of `change_store`."""
        from scholargraph.update.transaction import change_store

        return change_store(self._folder, change, progress=self._progress, workers=self._workers, **options)

    def amend(self, change: Callable[[Update], None], **options: Any) -> LoadReport:
        """Make a change that looks identifiers up, and so needs a graph that is whole and current."""
        return self._repairing(lambda: self.change(change, looks_up=True, **options))

    def read(self, read: Callable[[Snapshot], T]) -> T:
        """Read a snapshot of the store; or, if that cannot be made whole, what is left of the last."""
        opened, answer = self._open_and_read(read)
        with opened:
            return answer

    def stream(self, read: Callable[[Snapshot], Iterator[T]]) -> Iterator[T]:
        """Read items from one snapshot as they are asked for. Only damage before the first is repaired."""

        def begin(snapshot: Snapshot) -> Iterator[T]:
            items = read(snapshot)
            return chain(list(islice(items, 1)), items)

        opened, items = self._open_and_read(begin)
        with opened:
            yield from items

    def _open_and_read(self, read: Callable[[Snapshot], T]) -> tuple[ExitStack, T]:
        """Read a snapshot, and return what keeps it open with the answer."""

        def attempt(generation: Generation) -> tuple[ExitStack, T]:
            with ExitStack() as opened:
                opened.enter_context(generation)
                snapshot = opened.enter_context(Snapshot(self._folder, generation))
                opened.enter_context(self._diagnosed(generation))
                answer = read(snapshot)
                return opened.pop_all(), answer

        def attempt_newest() -> tuple[ExitStack, T]:
            least = 0
            while True:
                try:
                    return attempt(self._folder.open_current(at_least=least))
                except Superseded as superseded:
                    least = superseded.generation

        try:
            return self._repairing(attempt_newest)
        except DamagedArchiveError as damage:
            with suppress(DamagedError, DamagedArchiveError, Superseded):
                found = attempt(self._folder.open_last_graph())
                warn(f"{damage.reason}, so the graph cannot be repaired. It was read as it is.")
                return found
            raise

    def without_graph(self, job: Callable[[], T]) -> T:
        """Run a job on the store that must not depend on its graph, and never repairs it unasked."""
        self._folder.require()
        with self._diagnosed(None):
            return job()

    def _repairing(self, attempt: Callable[[], T]) -> T:
        """Try once, and if the graph proves missing or damaged, again after making it from the archive."""
        self._folder.require()
        lineage = self._folder.lineage()
        try:
            return attempt()
        except DamagedError as damage:
            from scholargraph.update.repair import repair

            repair(self._folder, lineage, damage.reason, self._progress, self._workers)
        return attempt()

    @contextmanager
    def _diagnosed(self, generation: Generation | None) -> Iterator[None]:
        """Let an unexpected error come out as the damage that caused it, if there is any."""
        try:
            yield
        except (ScholarGraphError, Superseded):
            raise
        except Exception as error:
            from scholargraph.snapshots.diagnosis import explain_read_failure

            explain_read_failure(self._folder, generation.manifest if generation else None, error)
            raise
