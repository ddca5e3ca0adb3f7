"""Worker processes that run a named function on a pickled argument.

multiprocessing is no use here. Its spawn method imports the caller's main module again, which
breaks notebooks and scripts without a guard, and forking is unsafe once RocksDB has threads.
loky has neither fault, but a load took longer with it, and queries need these processes anyway.
"""

import contextlib
import os
import pickle
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Self, TypeVar

from scholargraph.machine import rare_collections, usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import SimpleQueue

A = TypeVar("A")
R = TypeVar("R")

LENGTH = struct.Struct("<Q")
_CREATE_NEW_PROCESS_GROUP = 0x200
_MOST_WORKERS = 8  # beyond this the one process that writes to SQLite is the limit

# Otherwise glibc hands each batch's memory back to the kernel, which must clear it again for the next.
_KEEP_MEMORY = (
    "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=134217728:glibc.malloc.hugetlb=1"
)


class WorkerDied(Exception):
    """The process ended without answering."""


def command(module: str, function: str) -> list[str]:
    """Make the command that starts the same Python with the same import path, whatever set that up."""
    path = list(map(str, sys.path))  # notebooks often append a Path
    start = f"import sys; sys.path[:] = {path!r}; from {module} import {function}; {function}()"
    return [sys.executable, "-S", "-c", start, str(os.getpid())]


def detached() -> dict[str, Any]:
    """Return the options for starting a worker out of reach of Ctrl-C, so that the parent alone decides."""
    if sys.platform == "win32":
        return {"creationflags": _CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def die_with_parent() -> None:
    """End this worker when the process that started it has gone, even in the middle of a request."""

    def watch(parent: int) -> None:
        if sys.platform == "win32":  # where an orphan keeps its parent's id
            import _winapi

            with contextlib.suppress(OSError):  # it has gone already
                handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
                _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
        else:
            starter = os.getppid()
            while os.getppid() == starter:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=(int(sys.argv[1]),), daemon=True).start()


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def _send(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    pipe.writelines((LENGTH.pack(len(data)), data))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    header = pipe.read(LENGTH.size)
    size = LENGTH.unpack(header)[0] if len(header) == LENGTH.size else 0
    data = pipe.read(size)
    if not size or len(data) < size:
        raise WorkerDied
    return pickle.loads(data)


def answer_requests(answer: Callable[[Any, Callable[[object], None]], object]) -> None:
    """Answer the parent's requests, until it closes the pipe or dies.

    `answer` returns the reply, and is given a function with which to send parts ahead of it.
    """
    die_with_parent()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not corrupt the replies

    send = partial(_send, replies)
    with contextlib.suppress(WorkerDied, BrokenPipeError):
        while True:
            send(answer(receive(sys.stdin.buffer), send))
    os._exit(0)


class Process:
    """One worker, as its parent sees it."""

    def __init__(
        self, module: str, function: str, *, quiet: bool = False, env: dict[str, str] | None = None
    ) -> None:
        import subprocess  # slow to import, and a worker has no use for it

        self._process = subprocess.Popen(
            command(module, function),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env=env,
            **detached(),
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        if sys.platform == "linux":
            import fcntl

            # Each refill of a small pipe has to wait for the GIL.
            for pipe in (self._requests, self._replies):
                with contextlib.suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(self, request: object) -> Any:
        self.send(request)
        return self.receive()

    def send(self, request: object) -> None:
        try:
            _send(self._requests, request)
        except (OSError, ValueError) as error:
            raise WorkerDied from error

    def receive(self) -> Any:
        return receive(self._replies)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> int:
        """End it, and return its exit status."""
        self._process.kill()
        status = self._process.wait()
        for pipe in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                pipe.close()
        return status


def run_functions() -> None:
    def answer(request: tuple[Callable[[Any], Any], Any], send: object) -> tuple[bool, object]:
        function, argument = request
        try:
            return True, function(argument)
        except Exception:
            import traceback

            return False, traceback.format_exc()

    with rare_collections():
        answer_requests(answer)


class Pool:
    """Maps pure functions over batches. The processes start only when there is enough work."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or min(usable_cores(), _MOST_WORKERS)
        self._processes: list[Process] = []
        self._idle: SimpleQueue[Process]
        self._threads: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.stop()
        self._processes, self._threads = [], None

    def map(self, function: Callable[[A], R], batches: Iterable[A]) -> Iterator[R]:
        """Yield the results in order. Only a few batches are in hand at once, however many there are."""
        batches = iter(batches)
        first = list(islice(batches, 3))
        if self._size == 1 or (len(first) < 3 and not self._threads):
            for batch in chain(first, batches):
                yield function(batch)  # in `map`, a stray StopIteration would pass for the end
            return
        threads = self._threads or self._start()
        waiting: deque[Future[R]] = deque()
        for batch in chain(first, batches):
            waiting.append(threads.submit(self._call, function, batch))
            if len(waiting) > 2 * self._size:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def _start(self) -> "ThreadPoolExecutor":
        from concurrent.futures import ThreadPoolExecutor
        from queue import SimpleQueue

        self._idle = SimpleQueue()
        for _ in range(self._size):
            self._processes.append(
                Process(__name__, "run_functions", env={"GLIBC_TUNABLES": _KEEP_MEMORY, **os.environ})
            )
            self._idle.put(self._processes[-1])
        self._threads = ThreadPoolExecutor(self._size)
        return self._threads

    def _call(self, function: Callable[[A], R], batch: A) -> R:
        process = self._idle.get()
        try:
            succeeded, result = process.call((function, batch))
        finally:
            self._idle.put(process)
        if not succeeded:
            raise RuntimeError(f"A worker process failed:\n{result}")
        return result  # type: ignore[no-any-return]
