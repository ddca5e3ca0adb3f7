"""A staff table as the archive keeps it: one record, which holds only the columns that are used."""

import msgspec

from scholargraph.archive.records import Archive

SOURCE, KIND = "staff", "table"


class Appointment(msgspec.Struct, frozen=True, omit_defaults=True):
    """One row: a person's place in one unit."""

    line: int
    given: str
    family: str
    units: tuple[str, ...]
    """The unit's name, after those of its parents."""
    ids: tuple[str, ...] = ()
    """The person's ORCID iD and OpenAlex ids as keys, and any IRI of an author who has neither."""
    start: str | None = None
    end: str | None = None

    @property
    def name(self) -> str:
        return f"{self.given} {self.family}".strip()


class StaffTable(msgspec.Struct, frozen=True):
    """The appointments at one institution."""

    institution: str
    """The institution's IRI."""
    grace_months: int
    """For how many months after a member leaves their works still count."""
    appointments: list[Appointment]


def stored_tables(archive: Archive) -> dict[str, StaffTable]:
    """Read the tables in force, by the paths of their files."""
    records = sorted(archive.of_source(SOURCE), key=lambda one: one.record.id)
    return {one.record.id: msgspec.json.decode(one.body, type=StaffTable) for one in records}
