"""Comparing the texts of IRIs without fetching them, since their ids sort as they do."""

from pyoxigraph import Literal, Variable

from scholargraph.algebra.tree import Call, Expression
from scholargraph.columns.kinds import DATATYPES, Kind
from scholargraph.compiler.constants import is_constant
from scholargraph.compiler.functions.logic import boolean
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.values import Value

_LAST_CHARACTER = chr(0x10FFFF)  # which no IRI has


def by_node_order(rows: Rows, call: Call) -> Value | None:
    """Compile STR(?a) < STR(?b), STRSTARTS(STR(?a), "…") and the like, or return None for any other call."""
    if call.name not in ("=", "!=", "<", "<=", ">", ">=", "STRSTARTS"):
        return None
    left, right = call.arguments
    if (place := iri_place(rows, left)) is None:
        return None
    if call.name != "STRSTARTS" and (other := iri_place(rows, right)):
        return boolean(f"({place} {call.name} {other})")
    if isinstance(right, Call) and is_constant(right):
        right = rows.context.constants.evaluated(right) or right
    if not (isinstance(right, Literal) and right.datatype.value == DATATYPES[Kind.STRING]):
        return None
    # A node that has the text, or starts with it for STRSTARTS, has a place above `low` and at most `high`.
    beyond = right.value + (_LAST_CHARACTER if call.name == "STRSTARTS" else "\0")
    low, high = map(rows.context.columns.place_before, (right.value, beyond))
    place = rows.short(place)
    within = f"({place} > {low} AND {place} <= {high})"
    tests = {"<": f"<= {low}", "<=": f"<= {high}", ">": f"> {high}", ">=": f"> {low}"}
    if call.name in tests:
        return boolean(f"({place} {tests[call.name]})")
    return boolean(f"(NOT {within})" if call.name == "!=" else within)


def iri_place(rows: Rows, expression: Expression) -> str | None:
    """Write SQL for a number that sorts as this expression does, if it is STR of a node."""
    match expression:
        case Call("STR", (Variable() as variable,)) if rows.value(variable).sql.keys() == {Kind.NODE}:
            columns = rows.context.columns
            place = columns.place(rows.value(variable).sql[Kind.NODE])
            return f"CASE WHEN {place} > {columns.last_blank_place} THEN {place} END"
    return None
