"""Scholarly records from Crossref, OpenAlex and more, as one merged, validated RDF graph."""

from importlib import import_module
from typing import TYPE_CHECKING

from scholargraph.errors import (
    InputError,
    NotFoundError,
    QueryError,
    QuerySyntaxError,
    QueryTimeoutError,
    ScholarGraphError,
    ServiceError,
    StoreError,
    UsageError,
)
from scholargraph.version import VERSION

if TYPE_CHECKING:
    from scholargraph.graph import ScholarGraph
    from scholargraph.sparql.results import QueryResult
    from scholargraph.transform.report import LoadReport

__version__ = VERSION
__all__ = [
    "InputError",
    "LoadReport",
    "NotFoundError",
    "QueryError",
    "QueryResult",
    "QuerySyntaxError",
    "QueryTimeoutError",
    "ScholarGraph",
    "ScholarGraphError",
    "ServiceError",
    "StoreError",
    "UsageError",
]

# Imported on first use, because every worker process imports this package.
_HOMES = {"ScholarGraph": "graph", "LoadReport": "transform.report", "QueryResult": "sparql.results"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'scholargraph' has no attribute {name!r}")
    return getattr(import_module(f"scholargraph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
