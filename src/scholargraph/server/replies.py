"""Reading a worker's reply in the server's own process, as pages and the dataset's description do."""

import io
from collections.abc import Sequence
from typing import IO, Any

from pyoxigraph import Literal, QueryBoolean, QueryResultsFormat, RdfFormat, parse, parse_query_results

from scholargraph.sparql.messages import Reply, ReplyKind

FORMATS = ("tsv", "nt")
"""The formats in which the server asks for solutions and for triples. In both, a row is a line."""


def body_of(answer: Reply) -> IO[bytes]:
    """Open an answer's body at its start, whether it is in memory or on disk."""
    if answer.file:
        answer.file.seek(0)
    return answer.file or io.BytesIO(answer.body)


def parse_rows(kind: ReplyKind, text: bytes) -> tuple[list[str], list[Sequence[Any]]]:
    """Parse all or some of an answer's lines into the names of its columns and its rows of terms."""
    if kind is ReplyKind.TRIPLES:
        triples = parse(text, RdfFormat.N_TRIPLES, lenient=True)
        rows: list[Sequence[Any]] = [(one.subject, one.predicate, one.object) for one in triples]
        return ["subject", "predicate", "object"], rows
    parsed = parse_query_results(text, QueryResultsFormat.TSV)
    if isinstance(parsed, QueryBoolean):
        return ["result"], [[Literal(bool(parsed))]]
    return [variable.value for variable in parsed.variables], [list(row) for row in parsed]


def plain_rows(answer: Reply) -> list[dict[str, str]]:
    """Read a SELECT's answer as the text of each IRI and literal. An unbound column is absent."""
    with body_of(answer) as body:
        columns, rows = parse_rows(answer.kind, body.read())
    return [
        {name: term.value for name, term in zip(columns, row, strict=True) if term is not None}
        for row in rows
    ]
