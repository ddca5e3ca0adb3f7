"""Noticing damage under a running server, and having it repaired."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from scholargraph import processes
from scholargraph.errors import DamagedError, OutdatedError, StoreError
from scholargraph.notices import warn
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.served import Follower, Served
from scholargraph.server.workers.pool import Workers
from scholargraph.snapshots.diagnosis import explain_read_failure
from scholargraph.store.errors import is_corruption
from scholargraph.store.folder import StoreFolder
from scholargraph.store.manifest import glance_over
from scholargraph.store.verifier import PATIENCE, Verifier
from scholargraph.update.repair import repair

_LEAST_REST = 10  # seconds between two repairs that fail, or two diagnoses that find nothing
_REST = 20  # times as long as the last one took, if that is more


class Upkeep:
    """Watches a served store for damage, and has it rebuilt.

    It looks over the files every second, and reads them whole when a query is slow.
    """

    def __init__(self, folder: StoreFolder, follower: Follower, workers: Workers) -> None:
        self._folder, self._follower, self._workers = folder, follower, workers
        self._verifier, self._stopping = Verifier(), threading.Event()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._repairer: processes.Process | None = None
        self._failure: str | None = None
        """Why the last repair failed."""
        self._next_repair = self._next_diagnosis = 0.0

    def start(self) -> None:
        self._begin("watch", self._watch)

    async def stop(self) -> None:
        self._stopping.set()
        if self._repairer:
            self._repairer.kill()
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def state(self) -> str:
        """Return the store's state: "ok", "repairing", or "damaged" if a repair has failed."""
        await self._glance()
        if not self._follower.newest().damage:
            return "ok"
        return "damaged" if self._failure else "repairing"

    def refusal(self) -> Refusal:
        """Make the answer to a request that damage prevents. It names no path of this machine."""
        if self._failure:
            return Refusal(
                500, "The graph is damaged. Its operator should run `scholargraph check --repair`."
            )
        return Refusal(503, "The graph was damaged, and is being made again. Try later.", retry_after="10")

    def report(self, served: Served, reason: str, *, is_unusable: bool) -> None:
        """Take note of damage, and stop the queries that have met it, which would never end."""
        served.damage = served.damage or reason
        if is_unusable:
            served.is_unusable = True
            self._workers.abandon(served.generation.for_worker, self.refusal)
        self._repair_if_due()

    def suspect(self, served: Served) -> None:
        """Verify a generation in the background, because a query on it was slow or failed."""
        if not served.is_unusable:
            self._begin("verify", partial(self._verify, served))

    async def explain(self, error: Exception) -> Refusal | None:
        """Return the answer to a request that failed with this error; None if the store is not at fault."""
        served = self._follower.newest()
        if not isinstance(error, StoreError) and not served.damage:
            error = await self._diagnosed(served, error)
        if isinstance(error, OutdatedError):  # rebuilding would undo what another release has done
            return Refusal(500, "The store was changed by another release. Its operator should restart this.")
        if isinstance(error, DamagedError):
            cause = error.__cause__ or error
            self.report(served, error.reason, is_unusable=is_corruption(cause))
            self.suspect(served)
        elif isinstance(error, StoreError):
            return Refusal(500, "The store cannot be read. Its operator should run `scholargraph check`.")
        return self.refusal() if served.damage else None

    async def _diagnosed(self, served: Served, error: Exception) -> Exception:
        """Return the damage behind an error, or else the error.

        It rests between diagnoses, since a fault that is ours must not keep the disk busy.
        """
        started = time.monotonic()
        if started < self._next_diagnosis and not is_corruption(error):
            return error
        self._next_diagnosis = started + _LEAST_REST
        try:
            await asyncio.to_thread(explain_read_failure, self._folder, served.generation.manifest, error)
        except StoreError as damage:
            self._next_diagnosis = 0
            return damage
        self._next_diagnosis = _after_rest(started)
        return error

    def _begin(self, name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Start a task, unless one of that name is running."""
        if name not in self._tasks and not self._stopping.is_set():
            self._tasks[name] = asyncio.create_task(work())
            self._tasks[name].add_done_callback(lambda _: self._tasks.pop(name))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(PATIENCE)
            await self._glance()
            if self._workers.has_run_for(PATIENCE):
                self.suspect(self._follower.newest())

    async def _glance(self) -> None:
        served = self._follower.newest()
        if not served.is_unusable:
            own = partial(glance_over, served.generation.path, served.generation.manifest)
            if reason := await _damage_found_by(own):
                self.report(served, reason, is_unusable=True)
            elif not served.damage and (reason := await _damage_found_by(self._glance_over_store)):
                self.report(served, reason, is_unusable=False)
        self._repair_if_due()

    def _glance_over_store(self) -> None:
        with self._folder.open_current() as generation:
            self._folder.index_of(generation.manifest)

    async def _verify(self, served: Served) -> None:
        if reason := await _damage_found_by(
            partial(self._verifier.verify_if_due, served.generation, self._stopping)
        ):
            self.report(served, reason, is_unusable=True)

    def _repair_if_due(self) -> None:
        served = self._follower.newest()
        if not served.damage:
            self._failure, self._next_repair = None, 0
        elif time.monotonic() >= self._next_repair:
            self._begin("repair", partial(self._repair, served.damage))

    async def _repair(self, reason: str) -> None:
        """Rebuild the store in another process, so that the server stays responsive and can stop it."""
        started, failure = time.monotonic(), "The repair was killed, perhaps for want of memory."
        try:
            self._repairer = processes.Process(processes.__name__, "run_functions")
            request = (_repair_store, (self._folder.path, self._folder.lineage(), reason))
            _, failure = await asyncio.to_thread(self._repairer.call, request)
        except (OSError, processes.WorkerDied) as error:
            failure = str(error) or failure
        finally:
            if self._repairer:
                self._repairer.stop()
            self._repairer = None
        if failure and failure != self._failure:
            warn(failure)
        self._failure = failure
        self._next_repair = _after_rest(started) if failure else 0


def _after_rest(started: float) -> float:
    now = time.monotonic()
    return now + max(_LEAST_REST, _REST * (now - started))


async def _damage_found_by(check: Callable[[], None]) -> str | None:
    with suppress(OSError, RuntimeError):  # the second if Python is ending, and starts no more threads
        try:
            await asyncio.to_thread(check)
        except StoreError as error:
            return error.reason if isinstance(error, DamagedError) else None
    return None


def _repair_store(request: tuple[Path, str, str]) -> str:
    """Rebuild the store, and return why that failed, or nothing."""
    path, failed, reason = request
    try:
        repair(StoreFolder(path), failed, reason, lambda *progress: None, None)
    except StoreError as error:
        return str(error)
    return ""
