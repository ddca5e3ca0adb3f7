"""The user's corrections: a CSV that is checked whole, and whose rows become records."""

import re
from collections.abc import Callable
from typing import NamedTuple, TextIO

import msgspec

from scholargraph.cleaning import dates
from scholargraph.cleaning.languages import language_code
from scholargraph.cleaning.text import plain
from scholargraph.cleaning.urls import web_iri
from scholargraph.errors import InputError
from scholargraph.formats.tables import read_table
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, descriptions, keys
from scholargraph.model.descriptions import LEAVE_OUT, Description, Override
from scholargraph.model.matches import AFFILIATION, FUNDER, REFERENCE, text_key
from scholargraph.model.records import RecordId
from scholargraph.model.types import WORK_TYPES

SOURCE = KIND = "correction"
COLUMNS = ("action", "subject", "field", "value", "note")

KeyOf = Callable[[str], str | None]
Value = str | int | float | bool | None


class Correction(msgspec.Struct, frozen=True):
    """The row as it was written, and what it was understood to mean."""

    action: str
    subject: str
    field: str
    value: str
    note: str
    key: str
    meaning: Value

    @property
    def attribute(self) -> str:
        return _attribute(self.field)

    def question(self, canonical: Callable[[str], str] = str) -> str:
        """Return a name for what this row decides. Two rows with the same one must agree."""
        if self.action in ("same", "different"):
            return " ".join(sorted(("pair", self.key, str(self.meaning))))
        return f"{self.action} {canonical(self.key)} {self.attribute}"

    def contradicts(self, other: "Correction") -> bool:
        """Say whether two rows disagree, given that they answer the same `question`."""
        return self.action != other.action or (
            self.action not in ("same", "different") and self.meaning != other.meaning
        )

    def record(self, file: str) -> RecordId:
        """Return the id under which the archive keeps this row of `file`."""
        return RecordId(SOURCE, KIND, keys.digest(f"{file} {self.question()}")[:12])


class _Field(NamedTuple):
    parse: Callable[[str], Value]
    expected: str


def _date(raw: str) -> str | None:
    parts = dates.parts_of(raw)
    date = dates.from_parts(parts)
    return date if date and date.count("-") + 1 == len(parts) else None


_TEXTS = {AFFILIATION: "organisation", FUNDER: "organisation", REFERENCE: "work"}
_ACTIONS = ("same", "different", *_TEXTS, "set", "exclude")
_NEEDED = {"set": ("field", "value"), **dict.fromkeys(("same", "different", *_TEXTS), ("value",))}
_ROUTES = ("diamond", "gold", "hybrid", "bronze", "green", "closed")
_TEXT = _Field(lambda raw: plain(raw)[0], "text")
_DATE = _Field(_date, "a date written as 2021, 2021-03 or 2021-03-04")
_URL = _Field(web_iri, "an http or https address")
_COUNT = _Field(lambda raw: int(raw) if re.fullmatch("[0-9]{1,15}", raw) else None, "a whole number")
_FIELDS = {
    **dict.fromkeys(("title", "abstract", "volume", "issue", "first_page", "last_page", "number"), _TEXT),
    **dict.fromkeys(("name", "given", "family", "city"), _TEXT),
    **dict.fromkeys(("issued", "print_date", "online_date", "received_date", "accepted_date"), _DATE),
    **dict.fromkeys(("oa_url", "homepage"), _URL),
    **dict.fromkeys(("cited_by", "apc_list", "apc_paid"), _COUNT),
    "type": _Field(
        lambda raw: raw.lower() if raw.lower() in WORK_TYPES else None, "a type such as journal-article"
    ),
    "language": _Field(language_code, "a two-letter language code"),
    "country": _Field(
        lambda raw: raw.upper() if re.fullmatch("[A-Za-z]{2}", raw) else None, "a two-letter code"
    ),
    "oa_status": _Field(lambda raw: raw.lower() if raw.lower() in _ROUTES else None, ", ".join(_ROUTES)),
    "retracted": _Field(
        lambda raw: {"true": True, "yes": True, "false": False, "no": False}.get(raw.lower()), "yes or no"
    ),
}
_SYNONYMS = {"year": "issued", "date": "issued", "label": "name"}
_LINKS = {"venue": "venue", "publisher": "organisation"}
_KINDS = {
    "orcid": {"person"},
    "openalex:A": {"person"},
    "pmid": {"work"},
    "openalex:W": {"work", "grant"},
    "award": {"grant"},
    "openalex:G": {"grant"},
    "isbn": {"venue", "work"},
    **{name: {"venue"} for name in ("issn", "title", "openalex:S")},
    **{name: {"organisation"} for name in ("ror", "member", "funder", "publisher")},
    **{f"openalex:{letter}": {"organisation"} for letter in "IFP"},
    "doi": {"work", "grant", "venue"},
}


def read_corrections(name: str, source: TextIO, key_of: KeyOf) -> list[tuple[int, Correction]]:
    """Return each correction with its line. Raises one InputError that names every bad row."""
    table = read_table(source, lambda columns: {"action", "subject"} <= set(columns))
    if table is None:
        raise InputError(f"{name}: no header was found. Start the file with the line {','.join(COLUMNS)}")
    if twice := next((column for column in COLUMNS[:4] if table.columns.count(column) > 1), None):
        raise refusal([f"{name}: the header has two columns named {twice!r}. Rename or delete one."])
    found = []
    faults = []
    for line, cells, fault in table.rows:
        if cells.get("action", "").startswith("#"):
            continue
        try:
            if fault:
                raise InputError(fault)
            _require_columns(cells.get("action", "").lower(), table.columns)
            found.append((line, _understand(*(cells.get(column, "") for column in COLUMNS), key_of=key_of)))
        except InputError as error:
            faults.append(f"{name}, line {line}: {error}.")
    if faults:
        raise refusal(faults)
    return found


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


def _understand(action: str, subject: str, field: str, value: str, note: str, *, key_of: KeyOf) -> Correction:
    action = action.lower()
    meaning: Value = None
    if action not in _ACTIONS:
        raise InputError(f"{action!r} is not an action. Use one of {', '.join(_ACTIONS)}")
    if action in _TEXTS:
        if not subject:
            raise InputError(f"the subject is empty. Put the {action}'s text there")
        key = text_key(action, plain(subject)[0])
        if value:
            meaning = _key(value, key_of, _TEXTS[action])
    else:
        key = _key(subject, key_of)
    if action in ("same", "different"):
        meaning = _key(value, key_of)
        if key == meaning:
            raise InputError("the subject and the value are one identifier. Name two")
        if not _kinds(key) & _kinds(meaning):
            raise InputError(
                f"{subject!r} and {value!r} are not two works, people, organisations, venues or grants"
            )
    elif action == "set":
        meaning = _field_value(field, value, key_of)
    return Correction(action, subject, field, value, note, key, meaning)


def _attribute(field: str) -> str:
    name = re.sub(r"[\s.-]+", "_", field.lower())
    return _SYNONYMS.get(name, name)


def _field_value(written: str, value: str, key_of: KeyOf) -> Value:
    field = _attribute(written)
    is_author = re.fullmatch("author_[1-9][0-9]{0,5}", field)
    if not is_author and field not in _LINKS and field not in _FIELDS:
        known = ", ".join(sorted([*_FIELDS, *_SYNONYMS, *_LINKS, "author.N"]))
        raise InputError(f"{written!r} is not a field that can be set. Use one of {known}")
    if not value:
        return None
    if field not in _FIELDS:
        return _key(value, key_of, _LINKS.get(field, "person"))
    parsed = _FIELDS[field].parse(value)
    if parsed is None:
        raise InputError(f"{value!r} is not a value for {written}. Give {_FIELDS[field].expected}")
    return parsed


def _key(raw: str, key_of: KeyOf, kind: str | None = None) -> str:
    key = key_of(raw)
    if key is None and "/id/person/" in raw:
        raise InputError(
            "an author with no id is corrected on the work: set, its DOI, author.N, the ORCID iD"
        )
    if key is None or key in keys.PLACEHOLDERS:
        raise InputError(
            f"{raw!r} is not an identifier. Give a DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI"
        )
    if kind and kind not in _kinds(key):
        raise InputError(f"{raw!r} identifies no {kind}")
    return key


def _kinds(key: str) -> set[str]:
    if key.startswith(keys.FUNDER_ID):
        return {"organisation"}
    return _KINDS.get(keys.scheme(key)) or _KINDS.get(key[: len("openalex:W")], set())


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
    field = {"set": row.attribute, "exclude": LEAVE_OUT}.get(row.action)
    if not field:
        return []
    return [
        Override(
            (row.key,), SOURCE, descriptions.CORRECTED, reading.record.name, field=field, value=row.meaning
        )
    ]
