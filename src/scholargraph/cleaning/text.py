"""Turning what sources call text into plain text, and comparing it."""

import re
import unicodedata

from scholargraph.cleaning.markup import strip_markup
from scholargraph.cleaning.scripts import OPTIONAL_MARKS, separator

_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\ufeff\ufffe\uffff\ud800-\udfff]")
# UTF-8 that was read as Latin-1 or Windows-1252, or Windows-1252 that was read as Latin-1.
_MOJIBAKE = re.compile(r"[\x80-\x9f]|[ÂÃÄÅÎÐÑ][\xa0-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â[€ˆ‰„]")
# W4285034296 has a backslash and an n for a line break. TeX's \nu and \nabla must stay.
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n(?![a-z])")
# Library catalogues bracket a leading article with these two controls (S4210189751).
_NOT_SORTED = re.compile(r"^\x98([^\x98\x9c]{1,8})\x9c")
_INITIALS = re.compile(r"\b[A-Z]{2,3}\b")
_ACCENTS = re.compile(r"[\u0300-\u036f]+")
_OPTIONAL_MARKS = re.compile(OPTIONAL_MARKS)
_ASCII_FOLDED = bytes(code if chr(code).isalnum() else 32 for code in range(256)).lower()
_UNDECOMPOSED = (("ø", "o"), ("ł", "l"), ("đ", "d"), ("ı", "i"), ("æ", "ae"), ("œ", "oe"), ("ð", "d"))


def plain(raw: str) -> tuple[str, str | None]:
    """Clean text to one line with no markup. Returns it with the reason for any repair, or None."""
    # Nearly all text needs nothing, and these tests are several times quicker than a pattern.
    if raw.isprintable() and "<" not in raw and "&" not in raw and "\\" not in raw and "  " not in raw:
        if raw.isascii():
            return raw.strip(), None
        if not _MOJIBAKE.search(raw):
            return unicodedata.normalize("NFC", raw.strip()), None
    text, repair = raw, None
    if "<" in text or "&" in text:
        text = strip_markup(text)
    if "\\n" in text:
        text = _WRITTEN_BREAK.sub(" ", text)
    if "\x98" in text:
        text = _NOT_SORTED.sub(r"\1", text)
    if _MOJIBAKE.search(text):
        import ftfy  # slow to import, and few records need it

        if (fixed := ftfy.fix_encoding(text)) != text:
            text, repair = fixed, "the text had been decoded with the wrong character set"
    text, removed = _CONTROLS.subn("", text.replace("\x85", " "))
    if removed:
        repair = "control characters were removed"
    return unicodedata.normalize("NFC", " ".join(text.split())), repair


def fold(text: str) -> str:
    """Reduce text to its words, without case, accents or punctuation: for comparing, never for showing."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_FOLDED).decode().split())
    text = without_accents(text).lower()
    return re.sub(separator(text) + "+", " ", text).strip()


def without_accents(text: str) -> str:
    """The text in lower case, decomposed, and without the marks that writers may leave out."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    if not text.isascii():
        text = _OPTIONAL_MARKS.sub("", text)
        for letter, plainer in _UNDECOMPOSED:  # str.translate looks up every character
            text = text.replace(letter, plainer)
    return text


def join_title(title: str | None, subtitle: str | None) -> str | None:
    """Join a title and its subtitle with one colon, unless the title already ends with the subtitle."""
    if not title or not subtitle:
        return title or subtitle
    if f" {fold(title)}".endswith(f" {fold(subtitle)}"):
        return title
    return f"{title.rstrip(' :：')}: {subtitle.lstrip(' :：')}"


def same_person_name(first: str, second: str) -> bool:
    """Whether two names could be one person's: "J. Smith", "Smith, John" and "John A. Smith" could."""
    return same_name_words(name_words(first), name_words(second))


def same_name_words(first: list[str], second: list[str]) -> bool:
    """Whether two names that `name_words` has split could be one person's."""
    shorter, longer = sorted((first, second), key=len)
    if "".join(shorter) == "".join(longer):
        return True
    shared = [word for word in shorter if len(word) > 1 and word in longer]
    if not shared:
        return False
    rest = [word for word in longer if word not in shared]
    return all(any(_abbreviates(word, other) for other in rest) for word in shorter if word not in shared)


def share_a_name(first: str, second: str) -> bool:
    """Whether two names have any part in common, which is a far looser test than `same_person_name`.

    It is for doubting an id. Names in different scripts cannot be compared, and pass.
    """
    one, other = fold(first), fold(second)
    if not (one and other and one.isascii() and other.isascii()):
        return True
    for name, other_name in ((one, other), (other, one)):
        letters = other_name.replace(" ", "")
        for word in name.split():
            if len(word) > 2 and word[:4] in letters:
                return True
    return same_person_name(first, second)


def name_words(name: str) -> list[str]:
    """Split a person's name into folded words, with each initial as a word of its own."""
    if not name.isupper():  # the "JA" of "Smith JA" is two initials
        name = _INITIALS.sub(lambda initials: " ".join(initials[0]), name)
    return fold(name).split()


def _abbreviates(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)
