"""Excel workbooks, read as the CSV that one of their sheets would be."""

import csv
import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from scholargraph.errors import InputError
from scholargraph.formats.items import MEGABYTE
from scholargraph.formats.tables import find_header, plain_name
from scholargraph.formats.text import read_text

_MOST_BYTES = 100 * MEGABYTE  # once it is unpacked
_SAVE_AGAIN = "Save it again as .xlsx or CSV."


IsHeader = Callable[[list[str]], bool]
Used = Callable[[list[str]], list[str]]


def table_text(path: Path, is_header: IsHeader, used: Used | None = None) -> str:
    """Read a small table from a text file, or from the sheet of a workbook that has its header.

    Each row of a sheet becomes one line, so that a line's number is its row's. `used` selects the headings
    of the columns that will be read, if not all will: a formula may have failed in any other.
    """
    if not (path.is_file() and (path.suffix.lower() == ".xlsx" or zipfile.is_zipfile(path))):
        return read_text(path)
    try:
        sheets = dict(_sheets(path, is_header, used))
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError(f"{path} is not an Excel workbook, or is damaged. {_SAVE_AGAIN}") from error
    if len(sheets) > 1:
        raise InputError(
            f"{path} has such a table on the sheets {' and '.join(map(repr, sheets))}. Keep one."
        )
    return next(iter(sheets.values()), "")


def _sheets(path: Path, is_header: IsHeader, used: Used | None) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each visible sheet that has the header."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as packed:
        if sum(member.file_size for member in packed.infolist()) > _MOST_BYTES:
            raise InputError(f"{path} unpacks to over {_MOST_BYTES // MEGABYTE} MB. Save its table as CSV.")
    with (
        warnings.catch_warnings(action="ignore"),  # about styles and extensions, which hold no values
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as shown,
        closing(load_workbook(file, read_only=True)) as written,
    ):
        for sheet in shown.worksheets:
            if sheet.sheet_state == "visible":
                text, faults = _as_csv(sheet, written[sheet.title])
                if header := find_header(iter(text.splitlines()), is_header, plain_name):
                    headings = dict(enumerate(next(csv.reader([header[1]])), 1))
                    read = used(list(headings.values())) if used else None
                    for cell in faults:
                        if read is None or (cell.row > header[0] and headings.get(cell.column) in read):
                            raise InputError(
                                f"{path}: the formula in {cell.coordinate} has no result. Mend it, or type "
                                "the value."
                            )
                    yield sheet.title, text


def _as_csv(shown: Any, written: Any) -> tuple[str, list[Any]]:
    """Return a sheet as CSV, with the cells whose formulas have failed or were never worked out."""
    output, faults = io.StringIO(), []
    writer = csv.writer(output)
    for sheet in (shown, written):
        sheet.reset_dimensions()  # which some programs state wrongly
    for values, formulas in zip(shown.iter_rows(), written.iter_rows(), strict=True):
        for cell, formula in zip(values, formulas, strict=True):
            # A formula whose result is empty text has the type "str".
            if cell.data_type == "e" or (
                formula.data_type == "f" and cell.value is None and cell.data_type == "n"
            ):
                faults.append(formula)
        writer.writerow(_text(cell.value) for cell in values)
    return output.getvalue(), faults


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else " ".join(str(value).split())
