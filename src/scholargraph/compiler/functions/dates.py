"""The parts of dates and times, which are held as their text."""

from collections.abc import Callable
from functools import partial

from scholargraph.columns.kinds import DATES, DECIMAL_PLACES, Kind
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import first_of
from scholargraph.compiler.values import UNBOUND, Value


def zone(date_time: str) -> str:
    """Write SQL for a time zone as it is written, or the empty text."""
    date_time = f"({date_time})"  # after a cast, brackets would be an array's size
    return (
        f"CASE WHEN suffix({date_time}, 'Z') THEN 'Z' "
        f"WHEN {date_time}[-6] IN ('+', '-') THEN {date_time}[-6:] "
        f"WHEN {date_time} IS NOT NULL THEN '' END"
    )


def instant(rows: Rows, date_time: str) -> tuple[str, str]:
    """Return SQL for a timestamp's microseconds since 1970, and SQL for whether it has a zone.

    A timestamp without a zone is read as UTC.
    """
    written = rows.short(zone(date_time))
    local = f"epoch_us(TRY_CAST(({date_time})[:-strlen({written}) - 1] AS TIMESTAMP))"
    minutes = f"(TRY_CAST({written}[:3] AS BIGINT) * 60 + TRY_CAST({written}[1] || {written}[5:] AS BIGINT))"
    return rows.short(f"{local} - coalesce({minutes}, 0) * 60000000"), f"({written} <> '')"


def _field(kinds: tuple[Kind, ...], place: str, rows: Rows, date: Value) -> Value:
    """Compile YEAR or the like, which is the slice `place` of the text of a date of one of these kinds."""
    rows.decline_rare_times(date)
    texts = [*date.only(kinds).sql.values()]
    return Value({Kind.INTEGER: f"TRY_CAST(({first_of(texts)})[{place}] AS BIGINT)"}) if texts else UNBOUND


def _seconds(rows: Rows, date: Value) -> Value:
    rows.decline_rare_times(date)
    text = date.of(Kind.DATE_TIME)
    fraction = rf"rpad(regexp_extract({text}, '\.(\d+)', 1), {DECIMAL_PLACES}, '0')"
    return Value({Kind.DECIMAL: f"TRY_CAST(({text})[18:19] || {fraction} AS HUGEINT)"})


def _zone(rows: Rows, date: Value) -> Value:
    rows.decline_rare_times(date)
    without_time = f"CASE WHEN {date.only(DATES[1:]).is_bound} THEN '' END"
    return Value({Kind.STRING: first_of([zone(date.of(Kind.DATE_TIME)), without_time])})


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "YEAR": partial(_field, DATES, "1:4"),
    "MONTH": partial(_field, DATES[:3], "6:7"),
    "DAY": partial(_field, DATES[:2], "9:10"),
    "HOURS": partial(_field, DATES[:1], "12:13"),
    "MINUTES": partial(_field, DATES[:1], "15:16"),
    "SECONDS": _seconds,
    "TZ": _zone,
}
