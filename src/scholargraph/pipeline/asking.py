"""From a query as the user gives it to its answer."""

from collections.abc import Mapping

from scholargraph.errors import UsageError
from scholargraph.queries.binding import bind
from scholargraph.queries.header import Query
from scholargraph.store.generations import Generation, StoreFolder
from scholargraph.store.querying import QueryRunner
from scholargraph.store.results import QueryResult

Params = Mapping[str, object] | None


class Asker:
    def __init__(self, folder: StoreFolder) -> None:
        self._folder, self._runner = folder, QueryRunner()

    def close(self) -> None:
        self._runner.close()

    def sparql(self, generation: Generation, query: Query, params: Params) -> str:
        def identify(given: str, wanted: str) -> str:
            from scholargraph.pipeline.identifying import identifier  # which plain SPARQL need not import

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
    ) -> QueryResult:
        if timeout is not None and not timeout > 0:
            raise UsageError("A timeout is a number of seconds above 0.")
        return self._runner.run(generation, self.sparql(generation, query, params), timeout, infer)
