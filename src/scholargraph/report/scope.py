"""What a report covers: the selection, its period, and the period that it is compared with."""

from collections.abc import Mapping
from typing import NamedTuple

from scholargraph.queries.binding import Identify, plain_values, terms_of, with_terms
from scholargraph.queries.works_list import WORKS

_WORKS = WORKS._replace(name="report")  # errors name the query
_YEARS_OF_CONTEXT = 5  # the chart of works by year goes back at least this far


class Period(NamedTuple):
    """A range of whole years. An end that is None is open."""

    first: int | None = None
    last: int | None = None

    def __str__(self) -> str:
        if self.first is None:
            return "All years" if self.last is None else f"Up to {self.last}"
        if self.last is None:
            return f"From {self.first}"
        return str(self.first) if self.first == self.last else f"{self.first}–{self.last}"

    def has(self, year: int | None) -> bool:
        """Say whether a year is in the period. An unknown year is only in the period of all years."""
        if year is None:
            return self == Period()
        return (self.first is None or self.first <= year) and (self.last is None or year <= self.last)


class Scope(NamedTuple):
    """A report's selection, with its identifiers resolved."""

    chosen: dict[str, list[str]]
    """The IRIs or words of each parameter, other than the years."""
    period: Period
    previous: Period | None
    """The same number of years before the period, if that has a first year."""
    sparql: str
    """The query for the selection's works, in the period and in the earlier years that are shown with it."""


def scope_of(params: Mapping[str, object], identify: Identify, this_year: int) -> Scope:
    """Check and resolve a report's parameters."""
    terms = terms_of(_WORKS, params, identify)
    period = Period(*(int(terms[name][0]) if name in terms else None for name in ("from", "to")))
    previous = None
    if period.first is not None:
        last = max(this_year, period.first) if period.last is None else period.last
        length = last - period.first + 1
        earliest = period.first - length
        previous = Period(earliest, period.first - 1)
        terms["from"] = [str(min(earliest, last - _YEARS_OF_CONTEXT + 1))]
    chosen = {name: values for name, values in plain_values(terms).items() if name not in ("from", "to")}
    return Scope(chosen, period, previous, with_terms(_WORKS, terms))
