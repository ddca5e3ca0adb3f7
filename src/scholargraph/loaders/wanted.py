"""The works that a file names, for a harvest to fetch."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scholargraph.cleaning.tex import verbatim
from scholargraph.errors import InputError
from scholargraph.formats.doi_lists import find_dois, listed_keys
from scholargraph.formats.items import Item, Problem
from scholargraph.loaders.dispatch import load_record
from scholargraph.loaders.files import read_list
from scholargraph.loaders.recognition import recognise
from scholargraph.model import claims
from scholargraph.model.descriptions import Work

_DOI_FIELD = re.compile(r'^(?:DO {1,2}-|DI) (.*)|(?i:\bdoi)\s*=\s*[{"]((?:[^{}"]|\{[^{}]*\})*)', re.MULTILINE)


class Wanted(NamedTuple):
    """The distinct works of a file, in its order: each by its DOI, or else by its PubMed id."""

    keys: list[str]
    without: list[int]
    """The lines of the entries that have neither."""
    problems: list[Problem]
    """The entries that could not be read."""


def read_wanted(path: Path, *, takes_pmids: bool = True) -> Wanted:
    """Read a file that `load` reads, a plain list, or any table with a DOI column. Raises InputError."""
    problems: list[Problem] = []
    found: dict[str, None] = {}
    without = []
    for line, given in _entries(path, problems):
        usable = [key for key in given if takes_pmids or key.startswith("doi:")]
        found.update(dict.fromkeys(usable))
        if not usable:
            without.append(line)
    if not found:
        advice = "Give a list of DOIs or PubMed ids, a bibliography, or a table with a DOI column"
        if not takes_pmids:
            advice += ". PubMed ids are fetched from OpenAlex, which --source leaves out"
        raise InputError(
            str(problems[0]) if problems and not without else f"{path}: no DOI was found. {advice}."
        )
    return Wanted(list(found), sorted(without), problems)


def _entries(path: Path, problems: list[Problem]) -> Iterator[tuple[int, list[str]]]:
    """Yield each entry's line, with its key if it has one. A damaged entry may still show its DOI."""
    for found in read_list(path):
        if isinstance(found, str):
            yield from listed_keys(found)
            continue
        line = int(number[1]) if (number := re.search(", line ([0-9]+)$", found.origin)) else 0
        if isinstance(found, Problem):
            field = _DOI_FIELD.search(found.text)
            if dois := field and find_dois(verbatim(re.sub(r"\s*\n\s*", "", field[1] or field[2]))):
                yield line, dois[:1]
            else:
                problems.append(found)
            continue
        try:
            if (own := _own_keys(found)) is not None:
                yield line, own
        except (InputError, ValueError, RecursionError):  # an empty entry, or JSON of the user's own
            yield line, find_dois(found.body.decode(errors="replace"))


def _own_keys(item: Item) -> list[str] | None:
    """Return a record's own DOI or PubMed id, never a reference's; or None if it is no work."""
    record, stamp = (item.record, item.stamp) if item.record else recognise(item.body)
    loaded = load_record(record, stamp, item.body)
    work = next(iter(loaded.descriptions), None)
    if not isinstance(work, Work):
        return None
    known = [
        *work.keys,
        *(one.strong for one in loaded.claims if one.weak in work.keys and one.grade != claims.CITED),
    ]
    return [key for key in known if key.startswith("doi:")][:1] or (
        [f"pmid:{work.pmid}"] if work.pmid else []
    )
