"""A stored work as one flat entry, which bibliographies and tables are written from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.rdf.namespaces import compact

_PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ten|ter|bin|al|el)"
_GIVEN_THEN_FAMILY = re.compile(rf"(.+?) ((?:{_PARTICLE} )*\S+)")
_SUFFIX = re.compile(r",? (Jr\.?|Sr\.?|II|III|IV)$")
_compact = lru_cache(maxsize=1024)(compact)


class Values(defaultdict[str, list[str]]):
    """A node's values by prefixed property name, as IRIs or text."""

    def one(self, name: str) -> str | None:
        """The property's first value in sorted order, or None if it has none."""
        return min(self[name], default=None)

    def number(self, name: str) -> int | None:
        """The property's first value that is an integer, or None if it has none."""
        return next((int(value) for value in self[name] if re.fullmatch("-?[0-9]+", value)), None)


def values_of(store: Store, iri: str) -> Values:
    """Read a node's IRI and literal values from the default graph."""
    values = Values(list)
    for _, predicate, value, _ in store.quads_for_pattern(NamedNode(iri), None, None, DefaultGraph()):
        if isinstance(value, NamedNode | Literal):
            values[_compact(predicate.value)].append(value.value)
    return values


class Name(NamedTuple):
    """An author's or editor's name, in the parts that a bibliography needs."""

    family: str
    """The family name, or the whole name of a group."""
    given: str = ""
    is_group: bool = False
    suffix: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.family, self.given, self.suffix)))


class Entry(NamedTuple):
    """One work's values, with its authors, editors, venue and publisher looked up."""

    iri: str
    values: Values
    types: frozenset[str]
    authors: list[Name]
    editors: list[Name]
    venue: Values
    publisher: str | None

    @property
    def pages(self) -> list[str]:
        """The first and the last page, as far as they are known."""
        return [page for name in ("bibo:pageStart", "bibo:pageEnd") if (page := self.values.one(name))]

    @property
    def date_parts(self) -> list[int]:
        """The year, month and day of issue, as far as they are known."""
        return [int(part) for part in re.findall("[0-9]+", self.values.one("dcterms:issued") or "")[:3]]


class Entries:
    """Reads works from a store as entries, and caches the people and venues that they share."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cached_values = lru_cache(maxsize=20_000)(lambda iri: values_of(store, iri))

    def read(self, works: Iterable[str]) -> Iterator[Entry]:
        for iri in works:
            values = values_of(self._store, iri)
            authorships = [values_of(self._store, one) for one in values["kg:authorship"]]
            authorships.sort(key=lambda one: one.number("kg:position") or 0)
            authors = [self._name(one.one("pro:isHeldBy"), one.one("kg:bylineName")) for one in authorships]
            editors = [self._name(one, None) for one in sorted(values["bibo:editor"])]
            venue = values.one("frbr:partOf")
            yield Entry(
                iri=iri,
                values=values,
                types=frozenset(map(_compact, values["rdf:type"])),
                authors=[name for name in authors if name],
                editors=[name for name in editors if name],
                venue=self._cached_values(venue) if venue else Values(list),
                publisher=min(self.labels(values["dcterms:publisher"]), default=None),
            )

    def labels(self, iris: Iterable[str]) -> list[str]:
        """The distinct labels of these nodes, sorted. A node with no label is given by its IRI."""
        return sorted({self._cached_values(iri).one("rdfs:label") or iri for iri in iris})

    def _name(self, person: str | None, byline: str | None) -> Name | None:
        """A person's name as printed on this work, or else as labelled; None if there is neither.

        OpenAlex gives a name whole, so its parts have to be guessed.
        """
        known = self._cached_values(person) if person else Values(list)
        printed = byline or known.one("rdfs:label")
        if not printed:
            return None
        if "foaf:Agent" in map(_compact, known["rdf:type"]):
            return Name(printed, is_group=True)
        family, suffix = known.one("foaf:familyName"), ""
        if found := _SUFFIX.search(printed):
            printed, suffix = printed[: found.start()], found[1]
        if family and f" {printed}".endswith(f" {family}"):
            return Name(family, printed.removesuffix(family).strip(), suffix=suffix)
        if ", " in printed:
            family, _, given = printed.partition(", ")
            return Name(family, given, suffix=suffix)
        parts = _GIVEN_THEN_FAMILY.fullmatch(printed)
        return Name(parts[2], parts[1], suffix=suffix) if parts else Name(printed, suffix=suffix)
