"""The work of an ORDER BY in Oxigraph, which fetches an IRI's text from the store at each comparison."""

from collections.abc import Callable
from math import log2, prod, sqrt

from pyoxigraph import Literal, Variable

from scholargraph.algebra.scope import mentioned
from scholargraph.algebra.tree import Aggregate, Bind, Call, Exists, Named, Ordering, Select, plain_variables
from scholargraph.algebra.walking import descendants
from scholargraph.planning.estimates import Estimate
from scholargraph.planning.filters import is_movable

# In microseconds.
_TO_COMPARE, _TO_COMPARE_TEXTS, _TO_COPY_A_TEXT = 0.15, 4, 9


def sorted_quickly(
    select: Select,
    rows: Estimate,
    is_node: Callable[[Variable], bool],
    fresh_variable: Callable[[], Variable],
) -> tuple[Select, float]:
    """Return a SELECT with the same answer, and the work of sorting its rows.

    Where many rows are told apart only by an IRI, its text is first copied into memory, once for each row.
    """
    keys = [key for key, _ in select.order_by]
    if not keys:
        return select, 0
    work = rows.rows * log2(rows.rows + 1) * _TO_COMPARE
    place = next(
        (place for place, key in enumerate(keys) if isinstance(key, Variable) and is_node(key)), None
    )
    if place is None:
        return select, work
    plain = plain_variables(select.columns)
    counted: dict[object, float] = {
        one: spread.distinct for one, spread in rows.spreads.items() if one in plain
    }
    # The earlier keys split the rows into groups, and texts are compared only within each. A computed key
    # is typically a count, which has few different values.
    groups = prod([counted.get(key, sqrt(rows.rows) / 3) for key in keys[:place]])
    fetching = rows.rows * log2(max(1, rows.rows / max(1, groups))) * _TO_COMPARE_TEXTS
    copying = rows.rows * _TO_COPY_A_TEXT
    if copying < fetching and _is_by_its_columns(select):
        return _with_copied_text(select, place, fresh_variable()), work + copying
    return select, work + fetching


def _is_by_its_columns(select: Select) -> bool:
    """Say whether a SELECT's order can be worked out from its columns alone, outside it."""
    keys = select.order_by
    is_plain = is_movable(keys) and not any(any(descendants(keys, kind)) for kind in (Aggregate, Exists))
    return is_plain and mentioned(keys) <= {column.variable for column in select.columns}


def _with_copied_text(select: Select, place: int, copy: Variable) -> Select:
    """Sort first by a text that is not in the store, and then by the term itself.

    The text is empty for a blank node, a space and its text for an IRI, and a tilde for any later term.
    """
    key, is_descending = select.order_by[place]
    of_others = Call("IF", (Call("ISBLANK", (key,)), Literal(""), Literal("~")))
    text = Call("IF", (Call("ISIRI", (key,)), Call("CONCAT", (Literal(" "), Call("STR", (key,)))), of_others))
    return Select(
        Bind(select._replace(order_by=(), offset=0, limit=None), copy, text),
        columns=tuple(Named(variable, variable) for _, variable in select.columns),
        order_by=(*select.order_by[:place], Ordering(copy, is_descending), *select.order_by[place:]),
        offset=select.offset,
        limit=select.limit,
    )
