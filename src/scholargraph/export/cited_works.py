"""Names for works that are cited but not loaded, from the references that cite them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from pyoxigraph import Store

from scholargraph.archive.records import Archive
from scholargraph.loaders import registry
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.source import Reference
from scholargraph.rdf import stored
from scholargraph.rdf.iris import iri_of

_ENOUGH_REFERENCES = 5
_ADDRESS = re.compile(r"(?i)(?:https?://|doi:\s*|\b10\.\d{4,}/|arxiv:\s*)\S+")
_YEAR = r"(1[6-9]\d\d|20\d\d)[a-z]?"
# A year that is no part of a range of pages, of a volume's issue or of a longer number.
_YEAR_IN_TEXT = re.compile(rf"(?<![\w:/–-]){_YEAR}(?![\w/–-]|\(\d)")
_YEAR_IN_BRACKETS = re.compile(rf"(?<!\d)\({_YEAR}\)")
# The label before an item of a numbered list, such as "[12]" or "3.".
_LIST_NUMBER = re.compile(r"^(?:\[\w+\]|\(?\d{1,3}[.)]?)\s*")
# What follows the first author: punctuation, a digit, a word such as "and", or the end of a sentence.
_END_OF_NAME = re.compile(r"[,;:(\d“\"]|\s(?:et al|and|&)(?!\w)|(?<=\w\w)(?<!\bSt)\.\s|(?<=\w\w\s[A-Z])\.\s")
_INITIALS = r"(?:[A-ZÀ-Þ](?:\.\s?-?|-)?){1,3}"
_INITIALS_AT_EITHER_END = re.compile(rf"^(?:{_INITIALS}(?:\s+|(?<=\.)))+(?=\w)|(?:\s+{_INITIALS})+\.?$")
_LONGEST_NAME = 40

T = TypeVar("T", str, int)


class CitedWork(NamedTuple):
    """What the references to a work say of it. A value that none gives is None."""

    author: str | None
    year: int | None
    title: str | None
    """Its title, or else the whole text of a reference."""


def from_references(
    store: Store, archive_path: Path, unnamed: Iterable[str], cites: Mapping[str, list[str]]
) -> dict[str, CitedWork]:
    """Describe the unnamed works by the first few references to each. `cites` has what each work cites."""
    wanted = set(unnamed)
    found: dict[str, list[Reference]] = defaultdict(list)
    with closing(Archive(archive_path)) as archive:
        for work in sorted(cites):
            if wanted.isdisjoint(cites[work]):
                continue
            for reference in _references_of(work, store, archive):
                iri = iri_of(reference.key, "")
                if iri in wanted and (reference.author or reference.title or reference.text):
                    found[iri].append(reference)
                    if len(found[iri]) == _ENOUGH_REFERENCES:
                        wanted.remove(iri)
    return {iri: agreed(references) for iri, references in found.items()}


def printed_references(store: Store, archive_path: Path, works: Iterable[str]) -> Iterator[Reference]:
    """Yield what these works' records print about each work that they cite by DOI."""
    with closing(Archive(archive_path)) as archive:
        for work in works:
            yield from _references_of(work, store, archive)


def _references_of(work: str, store: Store, archive: Archive) -> Iterator[Reference]:
    """Yield the references in each archived record of a work whose source lists them."""
    ids = sorted(
        one.removeprefix("WOS:")
        for name in ("bibo:doi", "kg:wosId")
        for one in stored.texts(store, work, name)
    )
    for source in registry.BY_NAME.values():
        if not source.references:
            continue
        for id in ids:
            for one in archive.find(source.name, id):
                if one.record.kind == "work":
                    yield from source.references(one.body, Reading(one.record, ""))


def agreed(references: list[Reference]) -> CitedWork:
    """Describe a work by the values that most of the references to it give.

    A value is read from their whole texts only if no reference has it in a field of its own.
    """
    without_addresses = (_ADDRESS.sub("", one.text or "").strip(" .,") for one in references)
    texts = [text for text in without_addresses if text]
    author = _commonest(first_author(one.author or "") for one in references)
    year = _commonest(year_of(one.year or "") for one in references)
    title = _commonest(one.title for one in references)
    return CitedWork(
        author=author or _commonest(map(first_author, texts)),
        year=year or _commonest(map(year_of, texts)),
        title=title or _commonest(texts),
    )


def _commonest(values: Iterable[T | None]) -> T | None:
    """Return the value that occurs most often. A tie goes to the shortest, and then to the least."""
    counts = Counter(value for value in values if value)
    return min(counts, key=lambda value: (-counts[value], len(str(value)), value), default=None)


def first_author(text: str) -> str | None:
    """Read the first author's name, without initials, from the start of a reference."""
    first = _END_OF_NAME.split(_LIST_NUMBER.sub("", text), maxsplit=1)[0].strip()
    name = _INITIALS_AT_EITHER_END.sub("", first)
    return name if 1 < len(name) <= _LONGEST_NAME else None


def year_of(text: str) -> int | None:
    """Read a reference's year, unless several numbers in it could be that."""
    years = set(_YEAR_IN_BRACKETS.findall(text) or _YEAR_IN_TEXT.findall(text))
    return int(years.pop()) if len(years) == 1 else None
