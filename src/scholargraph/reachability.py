"""Following links as far as they go."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(start: T, links: Callable[[T], Iterable[T]]) -> set[T]:
    """Return the start and all that its links lead to. The links may go round in circles."""
    found, waiting = {start}, [start]
    while waiting:
        new = set(links(waiting.pop())) - found
        found |= new
        waiting += new
    return found
