"""Reading a staff table's file into appointments. A bad row refuses the whole file."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from scholargraph.cleaning.text import fold
from scholargraph.errors import InputError
from scholargraph.formats.tables import Row, read_table
from scholargraph.formats.workbooks import table_text
from scholargraph.model import keys
from scholargraph.staff import dates, headings
from scholargraph.staff.headings import Columns
from scholargraph.staff.names import given_and_family
from scholargraph.staff.people import are_unrelated
from scholargraph.staff.table import Appointment
from scholargraph.staff.units import from_the_top, whole_paths

_MOST_FAULTS = 20
_NO_VALUE = re.compile(r"(?i)[-–—?]*|n/a|#n/a|null|none|unknown|no orcid")
_AUTHOR_IRI = re.compile(r"https?://\S+/id/(?:person|author)/[0-9a-f]{20}/[0-9]+")


class StaffFile(NamedTuple):
    """The appointments that a file holds, with the columns that they were read from."""

    appointments: list[Appointment]
    columns: Columns
    unused: list[str]
    """The headings of the columns that were not read."""


class _BadRow(Exception):
    """A row cannot be read. The message says what is wrong with it, and how to mend it."""


def read_staff(path: Path, chosen: Columns, date_order: str | None) -> StaffFile:
    """Read a CSV or xlsx file. Raises InputError, which names each bad row by its line."""

    def is_header(cells: list[str]) -> bool:
        return headings.is_header(cells, chosen)

    try:
        text = table_text(path, is_header, lambda cells: _used(headings.columns_among(cells, chosen)))
        table = read_table(io.StringIO(text), is_header, lambda heading: " ".join(heading.split()))
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}.") from None
    if table is None:
        raise InputError(
            f"{path} has no header that names a person and a unit, such as Surname, First name and "
            "Department. Name your own headings with --column, as in --column unit=Institut."
        )
    columns = _checked_columns(path, table.columns, chosen)
    rows = list(table.rows)
    dated = [*columns.get("start", ()), *columns.get("end", ())]
    order = date_order or dates.order_shown_by(row.cells.get(one, "") for row in rows for one in dated)
    if "unit" not in chosen:
        columns["unit"] = from_the_top(columns["unit"], [row.cells for row in rows])
    appointments: list[Appointment] = []
    faults = []
    for row in rows:
        try:
            appointments += _appointments(row, columns, order)
        except _BadRow as fault:
            faults.append(f"{path}, line {row.line}: {fault}.")
    faults += (f"{path}, {fault}." for fault in _shared_identifiers(appointments))
    if faults:
        more = [f"And {len(faults) - _MOST_FAULTS:,} more."] if len(faults) > _MOST_FAULTS else []
        raise InputError("\n".join([*faults[:_MOST_FAULTS], *more, "Nothing was applied."]))
    if not appointments:
        raise InputError(f"{path} has no rows under its header. To take a table back, use --withdraw.")
    paths = whole_paths([one.units for one in appointments])
    return StaffFile(
        [replace(one, units=paths[one.units]) for one in appointments],
        columns,
        [heading for heading in table.columns if heading and heading not in _used(columns)],
    )


def _used(columns: Columns) -> list[str]:
    return [heading for listed in columns.values() for heading in listed]


def _checked_columns(path: Path, present: list[str], chosen: Columns) -> Columns:
    """Give the headings their roles. Raises InputError if a needed column is absent or repeated."""
    columns = headings.columns_among(present, chosen)
    for role, wanted in chosen.items():
        if len(columns.get(role, ())) < len(wanted):
            raise InputError(
                f"{path} has no column {' or '.join(map(repr, wanted))}. It has: {', '.join(present)}."
            )
    counts = Counter(present)
    if repeated := [heading for heading in _used(columns) if counts[heading] > 1]:
        raise InputError(f"{path} has two columns that are headed {repeated[0]!r}. Rename one.")
    return columns


def _shared_identifiers(appointments: list[Appointment]) -> Iterator[str]:
    """Yield a fault for each row that shares an identifier with a quite different name.

    That is what a column which has slipped by a row looks like.
    """
    first: dict[str, Appointment] = {}
    for one in appointments:
        for key in one.ids:
            earlier = first.setdefault(key, one)
            if are_unrelated(one.name, earlier.name):
                yield (
                    f"line {one.line}: {one.name} has the same identifier as {earlier.name} on line "
                    f"{earlier.line}. Mend one of them"
                )


def _appointments(row: Row, columns: Columns, date_order: str | None) -> list[Appointment]:
    """Read a row into an appointment for each unit that its lowest filled cell lists, between semicolons."""

    def cells(role: str) -> list[str]:
        return [_text(row.cells.get(heading, "")) for heading in columns.get(role, ())]

    def cell(role: str) -> str:
        return "".join(cells(role))

    if row.fault:
        raise _BadRow(row.fault)
    given, family = given_and_family(cell("first-name"), cell("surname"), cell("name"))
    ids = (*_orcid(cell("orcid")), *_author_ids(cell("openalex")))
    if not (fold(family) or ids):
        raise _BadRow("it has no surname. Fill it in, or delete the row")
    units = ["" if _NO_VALUE.fullmatch(one) else one for one in (*cells("parent"), *cells("unit"))]
    if not any(units):
        who = f"{given} {family}".strip() or "it"
        raise _BadRow(f"{who} has no unit. Fill in {columns['unit'][-1]}, or delete the row")
    if "parent" in columns:
        units.insert(0, "")  # the parent may have a parent on another row
    start, end = (_date(cell(role), date_order) for role in ("start", "end"))
    if start and end and dates.last_day(end) < dates.first_day(start):
        raise _BadRow(f"it ends on {end}, before it starts on {start}. Mend one of the dates")
    lowest = max(place for place, name in enumerate(units) if name)
    names = [name.strip() for name in units[lowest].split(";") if name.strip()] or [units[lowest]]
    paths = ((*units[:lowest], name, *units[lowest + 1 :]) for name in names)
    return [Appointment(row.line, given, family, path, ids, start, end) for path in paths]


def _text(cell: str) -> str:
    """Clean a cell of control characters and extra spaces. Raises _BadRow if it was wrongly decoded."""
    if re.search("[\ud800-\udfff\ufffd]", cell):
        raise _BadRow("it has a character that could not be read. Save the file as UTF-8 or xlsx")
    return " ".join(re.sub("[\x00-\x1f\x7f\u200b\ufeff]", " ", cell).split())


def _orcid(cell: str) -> tuple[str, ...]:
    if _NO_VALUE.fullmatch(cell):
        return ()
    plain = re.sub("[‐‑‒–—−]", "-", cell.removeprefix("'"))
    if key := keys.orcid(plain) or keys.orcid(plain.replace(" ", "")):
        return (key,)
    raise _BadRow(f"{cell!r} is not an ORCID iD, or has a typo. Mend it, or leave the cell empty")


def _author_ids(cell: str) -> list[str]:
    """Read a cell of OpenAlex author ids, among which may be ORCID iDs and the IRIs of authors."""
    if _NO_VALUE.fullmatch(cell):
        return []
    found = []
    for part in re.findall(r"[^\s,;|]+", cell):
        key = part if _AUTHOR_IRI.fullmatch(part) else keys.openalex(part) or keys.orcid(part)
        if not key or (key.startswith("openalex:") and not key.startswith("openalex:A")):
            raise _BadRow(f"{part!r} is not an author's OpenAlex id. Mend it, or leave the cell empty")
        found.append(key)
    return found


def _date(cell: str, order: str | None) -> str | None:
    try:
        return dates.read_date(cell, order)
    except dates.BadDate as fault:
        raise _BadRow(f"{cell!r} {fault}") from None
