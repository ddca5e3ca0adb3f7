"""Finding the thing that a name means, where a parameter takes an identifier.

A name is taken only if one thing clearly bears it, because a count for the wrong one would be believed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pyoxigraph import Store

from scholargraph.cleaning.text import fold
from scholargraph.errors import UsageError
from scholargraph.export.entries import values_of
from scholargraph.notices import warn
from scholargraph.plurals import counted
from scholargraph.queries.header import Parameter
from scholargraph.queries.selection import PATHS
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.search.documents import KINDS
from scholargraph.search.results import label_of, search
from scholargraph.snapshots.snapshot import Snapshot
from scholargraph.staff.units import comparable, employer_of, members_of, stored_units

_MOST_HITS = 500
_MOST_LISTED = 8
_CLEAR_LEAD = 10
"""How many times as many works an organisation needs as all its namesakes together."""
_ROLES = {"organization": "institution", "subject": "topic", "person": "person", "venue": "venue"}
_OTHER_NAMES = ("skos:altLabel", "kg:acronym")


class Candidate(NamedTuple):
    """A thing that a name may mean."""

    iri: str
    label: str
    country: str | None
    works: int

    def __str__(self) -> str:
        works = counted(self.works, "work")
        return f"{self.iri} ({', '.join(filter(None, (self.label, self.country, works)))})"


class UnclearName(UsageError):
    """A name that several things bear, or that none does. It has the likeliest, for a page to offer."""

    def __init__(self, message: str, name: str, candidates: Sequence[Candidate]) -> None:
        super().__init__(message)
        self.name, self.candidates = name, candidates

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return UsageError, self.args


def role_of(parameter: Parameter) -> str | None:
    """Say in which role a parameter's thing has works, such as "funder", if it has any."""
    is_role = parameter.name in PATHS and parameter.name != "partner"
    return parameter.name if is_role else _ROLES.get(parameter.type)


def bearer_of(snapshot: Snapshot, name: str, parameter: Parameter) -> str:
    """Return the IRI of the one thing that bears a name and has works in the parameter's role."""
    kind = parameter.type if parameter.type in KINDS else None
    role = role_of(parameter)
    hits = search(snapshot.generation.path, snapshot.store, _comparable(name), kind, _MOST_HITS)
    if not role:
        raise UsageError(_no_identifier(name, [f"{hit.iri} ({hit.label})" for hit in hits[:3]]))
    named = [hit.iri for hit in hits if bears(snapshot.store, hit.iri, name)]
    bearers = _with_works(snapshot.store, named, role)
    if not bearers:
        near = _with_works(snapshot.store, [hit.iri for hit in hits[:50]], role)
        raise UnclearName(_no_identifier(name, list(map(str, near[:_MOST_LISTED])), role), name, near)
    first, *others = bearers
    if others and not (kind == "organization" and first.works >= _CLEAR_LEAD * sum(o.works for o in others)):
        raise _ambiguous(name, role, bearers)
    if others or _comparable(first.label) != _comparable(name):
        passed_over = f", and not {' or '.join(map(str, others[:3]))}" if others else ""
        warn(f"{parameter.name}={name} is taken to mean {first}{passed_over}.")
    return first.iri


def unit_named(store: Store, name: str) -> str:
    """Return the IRI of the unit that has this IRI, this name, or this path, such as "Science / Physics"."""
    units = stored_units(store)
    if not units:
        raise UsageError("The store has no units. Load a staff table with `scholargraph staff`.")
    employers = {iri: employer_of(store, iri) for iri in units}
    units = {iri: (label_of(store, at) or at, *units[iri]) for iri, at in employers.items()}
    # A path may leave out levels, so that "Fen College / Physics" is enough.
    *above, own = comparable(tuple(name.split("/")))
    found = [
        iri for iri, path in units.items() if iri == name or comparable(path[-1:]) == comparable((name,))
    ] or [
        iri for iri, path in units.items() if comparable(path)[-1] == own and {*above} <= {*comparable(path)}
    ]
    if len(found) == 1:
        if not members_of(store, found[0])[0]:
            warn(
                f"No member of {units[found[0]][-1]} was found among the authors, so its works are not known."
            )
        return found[0]
    if found:
        works = {one.iri: one.works for one in _with_works(store, found, "unit")}
        listed = [Candidate(iri, " / ".join(units[iri]), None, works.get(iri, 0)) for iri in found]
        raise _ambiguous(name, "unit", listed)
    near = sorted({path[-1] for path in units.values() if fold(name) in fold(path[-1])})
    hint = f"Did you mean {' or '.join(map(repr, near[:_MOST_LISTED]))}? " if near else ""
    raise UsageError(f"No unit is named {name!r}. {hint}`scholargraph query units` lists them.")


def _comparable(name: str) -> str:
    return fold(name.replace("&", " and ")).removeprefix("the ").replace(" and ", " ")


def bears(store: Store, iri: str, name: str) -> bool:
    """Say whether this is one of a thing's whole names or acronyms."""
    names = [one for property in ("rdfs:label", *_OTHER_NAMES) for one in stored.texts(store, iri, property)]
    return _comparable(name) in map(_comparable, names)


def _with_works(store: Store, iris: list[str], role: str) -> list[Candidate]:
    """Describe those of these things that have works in a role, with the most works first."""
    found = []
    for iri in dict.fromkeys(iris):
        counting = (
            "SELECT (COUNT(*) AS ?works) { "
            f"{{ SELECT DISTINCT ?work {{ ?work {PATHS[role]} <{iri}> }} }} "
            "FILTER EXISTS { ?work a kg:ResearchOutput } }"
        )
        rows: Any = store.query(counting, prefixes=PREFIXES)
        if works := int(next(rows)["works"].value):
            values = values_of(store, iri)
            found.append(
                Candidate(iri, values.one("rdfs:label") or "", values.one("frapo:hasCountryCode"), works)
            )
    return sorted(found, key=lambda one: (-one.works, one.iri))


def _no_identifier(name: str, near: list[str], role: str = "") -> str:
    unborne = f", and no {role} with works has that name" if role else ""
    return (
        f"{name!r} is not an identifier{unborne}. Give a DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI"
        + (f", such as {'; or '.join(near)}." if near else ".")
    )


def _ambiguous(name: str, role: str, candidates: list[Candidate]) -> UnclearName:
    more = f"; and {len(candidates) - _MOST_LISTED:,} more" if len(candidates) > _MOST_LISTED else ""
    return UnclearName(
        f"{name!r} is the name of more than one {role}. Give the identifier of the one that you mean: "
        f"{'; '.join(map(str, candidates[:_MOST_LISTED]))}{more}.",
        name,
        candidates,
    )
