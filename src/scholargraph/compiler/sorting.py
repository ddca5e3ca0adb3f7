"""The order of terms, for ORDER BY, MIN and MAX.

Oxigraph compares two literals by value if it can, and else by their text. Over a mixture, such as numbers
and strings, that is no consistent order, so callers may decline a mixture. The keys put texts first, then
dates with times, then numbers.
"""

from typing import NamedTuple

from scholargraph.columns.kinds import DATES, NUMBERS, Kind
from scholargraph.compiler.functions.dates import instant
from scholargraph.compiler.functions.lexical_forms import LITERALS, NODES, datatype_of, language_of, text_of
from scholargraph.compiler.functions.numbers import promoted
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import first_of
from scholargraph.compiler.values import FLOATING, Value

MIXED = "literals that have no order among them"
_AS_THEY_ARE = (Kind.NEW_IRI, Kind.STRING, Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, *DATES[1:])
_BY_TEXT = [kind for kind in LITERALS if kind not in (*NUMBERS, Kind.DATE_TIME)]
_EXACT_AS_DOUBLE = 2**53


class SortKeys(NamedTuple):
    keys: list[str]
    """Columns to sort by, with NULL first."""
    families: list[str]
    """A condition for each family of literals, within which the order is consistent.

    The list is empty if the value cannot have literals of several families.
    """

    @property
    def is_mixed(self) -> str:
        """An aggregate that says whether there are literals of several families."""
        found = [f"coalesce(bool_or({condition}), false)::INTEGER" for condition in self.families]
        return f"{' + '.join(found)} > 1"


def sort_keys(rows: Rows, value: Value) -> SortKeys:
    """Add the columns by which a value sorts as in ORDER BY."""
    value = rows.shortened(value)
    rows.decline_rare_times(value)
    nodes, literals = value.only(NODES), value.only(LITERALS)
    keys, families = _literal_keys(rows, literals)
    # Wherever a literal is, its keys are not NULL, so it comes after every node.
    if nodes.sql.keys() == {Kind.NODE}:
        keys.append(rows.context.columns.place(nodes.sql[Kind.NODE]))
    elif nodes.sql:
        keys.append(
            first_of([rows.node_text(sql) if kind is Kind.NODE else sql for kind, sql in nodes.sql.items()])
        )
    return SortKeys([rows.column(key) for key in keys], families if len(families) > 1 else [])


def _literal_keys(rows: Rows, literals: Value) -> tuple[list[str], list[str]]:
    """Return the SQL that literals sort by, and the condition for each of their families."""
    if len(literals.sql) == 1 and literals.sql.keys() <= set(_AS_THEY_ARE):
        return [*literals.sql.values()], []
    keys, families = [], []
    if (numbers := literals.only(NUMBERS)).sql:
        widest = max(numbers.sql)
        keys.append(first_of([promoted(sql, kind, widest) for kind, sql in numbers.sql.items()]))
        families += _families_of(rows, numbers, keys[-1])
    if Kind.DATE_TIME in literals.sql:
        moment, has_zone = instant(rows, literals.sql[Kind.DATE_TIME])
        keys.append(moment)
        families += [has_zone, f"NOT {has_zone}"]
    if (texts := literals.only(_BY_TEXT)).sql:
        keys += [text_of(rows, texts), datatype_of(texts), language_of(texts)]
        families.append(texts.is_bound)
    return keys, families


def _families_of(rows: Rows, numbers: Value, key: str) -> list[str]:
    """Set apart the numbers that do not keep their order when they are promoted."""
    if numbers.sql.keys().isdisjoint(FLOATING):
        return [numbers.is_bound]
    key = rows.column(key)
    if len(numbers.sql) == 1:
        return [f"isnan({key})", f"NOT isnan({key})"]
    is_float = numbers.only([Kind.FLOAT]).is_bound
    is_large = f"({numbers.only(NUMBERS[:2]).is_bound} AND abs({key}) >= {_EXACT_AS_DOUBLE})"
    if max(numbers.sql) is Kind.FLOAT:
        rows.decline_if(numbers.only(NUMBERS[:2]).is_bound, "an order over floats and exact numbers")
    return [
        f"isnan({key})",
        f"NOT isnan({key}) AND {is_float}",
        is_large,
        f"NOT (isnan({key}) OR {is_float} OR {is_large})",
    ]


def tie_breaks(rows: Rows, value: Value) -> list[str]:
    """Write SQL for keys that tell all terms apart.

    They give the same order whether a node is in the base file or in the file of changes.
    """
    place = rows.context.columns.place
    keys = {kind: place(sql) if kind is Kind.NODE else sql for kind, sql in value.sql.items()}
    return Value(keys).identity
