"""The errors that a user can cause or mend. Each message names the thing and the fix.

ScholarGraphError
├── UsageError          an argument makes no sense
├── InputError          a file or record cannot be used
├── NotFoundError       no entity has that identifier
├── ServiceError        Crossref, OpenAlex, ROR or a Dask cluster gave no usable answer
├── StoreError          the store is missing, busy, too new or unwritable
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
    """Crossref, OpenAlex, ROR or a Dask cluster gave no usable answer."""


class StoreError(ScholarGraphError):
    """The store is missing, busy, too new or unwritable."""


class DamagedError(StoreError):
    """Something derived from the archive cannot be read, and a rebuild will replace it."""


class QueryError(ScholarGraphError):
    """A query failed."""


class QuerySyntaxError(QueryError):
    """A query is not valid SPARQL."""


class QueryTimeoutError(QueryError):
    """A query was stopped at its deadline."""
