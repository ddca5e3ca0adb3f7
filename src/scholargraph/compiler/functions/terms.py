"""Functions that ask what a term is, or make one."""

import json
from collections.abc import Callable, Collection
from functools import partial

from pyoxigraph import Literal, NamedNode

from scholargraph.algebra.tree import Call
from scholargraph.columns.kinds import DATATYPES, NUMBERS, XSD, Kind
from scholargraph.columns.nodes import BOUNDARY
from scholargraph.compiler.functions.casts import CAST_KINDS, parsed
from scholargraph.compiler.functions.lexical_forms import LITERALS, NODES, language_of, mark, text_of
from scholargraph.compiler.functions.logic import boolean
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import Declined, any_of
from scholargraph.compiler.values import UNBOUND, Value, one_of
from scholargraph.planning.filters import MATCHES

_CHARACTER = r"([\w.~!$&()*+,;=:@/?\x27\x{A0}-\x{D7FF}-]|%[0-9A-Fa-f]{2})"
_AFTER_SCHEME = r"(//[\w.-]+(:\d+)?([/?]C*)?|[\w-]C*)(#C*)?".replace("C", _CHARACTER)
_VALID_IRI = rf"[A-Za-z][A-Za-z0-9+.-]*:{_AFTER_SCHEME}"
_IN_NO_IRI = r'[\x00-\x20<>"{}|^`\\]'


def _is_of(kinds: Collection[Kind], rows: Rows, value: Value) -> Value:
    return boolean(value.only(kinds).is_bound).where(value.is_bound)


def _is_node(rows: Rows, value: Value, *, blank: bool) -> Value:
    """Compile ISBLANK, or else ISIRI."""
    tests = [] if blank else [value.only([Kind.NEW_IRI]).is_bound]
    if Kind.NODE in value.sql:
        columns = rows.context.columns
        place = columns.place(value.sql[Kind.NODE])
        tests.append(f"coalesce({place} {'<=' if blank else '>'} {columns.last_blank_place}, false)")
    return boolean(any_of(tests)).where(value.is_bound)


def _named(rows: Rows, iri: str) -> Value:
    """Return the node that has this text, whether or not the dictionary has it."""
    iri = rows.column(iri)
    id = rows.node_id(iri)
    return Value({Kind.NODE: id, Kind.NEW_IRI: f"CASE WHEN {id} IS NULL THEN {iri} END"})


def _iri(rows: Rows, value: Value) -> Value:
    """Compile IRI(). It declines a text that it cannot tell to be either an absolute IRI or no IRI at all."""
    nodes = value.only(NODES).where(_is_node(rows, value, blank=False).of(Kind.BOOLEAN))
    if Kind.STRING not in value.sql:
        return nodes
    text = value.sql[Kind.STRING]
    is_valid = rows.short(f"regexp_full_match({text}, '{_VALID_IRI}') AND NOT contains({text}, '/.')")
    is_invalid = f"regexp_matches({text}, '{_IN_NO_IRI}')"
    if not rows.context.constants.base_iri:
        is_invalid += f" OR NOT contains({text}, ':') OR {text} <= '{BOUNDARY}'"
    rows.decline_if(f"NOT ({is_valid} OR {is_invalid})", "IRI of a relative or unusual address")
    return one_of([nodes, _named(rows, f"CASE WHEN {is_valid} THEN {text} END")])


def _datatype(rows: Rows, value: Value) -> Value:
    constants = rows.context.constants
    return one_of(
        _named(rows, mark(sql))
        if kind is Kind.OTHER
        else constants.value(NamedNode(DATATYPES[kind])).where(f"{sql} IS NOT NULL")
        for kind, sql in value.only(LITERALS).sql.items()
    )


def _with_language(rows: Rows, value: Value, language: Value) -> Value:
    """Compile STRLANG. Oxigraph checks the language tag, and gives its spelling."""
    if language.constant is None:
        raise Declined("STRLANG with a language that is not a constant")
    example = rows.context.constants.evaluated(Call("STRLANG", (Literal(""), language.constant)))
    if not isinstance(example, Literal):
        return UNBOUND
    start = rows.context.statement.parameter(f"{example.language} ")
    return Value({Kind.TAGGED: f"({start} || {value.of(Kind.STRING)})"})


def _with_datatype(rows: Rows, value: Value, datatype: Value) -> Value:
    """Compile STRDT. A text that does not fit its datatype is kept as it is written."""
    if not isinstance(datatype.constant, NamedNode):
        raise Declined("STRDT with a datatype that is not a constant")
    iri, text = datatype.constant.value, value.of(Kind.STRING)
    kind = next((kind for kind, its_iri in DATATYPES.items() if its_iri == iri), None)
    if kind is Kind.STRING:
        return Value({kind: text})
    as_written = Value({Kind.OTHER: f"({rows.context.statement.parameter(iri + ' ')} || {text})"})
    if kind in CAST_KINDS:
        typed = rows.short(parsed(rows, text, kind))
        return one_of([Value({kind: typed}), as_written.where(f"{typed} IS NULL")])
    if kind or (iri.startswith(XSD) and iri != XSD + "anyURI"):
        raise Declined("STRDT with a rare datatype")
    return as_written


def _matches(rows: Rows, *arguments: Value) -> Value:
    """Compile kg:matches, as a test against the ids of the things that the search finds."""
    search, text = rows.context.search, arguments[-1].constant
    if len(arguments) != 2 or search is None or not isinstance(text, Literal):
        raise Declined("kg:matches with anything but a thing and a constant text")
    found = rows.context.constants.ids([*search(text.value)])
    ids = rows.context.statement.parameter(json.dumps(found), "JSON")
    is_found = f"{arguments[0].of(Kind.NODE)} IN (SELECT unnest({ids}::BIGINT[]))"
    return boolean(f"coalesce({is_found}, false)").where(arguments[0].is_bound)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "ISIRI": partial(_is_node, blank=False),
    "ISBLANK": partial(_is_node, blank=True),
    "ISLITERAL": partial(_is_of, LITERALS),
    "ISNUMERIC": partial(_is_of, NUMBERS),
    "STR": lambda rows, value: Value({Kind.STRING: text_of(rows, value)}),
    "LANG": lambda rows, value: Value({Kind.STRING: language_of(value)}),
    "DATATYPE": _datatype,
    "IRI": _iri,
    "STRLANG": _with_language,
    "STRDT": _with_datatype,
    "UUID": lambda rows: Value({Kind.NEW_IRI: rows.column("'urn:uuid:' || uuid()")}, True),
    MATCHES: _matches,
}
