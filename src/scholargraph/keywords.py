"""The keyword arguments that `ScholarGraph` passes on. Each is the command's option of the same name."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Inputs = StrPath | Iterable[Any]
"""Paths, records as dicts or rdflib graphs, or any nesting of those."""
Several = str | Iterable[str]


class HarvestOptions(TypedDict, total=False):
    doi: Several
    orcid: Several
    ror: Several
    issn: Several
    funder: Several
    topic: Several
    search: str | None
    filter: str | None
    year: int | None
    from_year: int | None
    to_year: int | None
    limit: int | None
    source: str
    expand: Several
    depth: int
    cap: int
    related: Several
    ror_dump: bool
    resolve_references: bool


class ExportOptions(TypedDict, total=False):
    infer: bool
    network: str | None
    counting: str
    max_nodes: int
    max_authors: int
    linkset: str | None
    profile: StrPath | None


class ServeOptions(TypedDict, total=False):
    timeout: float
    workers: int | None
    queue: int
    memory_mb: int
    max_result_mb: int
    cache_mb: int
    allow_service: Sequence[str]
    cors_origin: Sequence[str]
    access_log: bool
    title: str


def flat(paths: Iterable[Paths]) -> list[StrPath]:
    """List the paths in arguments of which each is one path or several."""
    return [path for given in paths for path in ([given] if isinstance(given, str | os.PathLike) else given)]
