"""Answers that can be given again, since a generation never changes."""

import re
from collections import OrderedDict

# A false match costs only the caching. An escape could spell any of these.
_VOLATILE = re.compile(r"service|(?:now|rand|uuid|bnode)\s*[(#]|\\u")
_OVERHEAD = 300


def is_repeatable(query: str) -> bool:
    return not _VOLATILE.search(query.lower())


class Cache:
    """The least recently used answers go first."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._largest = capacity // 8
        self._answers: OrderedDict[str, tuple[str, bytes]] = OrderedDict()

    def get(self, tag: str) -> tuple[str, bytes] | None:
        if answer := self._answers.get(tag):
            self._answers.move_to_end(tag)
        return answer

    def put(self, tag: str, outcome: str, body: bytes) -> None:
        if len(body) + _OVERHEAD > self._largest or tag in self._answers:
            return
        self._answers[tag] = (outcome, body)
        self._room -= len(body) + _OVERHEAD
        while self._room < 0:
            self._room += len(self._answers.popitem(last=False)[1][1]) + _OVERHEAD
