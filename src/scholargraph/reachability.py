"""Following links as far as they go."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
Edge = TypeVar("Edge")


def reachable(start: T, links: Callable[[T], Iterable[T]]) -> set[T]:
    """Return the start and all that its links lead to. The links may go round in circles."""
    found, waiting = {start}, [start]
    while waiting:
        new = set(links(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def components_of(
    seeds: Iterable[T], edges_at: Callable[[list[T]], Iterable[Edge]], ends: Callable[[Edge], Iterable[T]]
) -> tuple[set[T], set[Edge]]:
    """Collect the nodes and the edges that are connected to the seeds, asking for a whole step at a time."""
    nodes, edges = set(seeds), set[Edge]()
    frontier = list(nodes)
    while frontier:
        new = list(edges_at(frontier))
        edges.update(new)
        frontier = list({end for edge in new for end in ends(edge)} - nodes)
        nodes.update(frontier)
    return nodes, edges
