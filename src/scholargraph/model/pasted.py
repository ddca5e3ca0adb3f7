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


def pasted_key(text: str) -> str | None:
    """Parse an identifier that has its name in front, or spaces and typeset dashes inside."""
    scheme, bare = _unlabelled(text)
    if scheme:
        return _PARSERS[scheme](bare)
    # Without a name, only a long check digit or a dash shows that words are not meant.
    return keys.orcid(bare) or (keys.ror(bare) if "ror.org" in bare.lower() else None)


def typo_in(text: str) -> str | None:
    """Say what is wrong with a text that has an identifier's form and the wrong check digit."""
    scheme, bare = _unlabelled(text)
    last = bare.rstrip("/").rpartition("/")[2]
    if re.fullmatch(r"(?:[0-9]{4}-?){3}[0-9]{3}[0-9Xx]", last) and not keys.orcid(last):
        kind = "an ORCID iD"
    elif (ror := keys.ror(bare)) and not _is_ror_sound(keys.value(ror)):
        kind = "a ROR id"
    elif re.fullmatch(r"[0-9]{4}-[0-9]{3}[0-9Xx]", bare) and not keys.issn(bare):
        is_period = not scheme and re.fullmatch(r"(1[5-9]|20)[0-9]{2}-(1[5-9]|20)[0-9]{2}", bare)
        kind = "" if is_period else "an ISSN"
    else:
        is_isbn = scheme == "isbn" or re.fullmatch(r"97[89](-?[0-9]){10}", bare)
        kind = "an ISBN" if is_isbn and not keys.isbn(bare) else ""
    return f"{text.strip()} has a typo: it looks like {kind}, but its check digit is wrong." if kind else None


def _unlabelled(text: str) -> tuple[str | None, str]:
    label = _LABEL.match(text := text.strip())
    bare = keys.without_debris(text[label.end() :] if label else text).rstrip(".,;")
    return label.lastgroup if label else None, bare


def _is_ror_sound(id: str) -> bool:
    """Check the last two digits, which are those of ISO 7064 for the rest as a number in base 32."""
    number = sum(_BASE_32.index(digit) * 32**place for place, digit in enumerate(reversed(id[:7])))
    return int(id[7:]) == 98 - number * 100 % 97
