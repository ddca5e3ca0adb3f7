"""Functions on strings, which may have a language tag."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scholargraph.columns.kinds import Kind
from scholargraph.compiler.functions.lexical_forms import language_of, text_of
from scholargraph.compiler.functions.logic import boolean
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import all_of
from scholargraph.compiler.values import Value

NO_TAG = "''"
_LONGEST = 2**31 - 1

# DuckDB changes the case of each letter alone and into one letter, which is wrong for a few.
_CASED = r"\p{Lu}\p{Ll}\p{Lt}\x{AA}\x{BA}\x{2160}-\x{217F}\x{24B6}-\x{24E9}\x{1F130}-\x{1F189}"
_IGNORED = r"\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}\x27.:\x{B7}\x{387}\x{55F}\x{5F4}\x{2018}\x{2019}\x{2024}\x{2027}"
_FINAL_SIGMA = f"([{_CASED}][{_IGNORED}]*)Σ([{_IGNORED}]*($|[^{_CASED}{_IGNORED}]))"
_SEVERAL_CAPITALS = (
    r"[\x{149}\x{1F0}\x{390}\x{3B0}\x{587}\x{1E96}-\x{1E9A}\x{1F50}-\x{1FFC}\x{FB03}-\x{FB17}]"
)


class Text(NamedTuple):
    """SQL for a string's characters, which is NULL for any other term, and for its language tag."""

    characters: str
    tag: str = NO_TAG

    def value(self, rows: Rows) -> Value:
        """Return it as a value, which is a plain string wherever the tag is empty."""
        if self.tag == NO_TAG:
            return Value({Kind.STRING: self.characters})
        characters, tag = rows.short(self.characters), rows.short(self.tag)
        return Value(
            {
                Kind.STRING: f"CASE WHEN {tag} = '' THEN {characters} END",
                Kind.TAGGED: f"CASE WHEN {tag} <> '' THEN {tag} || ' ' || {characters} END",
            }
        )


def as_text(rows: Rows, value: Value) -> Text:
    """Split a value into its characters and its language tag."""
    if Kind.TAGGED not in value.sql:
        return Text(value.of(Kind.STRING))
    strings = value.only([Kind.STRING, Kind.TAGGED])
    return Text(rows.short(text_of(rows, strings)), rows.short(language_of(strings)))


def _pair(rows: Rows, whole: Value, part: Value) -> tuple[Text, str]:
    """Return the first argument, and the characters of the second if it has no tag or the same one."""
    first, second = as_text(rows, whole), as_text(rows, part)
    if second.tag == NO_TAG:
        return first, second.characters
    return first, rows.short(f"CASE WHEN {second.tag} IN ('', {first.tag}) THEN {second.characters} END")


def _test(function: str, rows: Rows, whole: Value, part: Value) -> Value:
    """Compile CONTAINS, STRSTARTS or STRENDS as this function of DuckDB's."""
    text, sought = _pair(rows, whole, part)
    return boolean(f"{function}({text.characters}, {sought})")


def _beside(template: str, rows: Rows, whole: Value, part: Value) -> Value:
    """Compile STRBEFORE or STRAFTER, which give an empty string with no tag if they find nothing."""
    (text, tag), sought = _pair(rows, whole, part)
    place = rows.short(f"strpos({text}, {sought})")
    found = template.format(text=text, sought=sought, place=place)
    kept_tag = tag if tag == NO_TAG else f"CASE WHEN {place} > 0 THEN {tag} ELSE '' END"
    return Text(f"CASE WHEN {place} > 0 THEN {found} WHEN {place} = 0 THEN '' END", kept_tag).value(rows)


def _substring(rows: Rows, whole: Value, start: Value, length: Value | None = None) -> Value:
    text, tag = as_text(rows, whole)
    skipped = rows.short(f"TRY({start.of(Kind.INTEGER)} - 1)")
    last = rows.short(f"TRY({skipped} + {length.of(Kind.INTEGER)})") if length else str(_LONGEST)
    skipped, last = (
        rows.short(f"CASE WHEN {count} < 0 THEN 0 WHEN {count} > {_LONGEST} THEN {_LONGEST} ELSE {count} END")
        for count in (skipped, last)
    )
    kept = f"CASE WHEN {last} < {skipped} THEN 0 ELSE {last} - {skipped} END"
    return Text(f"substr({text}, {skipped} + 1, {kept})", tag).value(rows)


def _concat(rows: Rows, *values: Value) -> Value:
    texts = [as_text(rows, value) for value in values]
    tag = NO_TAG
    if all(text.tag != NO_TAG for text in texts):
        are_alike = all_of([f"{text.tag} = {texts[0].tag}" for text in texts[1:]])
        tag = f"CASE WHEN {are_alike} THEN {texts[0].tag} ELSE '' END"
    return Text(f"({' || '.join(text.characters for text in texts)})", tag).value(rows)


def _lower_case(rows: Rows, value: Value) -> Value:
    text, tag = as_text(rows, value)
    prepared = rf"replace(regexp_replace({text}, '{_FINAL_SIGMA}', '\1ς\2', 'g'), 'İ', 'i' || chr(775))"
    is_special = f"contains({text}, 'Σ') OR contains({text}, 'İ')"
    return Text(f"CASE WHEN {is_special} THEN lower({prepared}) ELSE lower({text}) END", tag).value(rows)


def _upper_case(rows: Rows, value: Value) -> Value:
    text, tag = as_text(rows, value)
    rows.decline_if(
        f"regexp_matches({text}, '{_SEVERAL_CAPITALS}')", "UCASE of a rare letter that becomes several"
    )
    for letter in "ßﬀﬁﬂ":
        text = f"replace({text}, '{letter}', '{letter.upper()}')"
    return Text(f"upper({text})", tag).value(rows)


def _language_matches(rows: Rows, tag: Value, wanted: Value) -> Value:
    have, want = (rows.short(f"lower({value.of(Kind.STRING)})") for value in (tag, wanted))
    is_foreign = f"strlen({tag.of(Kind.STRING)}) > length({tag.of(Kind.STRING)})"
    rows.decline_if(is_foreign, "LANGMATCHES on a text that is no language tag")
    return boolean(f"CASE WHEN {want} = '*' THEN {have} <> '' ELSE prefix({have} || '-', {want} || '-') END")


def _hash(function: str, rows: Rows, value: Value) -> Value:
    return Value({Kind.STRING: f"{function}({value.of(Kind.STRING)})"})


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "STRLEN": lambda rows, value: Value({Kind.INTEGER: f"length({as_text(rows, value).characters})"}),
    "SUBSTR": _substring,
    "LCASE": _lower_case,
    "UCASE": _upper_case,
    "CONCAT": _concat,
    "CONTAINS": partial(_test, "contains"),
    "STRSTARTS": partial(_test, "prefix"),
    "STRENDS": partial(_test, "suffix"),
    "STRBEFORE": partial(_beside, "substr({text}, 1, {place} - 1)"),
    "STRAFTER": partial(_beside, "substr({text}, {place} + length({sought}))"),
    "ENCODE_FOR_URI": lambda rows, value: Value(
        {Kind.STRING: f"url_encode({as_text(rows, value).characters})"}
    ),
    "LANGMATCHES": _language_matches,
    "STRUUID": lambda rows: Value({Kind.STRING: rows.column("uuid()::VARCHAR")}, True),
    **{name: partial(_hash, name.lower()) for name in ("MD5", "SHA1", "SHA256")},
}
