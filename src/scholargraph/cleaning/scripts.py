"""The combining marks that are part of a word's spelling, and those that writers may leave out.

Devanagari, Thai and their kin write vowels as marks, and kana its voicing, so राम and रीमा differ
only in them. To Python's patterns and to `str.isalpha`, a mark is no part of a word.
"""

import re
import unicodedata
from functools import cache

# From Thaana to the Indic extensions, without the block of accents among them; kana's two marks; and
# the later blocks of Asian and African scripts. No mark that is used with Latin letters is here.
_BLOCKS = (
    (0x0780, 0x07FF),
    (0x0900, 0x1AAF),
    (0x1B00, 0x1CFF),
    (0x3099, 0x309A),
    (0xA800, 0xABFF),
    (0x10A00, 0x11FFF),
    (0x16A00, 0x16FFF),
    (0x1E100, 0x1E95F),
)
_ANY_OF_THEM = "[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in _BLOCKS) + "]"
_has_such_script = re.compile(_ANY_OF_THEM).search

# Hebrew's points and Arabic's vowel signs, with its stretching stroke; and the joiners that only
# choose between two shapes of an Indic cluster.
OPTIONAL_MARKS = (
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc]"
    "|(?<=[\u0900-\u0dff])[\u200c\u200d]"
)


def separator(text: str) -> str:
    """A pattern for one character of this text that is no part of a word."""
    return rf"(?:[^\w{_spelling_marks()}]|_)" if _has_such_script(text) else r"[\W_]"


def is_alphabetic(word: str) -> bool:
    """Whether a word has only letters, with whatever marks spell them."""
    if word.isalpha() or word.isascii():
        return word.isalpha()
    return all(unicodedata.category(character)[0] in "LM" for character in word)


@cache
def _spelling_marks() -> str:
    characters = (chr(code) for first, last in _BLOCKS for code in range(first, last + 1))
    return "".join(one for one in characters if unicodedata.category(one)[0] == "M")
