"""The organisations that text may refer to, and how they are related."""

from collections.abc import Iterable

from scholargraph.linking.candidates import Organisation


class Directory(dict[str, Organisation]):
    def __init__(self, organisations: Iterable[Organisation]) -> None:
        super().__init__((one.key, one) for one in organisations)

    def current(self, key: str) -> str | None:
        """A withdrawn organisation gives way to its successor, and is nothing if it has none or several."""
        seen = set()
        while (found := self.get(key)) and found.status == "withdrawn":
            if len(found.successors) != 1 or key in seen:
                return None
            seen.add(key)
            key = found.successors[0]
        return key

    def above(self, key: str) -> set[str]:
        """Its parents and successors, and theirs."""
        found: set[str] = set()
        waiting = [key]
        while waiting:
            if one := self.get(waiting.pop()):
                new = {*one.parents, *one.successors} - found
                found |= new
                waiting += new
        return found - {key}
