"""Identifiers as people paste them from a page or a PDF, and the typos that their check digits show."""

import re
from collections.abc import Callable

from scholargraph.model import keys

_LABEL = re.compile(
    r"(?:(?P<orcid>orcid)|(?P<ror>ror)|(?P<doi>doi)|(?P<openalex>openalex)|(?P<pmid>pmid|pubmed)"
    r"|(?P<issn>[ep]?-?issn(?:-l)?)|(?P<isbn>isbn(?:-1[03])?))(?:\s*id\b)?\s*[:#\s]\s*",
    re.IGNORECASE,
)
_BASE_32 = "0123456789abcdefghjkmnpqrstvwxyz"
_PARSERS: dict[str, Callable[[str], str | None]] = {
    "orcid": keys.orcid,
    "ror": keys.ror,
    "doi": keys.cited_doi,
    "openalex": keys.openalex,
    "pmid": keys.pmid,
    "issn": keys.issn,
    "isbn": keys.isbn,
}


def as_written(text: str) -> str:
    """Return what a user typed as valid Unicode, without spaces or an IRI's angle brackets around it."""
    return text.strip().removeprefix("<").removesuffix(">").encode(errors="replace").decode()


def pasted_key(text: str) -> str | None:
    """Parse an identifier that has its name in front, or spaces and typeset dashes inside."""
    scheme, bare = _unlabelled(text)
    if scheme:
        return _PARSERS[scheme](bare)
    # Without a label, only an ORCID iD or ROR's address is distinctive enough not to be ordinary words.
    return keys.orcid(bare) or (keys.ror(bare) if "ror.org" in bare.lower() else None)


def typo_in(text: str) -> str | None:
    """Say what is wrong with a text that has an identifier's form and the wrong check digit."""
    kind = _mistyped_kind(*_unlabelled(text))
    if kind is None:
        return None
    return f"{text.strip()} has a typo: it looks like {kind}, but its check digit is wrong."


def _mistyped_kind(scheme: str | None, bare: str) -> str | None:
    """Name the kind of identifier whose form a text has and whose check it fails, or return None."""
    last = bare.rstrip("/").rpartition("/")[2]
    if re.fullmatch(r"(?:[0-9]{4}-?){3}[0-9]{3}[0-9Xx]", last) and not keys.orcid(last):
        return "an ORCID iD"
    if (ror := keys.ror(bare)) and not _is_ror_sound(keys.value(ror)):
        return "a ROR id"
    if re.fullmatch(r"[0-9]{4}-[0-9]{3}[0-9Xx]", bare) and not keys.issn(bare):
        is_span_of_years = not scheme and re.fullmatch(r"(1[5-9]|20)[0-9]{2}-(1[5-9]|20)[0-9]{2}", bare)
        return None if is_span_of_years else "an ISSN"
    is_isbn = scheme == "isbn" or re.fullmatch(r"97[89](-?[0-9]){10}", bare)
    return "an ISBN" if is_isbn and not keys.isbn(bare) else None


def _unlabelled(text: str) -> tuple[str | None, str]:
    """Split a text into the scheme that its label names, if it has one, and the cleaned identifier."""
    text, scheme = text.strip(), None
    if label := _LABEL.match(text):
        text, scheme = text[label.end() :], label.lastgroup
    return scheme, keys.without_debris(text).rstrip(".,;")


def _is_ror_sound(id: str) -> bool:
    """Check the last two digits, which are those of ISO 7064 for the rest as a number in base 32."""
    number = sum(_BASE_32.index(digit) * 32**place for place, digit in enumerate(reversed(id[:7])))
    return int(id[7:]) == 98 - number * 100 % 97
