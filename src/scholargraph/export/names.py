"""People's names in the parts that a bibliography needs."""

from functools import lru_cache
from typing import NamedTuple

from scholargraph.cleaning.names import GENERATION, is_group, split_initials
from scholargraph.cleaning.text import fold


class Name(NamedTuple):
    """An author's or editor's name."""

    family: str
    """The family name, or the whole name of a group."""
    given: str = ""
    is_group: bool = False
    suffix: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.family, self.given, self.suffix)))


@lru_cache(maxsize=20_000)
def split_name(printed: str, family: str | None, label: str | None) -> Name:
    """Split a name that a source gives whole.

    The `family` name that other works give the person, and their `label`, show which part is which.
    """
    if not family and is_group(printed):
        return Name(printed, is_group=True)
    suffix = ""
    if found := GENERATION.search(printed):
        printed, suffix = printed[: found.start()], found[1]
    if family and f" {printed}".endswith(f" {family}"):
        return Name(family, printed.removesuffix(family).strip(), suffix=suffix)
    parts = split_initials(printed)
    if parts and not _is_family_name(parts[1], family or label or "", printed):
        return Name(*parts, suffix=suffix)
    name = _parsed(printed)
    return name._replace(suffix=", ".join(filter(None, (name.suffix, suffix))))


def _is_family_name(capitals: str, known: str, printed: str) -> bool:
    """Say whether the capitals that end a name, as in "Wei LI", are a word of the name as it is known."""
    return len(fold(capitals)) > 1 and known != printed and fold(capitals) in fold(known).split()


def _parsed(printed: str) -> Name:
    """Split a name by nameparser's rules, or else at its first comma or its last space."""
    from nameparser import parse  # slow to import

    parts = parse(printed)
    given = " ".join(filter(None, (parts.title, parts.given, parts.middle)))
    if parts.family and not parts.nickname and not parts.maiden:
        return Name(parts.family, given, suffix=parts.suffix)
    # The library has set aside a part that a bibliography must print, or has taken a short name for a degree.
    if ", " in printed:
        family, _, given = printed.partition(", ")
    else:
        given, _, family = printed.rpartition(" ")
    return Name(family, given)
