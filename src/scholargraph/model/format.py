"""The release's version, and the version of the store's format, which is the layout of its archive."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scholargraph.errors import StoreError

if TYPE_CHECKING:
    from pathlib import Path

VERSION = "0.1.0"
FORMAT_VERSION = 1


def check_format(archive: Path) -> None:
    """Refuse a later format before anything opens the file, so that it stays untouched."""
    try:
        with archive.open("rb") as file:
            header = file.read(100)
    except OSError as error:
        raise StoreError(f"{archive} cannot be read ({error.strerror}). Check its permissions.") from error
    if header and not header.startswith(b"SQLite format 3"):
        raise StoreError(f"{archive} is damaged or is no archive. Restore the store from a backup.")
    check_version(archive, int.from_bytes(header[60:64]))  # where SQLite keeps user_version


def check_version(archive: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{archive.parent} has store format {version}, and this scholargraph reads formats up to "
            f"{FORMAT_VERSION}. Upgrade scholargraph; the store was not changed."
        )
