"""Casts to XML Schema's datatypes, such as xsd:integer(?text)."""

from collections.abc import Callable
from functools import partial

from scholargraph.columns.kinds import (
    DATATYPES,
    DATES,
    DECIMAL_PLACES,
    NUMBERS,
    SQL_TYPES,
    STORED_FORMS,
    Kind,
    scaled_digits,
)
from scholargraph.compiler.functions.dates import zone
from scholargraph.compiler.functions.lexical_forms import text_of
from scholargraph.compiler.functions.logic import truth
from scholargraph.compiler.functions.numbers import SCALE, promoted
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import any_of
from scholargraph.compiler.values import FLOATING, UNBOUND, Value, one_of

_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
_READABLE = {
    Kind.INTEGER: r"[+-]?\d+",
    Kind.DECIMAL: rf"[+-]?(\d+(\.\d{{0,{DECIMAL_PLACES}}}0*)?|\.\d{{1,{DECIMAL_PLACES}}}0*)",
    **dict.fromkeys(FLOATING, rf"(?i){_DECIMAL}(e[+-]?\d+)?|[+-]?(inf|infinity|nan)"),
}
_LENGTHS = {Kind.DATE: 10, Kind.MONTH: 7, Kind.YEAR: 4}
CAST_KINDS = (Kind.BOOLEAN, *NUMBERS, *DATES)


def parsed(rows: Rows, text: str, kind: Kind) -> str:
    """Write SQL that reads a text as a boolean, a number or a date. It gives NULL for any other text."""
    if kind is Kind.BOOLEAN:
        return f"CASE WHEN {text} IN ('true', '1') THEN true WHEN {text} IN ('false', '0') THEN false END"
    if kind in DATES:
        is_usual = any_of([f"regexp_full_match({text}, '{STORED_FORMS[one]}')" for one in DATES])
        rows.decline_if(
            rf"regexp_matches({text}, '^-?\d{{4}}') AND NOT {is_usual}", "a cast of an unusual date"
        )
        return f"CASE WHEN regexp_full_match({text}, '{STORED_FORMS[kind]}') THEN {text} END"
    number = f"TRY_CAST({text} AS {SQL_TYPES[kind]})"
    if kind is Kind.DECIMAL:
        number = f"TRY_CAST({scaled_digits(text)} AS HUGEINT)"
    is_readable = f"regexp_full_match({text}, '{_READABLE[kind]}')"
    if kind in FLOATING:
        rows.decline_if(f"{is_readable} AND {number} IS NULL", "a cast of a number that is out of range")
    return f"CASE WHEN {is_readable} THEN {number} END"


def _number(sql: str, kind: Kind, to: Kind) -> str:
    """Write SQL that casts a boolean or a number to a kind of number."""
    if kind is Kind.BOOLEAN:
        return promoted(f"{sql}::BIGINT", Kind.INTEGER, to)
    if kind <= to:
        return promoted(sql, kind, to)
    if to is Kind.FLOAT:
        return f"coalesce(TRY_CAST({sql} AS FLOAT), ({sql} * 'inf'::DOUBLE)::FLOAT)"
    scaled = (
        sql if kind is Kind.DECIMAL else f"TRY_CAST(trunc({sql}::DOUBLE * 1e{DECIMAL_PLACES}) AS HUGEINT)"
    )
    return scaled if to is Kind.DECIMAL else f"TRY_CAST({scaled} // {SCALE} AS BIGINT)"


def _date(sql: str, kind: Kind, to: Kind) -> Value:
    """Cast one kind of date to another. A zone is kept, which makes the result a literal of `Kind.OTHER`."""
    if kind is to:
        return Value({to: sql})
    if to is Kind.DATE_TIME:
        return Value({to: f"({sql} || 'T00:00:00')"}) if kind is Kind.DATE else UNBOUND
    if kind > to:
        return UNBOUND
    start = f"{sql}[:{_LENGTHS[to]}]"
    if kind is not Kind.DATE_TIME:
        return Value({to: start})
    with_zone = f"'{DATATYPES[to]} ' || {start} || nullif({zone(sql)}, '')"
    return Value({to: f"CASE WHEN {zone(sql)} = '' THEN {start} END", Kind.OTHER: f"({with_zone})"})


def _cast(to: Kind, rows: Rows, value: Value) -> Value:
    results = []
    if to in DATES:
        rows.decline_rare_times(value)
    for kind, sql in value.sql.items():
        if kind is Kind.STRING:
            results.append(Value({to: parsed(rows, sql, to)}))
        elif kind in DATES and to in DATES:
            results.append(_date(f"({sql})", kind, to))
        elif kind in (Kind.BOOLEAN, *NUMBERS) and to not in DATES:
            cast = truth(rows, Value({kind: sql})) if to is Kind.BOOLEAN else _number(sql, kind, to)
            results.append(Value({to: cast}))
    return one_of(results)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    DATATYPES[Kind.STRING]: lambda rows, value: Value({Kind.STRING: text_of(rows, value)}),
    **{DATATYPES[kind]: partial(_cast, kind) for kind in CAST_KINDS},
}
