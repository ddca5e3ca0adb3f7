"""The kinds of RDF term, each of which has a column of its own type.

Every term is of exactly one kind, so two terms are the same only if their kinds and their values are.
"""

import re
from enum import IntEnum

from pyoxigraph import Literal

from scholargraph.rdf.namespaces import PREFIXES

XSD = PREFIXES["xsd"]
DECIMAL_PLACES = 18


class Kind(IntEnum):
    """A kind of term. The files hold these numbers, and the numeric kinds are in the order of promotion."""

    NODE = 1
    """An IRI or a blank node, by its id in the dictionary."""
    NEW_IRI = 2
    """An IRI that the dictionary lacks, as text. Only a query can bring one."""
    STRING = 3
    TAGGED = 4
    """A language tag, a space and the text."""
    BOOLEAN = 5
    INTEGER = 6
    DECIMAL = 7
    """The number times 10^18, which is how Oxigraph holds it."""
    FLOAT = 8
    DOUBLE = 9
    DATE_TIME = 10
    DATE = 11
    MONTH = 12
    YEAR = 13
    OTHER = 14
    """A datatype's IRI, a space and the text. This includes what does not fit its datatype's kind."""
    UNSUPPORTED = 15
    """RDF 1.2's triple terms and directional strings. A query that could meet one is declined."""


NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.DOUBLE)
DATES = (Kind.DATE_TIME, Kind.DATE, Kind.MONTH, Kind.YEAR)
DATATYPES = {
    Kind.STRING: XSD + "string",
    Kind.TAGGED: PREFIXES["rdf"] + "langString",
    Kind.BOOLEAN: XSD + "boolean",
    Kind.INTEGER: XSD + "integer",
    Kind.DECIMAL: XSD + "decimal",
    Kind.FLOAT: XSD + "float",
    Kind.DOUBLE: XSD + "double",
    Kind.DATE_TIME: XSD + "dateTime",
    Kind.DATE: XSD + "date",
    Kind.MONTH: XSD + "gYearMonth",
    Kind.YEAR: XSD + "gYear",
}
SQL_TYPES = dict.fromkeys(Kind, "VARCHAR") | {
    Kind.NODE: "BIGINT",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.INTEGER: "BIGINT",
    Kind.DECIMAL: "HUGEINT",
    Kind.FLOAT: "FLOAT",
    Kind.DOUBLE: "DOUBLE",
}
NUMBERED = (Kind.NODE, Kind.INTEGER)
"""The kinds of object that are kept in the table `numbered`. The others are in `written`, as text."""

_DAY = r"(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31"
_LEAP_YEAR = r"\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00"
_DATE = rf"(\d{{4}}-({_DAY})|({_LEAP_YEAR})-02-29)"
_TIME = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{0,5}[1-9])?(Z|[+-](0\d|1[0-3]):[0-5]\d)?"
_FLOATING = r"-?(\d+(\.\d+)?|INF)|NaN"
STORED_FORMS = {
    Kind.BOOLEAN: "true|false",
    Kind.INTEGER: r"-?\d{1,19}",
    Kind.DECIMAL: r"-?\d{1,21}(\.\d{1,18})?",
    Kind.FLOAT: _FLOATING,
    Kind.DOUBLE: _FLOATING,
    Kind.DATE_TIME: f"{_DATE}T{_TIME}",
    Kind.DATE: _DATE,
    Kind.MONTH: r"\d{4}-(0[1-9]|1[0-2])",
    Kind.YEAR: r"\d{4}",
}
"""A pattern for the text of each typed kind, as Oxigraph stores it. A number must also fit its column."""
_BITS = {Kind.INTEGER: 63, Kind.DECIMAL: 127}
_KIND_OF_DATATYPE = {DATATYPES[kind]: kind for kind in STORED_FORMS}


def scaled_digits(text: str) -> str:
    """Write SQL for a decimal's text without its point, which casts to the value of `Kind.DECIMAL`."""
    return f"split_part({text}, '.', 1) || rpad(split_part({text}, '.', 2), {DECIMAL_PLACES}, '0')"


def classify(literal: Literal) -> tuple[Kind, str]:
    """Return a literal's kind, and the text that casts to its value.

    The literal must be as Oxigraph stores it. `lines.terms_of` does the same in SQL.
    """
    text, datatype = literal.value, literal.datatype.value
    if literal.language:
        return (Kind.UNSUPPORTED if literal.direction else Kind.TAGGED), f"{literal.language} {text}"
    if datatype == DATATYPES[Kind.STRING]:
        return Kind.STRING, text
    kind = _KIND_OF_DATATYPE.get(datatype)
    if kind and re.fullmatch(STORED_FORMS[kind], text, re.ASCII):
        whole, _, fraction = text.partition(".")
        value = str(int(whole + fraction.ljust(DECIMAL_PLACES, "0"))) if kind is Kind.DECIMAL else text
        if kind not in _BITS or -(2 ** _BITS[kind]) <= int(value) < 2 ** _BITS[kind]:
            return kind, value
    return Kind.OTHER, f"{datatype} {text}"
