"""The errors that a user can cause or mend. Each message names the thing and the fix.

ScholarGraphError
├── UsageError          an argument makes no sense
├── InputError          a file or record cannot be used
├── NotFoundError       no entity has that identifier
├── ServiceError        a service such as Crossref, or a Dask cluster, gave no usable answer
├── StoreError          the store is missing, busy, damaged, too new or unwritable
└── QueryError          a query failed
    ├── QuerySyntaxError
    └── QueryTimeoutError
"""


class ScholarGraphError(Exception):
    """The base of every error that scholargraph raises on purpose."""


class UsageError(ScholarGraphError, ValueError):
    """An argument makes no sense."""


class InputError(ScholarGraphError):
    """A file or record cannot be used."""


class NotFoundError(ScholarGraphError, LookupError):
    """No entity has that identifier."""


class ServiceError(ScholarGraphError):
    """A service such as Crossref, or a Dask cluster, gave no usable answer."""


class StoreError(ScholarGraphError):
    """The store is missing, busy, damaged, too new or unwritable."""


class BusyError(StoreError):
    """Another process is writing to the store."""


class DamagedError(StoreError):
    """Something derived from the archive cannot be read, and a rebuild will replace it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.reason}. Run `scholargraph rebuild`."


class OutdatedError(DamagedError):
    """The graph is whole, but was made by other rules or from another archive."""


class DamagedArchiveError(StoreError):
    """The archive cannot be read whole, and nothing else in the store can make up for that."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.readable: list[object] = []
        """The part of a listing that could still be read."""

    def __str__(self) -> str:
        return (
            f"{self.reason}. `query` and `export` can still read the graph, if that is whole. "
            "Restore a backup, or copy what is left to a new store with "
            "`scholargraph backup DEST --salvage`."
        )


class QueryError(ScholarGraphError):
    """A query failed."""


class QuerySyntaxError(QueryError):
    """A query is not valid SPARQL."""


class QueryTimeoutError(QueryError):
    """A query was stopped at its deadline."""
