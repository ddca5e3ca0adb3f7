"""The version of the store's format, which is the layout of its archive."""

from __future__ import annotations

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from scholargraph.errors import StoreError

if TYPE_CHECKING:
    from pathlib import Path

FORMAT_VERSION = 1
APPLICATION_ID = 0x53434847  # "SCHG", in the header of every archive


def check_format(archive: Path) -> None:
    """Refuse a later format, and leave the store untouched. An archive that cannot be read passes.

    Only SQLite may open the file: closing it any other way drops every lock that this process
    holds on it. Opened as immutable, it is neither locked nor given a log.
    """
    import sqlite3

    uri = archive.resolve().as_uri() + "?mode=ro&immutable=1"
    with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(uri, uri=True)) as db:
        if db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID:
            check_version(archive, db.execute("PRAGMA user_version").fetchone()[0])


def check_version(archive: Path, version: int) -> None:
    """Raise StoreError if this format version is later than the one that this release reads."""
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{archive.parent} has store format {version}, and this scholargraph reads formats up to "
            f"{FORMAT_VERSION}. Upgrade scholargraph; the store was not changed."
        )
