"""The organisations that text may refer to, and how they are related."""

from collections.abc import Iterable

from scholargraph.linking.candidates import Organisation
from scholargraph.reachability import reachable


class Directory(dict[str, Organisation]):
    """The organisations that can be matched, by key."""

    def __init__(self, organisations: Iterable[Organisation]) -> None:
        super().__init__((one.key, one) for one in organisations)

    def current(self, key: str) -> str | None:
        """Return the key to use for an organisation: its own, or its successor's if it is withdrawn.

        Returns None for a withdrawn organisation that has no successor, or several.
        """
        seen = set()
        while (found := self.get(key)) and found.status == "withdrawn":
            if len(found.successors) != 1 or key in seen:
                return None
            seen.add(key)
            key = found.successors[0]
        return key

    def above(self, key: str) -> set[str]:
        """Return the keys of an organisation's parents and successors, and of theirs in turn."""
        return reachable(key, self._next_above) - {key}

    def _next_above(self, key: str) -> tuple[str, ...]:
        return (*one.parents, *one.successors) if (one := self.get(key)) else ()
