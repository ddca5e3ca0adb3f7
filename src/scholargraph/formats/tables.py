"""CSV as spreadsheets save it: any common delimiter, lines above the header, blank rows."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from scholargraph.errors import InputError
from scholargraph.formats.items import MAX_RECORD_BYTES
from scholargraph.formats.text import text_lines

_LINES_ABOVE_HEADER = 20
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_OPEN_QUOTE = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+\Z')
_PAST_THE_END = "\uffff"


class Row(NamedTuple):
    """A row's cells by column name, with its line and what is wrong with it, if anything."""

    line: int
    cells: dict[str, str]
    fault: str | None


class Table(NamedTuple):
    """A CSV file's column names, and its rows, which are read on demand."""

    columns: list[str]
    rows: Iterator[Row]


def plain_name(heading: str) -> str:
    """Return a heading in lower case, with underscores for its spaces."""
    return re.sub(r"\s+", "_", heading.strip().lower())


def read_table(
    source: TextIO, is_header: Callable[[list[str]], bool], column_name: Callable[[str], str] = plain_name
) -> Table | None:
    """Read the table under the first line that `is_header` accepts, or return None if none does."""
    lines = text_lines(source)
    header = find_header(lines, is_header, column_name)
    if header is None:
        return None
    number, line, delimiter = header
    headings, more_lines = _whole_header(line, lines, delimiter)
    columns = list(map(column_name, headings))
    return Table(columns, _rows(lines, delimiter, columns, number + more_lines, column_name))


def unquoted_rows(source: TextIO, column_name: Callable[[str], str]) -> Iterator[Row]:
    """Read a table with tabs. A quotation mark is text, unless a spreadsheet has put it round a cell."""
    columns: list[str] = []
    lines = enumerate(text_lines(source), 1)
    for number, line in lines:
        while (
            line.count("\t") < len(columns) - 1 and _OPEN_QUOTE.search(line) and (more := next(lines, None))
        ):
            line += more[1]
        cells = [cell.strip() for cell in line.split("\t")]
        cells = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]
        if not any(cells):
            continue
        if not columns or cells[:3] == [name.upper() for name in columns[:3]]:  # as where files were joined
            columns = list(map(column_name, cells))
        elif any(cells[len(columns) :]) or (len(cells) < len(columns) - 1 and not line.endswith("\n")):
            yield Row(number, {}, f"{len(cells)} cells under {len(columns)} headings")
        else:
            yield Row(number, {name: cell for name, cell in zip(columns, cells, strict=False) if name}, None)


def find_header(
    lines: Iterator[str], is_header: Callable[[list[str]], bool], column_name: Callable[[str], str]
) -> tuple[int, str, str] | None:
    """Read up to the header, and return its line's number, that line and its delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    for number, line in enumerate(islice(lines, _LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            try:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            except csv.Error:
                continue
            if is_header(list(map(column_name, cells))):
                return number, line, delimiter
    return None


def _whole_header(first: str, lines: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    """Return the headings, and how many further lines they take, as quotes may hold a line break."""
    reader = csv.reader(chain([first], lines, [_PAST_THE_END]), delimiter=delimiter, skipinitialspace=True)
    try:
        headings = next(reader)
    except csv.Error as error:
        raise InputError(f"its header is not valid CSV ({error}). Mend it") from error
    if headings[-1].endswith(_PAST_THE_END):
        raise InputError("a quotation mark in its header is never closed. Mend it")
    return headings, reader.line_num - 1


def _rows(
    lines: Iterator[str],
    delimiter: str,
    columns: list[str],
    header_line: int,
    column_name: Callable[[str], str],
) -> Iterator[Row]:
    ended: list[bool] = []
    # The reader asks for a line past the last only while a quote is still open.
    reader = csv.reader(
        chain(lines, iter(lambda: ended.append(True), None)), delimiter=delimiter, skipinitialspace=True
    )
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Row(line, {}, f"not valid CSV ({error})")
            continue
        if not any(cells):
            continue
        names = list(map(column_name, cells))
        shared = len(set(filter(None, names)).intersection(columns))
        if names == columns or (shared > 3 and 2 * shared > len(columns)):  # as where two exports were joined
            columns = names
            continue
        fault = None
        if ended:
            fault = "a quotation mark is never closed, so the file may be cut off"
        elif any(cells[len(columns) :]):
            fault = (
                f"{len(cells)} cells under {len(columns)} headings; put quotation marks around text with "
                f"{delimiter!r}"
            )
        yield Row(line, {name: cell for name, cell in zip(columns, cells, strict=False) if name}, fault)
