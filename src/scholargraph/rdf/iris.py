"""The IRI of each key. Public identifiers are their own IRIs; the rest are minted under the base."""

import re
from collections.abc import Sequence
from functools import lru_cache

from scholargraph.cleaning.urls import escape_path
from scholargraph.model import keys

DEFAULT_BASE = "http://localhost:7878/"

_PUBLIC = {
    "doi": "https://doi.org/",
    "orcid": "https://orcid.org/",
    "ror": "https://ror.org/",
    "openalex": "https://openalex.org/",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/",
    "mesh": "http://id.nlm.nih.gov/mesh/",
    "sdg": "https://metadata.un.org/sdg/",
}
_MINTED = {
    "issn": "venue/issn/",
    "isbn": "venue/isbn/",
    "title": "venue/title/",
    "member": "organization/member/",
    "funder": "organization/funder/",
    "publisher": "organization/publisher/",
    "event": "event/",
    "scopus": "work/scopus/",
    "wos": "work/wos/",
    "entry": "work/entry/",
    "scopus-author": "scopus-author/",
    "heading": "heading/",
    "person": "author/",  # the node that joined authors share; an author alone has the `unjoined_term`
}
OWN_NODES = (
    "authorship",
    "editorship",
    "tagging",
    "location",
    "embargo",
    "conflict",
    "citations",
    "person",
    "match",
)
"""The kinds of node that belong to one entity, as their IRIs name them."""
# An alias in one of these is an owl:sameAs. ISSNs, and PubMed ids from OpenAlex, are literals instead.
SAME_AS_SCHEMES = (
    "doi:",
    "orcid:",
    "ror:",
    "openalex:",
    "member:",
    "funder:",
    "publisher:",
    "title:",
    "url:",
    "scopus:",
    "wos:",
    "entry:",
    "scopus-author:",
)
_MINTED_PATH = re.compile(
    r"organization/(member)/([0-9]+)|(?:organization/|venue/)(funder|publisher|title)/([0-9a-f]{20})"
    r"|work/(scopus|wos|entry)/([A-Za-z0-9.:-]{8,40})|(scopus-author)/([0-9]+)"
    r"|(person|author)/([0-9a-f]{20}/[1-9][0-9]{0,5})"
)
_PLAIN_WORK_KEYS = re.compile(r"(?:\n(?:doi|openalex):[A-Za-z0-9._()/:;-]++)++")  # which need no escapes


@lru_cache(maxsize=32768)
def term_of(key: str, base: str) -> str:
    """Return a key's IRI in angle brackets, as N-Triples writes it."""
    scheme, _, value = key.partition(":")
    if public := _PUBLIC.get(scheme):
        return f"<{public}{escape_path(value)}>"
    if scheme == "url":
        return f"<{value}>"
    if scheme == "award":
        return f"<{base}id/grant/{keys.digest(value)}>"
    return f"<{base}id/{_MINTED[scheme]}{value}>"


def has_iri(key: str) -> bool:
    """Say whether a key names a thing that has an IRI. The key of an affiliation's text does not."""
    return (scheme := keys.scheme(key)) in _PUBLIC or scheme in _MINTED or scheme in ("url", "award")


def unjoined_term(key: str, base: str) -> str:
    """Return a key's term. For an author with no identifier, that is their node before any join."""
    return f"<{base}id/person/{keys.value(key)}>" if keys.scheme(key) == "person" else term_of(key, base)


def terms_of(listed: Sequence[str], base: str) -> list[str]:
    """Return the `term_of` each key.

    A work's references are converted as one text where they can be, which is five times as fast.
    """
    text = "\n" + "\n".join(listed)
    if not _PLAIN_WORK_KEYS.fullmatch(text) or text.count("\n") != len(listed):
        return [term_of(key, base) for key in listed]
    for scheme in ("doi", "openalex"):
        text = text.replace(f"\n{scheme}:", f">\n<{_PUBLIC[scheme]}")
    return (text + ">").split("\n")[1:]


def iri_of(key: str, base: str) -> str:
    return term_of(key, base)[1:-1]


def minted_key(iri: str, base: str) -> str | None:
    """Return the key of an IRI that is made from a name, a source's number or an authorship."""
    start = base + "id/"
    found = _MINTED_PATH.fullmatch(iri, len(start)) if iri.startswith(start) else None
    if not found:
        return None
    scheme, value = filter(None, found.groups())
    return f"{'person' if scheme == 'author' else scheme}:{value}"


class OwnNodes:
    """The IRIs of the nodes that belong to one entity, such as ``id/authorship/{owner}/3``."""

    def __init__(self, owner: str, base: str) -> None:
        self._base, self._owner = base, keys.digest(owner)

    def __call__(self, kind: str, name: object) -> str:
        return f"<{self._base}id/{kind}/{self._owner}/{name}>"
