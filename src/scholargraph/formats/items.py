"""What comes out of a container, and the limits on it."""

from typing import NamedTuple

from pyoxigraph import RdfFormat

from scholargraph.model.records import RecordId

MEGABYTE = 1 << 20

# The largest work among some 24,000 real ones, with 2,918 authors, is a few megabytes and 8 levels deep.
MAX_RECORD_BYTES = 64 * MEGABYTE
MAX_NESTING = 100
MAX_RDF_BYTES = 256 * MEGABYTE  # a file of the user's own RDF is one record
# Real records compress 5 to 30 times.
MAX_EXPANSION = 250
FREE_EXPANSION_BYTES = 128 * MEGABYTE
MAX_CONTAINER_DEPTH = 5


class Item(NamedTuple):
    """One JSON value that should be a record."""

    origin: str
    body: bytes
    record: RecordId | None = None
    """Which record it is. Only a table's row knows this already, from its header."""
    stamp: str = ""


class Piece(NamedTuple):
    """The text of one record in a file, with its first line and what is wrong with it, if anything."""

    line: int
    text: str
    fault: str | None = None


class RdfFile(NamedTuple):
    """A whole file of the user's own RDF, not yet parsed."""

    origin: str
    data: bytes
    syntax: RdfFormat


class Problem(NamedTuple):
    """Input that could not be read."""

    origin: str
    message: str
    text: str = ""
    """The entry that could not be read, in which a harvest may still find its DOI."""

    def __str__(self) -> str:
        return f"{self.origin}: {self.message}."


def file_in(origin: str) -> str:
    """Return the file of an origin such as "works.ris, line 12"."""
    return origin.rpartition(", line ")[0]


def left_out(origin: str, fault: str, text: str = "") -> Problem:
    return Problem(origin, f"{fault}. This entry was left out. Mend it, or export it again", text)
