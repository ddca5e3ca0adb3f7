"""Dossiers: all that is known from the signatures that are taken to be one person's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from math import sqrt

from scholargraph.joining.names import Name
from scholargraph.joining.rarity import Rarity
from scholargraph.joining.signatures import Signature, checksum
from scholargraph.model import keys


class Bag:
    """Weighted features, which can be compared with another bag by the angle between them.

    The weights are whole numbers, so that the order of a sum cannot change it.
    """

    __slots__ = ("_square", "counts")

    def __init__(self, features: Iterable[str], weights: Mapping[str, int]) -> None:
        self.counts = Counter({one: weights.get(one, 1) for one in features})
        self._square = sum(count * count for count in self.counts.values())

    def __bool__(self) -> bool:
        return bool(self.counts)

    def shared(self, other: "Bag") -> set[str]:
        return self.counts.keys() & other.counts.keys()

    def cosine(self, other: "Bag") -> float:
        product = self._product(other)
        return product / sqrt(self._square * other._square) if product else 0

    def absorb(self, other: "Bag") -> None:
        self._square += 2 * self._product(other) + other._square
        self.counts.update(other.counts)

    def _product(self, other: "Bag") -> int:
        return sum(self.counts[one] * other.counts[one] for one in self.shared(other))


class Dossier:
    """Some signatures of one block that are taken to be one person's."""

    def __init__(self, signature: Signature, rarity: Rarity) -> None:
        self.signatures = [signature]
        self.person = signature.person
        self.keys = {keys.author(signature.work, signature.position), *filter(None, [signature.person])}
        """The keys by which a correction may name this person."""
        self.given_names = {signature.name.given}
        self.works = {checksum(signature.work)}
        self.years = (signature.year, signature.year) if signature.year else None
        self.coauthors: dict[str, set[Name]] = {}
        """The forms of each co-author's name, by its `Name.short`."""
        for name in signature.coauthors:
            self.coauthors.setdefault(name.short, set()).add(name)
        self.institutions = set(signature.institutions)
        self.address = Bag(signature.address, rarity.address)
        self.venues = Bag(filter(None, [signature.venue]), {})
        self.title = Bag(signature.title, rarity.title)
        self.references = set(signature.references)

    def __len__(self) -> int:
        return len(self.signatures)

    def absorb(self, other: "Dossier") -> None:
        self.signatures += other.signatures
        self.person = self.person or other.person
        self.keys |= other.keys
        self.given_names |= other.given_names
        self.works |= other.works
        if years := [*(self.years or ()), *(other.years or ())]:
            self.years = min(years), max(years)
        for short, names in other.coauthors.items():
            self.coauthors.setdefault(short, set()).update(names)
        self.institutions |= other.institutions
        self.address.absorb(other.address)
        self.venues.absorb(other.venues)
        self.title.absorb(other.title)
        self.references |= other.references

    def features(self) -> Iterator[Hashable]:
        """Yield the features for which any two dossiers that share one are worth comparing."""
        yield from self.coauthors
        yield from self.institutions
        yield from self.venues.counts
        yield from self.works | self.references
        for word in self.title.counts.keys() | self.address.counts.keys():
            yield "word", word  # marked, so that it is not taken for a co-author's surname
