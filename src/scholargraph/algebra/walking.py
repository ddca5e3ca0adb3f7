"""Visiting and replacing the nodes of a tree, whatever their types."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from scholargraph.algebra.tree import Values

Node = TypeVar("Node")


def descendants(node: object, wanted: type[Node], outside: type | tuple[type, ...] = ()) -> Iterator[Node]:
    """Yield each node of the wanted type, from `node` down, without entering those of the `outside` types."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if isinstance(current, wanted):
            yield current
        if isinstance(current, tuple) and not isinstance(current, outside):
            waiting += reversed(current)


def replaced(node: Node, change: Callable[[Any], Any], outside: type | tuple[type, ...] = ()) -> Node:
    """Rebuild a tree from its leaves up, giving each node to `change`.

    Nodes of the `outside` types are changed but not entered. What has not changed stays the same object.
    """
    if isinstance(node, tuple) and not isinstance(node, outside) and not isinstance(node, Values):
        children = [replaced(child, change, outside) for child in node]
        if any(new is not old for new, old in zip(children, node, strict=True)):
            make: Any = getattr(node, "_make", tuple)
            node = make(children)
    changed: Node = change(node)
    return changed
