"""SHACL's regular expressions, which are XPath's, in the form that Python reads.

Whatever XPath lacks is left as it is, so a pattern that was written for Python's `re` still works.
"""

import re
import sys
import unicodedata
from functools import cache
from itertools import groupby

from scholargraph.errors import InputError

_ESCAPE = r"\\[pP]\{[^}]*\}|\\."
_PIECE = re.compile(
    rf"(?P<set>\[\^?(?:{_ESCAPE}|[^\\])(?:{_ESCAPE}|[^\\\]])*?(?:-\[(?:{_ESCAPE}|[^\\\]])+\])?\])|{_ESCAPE}|.",
    re.DOTALL,
)
_SUBTRACTION = re.compile(r"(.*[^\\])-(\[.+\])\]", re.DOTALL)
_NAME_START = (
    r":A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u2070-\u218f\u2c00-\u2fef\u3001-\ud7ff"
)
_XML_NAMES = {r"\i": _NAME_START, r"\c": _NAME_START + r"\-.0-9\xb7\u0300-\u036f"}


def python_pattern(pattern: str, flags: str) -> str:
    """Translate a pattern, with its flags written into it. Raises InputError."""
    if unknown := set(flags) - set("smixq"):
        raise InputError(f"sh:flags has {min(unknown)!r}, which is no flag. Use s, m, i, x or q.")
    if "q" in flags:
        return _with_flags(re.escape(pattern), set(flags) & {"i"})
    pieces = []
    for found in _PIECE.finditer(pattern):
        if found["set"]:
            pieces.append(_set(found[0]))
        elif found[0] == "$" and "m" not in flags:
            pieces.append(r"\Z")  # Python's $ also matches before a last line break
        elif found[0] in _XML_NAMES or found[0].startswith((r"\p", r"\P")):
            pieces.append(f"[{_members(found[0])}]")
        elif not ("x" in flags and found[0] in " \t\r\n"):
            pieces.append(found[0])
    return _with_flags("".join(pieces), set(flags) & set("smi"))


def _with_flags(pattern: str, flags: set[str]) -> str:
    return f"(?{''.join(sorted(flags))}){pattern}" if flags else pattern


def _set(written: str) -> str:
    """Translate a set in square brackets. XPath's subtraction, as in [a-z-[aeiou]], becomes a lookahead."""
    if (parts := _SUBTRACTION.fullmatch(written)) is not None:
        return f"(?:(?!{_set(parts[2])}){_set(parts[1] + ']')})"
    return re.sub(_ESCAPE, lambda escape: _members(escape[0]), written)


@cache
def _members(escape: str) -> str:
    """Write the characters that an escape stands for, as they stand between square brackets."""
    if not escape.startswith((r"\p", r"\P")):
        return _XML_NAMES.get(escape, escape)
    name, is_wanted = escape[3:-1], escape[1] == "p"
    if not name or not any(category.startswith(name) for category, _, _ in _categories()):
        raise InputError(
            f"A sh:pattern has {escape}, which is no category of Unicode. Use one such as \\p{{L}}, or for a "
            "script or a block give its range of characters."
        )
    ranges = (one for one in _categories() if one[0].startswith(name) == is_wanted)
    return "".join(rf"\U{first:08x}-\U{last:08x}" for _, first, last in ranges)


@cache
def _categories() -> list[tuple[str, int, int]]:
    """List each run of characters of one general category, with its first and last code point."""
    runs = groupby(range(sys.maxunicode + 1), lambda point: unicodedata.category(chr(point)))
    listed = ((category, list(run)) for category, run in runs)
    return [(category, points[0], points[-1]) for category, points in listed]
