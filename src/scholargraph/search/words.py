"""Text as the index sees it, and what a searcher types as an FTS5 expression."""

import re
import unicodedata

from scholargraph.cleaning.text import without_accents

# Marks are part of a word, since Devanagari and its kin write their vowels with them.
TOKENIZER = "unicode61 remove_diacritics 0 categories 'L* N* M*'"

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul have no spaces, or few. Each character is indexed as a
# word, so that a run of them is found as a phrase wherever it stands.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]"
)
_QUOTES = dict.fromkeys(map(ord, "“”„«»「」『』＂"), '"')
_PART = re.compile(r'"([^"]*)"(\*?)|([^\s"]+)')
_UNWRITABLE = re.compile('["\x00\ud800-\udfff]')
_MOST_PARTS = 200  # SQLite limits how deep an expression may be


def indexed(text: str) -> str:
    """Fold a text as the index has it."""
    if text.isascii():
        return text  # the tokenizer folds its case
    return _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", without_accents(text)))


def phrases(text: str) -> list[str]:
    """Turn what a searcher types into FTS5 phrases.

    "Quotes" keep words together, and a final * is a prefix.
    """
    parts: dict[str, None] = {}
    for phrase, star, word in _PART.findall(text.translate(_QUOTES)):
        words = _UNWRITABLE.sub(" ", indexed(phrase or word))
        if any(character.isalnum() for character in words):
            is_prefix = star or words.rstrip().endswith("*")
            parts[f'"{words}" *' if is_prefix else f'"{words}"'] = None
    return list(parts)[:_MOST_PARTS]
