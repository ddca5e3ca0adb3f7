"""Telling which references that have no identifier are to one work, for co-citation and coupling.

Most of Scopus's references have no DOI, nor has a third of Web of Science's. Like VOSviewer, this compares a
match key made of the first author, the year, the volume and the first page.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.cleaning.names import split_initials
from scholargraph.cleaning.text import fold
from scholargraph.export.cited_works import CitedWork, agreed, first_author, year_of
from scholargraph.export.network_links import Lists
from scholargraph.loaders import registry
from scholargraph.loaders.source import Reference
from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.iris import iri_of

TEXT_NODE = "urn:scholargraph:reference:"
"""How the id begins of a cited work that is known only from the texts of references."""

# "Price DJD, 1965, SCIENCE, V149, P510"
_WEB_OF_SCIENCE = re.compile(r"[^,]+, (?P<year>[0-9]{4}), .*, V(?P<volume>\w+), [Pp](?P<page>\w+)")
# "Price D.J., Networks of scientific papers, Science, 149, 3683, pp. 510-515, (1965)"
_SCOPUS = re.compile(
    r".*?, (?P<volume>[0-9]+)(?:, [0-9][\w -]*)?, pp\. (?P<page>\w+)[^,]*, \((?P<year>[0-9]{4})\)"
)
_TELLING_TITLE = 20  # letters
_LONGEST_VENUE = 60  # characters. A longer last part is rather the end of a title that has a comma.


class TextReferences(NamedTuple):
    """What the references that are given as text add to a network."""

    cites: Lists
    """What each work cites, with the texts counted in."""
    described: dict[str, CitedWork]
    """Each cited work that is known only from texts, by its id."""
    counted: int
    left_out: int


def with_text_references(store: Store, cites: Lists, printed: Iterable[Reference]) -> TextReferences:
    """Add the references that are given as text to the lists of the works that come from the user's files.

    Another work's texts are left out, since a second source may list the same references by their ids.
    `printed` has references that give both a text and a DOI. It is read only if there are texts to count.
    """
    texts: Lists = {}
    identified: defaultdict[str, set[str]] = defaultdict(set)
    left_out = 0
    for work in cites:
        matched = _matched_texts(store, work)
        for text, target in matched.items():
            identified[match_key(text)].add(target)
        unmatched = [text for text in stored.texts(store, work, "kg:referenceText") if text not in matched]
        if not is_from_files(store, work):
            left_out += len(unmatched)
        elif unmatched:
            texts[work] = unmatched
    for reference in printed if texts else ():
        identified[match_key(reference.text or "")].add(iri_of(reference.key, ""))

    extended = dict(cites)
    spellings: defaultdict[str, list[Reference]] = defaultdict(list)
    for work, its_texts in texts.items():
        cited = set(cites[work])
        for text in its_texts:
            key = match_key(text)
            if len(identified[key]) == 1:
                cited |= identified[key]
            else:
                cited.add(node := TEXT_NODE + keys.digest(key))
                spellings[node].append(Reference(node, None, None, None, text))
        extended[work] = sorted(cited - {work})
    described = {node: agreed(references) for node, references in spellings.items()}
    return TextReferences(extended, described, sum(map(len, texts.values())), left_out)


def is_from_files(store: Store, work: str) -> bool:
    """Say whether all of a work's records come from the user's exports and bibliographies."""
    return all(map(registry.only_fills_gaps, stored.texts(store, work, "kg:source")))


def match_key(text: str) -> str:
    """Reduce a reference to what every reference to the same work should have.

    Without a volume and a page, that is the first author, the year and the title; or else the whole text.
    """
    author = _letters(first_author(text) or "")
    if author and (found := _WEB_OF_SCIENCE.match(text) or _SCOPUS.fullmatch(text)):
        return f"{author} {found['year']} {found['volume']} {found['page']}".lower()
    year, title = year_of(text), _letters(_title(text))
    if author and year and text.endswith(f"({year})") and len(title) >= _TELLING_TITLE:
        return f"{author} {year} {title}"
    return _letters(text)


def _title(text: str) -> str:
    """Return one of Scopus's references without its authors, its numbers and its venue."""
    parts = list(dropwhile(lambda part: split_initials(part) or part == "Et al.", re.split("[,;] ", text)))
    while parts and re.match(r"[0-9(]|pp\. ", parts[-1]):
        parts.pop()
    has_venue = len(parts) > 1 and len(parts[-1]) <= _LONGEST_VENUE
    return " ".join(parts[:-1] if has_venue else parts)


def _letters(text: str) -> str:
    return fold(text).replace(" ", "")


def _matched_texts(store: Store, work: str) -> dict[str, str]:
    """Return the texts of a work's that `link` has matched, each with what it means."""
    return {
        text: target
        for match in stored.linked(store, work, "kg:match")
        for text in stored.texts(store, match, "kg:matchedText")
        for target in stored.linked(store, match, "kg:matchedTo")
    }
