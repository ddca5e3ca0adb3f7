"""Identifiers as *keys*: one spelling for each, such as ``doi:10.1/x`` or ``orcid:0000-…``.

Every parser takes an identifier as sources and people write it, and returns its key or None.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import unquote

from scholargraph.cleaning.scripts import separator
from scholargraph.cleaning.text import fold

# Strongest first: a thing's canonical key is its strongest. A journal's ISSN outranks its DOI,
# a book's DOI outranks its ISBN, and a Funder ID is a DOI.
SCHEMES = (
    "ror",
    "orcid",
    "issn",
    "doi",
    "isbn",
    "award",
    "openalex",
    "pmid",
    "scopus",
    "wos",
    "entry",
    "scopus-author",
    "member",
    "funder",
    "publisher",
    "title",
    "event",
    "mesh",
    "heading",
    "sdg",
    "url",
    "person",
    "text",
    "version",
)
_STRENGTH = {name: rank for rank, name in enumerate(SCHEMES)}

FUNDER_ID = "doi:10.13039/"
NAME_ONLY = ("funder:", "publisher:")
"""How the keys begin of organisations that are known only by a name."""
OF_WORKS = ("doi:", "openalex:W", "pmid:", "scopus:", "wos:", "entry:")
"""How the keys that can name a work begin."""
MAY_HIDE_DOI = ("pmid:", "openalex:W")
"""How a cited work's key begins if the work may also have a DOI that the citing source does not give."""

# OpenAlex's "Deleted Work", its catch-all author and its two deleted-author markers.
PLACEHOLDERS = frozenset(
    f"openalex:{id}" for id in ("W4285719527", "A9999999999", "A5317838346", "A4317838346")
)

_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_DOI = re.compile(
    r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|(?:urn:|info:)?doi[:/ ]\s*)*"
    r"(10\.[0-9]+(?:\.[0-9]+)*/[^\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+)",
    re.IGNORECASE,
)
_HYPHENS = dict.fromkeys(map(ord, "‐‑‒–—―−"), "-")
_DEBRIS = re.compile(r"[\s\u00ad\u200b-\u200d\ufeff]+")
_ORCID = re.compile(
    r"(?:(?:https?://)?(?:www\.)?orcid\.org/|orcid:\s*)?"
    r"([0-9]{4})-?([0-9]{4})-?([0-9]{4})-?([0-9]{3}[0-9X])/?",
    re.IGNORECASE,
)
# W7104728135 has the prefix twice.
_ROR = re.compile(r"(?:(?:https?://)?(?:www\.)?ror\.org/|ror:)*(0[0-9a-hjkmnp-tv-z]{6}[0-9]{2})/?")
_OPENALEX = re.compile(
    r"(?:(?:https?://)?(?:api\.|www\.)?openalex\.org/|openalex:)?"
    r"(?:(?:[a-z]+/)?([WAISVCTPFG])([0-9]+)|((?:subfields|fields|domains)/[0-9]+|"
    r"keywords/[^\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+))",
    re.IGNORECASE | re.ASCII,
)
_ISSN = re.compile(r"(?:.*/issn/|(?:urn:)?issn:? ?)?([0-9]{4})[- ]?([0-9]{3}[0-9X])", re.IGNORECASE)
_ISBN = re.compile(r"(?:.*/isbn/|(?:urn:)?isbn:?)?(97[89][0-9]{10}|[0-9]{9}[0-9X])", re.IGNORECASE)
_PMID = re.compile(r"(?:pmid:\s*|https?://[a-z.]*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)?([0-9]+)/?", re.IGNORECASE)
_SCOPUS = re.compile(r"(?:scopus:|https?://.*[?&]eid=)?(2-s2\.0-[0-9]{6,13})(?:&.*)?", re.IGNORECASE)
_SCOPUS_PAGE = re.compile(r"^https?://[^/]*scopus[^/]*/pages/publications/([0-9]+).*")
_WOS = re.compile(r"(?:https?://.*/|UT )?(?:WOS:|ISI:|<Go to ISI>://(?:WOS:)?)([A-Z0-9]{15})", re.IGNORECASE)
# Web of Science's databases other than the Core Collection have numbers of their own.
_WOS_OTHERS = re.compile(
    r"(?:wos:)?((?:MEDLINE|BCI|BIOSIS|BIOABS|ZOOREC|CABI|CCC|CSCD|DIIDW|DRCI|FSTA|INSPEC|KJD|PPRN|PQDT|RSCI"
    r"|SCIELO):[A-Z0-9-]{4,30})"
)
_MEMBER = re.compile(r"(?:.*/members?/|member:)?([0-9]+)")
_WIKIDATA = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?(Q[0-9]+)", re.IGNORECASE)


def scheme(key: str) -> str:
    return key[: key.index(":")]


def value(key: str) -> str:
    return key[key.index(":") + 1 :]


def strength(key: str) -> int:
    """Return a key's rank among the schemes: the lower, the stronger."""
    return _STRENGTH[key[: key.index(":")]]


def digest(text: str) -> str:
    """Hash a text to 80 bits, in hex: enough that two of a billion keys are unlikely to collide."""
    return blake2b(text.encode(), digest_size=10).hexdigest()


def doi(raw: str) -> str | None:
    match = _DOI.fullmatch(raw.strip())
    if not match:
        return None
    # DOIs ignore case for ASCII letters only, so str.lower() would fold too much.
    name = match[1]
    return "doi:" + (name.lower() if name.isascii() else name.translate(_ASCII_LOWER))


def without_debris(raw: str) -> str:
    """Turn typeset dashes into hyphens, and remove spaces and invisible characters."""
    return _DEBRIS.sub("", raw.translate(_HYPHENS))


def cited_doi(raw: str) -> str | None:
    """Parse a DOI that was typed into a reference, removing the debris of typesetting.

    10.5194/angeo‐27‐2593‐2009 has U+2010 for its hyphens, "10.1126/science. 1109070" a space,
    and 10.1007/s101070000154. the full stop of its sentence.
    """
    text = without_debris(raw).strip('"“”').rstrip(".")
    if re.search("%(2f|3c|3e|28)", text, re.IGNORECASE):
        text = unquote(text)
    return doi(text)


def doi_of_arxiv(id: str) -> str:
    """Write the DOI that DataCite has for an arXiv id, which is the same for all its versions."""
    return "10.48550/arxiv." + re.sub(r"(?i)^arxiv:|v[0-9]+$", "", id)


@lru_cache(maxsize=4096)
def funder_id(raw: str) -> str | None:
    """Parse a Funder ID, given as its number or as a DOI. Any other DOI is accepted too."""
    text = raw.strip().rpartition("10.13039/")[2]  # 10.1016/j.jeurceramsoc.2017.12.003 has the prefix twice
    return FUNDER_ID + text if text.isascii() and text.isdigit() else doi(raw)


@lru_cache(maxsize=16384)
def orcid(raw: str) -> str | None:
    match = _ORCID.fullmatch(raw.strip())
    if not match:
        return None
    name = "-".join(match.groups()).upper()
    total = 0
    for digit in name[:-1].replace("-", ""):
        total = (total + int(digit)) * 2
    return "orcid:" + name if name[-1] == "0123456789X"[(12 - total % 11) % 11] else None


@lru_cache(maxsize=16384)
def ror(raw: str) -> str | None:
    match = _ROR.fullmatch(raw.strip().lower())
    return "ror:" + match[1] if match else None


def openalex(raw: str) -> str | None:
    match = _OPENALEX.fullmatch(raw.strip())
    if not match:
        return None
    if match[3]:
        return "openalex:" + match[3]
    # Venues became sources in 2023 and kept their numbers: V100460328 is S100460328.
    letter = match[1].upper()
    return f"openalex:{'S' if letter == 'V' else letter}{match[2]}"


@lru_cache(maxsize=16384)
def issn(raw: str) -> str | None:
    match = _ISSN.fullmatch(raw.strip().translate(_HYPHENS))
    if not match:
        return None
    digits = (match[1] + match[2]).upper()
    total = sum(int(digit) * (8 - place) for place, digit in enumerate(digits[:7]))
    # 0000-0000 passes the check, and hundreds of unrelated journals have carried it.
    if digits == "00000000" or digits[7] != "0123456789X"[-total % 11]:
        return None
    return f"issn:{digits[:4]}-{digits[4:]}"


def isbn(raw: str) -> str | None:
    """Parse an ISBN of 10 or 13 digits. The key always has the 13-digit form."""
    match = _ISBN.fullmatch(re.sub(r"[-\s]", "", raw))
    if not match:
        return None
    digits = match[1].upper()
    if len(digits) == 10:
        total = sum(int(digit) * place for place, digit in enumerate(digits[:9], 1))
        return _isbn13("978" + digits[:9]) if digits[9] == "0123456789X"[total % 11] else None
    key = _isbn13(digits[:12])
    return key if key == "isbn:" + digits else None


def _isbn13(stem: str) -> str | None:
    """Make the key of the ISBN that begins with these twelve digits, unless it is a placeholder of zeros."""
    if not int(stem[3:]):
        return None
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(stem))
    return f"isbn:{stem}{-total % 10}"


def pmid(raw: str) -> str | None:
    match = _PMID.fullmatch(raw.strip())
    return "pmid:" + match[1] if match and match[1].strip("0") else None


def scopus(raw: str) -> str | None:
    """Parse a Scopus EID, or the address of its record."""
    match = _SCOPUS.fullmatch(_SCOPUS_PAGE.sub(r"2-s2.0-\1", raw.strip()))
    return "scopus:" + match[1].lower() if match else None


def wos(raw: str) -> str | None:
    """Parse a Web of Science accession number, or the address of its record."""
    match = _WOS.fullmatch(raw.strip()) or _WOS_OTHERS.fullmatch(raw.strip())
    return "wos:" + match[1].upper() if match else None


def member(raw: str) -> str | None:
    """Parse a Crossref member id."""
    match = _MEMBER.fullmatch(raw.strip())
    return "member:" + match[1] if match else None


def wikidata(raw: str) -> str | None:
    """Return the Q number of a Wikidata id. It is a link to follow, never a key."""
    match = _WIKIDATA.fullmatch(raw.strip())
    return match[1].upper() if match else None


@lru_cache(maxsize=16384)
def named(role: str, *names: str) -> str:
    """Make the key of something that has no identifier, from its role and its names."""
    return f"{role}:{digest('|'.join(fold(name) or name for name in names))}"


def of_text(text: str) -> str:
    """Make the key by which a correction says what an affiliation or a reference means."""
    return named("text", text)


def author(work: str, position: int) -> str:
    """Make the key of an author who has no identifier, from the work's key and their place in it."""
    return f"person:{digest(work)}/{position}"


def author_parts(key: str) -> tuple[str, int]:
    """Split a key that `author` made into the `digest` of the work's key and the author's position."""
    work, _, position = value(key).partition("/")
    return work, int(position)


def version(work: str) -> str:
    """Make the key that stands for a work among its versions. All the versions' keys become aliases."""
    return "version:" + value(work)


def deposit(work: str) -> str:
    """Make a key that is an alias of a work's `version` only while DataCite's record of it is loaded."""
    return "version:deposit of " + value(work)


def award(funder: str, number: str) -> str:
    """Make a grant's key from its funder's key and its number.

    "CCF 0915929" and "ccf-0915929" are one award; "1-23" and "12-3" are two.
    """
    gap = separator(number) + "+"
    compact = re.sub(f"(?<![0-9]){gap}|{gap}(?![0-9])", "", number.upper())
    compact = re.sub(f"(?:(?!_){separator(number)})+", "-", compact)
    return f"award:{funder}|{compact}"


def award_parts(key: str) -> tuple[str, str]:
    """Split a grant's key into the funder's key and the number."""
    funder, _, number = value(key).rpartition("|")
    return funder, number


def parse(raw: str) -> str | None:
    """Parse any public identifier, as people paste it."""
    text = raw.strip()
    if text.startswith("<"):
        text = text.removeprefix("<").removesuffix(">")
    if re.match(r"(https?://)?[\w.]*(doi|openalex)\.org/", text, re.IGNORECASE):
        text = unquote(text)
    if text.isdigit() and len(text) <= 8:
        return pmid(text)
    for parser in (doi, openalex, orcid, ror, issn, isbn, scopus, wos):
        if key := parser(text):
            return key
    return None if text.isdigit() else pmid(text) or member(text)
