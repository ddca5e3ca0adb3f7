"""Award numbers, as the sources give them."""

import re

from scholargraph.cleaning.text import fold
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Grant, Organization

_NO_NUMBER = frozenset(("", "na", "n a", "none", "null", "nil", "no", "unknown", "not applicable", "0"))
_SEPARATOR = re.compile(r" ?[,;] ?(?:and )?| and ")
_LOOKS_LIKE_NUMBER = re.compile(r"(?=.*[0-9]{3}).{5,}")


def award_numbers(field: str, raw: str | None, reading: Reading) -> list[str]:
    """Split a string into award numbers: "CCF-0915929, CCF-1115703" has two, and "1,519,686" one."""
    text = reading.text(field, raw)
    if not text:
        return []
    if fold(text) in _NO_NUMBER:
        reading.note("dropped", field, raw, "says that there is no award number")
        return []
    parts = [part for part in _SEPARATOR.split(text) if part]
    if len(parts) > 1 and all(_LOOKS_LIKE_NUMBER.fullmatch(part) for part in parts):
        reading.note("repaired", field, raw, "several award numbers in one string were separated")
        return parts
    if not any(character.isdigit() for character in text):
        reading.note("noted", field, raw, "an award number with no digit, which may be a programme's name")
    return [text]


def award_key(funder: Organization, number: str, reading: Reading) -> str:
    """Return an award's key, and record a claim that the award is in use."""
    key = keys.award(funder.keys[0], number)
    reading.mark(key, claims.AWARD)
    return key


def grants(field: str, raw: str | None, funder: Organization, reading: Reading) -> list[Grant]:
    """Describe a grant for each award number in a string."""
    return [
        Grant((award_key(funder, number, reading),), reading.source, number=number, funder=funder)
        for number in award_numbers(field, raw, reading)
    ]
