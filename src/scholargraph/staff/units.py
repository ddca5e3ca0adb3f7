"""The tree of an institution's units. A unit is known by its name and the names of its parents."""

from collections import defaultdict
from itertools import pairwise

from pyoxigraph import Store

from scholargraph.cleaning.text import fold
from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.reachability import reachable

Path = tuple[str, ...]
"""The names of a unit's parents from the top down, and then its own."""


def comparable(path: Path) -> Path:
    return tuple(fold(name.replace("&", " and ")) or name for name in path)


def from_the_top(headings: list[str], rows: list[dict[str, str]]) -> list[str]:
    """Order the columns of units. A division is above a department in some places and below it in others.

    It goes below the next level if each division lies within one unit of that, and not the reverse.
    """

    def lies_within(inner: str, outer: str) -> bool:
        pairs = {comparable((row.get(inner, "").strip(), row.get(outer, "").strip())) for row in rows}
        inners = [pair[0] for pair in pairs if all(pair)]
        return len(inners) == len(set(inners))

    ordered = list(headings)
    for place, (upper, lower) in enumerate(pairwise(headings)):
        if fold(upper).startswith("division") and lies_within(upper, lower) and not lies_within(lower, upper):
            ordered[place : place + 2] = lower, upper
    return ordered


def whole_paths(rows: list[Path]) -> dict[Path, Path]:
    """Give each row's cells of units their path, without the empty cells.

    A unit whose parent's cell is empty takes the parent that the other rows give it, if they give just one.
    """
    parents: defaultdict[Path, dict[Path, str]] = defaultdict(dict)
    for cells in sorted(set(rows)):
        names = [name for name in cells if name]
        for parent, name in pairwise(names):
            parents[comparable((name,))].setdefault(comparable((parent,)), parent)

    def completed(path: Path) -> Path:
        known = parents.get(comparable(path[:1]), {})
        if len(known) != 1 or next(iter(known))[0] in comparable(path):
            return path
        return completed((*known.values(), *path))

    def whole(cells: Path) -> Path:
        path = tuple(name for name in cells if name)
        return path if cells[0] else completed(path)

    return {cells: whole(cells) for cells in set(rows)}


def unit_iri(institution: str, path: Path, base_iri: str) -> str:
    return f"{base_iri}id/unit/{keys.digest(' / '.join((institution, *comparable(path))))}"


def employer_of(store: Store, unit: str) -> str:
    """Return the IRI of the institution at the top of a unit's parents."""
    lineage = reachable(unit, lambda one: stored.linked(store, one, "org:unitOf"))
    return min((one for one in lineage if not stored.has(store, one, "org:unitOf")), default=unit)


def members_of(store: Store, unit: str) -> tuple[int, int]:
    """Count the people who are in a unit or below it: those who were found among the authors, and all."""
    below = reachable(unit, lambda one: stored.linking(store, "org:unitOf", one))
    memberships = [one for each in below for one in stored.linking(store, "org:organization", each)]
    people = {one: stored.linked(store, one, "org:member") for one in memberships}
    found = {person for one, its in people.items() if stored.has(store, one, "kg:foundBy") for person in its}
    return len(found), len({person for its in people.values() for person in its})


def stored_units(store: Store) -> dict[str, Path]:
    """Read the path of each unit in a graph, by its IRI."""
    units = set(stored.linking(store, "rdf:type", PREFIXES["org"] + "OrganizationalUnit"))

    def path_of(unit: str, below: frozenset[str]) -> Path:
        parent = min(units.intersection(stored.linked(store, unit, "org:unitOf")) - below, default=None)
        above = path_of(parent, below | {parent}) if parent else ()
        return (*above, stored.text(store, unit, "rdfs:label") or unit)

    return {unit: path_of(unit, frozenset([unit])) for unit in sorted(units)}
