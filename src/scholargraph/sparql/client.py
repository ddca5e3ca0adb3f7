"""Running a query from Python or the command line, in a worker that can be stopped."""

import tempfile
import threading

from scholargraph.errors import DamagedError, QueryError, QuerySyntaxError, QueryTimeoutError
from scholargraph.processes import Process, WorkerDied, usable_memory
from scholargraph.sparql import worker as query_worker
from scholargraph.sparql.results import QueryResult
from scholargraph.sparql.worker import Reply, Request
from scholargraph.store.generation import Generation
from scholargraph.store.verifier import Verifier

_IN_MEMORY = 1 << 22
_SHARE_OF_MEMORY = 0.75
_spares: list[Process] = []


def start_spare() -> None:
    """Start a worker for the first query to come. Unused, it ends with this process."""
    _spares.append(_started())


def _started() -> Process:
    return Process(query_worker.__name__, "serve_queries", quiet=True)


class QueryRunner:
    """Keeps its workers between queries. Threads may share it."""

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
        """`memory` is the most bytes that the query may take; by default, most of the machine's."""
        memory = memory or int(_SHARE_OF_MEMORY * (usable_memory() or 0)) or None
        request = Request(generation.for_worker, query, "tsv", "nt", timeout, memory=memory, infer=infer)
        spool = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115  # the result owns it
        try:
            reply = self._ask(generation, request, spool)
            if reply.outcome in ("solutions", "boolean", "triples"):
                spool.write(reply.data)
                return QueryResult(reply.outcome, spool)
            message = reply.data.decode()
            if reply.outcome == "damaged":
                raise DamagedError(f"The graph in {generation.path} is damaged ({message})")
            if reply.outcome == "failed":
                self._verifier.verify_if_due(generation)
                raise QueryError(f"The query failed: {message}")
            raise QuerySyntaxError(message) if reply.outcome == "syntax" else QueryError(message)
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
                raise QueryTimeoutError(query_worker.timeout_message(request.timeout)) from None
            self._verifier.verify_if_due(generation)
            raise QueryError(query_worker.death_message(status)) from None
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
        return Reply(*message)
