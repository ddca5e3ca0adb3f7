"""Connected components of keys, found with no table whole on any machine.

This is Hash-to-Min (Rastogi and others, 2013) with a union-find in each partition. Each round
links every key to the least that it can see, until each component is a star around its least key.
The rounds grow with the logarithm of the longest chain.
"""

from collections.abc import Iterable, Iterator

from scholargraph.cluster.tables import Rows, Table, Tables, by_key, pairs, rows


def connected(tables: Tables, *edges: Table) -> Table:
    """Find the connected components, as a shuffled table of stars.

    Each of `edges` is a result of `star_rows` or of an earlier call.
    """
    shuffled = tables.shuffle(*edges)
    while not all(tables.gather("Resolving identifiers", tables.step(_are_stars, shuffled))):
        shuffled = tables.shuffle(tables.step(_contract, shuffled))
    return shuffled


def star_rows(edges: Iterable[tuple[str, str]]) -> Rows:
    """Replace edges by stars that connect the same keys, with a row for each direction."""
    return rows(row for key, least in _least(edges) for row in ((key, least.encode()), (least, key.encode())))


def centres(stars: Rows) -> dict[str, str]:
    """Map each key that is not the least of its component to the one that is."""
    return {key: other for key, other in _edges(stars) if other < key}


def _edges(partition: Rows) -> Iterator[tuple[str, str]]:
    return ((key, other.decode()) for key, other in pairs(partition))


def _contract(partition: Rows) -> Rows:
    return star_rows(_edges(partition))


def _are_stars(partition: Rows) -> bool:
    neighbours = by_key(partition, bytes.decode)
    return all(min(others) > key or len(set(others)) == 1 for key, others in neighbours.items())


def _least(edges: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    parent: dict[str, str] = {}

    def root(key: str) -> str:
        while (above := parent.get(key, key)) != key:
            parent[key] = parent.get(above, above)
            key = parent[key]
        return key

    for edge in edges:
        low, high = sorted(map(root, edge))
        if low != high:
            parent[high] = low
    return ((key, root(key)) for key in list(parent))
