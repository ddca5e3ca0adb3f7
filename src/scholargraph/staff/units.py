"""The tree of an institution's units. A unit is known by its name and the names of its parents."""

from collections import defaultdict
from itertools import pairwise

from pyoxigraph import Store

from scholargraph.cleaning.text import fold
from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES

Path = tuple[str, ...]
"""The names of a unit's parents from the top down, and then its own."""


def comparable(path: Path) -> Path:
    return tuple(fold(name.replace("&", " and ")) or name for name in path)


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


def stored_units(store: Store) -> dict[str, Path]:
    """Read the path of each unit in a graph, by its IRI."""
    units = set(stored.linking(store, "rdf:type", PREFIXES["org"] + "OrganizationalUnit"))

    def path_of(unit: str, below: frozenset[str]) -> Path:
        parent = min(units.intersection(stored.linked(store, unit, "org:unitOf")) - below, default=None)
        above = path_of(parent, below | {parent}) if parent else ()
        return (*above, stored.text(store, unit, "rdfs:label") or unit)

    return {unit: path_of(unit, frozenset([unit])) for unit in sorted(units)}
