"""Tables for spreadsheets, in which text stays text."""

import csv
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file

Rows = Iterable[Sequence[object]]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MOST_CHARACTERS = 32_767  # in one of Excel's cells
MOST_ROWS = 1_048_575  # in one of Excel's sheets, below its headings


def inert(text: str) -> str:
    """Put an apostrophe in front of text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def _cell_text(value: object) -> str:
    """Write a value as text, truncated to fit in one of Excel's cells."""
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) < _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 2] + "…"


def write_csv(output: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """Write a table as CSV, with all text quoted.

    It begins with a byte-order mark, or Excel would not read it as UTF-8.
    """
    for line in csv_lines(columns, rows):
        output.write(line.encode())


def csv_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    """Yield what `write_csv` writes, a row at a time."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    line.write("\ufeff")
    for row in chain([columns], rows):
        writer.writerow(cell if type(cell) in (int, float) else inert(_cell_text(cell)) for cell in row)
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def write_xlsx(output: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """Write a table as an Excel workbook.

    Its cells have types, so the issue "1-2" does not become a date.
    """
    with new_workbook(output) as book:
        write_sheet(book, columns, rows)


def write_table(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Write a table to a file: as a workbook if its name ends in .xlsx, and otherwise as CSV."""
    write = write_xlsx if path.suffix.lower() == ".xlsx" else write_csv
    with whole_file(path) as output:
        write(output, columns, rows)


@contextmanager
def new_workbook(output: IO[bytes]) -> Iterator[Any]:
    """Open a workbook whose sheets are written row by row, and copy it to `output` once it is whole."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}) as book:
            yield book
        file.seek(0)
        shutil.copyfileobj(file, output)


def write_sheet(book: Any, columns: Sequence[str], rows: Rows, name: str | None = None) -> int:
    """Add a sheet that holds one table, and return its number of rows.

    A sheet with a name, as a report's have, also gets wider columns and a filter on each heading.
    """
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    usual_width = 30 if name else 18
    for column, heading in enumerate(columns):
        sheet.set_column(column, column, 60 if "title" in heading.lower() else usual_width)
        sheet.write_string(0, column, heading, bold)
    row_number = 0
    for row_number, row in enumerate(rows, 1):
        if row_number > MOST_ROWS:
            raise UsageError(f"A sheet holds {MOST_ROWS:,} rows. Select fewer, or use csv.")
        for column, cell in enumerate(row):
            write_cell(sheet, row_number, column, cell)
    if name:
        sheet.autofilter(0, 0, row_number, len(columns) - 1)
    return row_number


def write_cell(sheet: Any, row: int, column: int, value: object, style: object = None) -> None:
    """Write a value with its type. Text is never taken for a formula."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, value, style)
    elif text := _cell_text(value):
        if text.startswith("<r>"):
            text += " "  # otherwise XlsxWriter would take text in <r> tags for its own markup
        sheet.write_string(row, column, text, style)


SHEETS = {"csv": write_csv, "xlsx": write_xlsx}
