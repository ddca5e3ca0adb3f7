"""Running a query from Python or the command line, in a worker that can be stopped."""

import tempfile
import threading

from scholargraph.errors import DamagedError, QueryError, QuerySyntaxError, QueryTimeoutError
from scholargraph.processes import Process, WorkerDied, usable_memory
from scholargraph.sparql.messages import (
    RESULTS,
    WORKER,
    Reply,
    ReplyKind,
    Request,
    death_message,
    timeout_message,
)
from scholargraph.sparql.results import QueryResult
from scholargraph.store.generation import Generation
from scholargraph.store.verifier import Verifier

_IN_MEMORY = 1 << 22
_SHARE_OF_MEMORY = 0.75
_spares: list[Process] = []


def start_spare() -> None:
    """Start a worker for the first query to come. Unused, it ends with this process."""
    _spares.append(_started())


def _started() -> Process:
    return Process(*WORKER, quiet=True)


class QueryRunner:
    """Runs queries, and keeps its workers between queries. Threads may share it."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._verifier = Verifier()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def run(
        self,
        generation: Generation,
        query: str,
        timeout: float | None,
        infer: bool = False,
        memory: int | None = None,
    ) -> QueryResult:
        """Run a query within `memory` bytes, or by default within most of the machine's."""
        memory = memory or int(_SHARE_OF_MEMORY * (usable_memory() or 0)) or None
        request = Request(generation.for_worker, query, "tsv", "nt", timeout, memory=memory, infer=infer)
        spool = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115  # the result owns it
        try:
            reply = self._ask(generation, request, spool)
            if reply.kind in RESULTS:
                spool.write(reply.body)
                return QueryResult(reply.kind.value, spool)
            message = reply.body.decode()
            if reply.kind is ReplyKind.DAMAGED:
                raise DamagedError(f"The graph in {generation.path} is damaged ({message})")
            if reply.kind is ReplyKind.FAILED:
                self._verifier.verify_if_due(generation)
                raise QueryError(f"The query failed: {message}")
            raise QuerySyntaxError(message) if reply.kind is ReplyKind.BAD_SYNTAX else QueryError(message)
        except BaseException:
            spool.close()
            raise

    def _worker(self) -> Process:
        try:
            while not (process := self._idle.pop()).is_alive():
                process.stop()
        except IndexError:
            return _spares.pop() if _spares else _started()
        return process

    def _ask(
        self, generation: Generation, request: Request, spool: "tempfile.SpooledTemporaryFile[bytes]"
    ) -> Reply:
        process = self._worker()
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        deadline = threading.Timer(request.timeout or 0, expire)
        try:
            if request.timeout:
                deadline.start()
            with self._verifier.watching(generation, on_damage=process.kill):
                message = process.call(tuple(request))
                while isinstance(message, bytes):
                    spool.write(message)
                    message = process.receive()
        except WorkerDied:
            status = process.stop()
            if request.timeout and expired.is_set():
                raise QueryTimeoutError(timeout_message(request.timeout)) from None
            self._verifier.verify_if_due(generation)
            raise QueryError(death_message(status)) from None
        except BaseException:  # Ctrl-C, above all
            process.stop()
            raise
        finally:
            deadline.cancel()
        if request.timeout:
            deadline.join()
        if expired.is_set():
            process.stop()
        else:
            self._idle.append(process)
        return Reply.unpacked(message)
