"""A stored work as one flat entry, which bibliographies and tables are written from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.export.names import Name, split_name
from scholargraph.loaders import registry
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import compact

_compact = lru_cache(maxsize=1024)(compact)


class Values(defaultdict[str, list[str]]):
    """A node's values by prefixed property name, as IRIs or text."""

    def one(self, name: str) -> str | None:
        """Return the property's first value in sorted order, or None if it has none."""
        return min(self[name], default=None)

    def number(self, name: str) -> int | None:
        """Return the property's first value that is an integer, or None if it has none."""
        return next((int(value) for value in self[name] if re.fullmatch("-?[0-9]+", value)), None)


def values_of(store: Store, iri: str) -> Values:
    """Read a node's IRI and literal values from the default graph."""
    values = Values(list)
    for _, predicate, value, _ in store.quads_for_pattern(NamedNode(iri), None, None, DefaultGraph()):
        if isinstance(value, NamedNode | Literal):
            values[_compact(predicate.value)].append(value.value)
    return values


class Entry(NamedTuple):
    """One work's values, with its authors, editors, venue and publisher looked up."""

    iri: str
    values: Values
    types: frozenset[str]
    authors: list[Name]
    editors: list[Name]
    venue: Values
    publisher: str | None
    has_concern: bool
    citation_counts: dict[str, int]
    """Each source's count of its citations, with the source that is believed first."""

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
            venue = values.one("frbr:partOf")
            yield Entry(
                iri=iri,
                values=values,
                types=frozenset(map(_compact, values["rdf:type"])),
                authors=self._people(values["kg:authorship"], "kg:position", "pro:isHeldBy"),
                editors=self._editors(values),
                venue=self._cached_values(venue) if venue else Values(list),
                publisher=min(self.labels(values["dcterms:publisher"]), default=None),
                has_concern=stored.is_linked_to(self._store, "kg:concernAbout", iri),
                citation_counts=self._citation_counts(values),
            )

    def _citation_counts(self, work: Values) -> dict[str, int]:
        counts = {name: work.number(f"kg:{name}CitedByCount") for name in ("openalex", "crossref")}
        stated = (values_of(self._store, one) for one in work["kg:sourceCitedByCount"])
        others = {one.one("kg:statedBy") or "": one.number("kg:statedValue") for one in stated}
        counts |= {name: others[name] for name in sorted(others, key=registry.rank_of)}
        return {name: count for name, count in counts.items() if count is not None}

    def labels(self, iris: Iterable[str]) -> list[str]:
        """List the distinct labels of these nodes, sorted. A node with no label is given by its IRI."""
        return sorted({self._cached_values(iri).one("rdfs:label") or iri for iri in iris})

    def _people(self, places: list[str], position: str, holder: str) -> list[Name]:
        """Name the holders of some authorships or editorships, in their order.

        `position` and `holder` are the properties that give the number and the person of each.
        """
        listed = [values_of(self._store, one) for one in places]
        listed.sort(key=lambda one: one.number(position) or 0)
        return [name for place in listed if (name := self._name(place.one(holder), place))]

    def _editors(self, work: Values) -> list[Name]:
        if work["kg:editorship"]:
            return self._people(work["kg:editorship"], "kg:editorPosition", "kg:editor")
        return [name for one in sorted(work["bibo:editor"]) if (name := self._name(one, Values(list)))]

    def _name(self, person: str | None, place: Values) -> Name | None:
        """Return a person's name as an authorship or editorship prints it, or else by their label."""
        known = self._cached_values(person) if person else Values(list)
        byline, label = place.one("kg:bylineName"), known.one("rdfs:label")
        printed = byline or label
        if not printed:
            return None
        if "foaf:Agent" in map(_compact, known["rdf:type"]):
            return Name(printed, is_group=True)
        family, given = place.one("kg:bylineFamilyName"), place.one("kg:bylineGivenName")
        if not family and not byline:
            family, given = known.one("foaf:familyName"), known.one("foaf:givenName")
        if family:
            return Name(family, given or "", suffix=place.one("kg:bylineSuffix") or "")
        return split_name(printed, known.one("foaf:familyName"), label)
