"""The server's query workers: a bounded queue in front of processes that can be killed."""

import asyncio
import contextlib
import pickle
import tempfile
from collections.abc import Awaitable, Callable
from typing import IO, NamedTuple

from scholargraph import processes
from scholargraph.server.options import MEGABYTE, Options
from scholargraph.server.refusal import Refusal
from scholargraph.store import query_worker
from scholargraph.store.query_worker import Request

# Most queries are over long before this, and never pay for watching their client.
_WATCH_AFTER = 0.05
_CLIENT_GONE = 499


class Answer(NamedTuple):
    outcome: str
    body: bytes
    file: IO[bytes] | None = None
    """In place of the body, when that is large. Whoever takes the answer closes it."""


class _Worker:
    """One place in the pool. Its process starts when needed, and again after it is killed."""

    def __init__(self) -> None:
        self.process: asyncio.subprocess.Process | None = None

    async def start(self) -> asyncio.subprocess.Process:
        if self.process is None or self.process.returncode is not None:
            self.process = await asyncio.create_subprocess_exec(
                *processes.command(query_worker.__name__, "serve_queries"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,
                limit=MEGABYTE,
            )
        return self.process

    async def stop(self) -> int | None:
        process, self.process = self.process, None
        if process is None:
            return None
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        assert process.stdin
        assert process.stdout
        process.stdin.close()
        await process.stdout.read()  # to its end, which closes the other pipe
        return await process.wait()


class Workers:
    def __init__(self, options: Options) -> None:
        self._options = options
        # More than the cores, so that a few slow queries do not hold up the quick ones.
        self._all = [_Worker() for _ in range(options.workers or min(processes.usable_cores() + 2, 16))]
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self._admitted = 0

    async def start(self) -> None:
        for worker in self._all:
            await worker.start()
            self._idle.put_nowait(worker)

    async def stop(self) -> None:
        for worker in self._all:
            await worker.stop()

    async def run(self, request: Request, client_gone: Callable[[], Awaitable[object]]) -> Answer:
        """The whole answer, so that a status is never sent for a query that may yet fail."""
        if self._admitted >= len(self._all) + self._options.queue:
            raise _busy()
        loop, timeout = asyncio.get_running_loop(), self._options.timeout
        watcher: asyncio.Future[object] | None = None
        worker = None

        def give_up(watched: asyncio.Future[object]) -> None:
            if not watched.cancelled() and not is_over and not deadline.expired():
                deadline.reschedule(0)

        def watch() -> None:
            nonlocal watcher
            watcher = asyncio.ensure_future(client_gone())
            watcher.add_done_callback(give_up)

        self._admitted += 1
        is_over = is_answered = False
        soon = loop.call_later(_WATCH_AFTER, watch)
        try:
            async with asyncio.timeout(timeout) as deadline:
                if self._idle.empty():
                    worker = await self._idle.get()
                    if deadline.when() and not deadline.expired():
                        deadline.reschedule(loop.time() + timeout)
                else:
                    worker = self._idle.get_nowait()
                answer = await self._ask(worker, request)
                is_answered = True
                return answer
        except TimeoutError:
            if watcher and watcher.done():
                raise Refusal(_CLIENT_GONE, "The client went away.") from None
            raise Refusal(504, query_worker.timeout_message(timeout)) if worker else _busy() from None
        except (asyncio.IncompleteReadError, ConnectionError):
            status = await worker.stop() if worker else None
            raise Refusal(500, query_worker.death_message(status)) from None
        finally:
            is_over = True
            self._admitted -= 1
            soon.cancel()
            if watcher:
                watcher.cancel()
            if worker:
                try:
                    if not is_answered:
                        await worker.stop()
                finally:
                    self._idle.put_nowait(worker)

    async def _ask(self, worker: _Worker, request: Request) -> Answer:
        process = await worker.start()
        assert process.stdin
        assert process.stdout
        if process.stdin.is_closing():
            raise ConnectionResetError
        process.stdin.write(processes.frame(tuple(request)))
        with contextlib.ExitStack() as on_failure:
            file = None
            while True:
                (size,) = processes.LENGTH.unpack(await process.stdout.readexactly(processes.LENGTH.size))
                message = pickle.loads(await process.stdout.readexactly(size))
                if not isinstance(message, bytes):
                    break
                file = file or on_failure.enter_context(tempfile.TemporaryFile())
                self._spool(file, message)
            outcome, data = message
            if file is None or outcome not in ("solutions", "triples"):
                return Answer(outcome, data)
            self._spool(file, data)
            on_failure.pop_all()
            return Answer(outcome, b"", file)

    def _spool(self, file: IO[bytes], part: bytes) -> None:
        if file.tell() + len(part) > self._options.max_result_mb * MEGABYTE:
            limit = self._options.max_result_mb
            raise Refusal(
                507,
                f"The result is larger than this server's limit of {limit} MB. Page it with LIMIT and "
                "OFFSET.",
            )
        try:
            file.write(part)
            file.flush()
        except OSError as error:
            raise Refusal(
                507, "The server has no room for this result. Ask for less, or try later."
            ) from error


def _busy() -> Refusal:
    return Refusal(503, "The server is busy with other queries. Try again shortly.", retry_after="2")
