"""Truth values and choices. SQL's three-valued logic is SPARQL's, with NULL for an error."""

from collections.abc import Callable
from functools import partial

from scholargraph.columns.kinds import NUMBERS, Kind
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import all_of, any_of, first_of
from scholargraph.compiler.values import FLOATING, Value, one_of


def boolean(sql: str, *, is_certain: bool = False) -> Value:
    """Make a value from an SQL condition."""
    return Value({Kind.BOOLEAN: "NULL::BOOLEAN" if sql == "NULL" else sql}, is_certain)


def truth(rows: Rows, value: Value) -> str:
    """Write SQL for a term's effective boolean value."""
    if value.sql.keys() == {Kind.BOOLEAN}:
        return value.sql[Kind.BOOLEAN]
    tests = []
    for kind, sql in rows.shortened(value).sql.items():
        if kind in FLOATING:
            tests.append(f"({sql} <> 0 AND NOT isnan({sql}))")
        elif kind in NUMBERS:
            tests.append(f"({sql} <> 0)")
        elif kind is Kind.STRING:
            tests.append(f"({sql} <> '')")
        elif kind is Kind.BOOLEAN:
            tests.append(sql)
    return first_of(tests or ["NULL::BOOLEAN"])


def _junction(joined: Callable[[list[str]], str], rows: Rows, *values: Value) -> Value:
    return boolean(joined([truth(rows, value) for value in values]))


def _if(rows: Rows, condition: Value, then: Value, otherwise: Value) -> Value:
    is_true = rows.short(truth(rows, condition))
    chosen = one_of([then.where(is_true), otherwise.where(f"NOT {is_true}")])
    is_decided = condition.is_certain and condition.sql.keys() == {Kind.BOOLEAN}
    return chosen._replace(is_certain=is_decided and then.is_certain and otherwise.is_certain)


def _coalesce(rows: Rows, *choices: Value) -> Value:
    so_far = choices[0]
    for choice in choices[1:]:
        if so_far.is_certain:
            break
        is_one_kind = len({*so_far.sql, *choice.sql}) == 1
        merged = one_of([so_far, choice if is_one_kind else choice.where(f"NOT {so_far.is_bound}")])
        so_far = rows.shortened(merged._replace(is_certain=choice.is_certain))
    return so_far


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "&&": partial(_junction, all_of),
    "||": partial(_junction, any_of),
    "!": lambda rows, value: boolean(f"(NOT {truth(rows, value)})"),
    "BOUND": lambda rows, value: boolean(value.is_bound, is_certain=True),
    "IF": _if,
    "COALESCE": _coalesce,
}
