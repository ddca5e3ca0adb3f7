"""Names as bibliographies write them: "Moe, Ann", "Moe A.B.", "Ann Moe", or a group's."""

import re
from collections.abc import Iterable

from scholargraph.cleaning.names import GENERATION, is_body, is_group, split_initials
from scholargraph.cleaning.text import fold, same_person_name
from scholargraph.loaders.entries.entry import Entry, Name

_NOBODY = frozenset(("", "anonymous", "anon", "no author name available", "no authors listed", "unknown"))
_AND_OTHERS = frozenset(("others", "et al"))


def read_name(written: str) -> Name:
    """Split a name. One that ends in a comma is a group's, as EndNote has it."""
    text = " ".join(written.split())
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if (
        (text.endswith(",") and len(parts) == 1)
        or ",," in text
        or is_group(text)
        or ("," not in text and is_body(text))
    ):
        return Name(", ".join(parts), is_group=True)
    suffixes = [part for part in parts[1:] if GENERATION.fullmatch(" " + part)] if len(parts) > 2 else []
    if len(parts) > 1:
        return Name(
            parts[0], " ".join(part for part in parts[1:] if part not in suffixes), " ".join(suffixes)
        )
    suffix = ""
    if found := GENERATION.search(text):
        text, suffix = text[: found.start()], found[1]
    if split := split_initials(text):
        return Name(*split, suffix)
    given, _, family = text.rpartition(" ")
    particles = re.search(r"(?: [a-z']{1,3})+$", given)
    if particles:
        given, family = given[: particles.start()], f"{particles[0].strip()} {family}"
    return Name(family, given, suffix)


def read_names(written: Iterable[str]) -> list[Name]:
    return [read_name(one) for one in written if one.strip()]


def drop_placeholder_names(entry: Entry) -> None:
    """Take out what stands for nobody, and mark a list that ends in "and others" as cut."""
    entry.authors_cut |= any(fold(str(one)) in _AND_OTHERS for one in entry.authors)
    for names in (entry.authors, entry.editors):
        names[:] = [one for one in names if fold(str(one)) not in _NOBODY | _AND_OTHERS]


class AuthorFinder:
    """Finds an entry's authors by the names that its other fields give them, which may be spelt otherwise."""

    def __init__(self, authors: list[Name]) -> None:
        self._by_name: dict[str, list[Name]] = {}
        self._by_family: dict[str, list[Name]] = {}
        self._by_last_word: dict[str, list[Name]] = {}
        for author in authors:
            self._by_name.setdefault(fold(str(author)), []).append(author)
            self._by_family.setdefault(fold(author.family).replace(" ", ""), []).append(author)
            self._by_last_word.setdefault(fold(author.family).rpartition(" ")[2], []).append(author)

    def find(self, written: str) -> list[Name]:
        """Return the authors with just this name; or else the only one whose name it could be."""
        name = read_name(written)
        if same := self._by_name.get(fold(str(name))):
            return same
        family = self._by_family.get(fold(name.family).replace(" ", ""), [])
        family = family or self._with_surname_split_otherwise(name)
        alike = [one for one in family if same_person_name(str(one), str(name))]
        alike = alike or [one for one in family if fold(one.given)[:1] == fold(name.given)[:1]]
        return alike if len(alike) == 1 else []

    def _with_surname_split_otherwise(self, name: Name) -> list[Name]:
        """List the authors such as "Marin, Antonio Lorca", given "Lorca Marin, Antonio"."""
        words = fold(name.family).split()
        ending_so = self._by_last_word.get(words[-1], []) if words else []
        return [one for one in ending_so if set(words) <= set(fold(str(one)).split())]
