"""Findings: the trace that every dropped, repaired or doubted value leaves."""

from typing import Literal

from msgspec import Struct

Action = Literal["dropped", "repaired", "noted", "warning", "held back"]

_LONGEST_VALUE = 300


class Finding(Struct, frozen=True, gc=False):
    """What happened to one value, and why."""

    action: Action
    field: str
    value: str
    reason: str
    record: str = ""
    """The record's name, such as ``crossref:10.1/x``, where one record is to blame."""
    entity: str = ""
    """The IRI of the entity concerned."""
    origin: str = ""
    """The file and line that the record came from."""


def excerpt(value: object) -> str:
    """Return a value as printable text that is short enough for a report. The archive has all of it."""
    text = value if isinstance(value, str) else repr(value)
    if len(text) > _LONGEST_VALUE:
        text = text[:_LONGEST_VALUE] + "…"
    return text.encode(errors="backslashreplace").decode()
