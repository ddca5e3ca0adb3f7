"""Which work an entry is: by an identifier in any of its fields, or else by what it says."""

import re
from typing import NamedTuple

from scholargraph.cleaning.dates import parts_in
from scholargraph.cleaning.numbers import whole_number
from scholargraph.cleaning.text import fold, plain
from scholargraph.formats.doi_lists import find_dois, own_doi
from scholargraph.loaders.entries.entry import Entry
from scholargraph.model import keys

_OUR_IRI = re.compile(r"/id/work/(?:(entry)/([0-9a-f]{20})|(scopus|wos)/(\S+))$")
_PMID_NOTE = re.compile(r"(?im)^\W*(?:PMID|PubMed(?: ID)?)\W+([0-9]{1,9})\b")
# A note about the entry's own DOI is little more than that. A longer one may be about another work.
_DOI_NOTE = re.compile(
    r"(?im)^\W*(?:(?:doi|available|online|at|from|url)\W+)*((?:https?://\S*?)?10\.\S+)\s*$"
)
_TELLING_TITLE = 20  # letters
_KINDS = {
    **dict.fromkeys(("proceedings-article", "book-chapter"), "part"),
    **dict.fromkeys(("book", "edited-book", "proceedings"), "book"),
    **{type: type for type in ("dissertation", "report")},
}


class Identifiers(NamedTuple):
    """An entry's keys."""

    doi: str | None
    pmid: str | None
    database: str | None
    """Its key in Scopus or Web of Science, if it comes from there."""
    exported: str | None
    """The key of the work that one of our own exports wrote it for, if that has no DOI or PubMed id."""


def identifiers(entry: Entry) -> Identifiers:
    given = [one for one in (entry.accession, *entry.links) if one]
    notes = "\n".join(entry.notes)
    web_links = [link for link in entry.links if re.match(r"(?i)https?://|www\.|(?:dx\.)?doi\b|10\.", link)]
    found_dois = (found[0] for text in (*web_links, *_DOI_NOTE.findall(notes)) if (found := find_dois(text)))
    pmids = [entry.pmid or "", *(link for link in entry.links if "ncbi" in link), *_PMID_NOTE.findall(notes)]
    return Identifiers(
        own_doi(entry.doi or "") or next(found_dois, None),
        next(filter(None, (keys.pmid(whole_number(one)) for one in pmids)), None),
        next(filter(None, (keys.scopus(one) or keys.wos(one) for one in given)), None),
        next(filter(None, map(_exported_key, entry.links)), None),
    )


def _exported_key(link: str) -> str | None:
    if found := _OUR_IRI.search(link):
        key = ":".join(filter(None, found.groups()))
        return key if found[1] else keys.scopus(key) or keys.wos(key)
    return keys.openalex(link) if re.search(r"openalex\.org/(?:works/)?[Ww][0-9]+$", link) else None


def date_parts(entry: Entry) -> list[int]:
    """Read the year, the month and the day, as far as they are given. The year's own field decides."""
    year, date = parts_in(whole_number(entry.year or "")), parts_in(whole_number(entry.date or ""))
    if year and not date and entry.date:
        date = parts_in(f"{year[0]} {entry.date}")
    return date if not year or (date[:1] == year[:1] and len(date) > len(year)) else year


def fingerprint(entry: Entry) -> str:
    """Make the key of an entry that has no identifier, from what every format keeps of it.

    That is its title, first author, year, kind, volume and first page. The last three keep a conference paper
    apart from the article that it became. A title such as "Editorial" needs the venue and the issue too.
    """
    people = entry.authors or entry.editors
    name = fold(people[0].family).rpartition(" ")[2] + fold(people[0].given)[:1] if people else ""
    title = entry.title or " ".join(filter(None, (*entry.links, *entry.notes)))
    title = fold(plain(title)[0]).replace(" ", "")
    first, *rest = [*re.findall(r"\w+", entry.pages or ""), *filter(None, [entry.last_page])] or [""]
    parts = [title, name, str(date_parts(entry)[:1]), _KINDS.get(entry.type or "", ""), entry.volume or ""]
    if len(title) < _TELLING_TITLE:
        parts += (first or entry.number or "", entry.issue or "", entry.container or "")
    elif rest and rest[0] != first:  # a single page may be an article's number, which not every format keeps
        parts.append(first)
    return "entry:" + keys.digest("|".join(fold(part).replace(" ", "") for part in parts))
