"""A term's text, language and datatype, as Oxigraph writes them."""

from scholargraph.columns.kinds import DATATYPES, DECIMAL_PLACES, Kind
from scholargraph.columns.nodes import BLANK
from scholargraph.compiler.functions.numbers import SCALE
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import first_of
from scholargraph.compiler.values import FLOATING, Value

NODES = (Kind.NODE, Kind.NEW_IRI)
LITERALS = tuple(kind for kind in Kind if kind not in NODES)


def mark(sql: str) -> str:
    """Write SQL for the first word of a value: the language of `Kind.TAGGED`, or the datatype of `OTHER`."""
    return f"split_part({sql}, ' ', 1)"


def lexical_form(rows: Rows, kind: Kind, sql: str) -> str:
    """Write SQL for a literal's text, or an IRI's."""
    if kind is Kind.NODE:
        text = rows.node_text(sql)
        return f"CASE WHEN NOT prefix({text}, '{BLANK}') THEN {text} END"
    if kind in (Kind.TAGGED, Kind.OTHER):
        return f"substr({sql}, strpos({sql}, ' ') + 1)"
    if kind is Kind.DECIMAL:
        fraction = f"rtrim('.' || lpad(abs({sql} % {SCALE})::VARCHAR, {DECIMAL_PLACES}, '0'), '0')"
        return (
            f"(CASE WHEN {sql} < 0 THEN '-' ELSE '' END || abs({sql} // {SCALE}) || rtrim({fraction}, '.'))"
        )
    if kind in FLOATING:
        return _floating(rows, kind, sql)
    return f"{sql}::VARCHAR" if kind in (Kind.BOOLEAN, Kind.INTEGER) else sql


def _floating(rows: Rows, kind: Kind, sql: str) -> str:
    """Write a number with the fewest digits that tell it apart, and no exponent."""
    shortest = rows.short(f"abs({sql})::VARCHAR")
    if kind is Kind.DOUBLE:
        shortest = rows.short(_with_half_rounded_up(sql, shortest))
    digits = f"replace(split_part({shortest}, 'e', 1), '.', '')"
    if kind is Kind.FLOAT:  # DuckDB writes a ninth digit where it cannot choose the eighth
        has_shorter = f"TRY_CAST(printf('%.7e', {sql}) AS FLOAT) = {sql}"
        rows.decline_if(
            f"strlen(trim({digits}, '0')) > 8 AND {has_shorter}", "a float that has two spellings"
        )
    exponent = f"TRY_CAST(split_part({shortest}, 'e', 2) AS INTEGER)"
    unsigned = (
        f"CASE WHEN isinf({sql}) THEN 'INF' WHEN {exponent} > 0 THEN rpad({digits}, {exponent} + 1, '0') "
        f"WHEN {exponent} < 0 THEN '0.' || repeat('0', -{exponent} - 1) || {digits} "
        f"WHEN suffix({shortest}, '.0') THEN {shortest}[:-3] ELSE {shortest} END"
    )
    sign = f"CASE WHEN signbit({sql}) THEN '-' ELSE '' END"
    return f"CASE WHEN isnan({sql}) THEN 'NaN' ELSE {sign} || {unsigned} END"


def _with_half_rounded_up(double: str, shortest: str) -> str:
    """Correct DuckDB's text for a double that lies halfway between two shortest spellings.

    Oxigraph takes the higher of the two, and DuckDB the even one.
    """
    mantissa = f"split_part({shortest}, 'e', 1)"
    exact = f"rtrim(replace(split_part(printf('%.30e', abs({double})), 'e', 1), '.', ''), '0')"
    is_halfway = f"{exact} = ltrim(replace({mantissa}, '.', ''), '0') || '5'"
    higher = f"{mantissa}[:-2] || chr(ascii({mantissa}[-1]) + 1) || {shortest}[strlen({mantissa}) + 1 :]"
    # Only a double with few binary places can lie halfway, so the others need not be printed.
    has_few_places = f"{double} % (1 / {2**26})::DOUBLE = 0"
    return f"CASE WHEN {has_few_places} AND {is_halfway} THEN {higher} ELSE {shortest} END"


def text_of(rows: Rows, value: Value) -> str:
    """Write SQL for what STR gives."""
    return first_of([lexical_form(rows, kind, sql) for kind, sql in value.sql.items()] or ["NULL::VARCHAR"])


def language_of(value: Value) -> str:
    """Write SQL for what LANG gives."""
    untagged = value.only([kind for kind in LITERALS if kind is not Kind.TAGGED])
    tagged = [mark(sql) for sql in value.only([Kind.TAGGED]).sql.values()]
    return first_of([*tagged, f"CASE WHEN {untagged.is_bound} THEN '' END"])


def datatype_of(value: Value) -> str:
    """Write SQL for the text of a literal's datatype."""
    choices = [
        mark(sql) if kind is Kind.OTHER else f"CASE WHEN {sql} IS NOT NULL THEN '{DATATYPES[kind]}' END"
        for kind, sql in value.only(LITERALS).sql.items()
    ]
    return first_of(choices or ["NULL::VARCHAR"])
