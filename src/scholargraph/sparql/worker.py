"""The process that runs queries.

Oxigraph cannot be interrupted, and some short queries crash it. So no query runs in the caller's
process: this one is killed at the deadline, and another takes its place.
"""

import math
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from scholargraph.errors import DamagedError
from scholargraph.processes import answer_requests
from scholargraph.sparql.answering import Answerer, Parts
from scholargraph.sparql.datasets import NoSuchDataset, may_need_derived
from scholargraph.sparql.messages import OUT_OF_MEMORY, READ_ONLY, Reply, ReplyKind, Request
from scholargraph.sparql.service_guard import ServiceRefused
from scholargraph.sparql.syntax_errors import is_update, syntax_message
from scholargraph.store.errors import is_corruption
from scholargraph.store.manifest import GRAPH_FOLDER, derived_folder


class _Worker:
    """Answers requests one at a time, and keeps the graphs of the last generation open."""

    def __init__(self) -> None:
        self._graph = ("", "")
        self._derived = ""
        """The path of that generation's derived graph, or of its asserted graph if it has no other."""
        self._answerers: dict[str, Answerer] = {}
        self._last: Answerer | None = None
        self._memory: int | None = None

    def answer(self, fields: tuple[object, ...], send: Callable[[object], None]) -> tuple[object, ...]:
        request = Request(*fields)  # type: ignore[arg-type]  # plain tuples pickle faster
        return self._reply(request, send).packed()

    def _reply(self, request: Request, send: Callable[[object], None]) -> Reply:
        if request.expires and time.monotonic() > request.expires:
            return Reply(ReplyKind.EXPIRED)
        self._limit(request)
        try:
            return self._run(request, send)
        finally:
            if hasattr(signal, "alarm"):
                signal.alarm(0)

    def _run(self, request: Request, send: Callable[[object], None]) -> Reply:
        """Answer a request, and turn any failure into a reply."""
        try:
            answerer = self._open(request)
        except RuntimeError as error:
            return Reply(ReplyKind.DAMAGED, str(error).encode(errors="replace"))
        except OSError as error:
            return Reply(ReplyKind.FAILED, str(error).encode(errors="replace"))
        try:
            request = answerer.with_prefixes(request)
            return answerer.answer(request, Parts(send))
        except Exception as error:
            kind, message = _failure(request, error)
            return Reply(kind, message.encode(errors="replace"))

    def _open(self, request: Request) -> Answerer:
        """Return the answerer for the graph that a request needs."""
        if request.graph != self._graph:
            self._graph, self._answerers = request.graph, {}
            self._derived = str(derived_folder(Path(request.graph[0]).parent) / GRAPH_FOLDER)
        path = self._derived if may_need_derived(request) else request.graph[0]
        if self._last and self._last is not self._answerers.get(path):
            self._last.close()  # the memory is enough for only one graph's columns
        if path not in self._answerers:
            self._answerers[path] = Answerer(path)
        self._last = self._answerers[path]
        return self._last

    def _limit(self, request: Request) -> None:
        """Put this process under a request's limits on time and memory."""
        if request.timeout and hasattr(signal, "alarm"):
            signal.alarm(min(math.ceil(request.timeout) + 5, 10**8))  # in case the parent cannot kill it
        if request.memory != self._memory and request.memory and sys.platform == "linux":
            import resource

            # The soft limit alone, which a later request can raise again.
            _, most = resource.getrlimit(resource.RLIMIT_DATA)
            limit = min(request.memory, sys.maxsize if most == resource.RLIM_INFINITY else most)
            resource.setrlimit(resource.RLIMIT_DATA, (limit, most))
            self._memory = request.memory


def _failure(request: Request, error: Exception) -> tuple[ReplyKind, str]:
    """Return the kind of reply that an error makes, and its message."""
    match error:
        case DamagedError():
            return ReplyKind.DAMAGED, error.reason
        case NoSuchDataset():
            return ReplyKind.NO_SUCH_DATASET, str(error)
        case ServiceRefused():
            return ReplyKind.SERVICE_REFUSED, str(error)
        case SyntaxError() if is_update(request.query):
            return ReplyKind.UPDATE_REFUSED, READ_ONLY
        case SyntaxError():
            return ReplyKind.BAD_SYNTAX, syntax_message(str(error), request.query, request.base_iri)
        case MemoryError():
            return ReplyKind.FAILED, OUT_OF_MEMORY
        case RuntimeError() if str(error).startswith("The custom function"):
            return ReplyKind.BAD_SYNTAX, str(error)
    kind = ReplyKind.DAMAGED if is_corruption(error) else ReplyKind.FAILED
    return kind, str(error)


def serve_queries() -> None:
    """Answer the parent process's requests until it ends. This is a worker's main function."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are expected
    answer_requests(_Worker().answer)
