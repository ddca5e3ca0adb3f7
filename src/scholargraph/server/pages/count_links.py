"""Linking each count and bar of a built-in query to the works behind it."""

from functools import cache

from scholargraph.queries.counts import Listing, listings
from scholargraph.queries.header import Query
from scholargraph.queries.selection import Chosen
from scholargraph.rdf import stored
from scholargraph.server.pages.links import Linker, Shown
from scholargraph.server.pages.rendering import address
from scholargraph.server.pages.tables import Table
from scholargraph.server.pages.words import in_lower_case

_DEFAULTS = {"include": ["outputs"]}
_LISTS_OF_FIELD = {"completeness": "missing", "conflict-counts": "conflicts"}


def _address(root: str, listing: Listing, infer: bool) -> str:
    params = {name: values for name, values in listing.params.items() if values != _DEFAULTS.get(name)}
    route = f"queries/{listing.query}" if listing.query else "works"
    return address(root + route, params, infer=infer and "true")


def with_count_links(
    table: Table, query: Query, given: Chosen, linker: Linker, *, infer: bool = False
) -> Table:
    """Give each count that is not zero the link to its works."""
    is_leaf = cache(lambda subject: not stored.is_linked_to(linker.store, "skos:broader", subject))

    def linked(column: str, cell: Shown, found: dict[str, Listing]) -> Shown:
        if column == "field" and query.name in _LISTS_OF_FIELD:
            listing = Listing({**given, "field": [cell.value]}, _LISTS_OF_FIELD[query.name])
            return cell._replace(text=in_lower_case(cell.text), link=_address(linker.root, listing, infer))
        if column not in found or not cell.number:
            return cell
        link = _address(linker.root, found[column], infer)
        return cell._replace(rests_on=link) if column == "fractional" else cell._replace(works=link)

    rows = []
    for row in table.rows:
        values = {name: cell.value for name, cell in zip(table.columns, row, strict=True) if cell.value}
        found = listings(query, given, values, is_leaf)
        rows.append([linked(name, cell, found) for name, cell in zip(table.columns, row, strict=True)])
    return table._replace(rows=rows)
