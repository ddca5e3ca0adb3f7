"""Arithmetic. Integers and decimals are exact, and a result that does not fit is an error, as in Oxigraph."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from scholargraph.columns.kinds import DATES, DECIMAL_PLACES, NUMBERS, SQL_TYPES, Kind
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import all_of
from scholargraph.compiler.values import FLOATING, Value, one_of

SCALE = f"{10**DECIMAL_PLACES}::HUGEINT"
_HALF_SCALE = f"{10 ** (DECIMAL_PLACES // 2)}::HUGEINT"
_LARGEST_DIVISOR = 10**29  # scaled; with a larger one, a remainder times _HALF_SCALE could overflow


def promoted(sql: str, kind: Kind, to: Kind) -> str:
    """Write SQL that promotes a number to a kind at least as wide, as from an integer to a decimal."""
    if kind is to:
        return sql
    if to is Kind.DECIMAL:
        return f"({sql}::HUGEINT * {SCALE})"
    if kind is Kind.DECIMAL:  # dividing would round twice
        sql = f"({sql}::VARCHAR || 'e-{DECIMAL_PLACES}')::DOUBLE"
    return f"{sql}::{SQL_TYPES[to]}"


def number_pairs(left: Value, right: Value) -> Iterator[tuple[tuple[Kind, str], tuple[Kind, str]]]:
    """Pair each kind of number that the left side may have with each on the right, with their SQL."""
    return product(left.only(NUMBERS).sql.items(), right.only(NUMBERS).sql.items())


def _binary(sign: str, rows: Rows, left: Value, right: Value) -> Value:
    """Compile +, -, * or / on two operands."""
    rows.decline_rare_times(left, right)
    if sign == "-" and left.only(DATES).sql and right.only(DATES).sql:
        are_dates = all_of([left.only(DATES).is_bound, right.only(DATES).is_bound])
        rows.decline_if(are_dates, "a difference between dates")
    results = []
    for (left_kind, a), (right_kind, b) in number_pairs(left, right):
        kind = max(left_kind, right_kind, Kind.DECIMAL if sign == "/" else Kind.INTEGER)
        if kind is Kind.DECIMAL and sign == "*":
            sql = _decimal_product(a, b, both=left_kind is right_kind)
        elif kind is Kind.DECIMAL and sign == "/":
            sql = decimal_quotient(rows, (left_kind, a), (right_kind, b))
        else:
            sql = f"({promoted(a, left_kind, kind)} {sign} {promoted(b, right_kind, kind)})"
            sql = sql if kind in FLOATING else f"TRY{sql}"
        results.append(Value({kind: sql}))
    return one_of(results)


def _decimal_product(a: str, b: str, *, both: bool) -> str:
    """Write SQL for the product of a decimal and an integer, or of two decimals if `both`."""
    if not both:
        return f"TRY({a}::HUGEINT * {b})"
    # In three parts, since the plain product would overflow. They have one sign, so only the last is cut.
    whole, fraction = f"({a} // {SCALE})", f"({a} % {SCALE})"
    return f"TRY({whole} * {b} + {fraction} * ({b} // {SCALE}) + {fraction} * ({b} % {SCALE}) // {SCALE})"


def decimal_quotient(rows: Rows, dividend: tuple[Kind, str], divisor: tuple[Kind, str]) -> str:
    """Write SQL for the decimal quotient of two integers or decimals. Division by zero gives NULL."""
    a, b = promoted(dividend[1], dividend[0], Kind.DECIMAL), f"nullif({divisor[1]}, 0)"
    if divisor[0] is Kind.INTEGER:
        return f"TRY({a} // {b})"
    rows.decline_if(
        f"{b} NOT BETWEEN -{_LARGEST_DIVISOR} AND {_LARGEST_DIVISOR}", "a very large decimal divisor"
    )
    rest = f"({a} % {b} * {_HALF_SCALE})"  # long division, nine places at a time
    return f"TRY({a} // {b} * {SCALE} + {rest} // {b} * {_HALF_SCALE} + {rest} % {b} * {_HALF_SCALE} // {b})"


def _signed(sign: str, rows: Rows, *operands: Value) -> Value:
    """Compile + or -, which may have one operand or two."""
    if len(operands) == 2:
        return _binary(sign, rows, *operands)
    rows.decline_rare_times(*operands)
    template = f"({sign}{{0}})"
    return _each(f"TRY{template}", f"TRY{template}", template, rows, *operands)


def _each(integer: str, decimal: str, floating: str, rows: Rows, number: Value) -> Value:
    """Apply whichever of three templates is for a number's kind."""
    templates = {Kind.INTEGER: integer, Kind.DECIMAL: decimal, **dict.fromkeys(FLOATING, floating)}
    return Value({kind: templates[kind].format(f"({sql})") for kind, sql in number.only(NUMBERS).sql.items()})


def _floor(decimal: str) -> str:
    return f"({decimal} - ({decimal} % {SCALE} + {SCALE}) % {SCALE})"


# Templates for `_each`, in which {0} is the number.
_DECIMAL_FLOOR = "TRY" + _floor("{0}")
_DECIMAL_CEILING = "TRY(-" + _floor("(-{0})") + ")"
_DECIMAL_ROUNDED = "TRY" + _floor("({0} + " + SCALE + " // 2)")
_FLOATING_ROUNDED = "CASE WHEN {0} - floor({0}) >= 0.5 THEN ceil({0}) ELSE floor({0}) END"
FUNCTIONS: dict[str, Callable[..., Value]] = {
    "+": partial(_signed, "+"),
    "-": partial(_signed, "-"),
    "*": partial(_binary, "*"),
    "/": partial(_binary, "/"),
    "ABS": partial(_each, "TRY(abs({0}))", "TRY(abs({0}))", "abs({0})"),
    "FLOOR": partial(_each, "{0}", _DECIMAL_FLOOR, "floor({0})"),
    "CEIL": partial(_each, "{0}", _DECIMAL_CEILING, "ceil({0})"),
    "ROUND": partial(_each, "{0}", _DECIMAL_ROUNDED, _FLOATING_ROUNDED),
    "RAND": lambda rows: Value({Kind.DOUBLE: rows.column("random()")}, True),
}
