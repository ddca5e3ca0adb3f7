"""What a write asks for, its limits, and what it answers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scholargraph.errors import QueryError

MOST_BYTES = 16 << 20
MOST_TRIPLES = 1_000_000
"""How many triples one write may insert and delete, and how many solutions each WHERE may have."""


class Limits(NamedTuple):
    """The bounds on working out what a write changes. Once that is known, it is carried through."""

    timeout: float | None = None
    memory: int | None = None
    services: dict[str, str] | None = None
    """The endpoints that SERVICE may name, each with the address to call instead. None allows all."""


class SparqlUpdate(NamedTuple):
    """A SPARQL update, with the graphs that the protocol's parameters give its WHERE clauses."""

    text: str
    infer: bool = False
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


class GraphWrite(NamedTuple):
    """A request of the Graph Store Protocol."""

    method: str
    """PUT, POST or DELETE."""
    graph: str | None
    """The graph's IRI, or None for the default graph."""
    documents: tuple[tuple[bytes, str], ...] = ()
    """The RDF documents that were sent, each with its media type."""


@dataclass
class UpdateReport:
    """The outcome of `update`."""

    inserted: int = 0
    """How many triples the graph has gained, not counting inferences."""
    deleted: int = 0
    notes: list[str] = field(default_factory=list)
    generation: int = 0
    seconds: float = 0.0


class Protected(QueryError):
    """A write would change what is not the user's to write."""


class Forbidden(QueryError):
    """A write asks for something that is never allowed, such as LOAD."""


class TooLarge(QueryError):
    """A write is past a limit."""
