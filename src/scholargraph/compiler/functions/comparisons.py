"""Equality and order between two terms, with Oxigraph's answers where the standard leaves a choice."""

from collections.abc import Callable
from functools import partial

from scholargraph.columns.kinds import DATES, NUMBERS, Kind
from scholargraph.compiler.functions.dates import instant
from scholargraph.compiler.functions.lexical_forms import LITERALS, NODES, mark
from scholargraph.compiler.functions.logic import boolean
from scholargraph.compiler.functions.numbers import number_pairs, promoted
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import all_of, any_of, first_of
from scholargraph.compiler.values import FLOATING, Value, same_term

_WIDEST_ZONE = 14 * 3600 * 10**6  # microseconds
_BY_TEXT = (Kind.STRING, *DATES[1:])
_WITH_A_DATATYPE = [kind for kind in LITERALS if kind is not Kind.TAGGED]


def _numbers(sign: str, left: Value, right: Value) -> list[str]:
    """Write a comparison for each pair of kinds of number that the two sides may have."""
    tests = []
    for (left_kind, a), (right_kind, b) in number_pairs(left, right):
        kind = max(left_kind, right_kind)
        a, b = promoted(a, left_kind, kind), promoted(b, right_kind, kind)
        if kind not in FLOATING:
            tests.append(f"({a} {sign} {b})")
        elif sign == "=":  # in SQL, NaN equals itself and exceeds all else
            tests.append(f"CASE WHEN {a} = {b} THEN NOT isnan({a}) ELSE {a} = {b} END")
        else:
            # NaN has no order, except that in Oxigraph any term compares as equal to itself.
            is_same = f" OR ({a} = {b} AND signbit({a}) = signbit({b}))" if left_kind is right_kind else ""
            tests.append(f"CASE WHEN NOT (isnan({a}) OR isnan({b})){is_same} THEN {a} {sign} {b} END")
    return tests


def _date_times(sign: str, rows: Rows, left: Value, right: Value) -> list[str]:
    """Write the comparison of two timestamps, if both sides may have one.

    One with a zone never equals one without, and they have an order only if no zone could change it.
    """
    if Kind.DATE_TIME not in left.sql.keys() & right.sql.keys():
        return []
    (a, a_has_zone), (b, b_has_zone) = (instant(rows, value.sql[Kind.DATE_TIME]) for value in (left, right))
    if sign == "=":
        return [f"CASE WHEN {a} = {b} THEN {a_has_zone} = {b_has_zone} ELSE {a} = {b} END"]
    return [
        f"CASE WHEN {a_has_zone} = {b_has_zone} OR abs({a} - {b}) > {_WIDEST_ZONE} THEN {a} {sign} {b} END"
    ]


def _both(left: Value, right: Value, kinds: tuple[Kind, ...]) -> list[tuple[str, str]]:
    """Pair the SQL of the two sides, for each of these kinds that both may have."""
    return [(left.sql[kind], right.sql[kind]) for kind in kinds if kind in left.sql and kind in right.sql]


def equal(rows: Rows, left: Value, right: Value) -> str:
    """Write SQL for =. Terms of different kinds are unequal, unless one has a datatype that is unknown."""
    rows.decline_rare_times(left, right)
    tests = [f"({a} = {b})" for a, b in _both(left, right, (*NODES, *_BY_TEXT, Kind.TAGGED, Kind.BOOLEAN))]
    tests += _numbers("=", left, right) + _date_times("=", rows, left, right)
    tests += [f"nullif({a} = {b}, false)" for a, b in _both(left, right, (Kind.OTHER,))]
    kinds = {*left.sql, *right.sql}
    if not (kinds <= set(NUMBERS) or len(kinds) == 1):
        known = [left.is_bound, right.is_bound]
        for one, other in ((left, right), (right, left)):
            if Kind.OTHER in one.sql:
                known.append(
                    f"NOT ({one.sql[Kind.OTHER]} IS NOT NULL AND {other.only(_WITH_A_DATATYPE).is_bound})"
                )
        tests.append(f"CASE WHEN {all_of(known)} THEN false END")
    return first_of(tests or ["NULL::BOOLEAN"])


def _ordered(sign: str, rows: Rows, left: Value, right: Value) -> Value:
    """Compile <, <=, > or >=. Terms that have no order give an error, unless they are the same term."""
    rows.decline_rare_times(left, right)
    for a, b in _both(left, right, (Kind.BOOLEAN,)):
        rows.decline_if(f"{a} <> {b}", "a comparison of true with false")
    tests = [f"({a} {sign} {b})" for a, b in _both(left, right, _BY_TEXT)]
    tests += [
        f"CASE WHEN {mark(a)} = {mark(b)} THEN {a} {sign} {b} END"
        for a, b in _both(left, right, (Kind.TAGGED,))
    ]
    tests += _numbers(sign, left, right) + _date_times(sign, rows, left, right)
    unordered = (*NODES, Kind.BOOLEAN, Kind.OTHER)
    tests += [f"CASE WHEN {a} = {b} THEN {'=' in sign} END" for a, b in _both(left, right, unordered)]
    return boolean(first_of(tests))


def _in(rows: Rows, value: Value, *choices: Value) -> Value:
    if not choices:
        return boolean("false").where(value.is_bound)
    ids = [choice.sql[Kind.NODE] for choice in choices if choice.constant and Kind.NODE in choice.sql]
    if len(ids) == len(choices) and value.sql.keys() == {Kind.NODE}:
        return boolean(f"({value.sql[Kind.NODE]} IN ({', '.join(ids)}))")
    return boolean(any_of([equal(rows, value, choice) for choice in choices]))


def _same_term(rows: Rows, left: Value, right: Value) -> Value:
    return boolean(f"coalesce({same_term(left, right)}, false)").where(
        all_of([left.is_bound, right.is_bound])
    )


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "=": lambda rows, left, right: boolean(equal(rows, left, right)),
    "!=": lambda rows, left, right: boolean(f"(NOT {equal(rows, left, right)})"),
    **{sign: partial(_ordered, sign) for sign in ("<", "<=", ">", ">=")},
    "IN": _in,
    "SAMETERM": _same_term,
}
