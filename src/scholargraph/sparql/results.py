"""A query's answer, as Python values or in a standard format."""

import io
import re
import threading
import weakref
from collections.abc import Callable, Iterator
from datetime import date, datetime
from html import escape
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import pyoxigraph as ox

from scholargraph.errors import UsageError
from scholargraph.plurals import counted
from scholargraph.rdf.formats import RESULT_FORMATS, rdf_format
from scholargraph.rdf.namespaces import PREFIXES

if TYPE_CHECKING:
    import pandas

_TRIPLE = ["subject", "predicate", "object"]
_ROWS_SHOWN = 50
_BATCH_BYTES = 1 << 16
_XSD = PREFIXES["xsd"]
_CONVERTERS: dict[str, Callable[[str], object]] = {
    _XSD + "integer": int,
    _XSD + "decimal": float,
    _XSD + "double": float,
    _XSD + "float": float,
    _XSD + "boolean": lambda text: text in ("true", "1"),
    _XSD + "date": date.fromisoformat,
    _XSD + "dateTime": datetime.fromisoformat,
}


class Explanation(NamedTuple):
    """How a query would be answered."""

    engine: str
    reason: str
    plan: str
    """SQL for the columns, or SPARQL in the order in which Oxigraph is to run it. Its form may change."""


class QueryResult:
    """The whole answer to a query. A large one waits in a temporary file, not in memory.

    Iterating gives a dict for each row. IRIs are strings; numbers, booleans, full dates and timestamps are
    Python's own, a decimal being a float; a year or a month stays text; an unbound variable is None.
    A CONSTRUCT or DESCRIBE has the columns subject, predicate and object. For an ASK, use ``bool(result)``.
    Threads may share a result, and an iterator over it.
    """

    def __init__(self, kind: str, spool: IO[bytes], engine: str = "", notes: tuple[str, ...] = ()) -> None:
        self.kind = kind
        """The kind of answer: "solutions", "boolean" or "triples"."""
        self.engine = engine
        """The engine that answered: "oxigraph" or "columns"."""
        self.notes = notes
        """What may explain a surprising answer, such as a term of the query that occurs nowhere."""
        self._spool, self._seeking = spool, threading.Lock()
        weakref.finalize(self, spool.close)

    @property
    def columns(self) -> list[str]:
        """The names of the columns, without question marks."""
        parsed = self._parse()
        if isinstance(parsed, ox.QuerySolutions):
            return [variable.value for variable in parsed.variables]
        return list(_TRIPLE) if self.kind == "triples" else ["result"]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self.kind == "boolean":
            return iter([{"result": bool(self)}])
        return _Locked(chain.from_iterable(self._batches()))

    def _batches(self) -> Iterator[list[dict[str, Any]]]:
        """Yield the rows in batches, each with its own parser: one that changes threads aborts Python."""
        reader, columns = io.BufferedReader(_Reader(self)), self.columns
        header = reader.readline() if self.kind == "solutions" else b""
        while lines := reader.readlines(_BATCH_BYTES):
            yield [
                {name: python_value(term) for name, term in zip(columns, row, strict=False)}
                for row in self._parsed(header + b"".join(lines))
            ]

    def _terms(self) -> Iterator[Any]:
        """Yield a SELECT's solutions as Oxigraph gives them, for use in one thread."""
        yield from self._parse()  # type: ignore[misc]

    def __len__(self) -> int:
        parsed = self._parse()
        return 1 if isinstance(parsed, ox.QueryBoolean) else sum(1 for _ in parsed)

    def __bool__(self) -> bool:
        parsed = self._parse()
        return bool(parsed) if isinstance(parsed, ox.QueryBoolean) else any(True for _ in parsed)

    def __repr__(self) -> str:
        if self.kind == "boolean":
            return f"<QueryResult: {bool(self)}>"
        return f"<QueryResult: {len(self)} rows of {self.columns}>"

    def _repr_html_(self) -> str:
        """Show the first rows as a table in a notebook."""
        head = "".join(f"<th>{escape(name)}</th>" for name in self.columns)
        rows = ["".join(map(_cell, row.values())) for row in islice(self, _ROWS_SHOWN)]
        total, body = len(self), "".join(f"<tr>{row}</tr>" for row in rows)
        count = counted(total, "row")
        said = [f"The first {len(rows)} of {count}." if total > len(rows) else f"{count}.", *self.notes]
        paragraphs = "".join(f"<p>{escape(text)}</p>" for text in said)
        # The class keeps a notebook from reading text between dollar signs as mathematics.
        table = f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
        return f"{table}<tbody>{body}</tbody></table>{paragraphs}"

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the rows as a data frame.

        A column that mixes years, months and dates is ISO text, which sorts.
        """
        try:
            import pandas
        except ImportError as error:
            raise UsageError("to_pandas needs pandas. Install it with: pip install pandas") from error
        rows, columns = list(self), self.columns
        for name in columns:
            _align_dates(rows, name)
        return pandas.DataFrame(rows, columns=columns)

    def write(self, output: IO[bytes], format: str) -> None:
        """Write the answer as csv, tsv, json or xml; or, for CONSTRUCT and DESCRIBE, as RDF."""
        parsed = self._parse()
        if isinstance(parsed, ox.QuerySolutions | ox.QueryBoolean):
            if format not in RESULT_FORMATS:
                raise UsageError(
                    f"A SELECT or ASK cannot be written as {format}. Choose one of "
                    f"{', '.join(RESULT_FORMATS)}."
                )
            parsed.serialize(output, RESULT_FORMATS[format])
        elif format in ("csv", "tsv"):
            raise UsageError(
                f"A CONSTRUCT or DESCRIBE cannot be written as {format}. Choose an RDF format such as ttl."
            )
        else:
            ox.serialize(parsed, output, rdf_format(format), prefixes=PREFIXES)

    def _parse(self) -> "ox.QuerySolutions | ox.QueryBoolean | ox.QuadParser":
        """Return a new parser over the whole answer."""
        return self._parsed(io.BufferedReader(_Reader(self)))  # type: ignore[no-any-return]

    def _parsed(self, source: bytes | IO[bytes]) -> Any:
        if self.kind == "triples":
            return ox.parse(source, ox.RdfFormat.N_TRIPLES, lenient=True)
        return ox.parse_query_results(source, ox.QueryResultsFormat.TSV)


class _Locked(Iterator[dict[str, Any]]):
    """Gives each row to just one of the threads that ask."""

    def __init__(self, rows: Iterator[dict[str, Any]]) -> None:
        self._rows, self._lock = rows, threading.Lock()

    def __next__(self) -> dict[str, Any]:
        with self._lock:
            return next(self._rows)


class _Reader(io.RawIOBase):
    """Reads the spool from a position of its own, so that two loops over one result do not interfere."""

    def __init__(self, result: QueryResult) -> None:
        self._result, self._position = result, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._result._seeking:
            self._result._spool.seek(self._position)
            data = self._result._spool.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _cell(value: object) -> str:
    """Write a value as a cell of an HTML table. An address is a link, and text is aligned left."""
    text = escape("" if value is None else str(value))
    if isinstance(value, str) and re.fullmatch(r"https?://\S+", value):
        text = f'<a href="{text}">{text}</a>'
    return (
        f"<td>{text}</td>" if isinstance(value, int | float) else f'<td style="text-align: left">{text}</td>'
    )


def _align_dates(rows: list[dict[str, Any]], column: str) -> None:
    """Turn a column's dates into text if it also has values that Python cannot compare them with."""
    values = (row[column] for row in rows if row[column] is not None)
    if len({(type(value), getattr(value, "tzinfo", None) is None) for value in values}) > 1:
        for row in rows:
            if isinstance(row[column], date):
                row[column] = row[column].isoformat()


def python_value(term: object) -> Any:
    """Convert an RDF term to a Python value. A literal that cannot be converted stays text."""
    if isinstance(term, ox.Literal):
        try:
            return _CONVERTERS.get(term.datatype.value, str)(term.value)
        except ValueError:
            return term.value
    if isinstance(term, ox.NamedNode):
        return term.value
    return None if term is None else str(term)
