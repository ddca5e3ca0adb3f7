"""What a form's parameters were set to, in words: as chips to remove, and as fields to change."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scholargraph.queries.criteria import condition_in_words, value_in_words
from scholargraph.queries.header import THINGS, Query
from scholargraph.queries.selection import Chosen
from scholargraph.rdf import stored
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.pages.words import heading
from scholargraph.snapshots.names import Candidate, UnclearName

_MOST_OFFERED = 12


class Chip(NamedTuple):
    """One value that narrows an answer."""

    heading: str
    """Its parameter in words; or "or", after another value of the same."""
    shown: Shown
    detail: str
    without: Chosen | None
    """The parameters once it is removed, or None if it is needed."""


def differing(query: Query, given: Chosen) -> dict[str, list[str]]:
    """Leave out the parameters that have their defaults."""
    return {name: values for name, values in given.items() if values != [query.parameters[name].default]}


def chips(query: Query, given: Chosen, linker: Linker) -> Iterator[Chip]:
    """Yield a chip for each thing that is given, and for each other value that selects works."""
    for name, values in given.items():
        parameter = query.parameters[name]
        if parameter.type not in THINGS and name not in query.selection:
            continue
        for place, value in enumerate(values):
            others = [one for one in values if one != value]
            without = None if parameter.is_required and not others else {**given, name: others}
            title, detail = "or" if place and parameter.is_repeatable else heading(name), ""
            shown = Shown(value_in_words(parameter, value, linker.name))
            if name == "also":
                title, words = condition_in_words(value, linker.name)
                shown = Shown(words)
            elif name == "include":
                title, shown = "Including", Shown("works that are not research outputs")
            elif parameter.type in THINGS:
                shown = linker.thing(value)
                detail = stored.text(linker.store, value, "frapo:hasCountryCode") or ""
            elif name == "to" and given.get("from") == values:
                continue
            elif name == "from" and given.get("to") == values:
                title, without = "Year", {**given, "from": [], "to": []}
            yield Chip(title, shown, detail, without)


def names_in(query: Query, given: Chosen, linker: Linker) -> dict[str, str]:
    """Name each thing among the values, for a picker to show in place of its IRI."""
    things = [
        value for name, values in given.items() if query.parameters[name].type in THINGS for value in values
    ]
    return {iri: linker.name(iri) for iri in things}


def offers(error: Exception, params: Mapping[str, list[str]]) -> list[tuple[Candidate, Chosen]]:
    """For a name that is unclear, list what it may mean, each with the parameters that would choose that."""
    if not isinstance(error, UnclearName):
        return []

    def choosing(iri: str) -> Chosen:
        return {
            name: [iri if value.strip() == error.name else value for value in values]
            for name, values in params.items()
        }

    return [(one, choosing(one.iri)) for one in error.candidates[:_MOST_OFFERED]]
