"""What a query worker is sent and what it answers, for both of its clients: `client.py` and the server's."""

import signal
from enum import StrEnum, auto
from typing import IO, Any, NamedTuple

AUTO, OXIGRAPH, COLUMNS = "auto", "oxigraph", "columns"
ENGINES = (AUTO, OXIGRAPH, COLUMNS)
OUT_OF_MEMORY = (
    "The query ran out of memory. Add a LIMIT, narrow it before it sorts or groups, or raise --memory-mb."
)
READ_ONLY = (
    "The graph is read-only here: it is derived from the archive. Change it with load, correct or remove, "
    "and your own triples with update."
)


class Request(NamedTuple):
    """One query to run, with its limits."""

    graph: tuple[str, str]
    """The graph's path, and its generation's identity: a store that is made again has the same paths."""
    query: str
    solutions_format: str | None
    """The format for SELECT and ASK, or None if the client accepts no such format."""
    triples_format: str | None
    timeout: float | None = None
    base_iri: str | None = None
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    services: dict[str, str] | None = None
    """The endpoints that SERVICE may name, each with the address to call instead. None allows all."""
    memory: int | None = None
    infer: bool = False
    engine: str = AUTO
    explain: bool = False
    """Whether to answer with the plan, and not run the query."""
    profile: str = ""
    expires: float = 0
    """The moment after which it is not to be started, on the monotonic clock that processes share."""
    is_for_update: bool = False
    """Whether it is the WHERE clause of an update, whose notes cannot advise asking with a profile."""


class ReplyKind(StrEnum):
    """What a reply holds: a result if it is of one of the first three kinds, or else a plan or a message."""

    SOLUTIONS = auto()
    BOOLEAN = auto()
    TRIPLES = auto()
    PLAN = auto()
    DECLINED = auto()
    NEEDS_SOLUTIONS_FORMAT = auto()
    NEEDS_TRIPLES_FORMAT = auto()
    BAD_SYNTAX = auto()
    NO_SUCH_DATASET = auto()
    UPDATE_REFUSED = auto()
    SERVICE_REFUSED = auto()
    DAMAGED = auto()
    FAILED = auto()
    EXPIRED = auto()


RESULTS = frozenset((ReplyKind.SOLUTIONS, ReplyKind.BOOLEAN, ReplyKind.TRIPLES))


class Reply(NamedTuple):
    """A worker's last message about a request.

    Parts of a large result come ahead of it, as plain bytes. An empty part takes back those before it.
    """

    kind: ReplyKind
    body: bytes = b""
    """The result or its last part, or else the message."""
    engine: str = ""
    notes: tuple[str, ...] = ()
    """What the asker should know, such as that a term of the query occurs nowhere."""
    file: IO[bytes] | None = None
    """A large result, in place of the body, once the server has put it together.

    Whoever takes the reply closes the file.
    """

    def packed(self) -> tuple[Any, ...]:
        """Return it as plain values, which pickle several times faster."""
        return self.kind.value, self.body, self.engine, self.notes

    @classmethod
    def unpacked(cls, message: tuple[Any, ...]) -> "Reply":
        return cls(ReplyKind(message[0]), *message[1:])


def death_message(status: int | None) -> str:
    """Say why a worker that ended with this status did so."""
    if status == -9:  # SIGKILL, as from the kernel when memory runs out
        return OUT_OF_MEMORY
    if status == -signal.SIGABRT:  # Oxigraph aborts on an order that contradicts itself, too
        return f"{OUT_OF_MEMORY} Sorting numbers among strings can also cause this: sort by STR(?x)."
    return "The query crashed the engine, as very deep nesting or very long expressions do. Simplify it."


def timeout_message(seconds: float) -> str:
    return (
        f"The query timed out after {seconds:g} s and was stopped. Narrow it, and check that all its "
        "patterns are joined by a variable."
    )
