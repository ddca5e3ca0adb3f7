"""A query's answer as rows to show."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from pyoxigraph import QueryBoolean, QueryResultsFormat, RdfFormat, parse, parse_query_results

from scholargraph.server.pages.links import Linker, Shown
from scholargraph.sparql.messages import Reply, ReplyKind

FORMATS = ("tsv", "nt")
"""The formats that a page asks a worker for. In both, a row is a line."""
_YEARS = ("year", "since", "until", "latest")


class Table(NamedTuple):
    """The first rows of an answer, ready to show, with the total number of its rows."""

    columns: list[str]
    rows: list[list[Shown]]
    total: int

    def is_numeric(self, place: int) -> bool:
        """Whether the column at this position has values, and all of them are numbers."""
        cells = [row[place] for row in self.rows if row[place].text]
        return bool(cells) and all(cell.number is not None for cell in cells)

    def without_repeats(self) -> "Table":
        """A copy without the columns that are empty, or only repeat the label of the link to their left."""
        kept = [place for place in range(len(self.columns)) if place == 0 or self._adds_something(place)]
        columns = [self.columns[place] for place in kept]
        rows = [[row[place] for place in kept] for row in self.rows]
        return Table(columns, rows, self.total)

    def _adds_something(self, place: int) -> bool:
        for row in self.rows:
            cell, left = row[place], row[place - 1]
            is_repeat = left.iri and cell.text == left.text
            if cell.text and not is_repeat:
                return True
        return False


def body_of(answer: Reply) -> IO[bytes]:
    """An answer's body as a file to read from the start, whether it is in memory or on disk."""
    if answer.file:
        answer.file.seek(0)
    return answer.file or io.BytesIO(answer.body)


def read_table(answer: Reply, linker: Linker, most: int) -> Table:
    """Parse an answer's first `most` rows into a table, and count the rest."""
    with body_of(answer) as body:
        lines = iter(body)
        header_lines = 1 if answer.kind is ReplyKind.SOLUTIONS else 0
        head = b"".join(islice(lines, header_lines + most))
        rest = sum(1 for _ in lines)
    terms: Iterable[Sequence[object]]
    if answer.kind is ReplyKind.TRIPLES:
        columns = ["subject", "predicate", "object"]
        triples = parse(head, RdfFormat.N_TRIPLES, lenient=True)
        terms = [(triple.subject, triple.predicate, triple.object) for triple in triples]
    else:
        parsed = parse_query_results(head, QueryResultsFormat.TSV)
        if isinstance(parsed, QueryBoolean):
            return Table(["result"], [[Shown(str(bool(parsed)).lower())]], 1)
        columns = [variable.value for variable in parsed.variables]
        terms = [list(row) for row in parsed]
    rows = [list(_cells(columns, row, linker)) for row in terms]
    return Table(columns, rows, len(rows) + rest)


def _cells(columns: list[str], row: Sequence[object], linker: Linker) -> Iterator[Shown]:
    for name, term in zip(columns, row, strict=True):
        cell = linker.term(term)
        is_count = cell.number is not None and cell.text.isdigit() and not name.lower().endswith(_YEARS)
        yield cell._replace(text=f"{int(cell.text):,}") if is_count else cell
