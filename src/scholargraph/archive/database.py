"""Opening SQLite files the one way that the store uses them, and telling what their errors mean."""

import sqlite3
from contextlib import closing
from pathlib import Path

_WAIT_SECONDS = 30
_CIRCUMSTANCES = ("BUSY", "LOCKED", "PROTOCOL", "FULL", "IOERR", "NOMEM", "CANTOPEN", "PERM")


def connect(path: Path, *, write: bool, create: bool = False) -> sqlite3.Connection:
    """Open a connection on which transactions are begun and ended by hand."""
    if create:
        mode = "mode=rwc"
    elif write:
        mode = "mode=rw"
    else:
        mode = _reading_mode(path)
    connection = sqlite3.connect(
        _uri(path, mode), uri=True, isolation_level=None, timeout=_WAIT_SECONDS, check_same_thread=write
    )
    try:
        if write:
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the drive's cache
        else:
            connection.execute("PRAGMA query_only = ON")
    except BaseException:
        connection.close()
        raise
    return connection


def _uri(path: Path, mode: str) -> str:
    return f"{path.resolve().as_uri()}?{mode}"


def _reading_mode(path: Path) -> str:
    """The URI parameters with which a reader should open this file.

    They are read-write where that is possible, since it lets a reader recover the log of a killed writer.
    """
    try:
        with closing(sqlite3.connect(_uri(path, "mode=rw"), uri=True, timeout=_WAIT_SECONDS)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        # A read-only folder has no room for SQLite's shared memory. An immutable file needs none,
        # but its log is ignored, so the log must have nothing in it.
        log = path.with_name(path.name + "-wal")
        is_unwritable = _error_name(error).startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY"))
        if not is_unwritable or (log.exists() and log.stat().st_size):
            raise
        return "mode=ro&immutable=1"
    return "mode=rw"


def is_damage(error: BaseException) -> bool:
    """Whether SQLite says that a file's content is at fault."""
    return _error_name(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def is_circumstance(error: BaseException) -> bool:
    """Whether SQLite blames a lock, the disk or the machine, none of which a rebuild would mend."""
    return _error_name(error).removeprefix("SQLITE_").startswith(_CIRCUMSTANCES)


def _error_name(error: BaseException) -> str:
    return getattr(error, "sqlite_errorname", None) or ""
