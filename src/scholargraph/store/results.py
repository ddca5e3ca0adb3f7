"""A query's answer, as Python values or in a standard format."""

import io
import weakref
from collections.abc import Callable, Iterator
from datetime import date, datetime
from typing import IO, TYPE_CHECKING, Any

import pyoxigraph as ox

from scholargraph.errors import UsageError
from scholargraph.rdf.formats import RESULT_FORMATS, rdf_format
from scholargraph.rdf.namespaces import PREFIXES

if TYPE_CHECKING:
    import pandas

_TRIPLE = ["subject", "predicate", "object"]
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


class QueryResult:
    """The whole answer to a query. A large one waits in a temporary file, not in memory.

    Iterating gives a dict for each row. IRIs are strings; numbers, booleans, full dates and timestamps are
    Python's own, a decimal being a float; a year or a month stays text; an unbound variable is None.
    A CONSTRUCT or
    DESCRIBE has the columns subject, predicate and object. For an ASK, use ``bool(result)``.
    """

    def __init__(self, kind: str, spool: IO[bytes]) -> None:
        self.kind = kind
        """"solutions", "boolean" or "triples"."""
        self._spool = spool
        weakref.finalize(self, spool.close)

    @property
    def columns(self) -> list[str]:
        parsed = self._parse()
        if isinstance(parsed, ox.QuerySolutions):
            return [variable.value for variable in parsed.variables]
        return list(_TRIPLE) if self.kind == "triples" else ["result"]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        parsed, columns = self._parse(), self.columns
        if isinstance(parsed, ox.QueryBoolean):
            yield {"result": bool(parsed)}
            return
        for row in parsed:
            yield {name: python_value(term) for name, term in zip(columns, row, strict=False)}

    def __len__(self) -> int:
        parsed = self._parse()
        return 1 if isinstance(parsed, ox.QueryBoolean) else sum(1 for _ in parsed)

    def __bool__(self) -> bool:
        parsed = self._parse()
        return bool(parsed) if isinstance(parsed, ox.QueryBoolean) else any(True for _ in parsed)

    def __repr__(self) -> str:
        return (
            "<QueryResult: "
            f"{bool(self) if self.kind == 'boolean' else f'{len(self)} rows of {self.columns}'}>"
        )

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError as error:
            raise UsageError("to_pandas needs pandas. Install it with: pip install pandas") from error
        return pandas.DataFrame(iter(self), columns=self.columns)

    def write(self, output: IO[bytes], format: str) -> None:
        """As csv, tsv, json or xml; or, for CONSTRUCT and DESCRIBE, in an RDF format."""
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
        reader = io.BufferedReader(_Reader(self))
        if self.kind == "triples":
            return ox.parse(reader, ox.RdfFormat.N_TRIPLES, lenient=True)
        return ox.parse_query_results(reader, ox.QueryResultsFormat.TSV)


class _Reader(io.RawIOBase):
    """Reads the spool from a position of its own, so that two loops over one result do not interfere."""

    def __init__(self, result: QueryResult) -> None:
        self._result, self._position = result, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        spool = self._result._spool
        spool.seek(self._position)
        data = spool.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def python_value(term: object) -> Any:
    if isinstance(term, ox.Literal):
        try:
            return _CONVERTERS.get(term.datatype.value, str)(term.value)
        except ValueError:
            return term.value
    if isinstance(term, ox.NamedNode):
        return term.value
    return None if term is None else str(term)
