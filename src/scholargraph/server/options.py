"""What an operator can set."""

from collections.abc import Sequence
from dataclasses import dataclass

from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import UsageError

MEGABYTE = 1 << 20
MAX_BODY_BYTES = MEGABYTE
MAX_HEAD_BYTES = 64 * 1024


@dataclass(frozen=True)
class Options:
    """The settings of a server. A value out of range raises UsageError."""

    timeout: float = 30
    """Seconds that a query may run, and that it may wait for a worker."""
    workers: int | None = None
    queue: int = 64
    memory_mb: int = 2048
    max_result_mb: int = 1024
    cache_mb: int = 64
    allow_service: Sequence[str] = ()
    cors_origin: Sequence[str] = ("*",)
    access_log: bool = True
    title: str = "Scholarly graph"

    def __post_init__(self) -> None:
        least = {"workers": 1, "queue": 0, "memory_mb": 256, "max_result_mb": 1, "cache_mb": 0}
        for name, limit in least.items():
            if (value := getattr(self, name)) is not None and value < limit:
                raise UsageError(f"{name.replace('_', '-')} must be at least {limit}.")
        if not 0 < self.timeout < 10**7:
            raise UsageError("A timeout is a number of seconds above 0.")
        for endpoint in self.allow_service:
            if not endpoint.startswith(("http://", "https://")) or not is_iri(endpoint):
                raise UsageError(f"{endpoint!r} is not an endpoint. Give its whole http or https address.")
