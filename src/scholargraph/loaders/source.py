"""What a source declares about itself. Each source's folder exports its `Source`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, TextIO

from scholargraph.formats.items import Item, Problem
from scholargraph.formats.tables import Table
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.reading import Reading
from scholargraph.model.descriptions import Description
from scholargraph.model.records import RecordId

Loader = Callable[[bytes, Reading], list[Description]]
"""A pure function from a record's bytes to what the record describes."""


class Role(Enum):
    """What kind of authority a source has. Merging asks for this, and never for its name."""

    REGISTRAR = auto()
    """It has what publishers deposit."""
    AGGREGATOR = auto()
    """It gathers works from many places, gives authors profiles of its own, and counts citations widely."""
    REGISTRY = auto()
    """It curates the records of organisations or the like."""
    INDEX = auto()
    """It catalogues the works of one field, and writes the names of things in its own style."""
    USER_FILE = auto()
    """It is something that the user wrote or exported."""
    COPY = auto()
    """It repeats part of what another has, and has no word of its own."""


class Attribution(NamedTuple):
    """Where a source is, and the terms on which it gives its data."""

    name: str
    url: str
    terms: str
    license: str | None = None
    is_licensed: bool = False
    """Whether its data is sold under a licence that may forbid publishing it."""


CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"


class Recognised(NamedTuple):
    """Which record some JSON is."""

    record: RecordId
    stamp: str = ""
    """When the source last changed it, from `dates.stamp`."""


class TableFormat(NamedTuple):
    """How to read the CSV files that a source hands out."""

    is_header: Callable[[list[str]], bool]
    column_name: Callable[[str], str]
    records: Callable[[str, Table], Iterator[Item | Problem]]
    has_common_headings: bool = False
    """Whether anybody's table could pass for one of these, as one with the columns id and doi may."""


class FileFormat(NamedTuple):
    """How to read a kind of file that is neither JSON nor a table."""

    fits: Callable[[str], bool]
    """Says whether a file that starts with this text is of this kind."""
    records: Callable[[str, TextIO], Iterator[Item | Problem]]


class Reference(NamedTuple):
    """What an entry in a work's list of references prints about the work that it cites."""

    key: str
    author: str | None
    year: str | None
    title: str | None
    text: str | None
    """The whole entry, where it is not given in parts."""


@dataclass(frozen=True)
class Source:
    """One source of records."""

    name: str
    """Its name in the archive and in the graph, which must never change."""
    title: str
    """Its name for people."""
    role: Role
    rank: int
    """Its place among the sources when values differ. The lowest is believed first."""
    loaders: Mapping[str, Loader]
    """The loader of each kind of record."""
    recognise: Callable[[RawRecord], Recognised | None] = lambda raw: None
    """Says which of its records a JSON object is, or returns None if it is not one of them."""
    explain: Callable[[RawRecord], str | None] = lambda raw: None
    """Says what is wrong with an object that no source recognises, if that looks like one of its own."""
    table: TableFormat | None = None
    files: tuple[FileFormat, ...] = ()
    credit: Attribution | None = None
    references: Callable[[bytes, Reading], Iterator[Reference]] | None = None
    """Reads the references of a work whose record's id is its DOI or kg:wosId, to label maps."""
    ranks_by_id: Mapping[str, int] = field(default_factory=dict)
    """Other ranks, for the records whose ids begin with these texts."""
