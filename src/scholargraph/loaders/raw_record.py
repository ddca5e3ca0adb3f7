"""A JSON object before it is known which source's record it is."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from scholargraph.errors import InputError
from scholargraph.model import keys

_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw])


class RawRecord:
    """A JSON object whose members are parsed only when asked for."""

    def __init__(self, body: bytes) -> None:
        self.body = body
        self._members: Mapping[str, Any]
        try:
            self._members = _top_level.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._members = json.loads(body)
        if not isinstance(self._members, dict):
            raise InputError(not_loaded("a JSON value that is not an object"))
        self.names = self._members.keys()

    def get(self, *path: str) -> Any:
        """Return the value at a path of member names, or None if there is none."""
        value = self._members.get(path[0])
        if isinstance(value, msgspec.Raw):
            try:
                value = msgspec.json.decode(value)
            except msgspec.DecodeError:  # a number out of range
                value = json.loads(bytes(value))
        for name in path[1:]:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def member(self, name: str) -> "RawRecord":
        """Return a member that is an object. Raises InputError if it is none."""
        value = self._members[name]
        return RawRecord(bytes(value) if isinstance(value, msgspec.Raw) else json.dumps(value).encode())

    def text(self, *path: str) -> str:
        """Return the string or integer at a path as text, or "" for anything else."""
        value = self.get(*path)
        return str(value).encode(errors="replace").decode() if isinstance(value, str | int) else ""

    def projection(self) -> str:
        """Name the form of a record that `select=` has cut down. Each set of fields may fill other gaps."""
        return "select:" + keys.digest(ascii(sorted(self.names - {"score", "relevance_score"})))[:8]


def not_loaded(what: str) -> str:
    """Word the refusal of something that is no source's record."""
    return f"{what}, which scholargraph does not load. It reads records such as Crossref's and DataCite's"
