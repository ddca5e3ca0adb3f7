"""Tables for spreadsheets, in which text stays text."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Sequence
from typing import IO

from scholargraph.errors import UsageError

Rows = Iterable[Sequence[object]]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MOST_CHARACTERS = 32_767  # in one of Excel's cells
_MOST_ROWS = 1_048_575


def inert(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def _fitting(value: object) -> str:
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) < _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 2] + "…"


def write_csv(output: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """With a byte-order mark, or Excel would not read it as UTF-8, and with all text quoted."""
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    line.write("\ufeff")
    for some in ([columns], rows):
        for row in some:
            writer.writerow(cell if type(cell) in (int, float) else inert(_fitting(cell)) for cell in row)
            output.write(line.getvalue().encode())
            line.seek(0)
            line.truncate()


def write_xlsx(output: IO[bytes], columns: Sequence[str], rows: Rows) -> None:
    """Its cells have types, so the issue "1-2" does not become a date either."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True}) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(columns):
                sheet.set_column(place, place, 60 if "title" in name else 18)
                sheet.write_string(0, place, name, bold)
            for number, row in enumerate(rows, 1):
                if number > _MOST_ROWS:
                    raise UsageError(f"A sheet holds {_MOST_ROWS:,} rows. Select fewer, or use csv.")
                for place, cell in enumerate(row):
                    if isinstance(cell, bool):
                        sheet.write_boolean(number, place, cell)
                    elif isinstance(cell, int | float):
                        sheet.write_number(number, place, cell)
                    elif text := _fitting(cell):
                        # XlsxWriter would take text in <r> tags for its own markup.
                        sheet.write_string(number, place, text + " " * text.startswith("<r>"))
        file.seek(0)
        while part := file.read(1 << 20):
            output.write(part)


SHEETS = {"csv": write_csv, "xlsx": write_xlsx}
