"""Writing a draft's columns, in a process of their own: as changes to the parent's, or else whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from scholargraph import disk
from scholargraph.columns.change_log import ChangeLog
from scholargraph.columns.files import BASE_FILE, FEWEST_TRIPLES, Job
from scholargraph.columns.statistics import read_statistics
from scholargraph.processes import Process
from scholargraph.store.draft import Draft

# Each update writes all the changes since the base again, and each query on a changed predicate reads them.
_SHARE_OF_CHANGES, _MOST_CHANGES = 0.05, 2_000_000


@contextmanager
def writing_columns(
    folder: Path, draft: Draft, parent: Path | None, triples: int, *, only_adds: bool = False
) -> Iterator[None]:
    """Write the columns of the generation in this folder while the body runs. The draft must be drained.

    `triples` counts the asserted ones, so the store has at least as many. `only_adds` says that the draft has
    only added triples, none of which the parent has.
    """
    if job := _job(folder, draft, parent, triples, only_adds):
        process = Process("scholargraph.columns.writer", "serve_jobs")
        try:
            process.send(job)
            yield
            if failure := process.receive():
                raise OSError(failure)
        finally:
            process.stop()
    else:
        yield
    shutil.rmtree(draft.log.folder)


def _job(folder: Path, draft: Draft, parent: Path | None, triples: int, only_adds: bool) -> Job | None:
    log = draft.log
    if parent and (before := read_statistics(parent)):
        most = min(_SHARE_OF_CHANGES * before.base_rows, _MOST_CHANGES)
        if before.changes + draft.changed <= most:
            disk.link_or_copy(parent / BASE_FILE, folder / BASE_FILE)
            return Job(folder, log.files, log.longest_line, log.folder, parent)
        if only_adds:
            return Job(folder, log.files, log.longest_line, log.folder, extends=parent)
    if triples <= FEWEST_TRIPLES and next(islice(draft.store, FEWEST_TRIPLES, None), None) is None:
        return None
    if parent:
        log = ChangeLog(log.folder)
        log.add_all(draft.store)
    return Job(folder, log.files, log.longest_line, log.folder)
