"""The dates of appointments, as personnel offices and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from scholargraph.cleaning.dates import from_parts, parts_of

ORDERS = DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_NO_DATE = re.compile(
    r"(?i)[-–—]*|n/?a|null|none|present|current|currently|ongoing|now|open|open[- ]ended|permanent|indefinite"
)
_NUMERIC = re.compile(r"([0-9]{1,2})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?: [0-9]+:.*)?")
_SHORT_YEAR = re.compile(r"([0-9]{1,2}[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3}-)([0-9]{2})")  # Excel shows Sep-08
_YEAR_FIRST = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})|([0-9]{4})\.([0-9]+)\.([0-9]+)\.?")
_MONTH_AND_YEAR = re.compile(r"([0-9]{1,2})[./-]([0-9]{4})")
_DAY_NUMBER = re.compile(r"[2-5][0-9]{4}")  # what Excel shows for a date whose cell has lost its format
_ORDINAL_OR_WEEKDAY = re.compile(r"(?<=[0-9])(st|nd|rd|th|\.)(?= )( of)?|^[A-Za-z]+day,? ")
_EXCELS_DAY_ZERO = date(1899, 12, 30)
_FIRST_YEAR, _LAST_YEAR = 1901, 2998  # by a year outside these, a personnel system means "no date"
_EARLIEST_PLACEHOLDER = 1899  # Excel's day zero; any earlier date but 0001-01-01 is a mistake
_CENTURY_TURNS = 50  # a year with two digits is from 1950 to 2049


class BadDate(Exception):
    """A cell is not a date, or could be either of two. The message says how to mend it."""


def order_shown_by(cells: Iterable[str]) -> str | None:
    """Return the order of day and month that these dates have, if some show it and none contradicts it."""
    shown = set()
    for found in filter(None, map(_NUMERIC.fullmatch, cells)):
        first, second = int(found[1]), int(found[3])
        if found[2] != "." and (first > 12) != (second > 12):
            shown.add(DAY_FIRST if first > 12 else MONTH_FIRST)
    return shown.pop() if len(shown) == 1 else None


def read_date(cell: str, order: str | None) -> str | None:
    """Return a cell's date at its own precision, or None if it says that there is none."""
    if _NO_DATE.fullmatch(cell):
        return None
    parts = _parts(cell, order)
    iso = from_parts(parts)
    is_real = iso is not None and len(iso.split("-")) == len(parts)  # `from_parts` drops an impossible part
    if not is_real or (parts[0] < _EARLIEST_PLACEHOLDER and parts != [1, 1, 1]):
        raise BadDate("is not a date. Write it as 2021-03-31, 2021-03 or 2021")
    return iso if _FIRST_YEAR <= parts[0] <= _LAST_YEAR else None


def _parts(cell: str, order: str | None) -> list[int]:
    """Parse a cell into its year, month and day, as far as it has them. The list is empty for no date."""
    if found := _NUMERIC.fullmatch(cell):
        first, second, year = int(found[1]), int(found[3]), _whole_year(found[4])
        if found[2] == "." or order == DAY_FIRST or (order is None and (first > 12 or first == second)):
            return [year, second, first]
        if order == MONTH_FIRST or second > 12:
            return [year, first, second]
        raise BadDate(
            f"could have the day or the month first. Write it as 2021-03-31, or add --dates {DAY_FIRST} "
            f"or --dates {MONTH_FIRST}"
        )
    if found := _YEAR_FIRST.fullmatch(cell):
        return [int(part) for part in found.groups() if part]
    if found := _MONTH_AND_YEAR.fullmatch(cell):
        return [int(found[2]), int(found[1])]
    if _DAY_NUMBER.fullmatch(cell):
        day = _EXCELS_DAY_ZERO + timedelta(days=int(cell))
        return [day.year, day.month, day.day]
    if found := _SHORT_YEAR.fullmatch(cell):
        return parts_of(f"{found[1]}{_whole_year(found[2])}")
    return parts_of(_ORDINAL_OR_WEEKDAY.sub("", cell))


def _whole_year(digits: str) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    return 2000 + year if year < _CENTURY_TURNS else 1900 + year


def _filled(when: str, month: int, day: int) -> tuple[int, int, int]:
    """Split an ISO date into its year, month and day, with the given month and day where it has none."""
    year, *rest = (int(part) for part in re.findall("[0-9]+", when)[:3])
    return year, rest[0] if rest else month, rest[1] if len(rest) > 1 else day


def first_day(when: str) -> tuple[int, ...]:
    """Return the first day that a year, a month or a date could mean, in a form that sorts."""
    return _filled(when, month=1, day=1)


def last_day(when: str, months_later: int = 0) -> tuple[int, ...]:
    """Return the last day that a year, a month or a date could mean, in the form of `first_day`."""
    year, month, day = _filled(when, month=12, day=31)
    years, month = divmod(month - 1 + months_later, 12)
    return year + years, month + 1, day
