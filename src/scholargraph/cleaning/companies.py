"""Comparing the names of publishers and funders, which differ in legal forms, brackets and initials."""

import re

from scholargraph.cleaning.text import fold

_BRACKETS = re.compile(r"\s*\([^()]*\)")
_SMALL_WORDS = frozenset("the of and for in on de der des du la di".split())
_TRADE = frozenset("publishing publications publisher publishers verlag".split())
_LEGAL_FORM = re.compile(
    r"(?: (?:inc|incorporated|ltd|ltda|limited|llc|llp|corp|corporation|co|company|gmbh|ag|kg|plc|pty|pte|pvt"
    r"|[bn] ?v|s ?a|s ?p ?a|s ?r ?l|s ?l|ab|ug))+$"
)


def company_words(name: str) -> tuple[str, ...]:
    """Reduce a name to the words that matter: "Elsevier B.V." and "Elsevier (Netherlands)" to "elsevier"."""
    return tuple(word for word in _words(name) if word not in _TRADE)


def _words(name: str) -> list[str]:
    words = _LEGAL_FORM.sub("", fold(_BRACKETS.sub("", name) or name)).split()
    return [word for word in words if word not in _SMALL_WORDS]


def names_agree(first: str, second: str) -> bool:
    """Say whether one name is a shorter form of the other, or its initials."""
    short, long = sorted((first, second), key=lambda name: len(company_words(name)))
    shorter, initials = company_words(short), "".join(word[0] for word in _words(long))
    return bool(shorter) and (
        set(shorter) <= set(company_words(long)) or (len(initials) > 2 and shorter[0] == initials)
    )
