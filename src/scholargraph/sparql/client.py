"""Running a query from Python or the command line, in a worker that can be stopped."""

import io
import json
import tempfile
import threading
from contextlib import nullcontext
from pathlib import Path
from typing import IO, NamedTuple

from scholargraph.columns.scratch import delete_abandoned
from scholargraph.errors import DamagedError, QueryError, QuerySyntaxError, QueryTimeoutError
from scholargraph.machine import usable_memory
from scholargraph.processes import Process, WorkerDied
from scholargraph.sparql.messages import (
    AUTO,
    RESULTS,
    Reply,
    ReplyKind,
    Request,
    death_message,
    timeout_message,
)
from scholargraph.sparql.results import Explanation, QueryResult
from scholargraph.sparql.service_guard import ServiceRefused
from scholargraph.sparql.starting import new_worker
from scholargraph.store.generation import Generation
from scholargraph.store.manifest import GRAPH_FOLDER
from scholargraph.store.verifier import Verifier

_IN_MEMORY = 1 << 22
_SHARE_OF_MEMORY = 0.75


class QueryOptions(NamedTuple):
    """How a query is to be run. Each field is passed on as the field of `Request` with the same name."""

    infer: bool = False
    timeout: float | None = None
    memory: int | None = None
    """The query's memory limit in bytes. By default it may take most of the machine's."""
    engine: str = AUTO
    profile: str = ""
    base_iri: str | None = None
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    services: dict[str, str] | None = None
    is_for_update: bool = False


def _request(graph: tuple[str, str], query: str, options: QueryOptions) -> Request:
    memory = options.memory or int(_SHARE_OF_MEMORY * (usable_memory() or 0)) or None
    return Request(graph, query, "tsv", "nt", **options._replace(memory=memory)._asdict())


class QueryRunner:
    """Runs queries, and keeps its workers between queries. Threads may share it."""

    def __init__(self) -> None:
        self._idle: list[Process] = []
        self._verifier = Verifier()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()
        delete_abandoned()

    def run(self, generation: Generation, query: str, options: QueryOptions) -> QueryResult:
        return self._run(generation, _request(generation.for_worker, query, options))

    def run_on_draft(self, folder: Path, query: str, options: QueryOptions) -> QueryResult:
        """Run a query on the finished graph in a folder that has no manifest. Damage there is not noticed."""
        return self._run(None, _request((str(folder / GRAPH_FOLDER), str(folder)), query, options))

    def _run(self, generation: Generation | None, request: Request) -> QueryResult:
        spool = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115  # the result owns it
        try:
            reply = self._answer(generation, request, spool)
            spool.write(reply.body)
            return QueryResult(reply.kind.value, spool, reply.engine, reply.notes)
        except BaseException:
            spool.close()
            raise

    def explain(self, generation: Generation, query: str, options: QueryOptions) -> Explanation:
        request = _request(generation.for_worker, query, options)._replace(explain=True)
        reply = self._answer(generation, request, io.BytesIO())
        return Explanation(reply.engine, *json.loads(reply.body))

    def _answer(self, generation: Generation | None, request: Request, spool: IO[bytes]) -> Reply:
        """Return a result's last part or a plan, and raise for any other reply."""
        reply = self._ask(generation, request, spool)
        if reply.kind in RESULTS or reply.kind is ReplyKind.PLAN:
            return reply
        message = reply.body.decode()
        if reply.kind is ReplyKind.DAMAGED:
            raise DamagedError(f"The graph in {Path(request.graph[0]).parent} is damaged ({message})")
        if reply.kind is ReplyKind.FAILED:
            self._verify(generation)
            raise QueryError(f"The query failed: {message}")
        if reply.kind is ReplyKind.SERVICE_REFUSED:
            raise ServiceRefused(message)
        raise QuerySyntaxError(message) if reply.kind is ReplyKind.BAD_SYNTAX else QueryError(message)

    def _verify(self, generation: Generation | None) -> None:
        """Raise DamagedError if a query has failed because its generation is damaged."""
        if generation:
            self._verifier.verify_if_due(generation)

    def _worker(self) -> Process:
        """Take an idle worker that is still alive, or else start one."""
        while True:
            try:
                process = self._idle.pop()  # without looking first, since another thread may take the last
            except IndexError:
                return new_worker()
            if process.is_alive():
                return process
            process.stop()

    def _ask(self, generation: Generation | None, request: Request, spool: IO[bytes]) -> Reply:
        """Send a request to a worker, write the parts of its result to `spool`, and return its reply."""
        process = self._worker()
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            process.kill()

        deadline = threading.Timer(request.timeout or 0, expire)
        try:
            if request.timeout:
                deadline.start()
            with self._verifier.watching(generation, process.kill) if generation else nullcontext():
                message = process.call(tuple(request))
                while isinstance(message, bytes):
                    if message:
                        spool.write(message)
                    else:  # an empty part takes back those before it
                        spool.seek(0)
                        spool.truncate()
                    message = process.receive()
        except WorkerDied:
            status = process.stop()
            delete_abandoned()
            if request.timeout and expired.is_set():
                raise QueryTimeoutError(timeout_message(request.timeout)) from None
            self._verify(generation)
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
