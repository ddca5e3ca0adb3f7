"""The user's corrections: a table that is checked whole, and whose rows become records."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TextIO

import msgspec

from scholargraph.cleaning.text import plain
from scholargraph.errors import InputError
from scholargraph.formats.tables import read_table
from scholargraph.loaders.corrections import cells
from scholargraph.loaders.corrections.cells import Known, Value
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, descriptions, keys
from scholargraph.model.descriptions import LEAVE_OUT, Description, Edit, Override
from scholargraph.model.matches import AFFILIATION, FUNDER, REFERENCE, text_key
from scholargraph.model.records import RecordId

SOURCE = KIND = descriptions.BY_CORRECTION
COLUMNS = ("action", "subject", "field", "value", "note")
MARK = "apply"
"""The column that a file for review has too. Where it is, only the rows that are marked in it take effect."""


class Correction(msgspec.Struct, frozen=True, omit_defaults=True):
    """The row as it was written, and what it was understood to mean."""

    action: str
    subject: str
    field: str
    value: str
    note: str
    key: str
    meaning: Value
    works: dict[str, str] = {}
    """The key of the work of each author whom it names, and who has no identifier."""

    @property
    def attribute(self) -> str:
        return cells.attribute(self.field)

    def question(self, canonical: Callable[[str], str] = str) -> str:
        """Return a name for what this row decides. Two rows with the same one must agree."""
        if self.action in _PAIRS:
            return " ".join(sorted(("pair", self.key, str(self.meaning))))
        if self.action in _EDITS:
            return f"link {canonical(self.key)} {self.attribute} {canonical(str(self.meaning))}"
        return f"{self.action} {canonical(self.key)} {self.attribute}"

    def contradicts(self, other: "Correction") -> bool:
        """Say whether two rows disagree, given that they answer the same `question`."""
        return self.action != other.action or (
            self.action not in (*_PAIRS, *_EDITS) and self.meaning != other.meaning
        )

    def record(self, file: str) -> RecordId:
        """Return the id under which the archive keeps this row of `file`."""
        return RecordId(SOURCE, KIND, keys.digest(f"{file} {self.question()}")[:12])


_TEXTS = {AFFILIATION: "organisation", FUNDER: "organisation", REFERENCE: "work"}
_PAIRS = ("same", "different")
_EDITS = ("add", "remove")
_ACTIONS = (*_PAIRS, *_TEXTS, "set", *_EDITS, "exclude")
_NEEDED = {
    **dict.fromkeys(("set", *_EDITS), ("field", "value")),
    **dict.fromkeys((*_PAIRS, *_TEXTS), ("value",)),
}
_MARKS = {
    **dict.fromkeys(("x", "yes", "y", "true", "1", "ok", "✓", "✔"), True),
    **dict.fromkeys(("", "no", "n", "false", "0"), False),
}


class Rows(NamedTuple):
    """What a file of corrections holds."""

    corrections: list[tuple[int, Correction]]
    """Each with its line."""
    unmarked: int
    """How many rows have no effect, since the file has the column `MARK` and they have no mark in it."""


def is_header(columns: list[str]) -> bool:
    return {"action", "subject"} <= set(columns)


def read_corrections(name: str, source: TextIO, known: Known) -> Rows:
    """Read a file's rows. Raises one InputError that names every bad one."""
    table = read_table(source, is_header)
    if table is None:
        raise InputError(f"{name}: no header was found. Start the file with the line {','.join(COLUMNS)}")
    if twice := next((column for column in (*COLUMNS[:4], MARK) if table.columns.count(column) > 1), None):
        raise refusal([f"{name}: the header has two columns named {twice!r}. Rename or delete one."])
    found, faults, unmarked = [], [], 0
    for line, row, fault in table.rows:
        if row.get("action", "").startswith("#"):
            continue
        try:
            if fault:
                raise InputError(fault)
            if MARK in table.columns and not _is_marked(row.get(MARK, "")):
                unmarked += 1
                continue
            _require_columns(row.get("action", "").lower(), table.columns)
            found.append((line, _understand(*(row.get(column, "") for column in COLUMNS), known=known)))
        except InputError as error:
            faults.append(f"{name}, line {line}: {error}.")
    if faults:
        raise refusal(faults)
    return Rows(found, unmarked)


def _is_marked(cell: str) -> bool:
    if cell.lower() not in _MARKS:
        raise InputError(
            f"{cell!r} is not a mark. Put an x under {MARK} if the row is to take effect, or nothing"
        )
    return _MARKS[cell.lower()]


def _require_columns(action: str, columns: list[str]) -> None:
    """Raise InputError if the header lacks a column that the action needs.

    An empty value clears a field, so a column under another heading must not pass for an empty one.
    """
    for column in _NEEDED.get(action, ()):
        if column not in columns:
            others = ", ".join(repr(one.replace("_", " ")) for one in columns if one and one not in COLUMNS)
            raise InputError(
                f"{action} needs the column {column!r}, which the header lacks. "
                + (f"Rename the one that holds it ({others}), or add it" if others else "Add it")
            )


def refusal(faults: list[str]) -> InputError:
    """Make the error that lists a file's faults and says that nothing was applied."""
    return InputError("\n".join([*faults, "No correction was applied."]))


def _understand(action: str, subject: str, field: str, value: str, note: str, *, known: Known) -> Correction:
    action = action.lower()
    meaning: Value = None
    if action not in _ACTIONS:
        raise InputError(f"{action!r} is not an action. Use one of {', '.join(_ACTIONS)}")
    if action in _TEXTS:
        if not subject:
            raise InputError(f"the subject is empty. Put the {action}'s text there")
        key = text_key(action, plain(subject)[0])
        if value:
            meaning = cells.key_in(value, known, _TEXTS[action])
    elif action in _PAIRS:
        key, meaning = cells.pair_in(subject, value, known)
    elif action in _EDITS:
        cells.edited_link(field)
        key, meaning = cells.key_in(subject, known, "work"), cells.key_in(value, known, "organisation")
    else:
        key = cells.key_in(subject, known)
        if "/id/person/" in subject:
            raise InputError(
                "that IRI is of one authorship, so correct its work: set, the DOI, author.N, who it is"
            )
        meaning = cells.field_value(field, value, known) if action == "set" else None
    named = (key, str(meaning)) if action in _PAIRS or cells.attribute(field).startswith("author_") else ()
    works = {one: _work_of(one, known) for one in named if one.startswith("person:")}
    return Correction(action, subject, field, value, note, key, meaning, works)


def _work_of(author: str, known: Known) -> str:
    if work := known.work_of_author(author):
        return work
    raise InputError("no loaded work has an author with that IRI. Copy it from the graph as it is now")


def decode_correction(body: bytes) -> Correction:
    row = msgspec.json.decode(body, type=Correction)
    if row.action in _TEXTS:  # its key was made by the release that stored it, which may fold text otherwise
        return msgspec.structs.replace(row, key=text_key(row.action, plain(row.subject)[0]))
    return row


def load_correction(body: bytes, reading: Reading) -> list[Description]:
    """Turn a correction into a claim, or into an override of a field."""
    row = decode_correction(body)
    grade = {"different": claims.DIFFERENT, **dict.fromkeys(("same", AFFILIATION, FUNDER), claims.SAME)}.get(
        row.action
    )
    if grade and row.meaning:
        reading.alias(row.key, str(row.meaning), grade)
    return list(_overrides(row, reading.record.name))


def _overrides(row: Correction, record: str) -> Iterator[Override]:
    def override(key: str, field: str, value: Value, position: int = 0) -> Override:
        return Override((key,), SOURCE, descriptions.CORRECTED, record, "", str(field), value, position)

    if row.action == "different":
        position = keys.author_parts(row.key)[1] if row.key in row.works else 0
        yield override(row.works.get(row.key, row.key), Edit.PART, row.meaning, position)
        return
    for author, work in row.works.items():
        yield override(work, Edit.SHARE_AUTHOR, author, keys.author_parts(author)[1])
    if row.action in _EDITS:
        link, position = cells.edited_link(row.field)
        yield override(row.key, Edit(f"{row.action} {link}"), row.meaning, position)
    elif field := {"set": row.attribute, "exclude": LEAVE_OUT}.get(row.action):
        yield override(row.key, field, row.meaning)
