"""A selection in words, for the reader of a page or a report."""

from collections.abc import Callable

from scholargraph.cleaning.countries import country_name
from scholargraph.loaders import registry
from scholargraph.queries.conditions import CONDITIONS, FIELDS
from scholargraph.queries.header import THINGS, Parameter

NameOf = Callable[[str], str]
"""A function from an IRI to the thing's name."""


def value_in_words(parameter: Parameter, value: str, name_of: NameOf) -> str:
    """Name one resolved value of a parameter."""
    if parameter.type in (*THINGS, "iri"):
        return name_of(value)
    if parameter.name == "country":
        return country_name(value)
    return registry.title_of(value) if parameter.name == "source" else value


def condition_in_words(given: str, name_of: NameOf) -> tuple[str, str]:
    """Return the heading and the words for one resolved value of `also`."""
    name, _, text = given.partition(":")
    condition = CONDITIONS[name]
    if name in ("has", "lacks"):
        return condition.heading, FIELDS[text].words
    value, *others = text.split() if condition.others else [text]
    words = value_in_words(condition.takes, value, name_of)
    if others:
        link = " or " if condition.others == "or" else f", {condition.others} "
        words += link + " or ".join(map(name_of, others))
    return condition.heading, words
