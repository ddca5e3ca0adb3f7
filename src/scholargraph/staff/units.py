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
    """Fold the names in a path, so that spellings which differ in case, accents or "&" are equal."""
    return tuple(fold(name.replace("&", " and ")) or name for name in path)


def from_the_top(headings: list[str], rows: list[dict[str, str]]) -> list[str]:
    """Order the columns of units from the highest level down.

    A division is above a department in some institutions and below it in others. So its column goes below the
    next one if each division lies within one unit of that column, and not the reverse.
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
    """Map each row's cells of units to the unit's path, which has no empty names.

    A unit whose parent's cell is empty takes the parent that the other rows give it, if they give just one.
    """
    parents: defaultdict[Path, dict[Path, str]] = defaultdict(dict)
    for cells in sorted(set(rows)):
        names = [name for name in cells if name]
        for parent, name in pairwise(names):
            parents[comparable((name,))].setdefault(comparable((parent,)), parent)

    def completed(path: Path) -> Path:
        known = parents.get(comparable(path[:1]), {})
        if len(known) != 1:
            return path
        (parent,) = known.values()
        is_circular = comparable((parent,))[0] in comparable(path)
        return path if is_circular else completed((parent, *path))

    def whole(cells: Path) -> Path:
        path = tuple(name for name in cells if name)
        return path if cells[0] else completed(path)

    return {cells: whole(cells) for cells in set(rows)}


def unit_iri(institution: str, path: Path, base_iri: str) -> str:
    """Make a unit's IRI, which is the same for every spelling of its path."""
    return f"{base_iri}id/unit/{keys.digest(' / '.join((institution, *comparable(path))))}"


def employer_of(store: Store, unit: str) -> str:
    """Return the IRI of the institution at the top of a unit's parents."""
    lineage = reachable(unit, lambda one: stored.linked(store, one, "org:unitOf"))
    return min((one for one in lineage if not stored.has(store, one, "org:unitOf")), default=unit)


def members_of(store: Store, unit: str) -> tuple[int, int]:
    """Count the people who are in a unit or below it: those who were found among the authors, and all."""
    found: set[str] = set()
    everyone: set[str] = set()
    for each in reachable(unit, lambda one: stored.linking(store, "org:unitOf", one)):
        for membership in stored.linking(store, "org:organization", each):
            people = stored.linked(store, membership, "kg:countedAs")
            people = people or stored.linked(store, membership, "org:member")
            everyone.update(people)
            if stored.has(store, membership, "kg:foundBy"):
                found.update(people)
    return len(found), len(everyone)


def stored_units(store: Store) -> dict[str, Path]:
    """Read the path of each unit in a graph, by its IRI."""
    units = set(stored.linking(store, "rdf:type", PREFIXES["org"] + "OrganizationalUnit"))

    def path_of(unit: str, below: frozenset[str]) -> Path:
        parent = min(units.intersection(stored.linked(store, unit, "org:unitOf")) - below, default=None)
        above = path_of(parent, below | {parent}) if parent else ()
        return (*above, stored.text(store, unit, "rdfs:label") or unit)

    return {unit: path_of(unit, frozenset([unit])) for unit in sorted(units)}
