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
_EXCELS_DAY_ZERO = date(1899, 12, 30)
_FIRST_YEAR, _LAST_YEAR = 1901, 2998  # beyond which a personnel system means "no date"
_CENTURY_TURNS = 50  # a year with two digits is from 1950 to 2049


class BadDate(Exception):
    """A cell that is no date, or could be two. Its text says how to mend it."""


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
    if iso is None or iso.count("-") + 1 != len(parts) or (parts[0] < _FIRST_YEAR - 2 and parts != [1, 1, 1]):
        raise BadDate("is not a date. Write it as 2021-03-31, 2021-03 or 2021")
    return iso if _FIRST_YEAR <= parts[0] <= _LAST_YEAR else None


def _parts(cell: str, order: str | None) -> list[int]:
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
    if found := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})|([0-9]{4})\.([0-9]+)\.([0-9]+)\.?", cell):
        return [int(part) for part in found.groups() if part]
    if found := re.fullmatch(r"([0-9]{1,2})[./-]([0-9]{4})", cell):
        return [int(found[2]), int(found[1])]
    if re.fullmatch(r"[2-5][0-9]{4}", cell):  # a date in a cell that has lost its format
        return list((_EXCELS_DAY_ZERO + timedelta(int(cell))).timetuple()[:3])
    if found := _SHORT_YEAR.fullmatch(cell):
        return parts_of(f"{found[1]}{_whole_year(found[2])}")
    return parts_of(re.sub(r"(?<=[0-9])(st|nd|rd|th|\.)(?= )( of)?|^[A-Za-z]+day,? ", "", cell))


def _whole_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < _CENTURY_TURNS else 1900)


def first_day(when: str) -> tuple[int, ...]:
    """Return the first day that a year, a month or a date could mean, in a form that sorts."""
    parts = [int(part) for part in re.findall("[0-9]+", when)[:3]]
    return (*parts, *(1, 1)[len(parts) - 1 :])


def last_day(when: str, months_later: int = 0) -> tuple[int, ...]:
    """Return the last day that a year, a month or a date could mean, in the form of `first_day`."""
    parts = [int(part) for part in re.findall("[0-9]+", when)[:3]]
    year, month, day = (*parts, *(12, 31)[len(parts) - 1 :])
    years, month = divmod(month - 1 + months_later, 12)
    return year + years, month + 1, day
