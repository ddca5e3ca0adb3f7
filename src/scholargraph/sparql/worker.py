"""The process that runs queries.

Oxigraph cannot be interrupted, and some short queries crash it. So no query runs in the caller's
process: this one is killed at the deadline, and another takes its place.
"""

import contextlib
import math
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from pyoxigraph import NamedNode, QueryBoolean, QueryTriples, Store

from scholargraph.errors import DamagedError
from scholargraph.processes import answer_requests
from scholargraph.rdf.formats import RDF_FORMATS, RESULT_FORMATS
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.datasets import Datasets, NoSuchDataset
from scholargraph.sparql.messages import OUT_OF_MEMORY, READ_ONLY, Reply, ReplyKind, Request
from scholargraph.sparql.service_guard import ServiceRefused, guard_services
from scholargraph.sparql.syntax_errors import syntax_message
from scholargraph.store.errors import is_corruption

_PART_BYTES = 1 << 18
_WRITTEN_PREFIXES = [(name + ":", name, iri) for name, iri in PREFIXES.items()]
_UPDATE = re.compile(
    r"(?:\s|#[^\n]*+|(?:PREFIX\s+\S*?:|BASE)\s*<[^>]*>)*+(?:INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)\b",
    re.IGNORECASE,
)


class _Parts:
    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self.pending = bytearray()

    def write(self, data: bytes) -> int:
        self.pending += data
        if len(self.pending) >= _PART_BYTES:
            self._send(bytes(self.pending))
            self.pending.clear()
        return len(data)

    def flush(self) -> None:
        """The reply carries what is left."""


class _Worker:
    def __init__(self) -> None:
        self._graph = ("", "")
        self._store = Store()
        self._datasets = Datasets(self._store)
        self._memory: int | None = None

    def answer(self, fields: tuple[object, ...], send: Callable[[object], None]) -> tuple[str, bytes]:
        request = Request(*fields)  # type: ignore[arg-type]  # plain tuples pickle faster
        return self._reply(request, send).packed()

    def _reply(self, request: Request, send: Callable[[object], None]) -> Reply:
        if request.expires and time.monotonic() > request.expires:
            return Reply(ReplyKind.EXPIRED)
        self._limit(request)
        try:
            if request.graph != self._graph:
                self._store, self._graph = Store.read_only(request.graph[0]), request.graph
                self._datasets = Datasets(self._store)
        except RuntimeError as error:
            return Reply(ReplyKind.DAMAGED, str(error).encode(errors="replace"))
        except OSError as error:
            return Reply(ReplyKind.FAILED, str(error).encode(errors="replace"))
        try:
            with _functions(request) as functions:
                return self._run(request, functions, _Parts(send))
        except DamagedError as error:
            return Reply(ReplyKind.DAMAGED, error.reason.encode())
        except NoSuchDataset as error:
            return Reply(ReplyKind.NO_SUCH_DATASET, str(error).encode())
        except ServiceRefused as error:
            return Reply(ReplyKind.SERVICE_REFUSED, str(error).encode())
        except SyntaxError as error:
            if _UPDATE.match(request.query):
                return Reply(ReplyKind.UPDATE_REFUSED, READ_ONLY.encode())
            return Reply(
                ReplyKind.BAD_SYNTAX, syntax_message(str(error), request.query, request.base_iri).encode()
            )
        except MemoryError:
            return Reply(ReplyKind.FAILED, OUT_OF_MEMORY.encode())
        except Exception as error:
            if isinstance(error, RuntimeError) and str(error).startswith("The custom function"):
                return Reply(ReplyKind.BAD_SYNTAX, str(error).encode())
            kind = ReplyKind.DAMAGED if is_corruption(error) else ReplyKind.FAILED
            return Reply(kind, str(error).encode(errors="replace"))
        finally:
            if hasattr(signal, "alarm"):
                signal.alarm(0)

    def _limit(self, request: Request) -> None:
        if request.timeout and hasattr(signal, "alarm"):
            signal.alarm(min(math.ceil(request.timeout) + 5, 10**8))  # in case the parent cannot
        if request.memory != self._memory and request.memory and sys.platform == "linux":
            import resource

            # The soft limit alone, which a later request can raise again.
            _, most = resource.getrlimit(resource.RLIMIT_DATA)
            limit = min(request.memory, sys.maxsize if most == resource.RLIM_INFINITY else most)
            resource.setrlimit(resource.RLIMIT_DATA, (limit, most))
            self._memory = request.memory

    def _run(self, request: Request, functions: dict[NamedNode, Any], parts: _Parts) -> Reply:
        query = request.query
        if request.services is not None:
            query = guard_services(query, request.services, request.base_iri)
        dataset = self._datasets.choose(query, request.default_graphs, request.named_graphs, request.infer)
        # Oxigraph parses each prefix that it is given, which would be a third of a look-up.
        prefixes = {name: iri for written, name, iri in _WRITTEN_PREFIXES if written in query}
        result = self._store.query(
            query, prefixes=prefixes, base_iri=request.base_iri, custom_functions=functions or None, **dataset
        )
        if isinstance(result, QueryTriples) and request.triples_format:
            result.serialize(parts, RDF_FORMATS[request.triples_format])  # type: ignore[arg-type]
            return Reply(ReplyKind.TRIPLES, bytes(parts.pending))
        if not isinstance(result, QueryTriples) and request.solutions_format:
            result.serialize(parts, RESULT_FORMATS[request.solutions_format])  # type: ignore[arg-type]
            kind = ReplyKind.BOOLEAN if isinstance(result, QueryBoolean) else ReplyKind.SOLUTIONS
            return Reply(kind, bytes(parts.pending))
        if isinstance(result, QueryTriples):
            return Reply(ReplyKind.NEEDS_TRIPLES_FORMAT)
        return Reply(ReplyKind.NEEDS_SOLUTIONS_FORMAT)


@contextlib.contextmanager
def _functions(request: Request) -> Iterator[dict[NamedNode, Any]]:
    if "matches" not in request.query:
        yield {}
        return
    from pathlib import Path

    from scholargraph.search.function import MATCHES, Matches

    matches = Matches(Path(request.graph[0]).parent)
    yield {MATCHES: matches}
    matches.check()


def serve_queries() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are expected
    answer_requests(_Worker().answer)
