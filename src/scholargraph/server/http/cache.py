"""Answers that can be given again, since a generation never changes."""

from collections import OrderedDict

from scholargraph.algebra.tokens import tokens
from scholargraph.sparql.messages import Reply

_VOLATILE = ("SERVICE", "NOW", "RAND", "UUID", "BNODE")
_LONGEST_READ = 10_000
_OVERHEAD = 300


def is_repeatable(query: str) -> bool:
    """Say whether a query is sure to give the same answer each time on one generation."""
    capitals = query.upper()
    if not (found := [keyword for keyword in _VOLATILE if keyword in capitals]):
        return True
    if "SERVICE" in found or len(query) > _LONGEST_READ:  # only Oxigraph's parser can be sure of SERVICE
        return False
    return not any(
        one in token.text.upper() for token in tokens(query) if token.kind == "word" for one in found
    )


class Cache:
    """Replies by their ETags, of which the least recently used go first."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._largest = capacity // 8
        self._answers: OrderedDict[str, Reply] = OrderedDict()

    def get(self, tag: str) -> Reply | None:
        if answer := self._answers.get(tag):
            self._answers.move_to_end(tag)
        return answer

    def put(self, tag: str, reply: Reply) -> None:
        if len(reply.body) + _OVERHEAD > self._largest or tag in self._answers:
            return
        self._answers[tag] = reply
        self._room -= len(reply.body) + _OVERHEAD
        while self._room < 0:
            self._room += len(self._answers.popitem(last=False)[1].body) + _OVERHEAD
