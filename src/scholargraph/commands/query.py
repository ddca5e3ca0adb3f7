"""`query`: from a query as the user gives it to its answer."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from scholargraph.errors import UsageError
from scholargraph.keywords import StrPath
from scholargraph.queries.binding import bind
from scholargraph.queries.header import Parameter, Query
from scholargraph.queries.roll_up import roll_up_notes, rolls_up
from scholargraph.queries.source_counts import source_count_notes
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.sparql.client import QueryOptions, QueryRunner
from scholargraph.sparql.messages import AUTO, ENGINES
from scholargraph.sparql.results import QueryResult

if TYPE_CHECKING:
    from scholargraph.search.results import Hit

_LEAST_MEMORY_MB = 256

Params = Mapping[str, object] | None


def bound_text(snapshot: Snapshot, query: Query, params: Params) -> str:
    """Return a query's SPARQL, with its parameters' values in place."""

    def identified(given: str, parameter: Parameter) -> str:
        from scholargraph.snapshots.identifiers import identify  # which plain SPARQL need not import

        return identify(snapshot, given, parameter)

    return bind(query, params or {}, identified)


def checked_options(
    infer: bool,
    timeout: float | None = None,
    memory_mb: int | None = None,
    engine: str = AUTO,
    profile: StrPath | None = None,
) -> QueryOptions:
    if timeout is not None and not timeout > 0:
        raise UsageError("A timeout is a number of seconds above 0.")
    if memory_mb is not None and memory_mb < _LEAST_MEMORY_MB:
        raise UsageError(f"memory-mb must be at least {_LEAST_MEMORY_MB}.")
    if engine not in ENGINES:
        raise UsageError(f"The engine must be one of {', '.join(ENGINES)}.")
    return QueryOptions(
        infer,
        timeout,
        None if memory_mb is None else int(memory_mb) << 20,
        engine,
        Path(profile).name if profile else "",
    )


def find(runner: QueryRunner, snapshot: Snapshot, text: str, kind: str | None, limit: int) -> list["Hit"]:
    """Search for a text, and rank the hits with their numbers of works."""
    from scholargraph.snapshots.searching import counts_in, start_search

    found = start_search(snapshot, text, kind, limit)
    rows = runner.run(snapshot.generation, found.counting, checked_options(False)) if found.counting else ()
    return found.ranked(counts_in(rows))[: int(limit)]


def answer(
    runner: QueryRunner, snapshot: Snapshot, query: Query, params: Params, options: QueryOptions
) -> QueryResult:
    result = runner.run(snapshot.generation, bound_text(snapshot, query, params), options)
    if rolls_up(query, params or {}):
        ranked = (next(iter(row.values())) for row in result)
        result.notes += roll_up_notes(snapshot.store, ranked)
    result.notes += source_count_notes(params or {}, result.columns, snapshot.manifest.sources)
    return result
