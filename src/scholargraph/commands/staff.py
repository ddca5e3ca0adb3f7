"""`staff`: applying or withdrawing a staff table."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from scholargraph.archive.records import pack
from scholargraph.commands.access import StoreAccess
from scholargraph.commands.staff_report import StaffReport, staff_report
from scholargraph.errors import InputError, NotFoundError, UsageError
from scholargraph.keywords import Several
from scholargraph.model import keys
from scholargraph.model.records import RecordId
from scholargraph.queries.header import SELECTION
from scholargraph.rdf.iris import iri_of
from scholargraph.snapshots.identifiers import identify
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.staff.dates import ORDERS
from scholargraph.staff.headings import chosen_columns
from scholargraph.staff.reading import read_staff
from scholargraph.staff.table import KIND, SOURCE, StaffTable
from scholargraph.transform.own_rdf import file_name
from scholargraph.transform.records import contribution
from scholargraph.update.transaction import Update

_MOST_GRACE_MONTHS = 1200


class StaffOptions(NamedTuple):
    """How to read and apply a table. `ScholarGraph.staff` says what each means."""

    institution: str | None
    review: Path | None
    columns: Mapping[str, Several]
    grace_months: int
    date_order: str | None


def apply_staff(access: StoreAccess, path: Path, options: StaffOptions) -> StaffReport:
    """Keep a file's table in place of the one that came from the same file."""
    _check(path, options)
    file = read_staff(path, chosen_columns(options.columns), options.date_order)
    institution = access.read(lambda snapshot: _institution(snapshot, options.institution or ""))
    record = RecordId(SOURCE, KIND, file_name(str(path)))
    body = msgspec.json.encode(StaffTable(institution, options.grace_months, file.appointments))
    arrived = pack(record, "", record.id, body), contribution(record, "", body)
    done = access.change(lambda update: update.put([arrived], replace=True))
    return access.read(lambda snapshot: staff_report(snapshot, record.id, file, options.review, done.seconds))


def withdraw_staff(access: StoreAccess, path: Path) -> StaffReport:
    """Take back the table that came from this file, which need not exist any more."""

    def withdraw(update: Update) -> None:
        records = {one.record.id: one.number for one in update.archive.of_source(SOURCE)}
        if (file := file_name(str(path))) not in records:
            others = f" In force: {', '.join(records)}." if records else ""
            raise InputError(f"No staff table came from {file}.{others}")
        update.remove([records[file]])

    done = access.change(withdraw)
    return StaffReport(generation=done.generation, seconds=done.seconds)


def _check(path: Path, options: StaffOptions) -> None:
    if not options.institution:
        raise UsageError("Say whose staff this is: --institution takes a ROR id, an OpenAlex id or a name.")
    if not (isinstance(options.grace_months, int) and 0 <= options.grace_months <= _MOST_GRACE_MONTHS):
        raise UsageError(f"The time after leaving is a number of months from 0 to {_MOST_GRACE_MONTHS}.")
    if options.date_order not in (None, *ORDERS):
        raise UsageError(f"The order of dates is {' or '.join(ORDERS)}.")
    if options.review and options.review.resolve() == path.resolve():
        raise UsageError(f"{path} is the staff table itself. Write the review to another file.")
    if options.review and not options.review.resolve().parent.is_dir():
        raise UsageError(f"The folder of {options.review} does not exist. Make it, or choose another.")


def _institution(snapshot: Snapshot, given: str) -> str:
    """Return an institution's IRI. If it is given by its identifier, it need not be loaded yet."""
    try:
        return identify(snapshot, given, SELECTION["institution"])
    except NotFoundError:
        if not (key := keys.parse(given) or "").startswith(("ror:", "openalex:I")):
            raise
        return iri_of(key, snapshot.manifest.base_iri)
