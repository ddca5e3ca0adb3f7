"""A query's answer as rows to show."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from pyoxigraph import QueryBoolean, QueryResultsFormat, RdfFormat, parse, parse_query_results

from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.workers.channel import Answer

FORMATS = ("tsv", "nt")
"""What a page asks a worker for: in both, a row is a line."""
_YEARS = ("year", "since", "until", "latest")


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Shown]]
    total: int

    def is_numeric(self, place: int) -> bool:
        cells = [row[place] for row in self.rows if row[place].text]
        return bool(cells) and all(cell.number is not None for cell in cells)

    def without_repeats(self) -> "Table":
        """Without empty columns, and those that only repeat the label which the one before now shows."""
        kept = [
            place
            for place in range(len(self.columns))
            if not place
            or any(
                row[place].text and (not row[place - 1].iri or row[place].text != row[place - 1].text)
                for row in self.rows
            )
        ]
        return Table(
            [self.columns[n] for n in kept], [[row[n] for n in kept] for row in self.rows], self.total
        )


def body_of(answer: Answer) -> IO[bytes]:
    if answer.file:
        answer.file.seek(0)
    return answer.file or io.BytesIO(answer.body)


def read_table(answer: Answer, linker: Linker, most: int) -> Table:
    with body_of(answer) as body:
        lines = iter(body)
        some = list(islice(lines, most + (answer.outcome == "solutions")))
        rest = sum(1 for _ in lines)
    terms: Iterable[Sequence[object]]
    if answer.outcome == "triples":
        columns = ["subject", "predicate", "object"]
        terms = [
            (t.subject, t.predicate, t.object)
            for t in parse(b"".join(some), RdfFormat.N_TRIPLES, lenient=True)
        ]
    else:
        parsed = parse_query_results(b"".join(some), QueryResultsFormat.TSV)
        if isinstance(parsed, QueryBoolean):
            return Table(["result"], [[Shown(str(bool(parsed)).lower())]], 1)
        columns, terms = [variable.value for variable in parsed.variables], [list(row) for row in parsed]
    rows = [list(_cells(columns, row, linker)) for row in terms]
    return Table(columns, rows, len(rows) + rest)


def _cells(columns: list[str], row: Sequence[object], linker: Linker) -> Iterator[Shown]:
    for name, term in zip(columns, row, strict=True):
        cell = linker.term(term)
        is_count = cell.number is not None and cell.text.isdigit() and not name.lower().endswith(_YEARS)
        yield cell._replace(text=f"{int(cell.text):,}") if is_count else cell
