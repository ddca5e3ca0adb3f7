"""Answering a query from the columns. This is the only way by which a worker imports DuckDB."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
from pyoxigraph import QueryResultsFormat, RdfFormat, Store, parse, parse_query_results

from scholargraph.algebra.scope import fresh_variables
from scholargraph.algebra.tree import Call, Query
from scholargraph.algebra.walking import descendants
from scholargraph.columns.files import COLUMN_FILES, FEWEST_TRIPLES
from scholargraph.columns.reader import Columns
from scholargraph.columns.scratch import new_scratch
from scholargraph.columns.statistics import Statistics
from scholargraph.columns.writer import write_temporary_columns
from scholargraph.compiler.query import compile_query
from scholargraph.compiler.statement import DECLINED, Declined, Sql
from scholargraph.planning.estimator import Estimator
from scholargraph.planning.filters import Search
from scholargraph.planning.samples import Sampler
from scholargraph.sparql.datasets import graphs_of
from scholargraph.sparql.messages import Request
from scholargraph.sparql.plans import Planner
from scholargraph.store.manifest import MANIFEST_FILE, read_manifest, verify_files

_ROWS_AT_ONCE = 2048
_DEFAULT_MEMORY = 4 << 30
_MOST_KEPT, _LONGEST_KEPT = 100, 50_000  # statements, and the characters of each
_scratch = cache(new_scratch)


class CannotAnswer(Exception):
    """The columns have no answer to a query, although Oxigraph may. The message completes "because …"."""


class ColumnEngine:
    """The columns of one generation. A small graph keeps none, so they are made when needed."""

    def __init__(self, store: Store, folder: Path, generation: Path, planner: Planner) -> None:
        """`folder` has the columns. It is the `generation` itself, or that of its derived graph."""
        self._store, self._folder, self._generation, self._planner = store, folder, generation, planner
        self._columns: Columns | None = None
        self._memory = 0
        self._compiled: dict[int, tuple[Query, Sql]] = {}
        """Statements, by the identity of their trees. A plan that is reused has the same tree."""

    def close(self) -> None:
        if self._columns:
            self._columns.close()
        self._columns = None
        self._compiled.clear()

    def compile(self, request: Request, query: Query, search: Search | None) -> Sql:
        """Return the SQL for a query, opening the columns if need be. Raises CannotAnswer."""
        with self._explained():
            columns = self._open(request.memory or _DEFAULT_MEMORY)
            if id(query) in self._compiled:
                return self._compiled[id(query)][1]
            graphs = graphs_of(request, query.dataset)
            if any(len(set(one.names)) < len(one.names) for one in graphs):
                raise Declined("one graph twice in its dataset")
            fresh_variable = fresh_variables(request.query, "sql").__next__
            estimator = Estimator(
                columns.statistics, graphs, fresh_variable, Sampler(self._store, columns.statistics)
            )
            sql = compile_query(query, columns, estimator, search)
        self._keep(query, sql)
        return sql

    def _keep(self, query: Query, sql: Sql) -> None:
        """Keep a statement for the next time, unless it is long or has the time of day compiled into it."""
        has_now = any(call.name == "NOW" for call in descendants(query, Call))
        length = len(sql.text) + sum(map(len, sql.parameters.values()))
        if has_now or length > _LONGEST_KEPT:
            return
        if len(self._compiled) >= _MOST_KEPT:
            del self._compiled[next(iter(self._compiled))]
        self._compiled[id(query)] = query, sql

    @contextmanager
    def result(self, query: Query, sql: Sql) -> Iterator[Any]:
        """Run a statement, and give its result as Oxigraph's parser does. It is fetched as it is read."""
        assert self._columns
        with self._explained():
            rows = self._columns.run(sql.text, sql.parameters)
            if query.form == "ASK":
                yield parse_query_results(b"true" if rows.fetchall() else b"false", QueryResultsFormat.TSV)
                return
            lines: Any
            if query.form == "SELECT":
                header = "\t".join(str(column.variable) for column in query.select.columns) + "\n"
                lines = _Lines(rows, header)
                yield parse_query_results(lines, QueryResultsFormat.TSV)
            else:
                lines = _Lines(rows, "")
                yield parse(lines, RdfFormat.N_TRIPLES, lenient=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a failure into CannotAnswer, MemoryError or DamagedError."""
        try:
            yield
        except Declined as declined:
            raise CannotAnswer(f"it has {declined}") from None
        except RecursionError:
            raise CannotAnswer("it is nested too deeply") from None
        except duckdb.OutOfMemoryException:
            self.close()
            raise MemoryError from None
        except duckdb.Error as error:
            _, is_declined, reason = str(error).partition(DECLINED)
            if is_declined:
                raise CannotAnswer(f"it has {reason.splitlines()[0]}") from None
            self.close()
            self._verify()
            raise CannotAnswer(f"DuckDB failed ({str(error).splitlines()[0]})") from error

    def _verify(self) -> None:
        """Raise DamagedError if a file of the columns does not match its checksum."""
        with suppress(FileNotFoundError):  # a draft has no manifest yet
            manifest = read_manifest((self._generation / MANIFEST_FILE).read_bytes())
            of_columns = [name for name in manifest.checksums if name.endswith(COLUMN_FILES)]
            verify_files(self._generation, manifest, of_columns)

    def _open(self, memory: int) -> Columns:
        if self._columns is None or memory != self._memory:
            self.close()
            folder, statistics = self._folder, self._planner.statistics
            if statistics is None:
                folder = _scratch() / "columns"
                statistics = self._write_for_now(folder)
            self._columns, self._memory = Columns(folder, statistics, _scratch(), memory), memory
        return self._columns

    def _write_for_now(self, folder: Path) -> Statistics:
        """Write temporary columns for a small graph. A large one that lacks columns is declined."""
        if next(islice(self._store, FEWEST_TRIPLES, None), None):
            raise CannotAnswer("this store has no columns yet, which its next update will write")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return write_temporary_columns(self._store, folder)


class _Lines:
    """The rows of a running statement, as a file."""

    def __init__(self, rows: duckdb.DuckDBPyConnection, header: str) -> None:
        self._rows, self._unread = rows, memoryview(header.encode())

    def read(self, size: int) -> bytes:
        if not self._unread and (rows := self._rows.fetchmany(_ROWS_AT_ONCE)):
            self._unread = memoryview(("\n".join([line for (line,) in rows]) + "\n").encode())
        part, self._unread = self._unread[:size], self._unread[size:]
        return bytes(part)
