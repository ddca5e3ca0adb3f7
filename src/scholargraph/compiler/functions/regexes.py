"""REGEX and REPLACE, for the patterns that mean in DuckDB's RE2 what they mean in Oxigraph's dialect."""

import re
from collections.abc import Callable

from pyoxigraph import Literal

from scholargraph.algebra.tree import Call
from scholargraph.columns.kinds import Kind
from scholargraph.compiler.functions.logic import boolean
from scholargraph.compiler.functions.strings import Text, as_text
from scholargraph.compiler.rows import Rows
from scholargraph.compiler.statement import Declined
from scholargraph.compiler.values import UNBOUND, Value

# RE2's own \d, \s and \w know only ASCII.
_CLASSES = {
    "d": r"\p{Nd}",
    "s": r"\p{Z}\t-\r\x{85}",
    "w": r"\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc}\x{200C}\x{200D}\x{24B6}-\x{24E9}\x{1F130}-\x{1F149}"
    r"\x{1F150}-\x{1F169}\x{1F170}-\x{1F189}",
}
_ESCAPED = r"\\[nrt\\|.?*+(){}$\[\]^/:#&~\"'-]|\\x[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}"
_CATEGORY = r"\\p\{(?:L[ul]?|M|Nd?|P|S|Z)\}"
_MEMBER = rf"(?:[^\\\[\]&~-]|&(?!&)|~(?!~)|{_ESCAPED})"
# One piece of a pattern that both dialects read alike: an atom with its quantifier, or a group's start.
_PIECE = re.compile(
    rf"""(?:
        [^\\\[\](){{}}*+?] | {_ESCAPED} | {_CATEGORY} | \\[dswDSW] | \)
        | \[\^?+-?(?:{_MEMBER}(?:-{_MEMBER})? | \\[dsw] | {_CATEGORY})+-?\]
    )(?:(?:[*+?]|\{{\d{{1,2}}(?:,\d{{0,2}})?\}})\??)? | \((?:\?:)?""",
    re.VERBOSE,
)
_OF_A_WORD = re.compile(r"([A-Za-z0-9]|\\[dw])(\+|\{[1-9][\d,]*\}|(?P<optional>[?*]))?")
_WORDS = r"[A-Za-z0-9](?:[A-Za-z0-9 -]*[A-Za-z0-9])?"
_ONE_OF_SOME_WORDS = re.compile(rf"\((?:\?:)?{_WORDS}(?:\|{_WORDS})*\)")


def translated(pattern: str, flags: str, *, only_tests: bool) -> str:
    """Rewrite a valid pattern for RE2. Raises Declined.

    If the caller `only_tests` for a match, the result may match a longer part of the text. That allows a word
    boundary at either end, which RE2 knows only for ASCII, to be written as a character that is no letter.
    """
    if "x" in flags:
        raise Declined("a regular expression with the flag x")
    options = "".join(sorted(set(flags) - {"q"}))
    start = f"(?{options})" if options else ""
    if "q" in flags:
        return start + "".join(rf"\x{{{ord(character):X}}}" for character in pattern)
    before = after = ""
    ends = re.fullmatch(r"(\\b)?(.*?)(\\b)?", pattern) if only_tests else None
    if ends and _is_words(ends[2]):
        before = f"(?:^|[^{_CLASSES['w']}])" if ends[1] else ""
        after = f"(?:$|[^{_CLASSES['w']}])" if ends[3] else ""
        pattern = ends[2]
    pieces = _PIECE.findall(pattern)
    if "".join(pieces) != pattern or ("i" in flags and re.search(r"\\p\{L[ul]|\[\^.*\\p", pattern)):
        raise Declined("a regular expression that DuckDB might read differently")
    return start + before + "".join(map(_with_unicode_classes, pieces)) + after


def _is_words(pattern: str) -> bool:
    """Say whether every match of a pattern begins and ends with a letter or a digit."""

    def begins_so(pieces: list[str]) -> bool:
        for piece in pieces:
            found = _OF_A_WORD.fullmatch(piece)
            if not found:
                return False
            if not found["optional"]:
                return True
        return False

    pieces = _PIECE.findall(pattern)
    is_one_sequence = "".join(pieces) == pattern and not any(piece[0] == "|" for piece in pieces)
    return bool(_ONE_OF_SOME_WORDS.fullmatch(pattern)) or (
        is_one_sequence and begins_so(pieces) and begins_so(pieces[::-1])
    )


def _with_unicode_classes(piece: str) -> str:
    """Spell out a piece's classes of digits, spaces and letters, and put its escapes in RE2's form."""

    def spelt_out(escape: re.Match[str]) -> str:
        if escape[1][0] == "u":
            return rf"\x{{{escape[1][1:]}}}"
        if (members := _CLASSES.get(escape[1].lower())) is None:
            return escape[0]
        return members if piece.startswith("[") else f"[{'^' if escape[1].isupper() else ''}{members}]"

    return re.sub(r"\\(u.{4}|.)", spelt_out, piece)


def _constant_texts(rows: Rows, pattern: Value, flags: Value | None, *others: Value) -> list[str] | None:
    """Return the texts of the pattern, the flags and the other arguments; or None if the call is an error."""
    texts = []
    for value in (pattern, flags or rows.context.constants.value(Literal("")), *others):
        if Kind.STRING not in value.sql:
            return None
        if value.constant is None:
            raise Declined("a regular expression that is not a constant")
        texts.append(value.constant.value)
    is_valid = rows.context.constants.evaluated(Call("REGEX", tuple(map(Literal, ("", *texts[:2])))))
    return None if is_valid is None else texts


def _regex(rows: Rows, value: Value, pattern: Value, flags: Value | None = None) -> Value:
    if (texts := _constant_texts(rows, pattern, flags)) is None:
        return UNBOUND
    for_re2 = rows.context.statement.parameter(translated(*texts, only_tests=True))
    return boolean(f"regexp_matches({as_text(rows, value).characters}, {for_re2})")


def _replace(
    rows: Rows, value: Value, pattern: Value, replacement: Value, flags: Value | None = None
) -> Value:
    if (texts := _constant_texts(rows, pattern, flags, replacement)) is None:
        return UNBOUND
    pattern_text, flags_text, new = texts
    for_re2 = translated(pattern_text, flags_text, only_tests=False)
    groups = 0 if "q" in flags_text else _PIECE.findall(pattern_text).count("(")
    # A dollar sign is safe only before the one digit of a group that exists.
    if re.search(rf"\\|\$(?![0-{min(groups, 9)}](?!\w))", new):
        raise Declined("a replacement that DuckDB might read differently")
    text, tag = as_text(rows, value)
    arguments = ", ".join(map(rows.context.statement.parameter, (for_re2, new.replace("$", "\\"))))
    return Text(f"regexp_replace({text}, {arguments}, 'g')", tag).value(rows)


FUNCTIONS: dict[str, Callable[..., Value]] = {"REGEX": _regex, "REPLACE": _replace}
