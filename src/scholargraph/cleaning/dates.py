"""Dates at their true precision: "2021", "2021-03" or "2021-03-04". Nothing is ever padded."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ISO = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?:[T ].*)?)?)?")
_NUMERIC = re.compile(r"([0-9]{1,2})([./-])([0-9]{1,2})\2([0-9]{4})(?: .*)?")
_DAY_FIRST = re.compile(r"(?:([0-9]{1,2})[ -])?([A-Za-z]{3})[A-Za-z]*\.?,?[ -]([0-9]{4})(?:,? .*)?")
_MONTH_FIRST = re.compile(r"([A-Za-z]{3})[A-Za-z]*\.? ([0-9]{1,2}),? ([0-9]{4})")

_YEAR_FIRST = re.compile(r"([12][0-9]{3})[/ ]([01]?[0-9])(?:[/ ]([0-3]?[0-9]))?(?![0-9-])")
_COMPACT = re.compile(r"([12][0-9]{3})([01][0-9])([0-3][0-9])")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")
_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})[a-z]*")


def from_parts(parts: Sequence[int | None]) -> str | None:
    """The longest start of year, month and day that is a real date: 30 February 2021 is "2021-02"."""
    year, month, day = (*parts, None, None, None)[:3]
    if year is None or not 1 <= year <= 9999:
        return None
    if month is None or not 1 <= month <= 12:
        return f"{year:04}"
    try:
        return date(year, month, day or 0).isoformat()
    except (ValueError, OverflowError):
        return f"{year:04}-{month:02}"


def parts_of(text: str) -> list[int]:
    """Parse the year, month and day from an ISO date, "4 March 2021", "March 4, 2021" and the like.

    The list is empty if the text is not a date, or is ambiguous, as "03/04/2021" is.
    """
    text = text.strip()
    if match := _ISO.fullmatch(text):
        return [int(part) for part in match.groups() if part]
    if match := _NUMERIC.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        if match[2] == "." or first > 12 or first == second:  # nobody writes the month first with dots
            return [int(match[4]), second, first]
        return [int(match[4]), first, second] if second > 12 else []
    if match := _DAY_FIRST.fullmatch(text):
        day, month, year = match.groups()
    elif match := _MONTH_FIRST.fullmatch(text):
        month, day, year = match.groups()
    else:
        return []
    if month.lower() not in MONTHS:
        return []
    parts = [int(year), MONTHS.index(month.lower()) + 1]
    if day:
        parts.append(int(day))
    return parts


def parts_in(text: str) -> list[int]:
    """Find a date in looser text, such as "2017 Nov 15", "2024/02//", "20180330" or "Winter 1998-1999".

    A range of months, and a day and month that cannot be told apart, give only the year.
    """
    if parts := parts_of(text):
        return parts
    if found := _YEAR_FIRST.match(text) or _COMPACT.fullmatch(text):
        return [int(part) for part in found.groups() if part]
    if not (year := _YEAR.search(text)):
        return []
    rest = text.replace(year[0], " ", 1).lower()
    months = [MONTHS.index(name) + 1 for name in _MONTH.findall(rest)]
    days = re.findall(r"[0-9]+", rest)
    return (
        [int(year[0]), *months, *map(int, days if len(days) == 1 else ())]
        if len(months) == 1
        else [int(year[0])]
    )


def stamp(moment: object) -> str:
    """A source's timestamp (ISO text or milliseconds) in a form that sorts, or "" if it is none."""
    try:
        if isinstance(moment, str):
            parsed = datetime.fromisoformat(moment)
        elif isinstance(moment, int | float):
            parsed = datetime.fromtimestamp(moment / 1000, UTC)
        else:
            return ""
        if parsed.tzinfo:
            parsed = parsed.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        return ""
    return parsed.isoformat(timespec="microseconds")
