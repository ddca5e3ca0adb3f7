"""From a query as the user gives it to its answer."""

from collections.abc import Mapping

from scholargraph.errors import UsageError
from scholargraph.queries.binding import bind
from scholargraph.queries.header import Query
from scholargraph.sparql.client import QueryRunner
from scholargraph.sparql.results import QueryResult
from scholargraph.store.folder import StoreFolder
from scholargraph.store.generation import Generation

_LEAST_MEMORY_MB = 256

Params = Mapping[str, object] | None


class Asker:
    def __init__(self, folder: StoreFolder) -> None:
        self._folder, self._runner = folder, QueryRunner()

    def close(self) -> None:
        self._runner.close()

    def sparql(self, generation: Generation, query: Query, params: Params) -> str:
        def identify(given: str, wanted: str) -> str:
            from scholargraph.snapshots.identifiers import identifier  # which plain SPARQL need not import

            return identifier(self._folder, generation, generation.open_store())(given, wanted)

        return bind(query, params or {}, identify)

    def answer(
        self,
        generation: Generation,
        query: Query,
        params: Params,
        *,
        infer: bool,
        timeout: float | None = None,
        memory_mb: int | None = None,
    ) -> QueryResult:
        if timeout is not None and not timeout > 0:
            raise UsageError("A timeout is a number of seconds above 0.")
        if memory_mb is not None and memory_mb < _LEAST_MEMORY_MB:
            raise UsageError(f"memory-mb must be at least {_LEAST_MEMORY_MB}.")
        sparql, memory = self.sparql(generation, query, params), memory_mb and int(memory_mb) << 20
        return self._runner.run(generation, sparql, timeout, infer, memory)
