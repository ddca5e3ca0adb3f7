"""Finding the work that an entry of the user's files stands for, where it has no DOI to say so.

Such an entry is typed or exported, and so is compared more loosely than two services' records are. Its title
may lack the subtitle, its author list may be cut, its journal abbreviated, and its year one off.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz

from scholargraph.cleaning.text import fold
from scholargraph.joining.traits import WorkTraits, block_of, contradict
from scholargraph.model import keys
from scholargraph.model.descriptions import Work
from scholargraph.model.joins import Join

_METHOD = "title, authors, year and venue"
_TELLING_TITLE = 22  # letters, from which an equal title needs no other support
_MOST_COMPARED = 50
_SUBTITLE = re.compile(r"[:?!]|\.\s|\s[-–]+\s|--|—")
_NUMBERS = re.compile(r"[0-9]+|\b[ivx]{1,4}\b")
_SMALL_WORDS = frozenset("the of and for on in de der la proceedings proc annual international int".split())


def _main_title(title: str) -> str:
    """Return the letters of a title without its subtitle."""
    return fold(_SUBTITLE.split(title)[0]).replace(" ", "")


def entry_blocks(work: Work, surname: str) -> tuple[int, ...]:
    """Number the blocks in which a work meets its entries: by its title's start, and by its page."""
    ending = surname[-3:]  # where a surname's spellings differ least
    by_title = block_of("entry", _main_title(work.title or "")[:20], ending)
    if not (work.volume and (page := work.first_page or work.number)):
        return (by_title,)
    return by_title, block_of("place", fold(work.volume), fold(page), ending)


def entry_twins(members: list[WorkTraits]) -> Iterator[Join]:
    """Propose a leader for each entry of a block that one work fits better than any other."""
    leaders: defaultdict[int, list[WorkTraits]] = defaultdict(list)  # by year
    order = sorted(members, key=lambda one: (one.is_entry, keys.strength(one.key), not one.venue, one.key))
    for one in order:
        near = [other for year in (one.year - 1, one.year, one.year + 1) for other in leaders[year]]
        if len(near) > _MOST_COMPARED:
            near = [other for other in near if other.title == one.title]
        fits = []
        if one.is_entry and len(near) <= _MOST_COMPARED:
            fits = sorted(((_fit(one, other), other.key) for other in near), reverse=True)
        if fits and fits[0][0] and (len(fits) == 1 or fits[0][0] > fits[1][0]):
            yield Join(one.key, fits[0][1], one.name, _METHOD, fits[0][0])
        else:
            leaders[one.year].append(one)


def _fit(entry: WorkTraits, work: WorkTraits) -> float:
    """Score how well a work fits an entry, or return 0 if they are different works."""
    if contradict(entry.database_ids, work.database_ids) or not _authors_agree(entry, work):
        return 0
    # Each of these three is None where it is unknown.
    venue = _venues_agree(entry, work)
    volume = _numbers_agree(entry.volume, work.volume)
    page = _pages_agree(entry, work)
    support = sum(map(bool, (venue, volume, page)))
    is_same_year = entry.year == work.year
    is_same_title = entry.title.replace(" ", "") == work.title.replace(" ", "")
    is_sure = is_same_title and len(entry.title.replace(" ", "")) >= _TELLING_TITLE and bool(entry.authors)

    # One number that differs is taken for a slip, but only where all else agrees.
    if False in (volume, page) and not (is_sure and support == 2 and is_same_year):
        return 0
    # Another venue or form is outweighed only by the page, and another venue needs the volume too.
    if venue is False and not (page and volume):
        return 0
    if _forms_differ(entry, work) and not page:
        return 0

    # A doubtful title, and another year, must each be made up for.
    if is_sure:
        needed = 0
    elif entry.authors and (is_same_title or _share_a_team(entry, work)):
        needed = 1
    else:
        needed = 2
    if not is_same_year:
        needed += 1
    if support < needed or not (is_same_title or _titles_agree(entry, work)):
        return 0
    return round(0.8 + 0.04 * support + (0.04 if is_same_title else 0) + (0.02 if is_same_year else 0), 2)


def _numbers_agree(ours: str | None, theirs: str | None) -> bool | None:
    """Compare two volumes or pages, of which one may have a letter more. None means that one is unknown."""
    if not (ours and theirs):
        return None
    if ours == theirs:
        return True
    our_digits, their_digits = re.search("[0-9]+", ours), re.search("[0-9]+", theirs)
    return bool(our_digits and their_digits and our_digits[0] == their_digits[0])


def _pages_agree(entry: WorkTraits, work: WorkTraits) -> bool | None:
    """Compare the first pages, or return None if they say nothing either way.

    An article that has a number may be paged by that number, or from 1.
    """
    ours, theirs = ({one.first_page, one.number} - {None} for one in (entry, work))
    if any(_numbers_agree(one, other) for one in ours for other in theirs):
        return True
    if not (ours and theirs) or "1" in ours | theirs or entry.number or work.number:
        return None
    return False


def _share_a_team(entry: WorkTraits, work: WorkTraits) -> bool:
    return len(entry.authors) > 1 and entry.authors == work.authors


def _forms_differ(entry: WorkTraits, work: WorkTraits) -> bool:
    """Say whether one is a book and the other a paper, or one a preprint and the other published."""
    for copy, other in ((entry, work), (work, entry)):
        if copy.is_in_repository and not other.is_in_repository and (other.venue or other.volume):
            return True
    forms = {entry.form, work.form} - {None}
    return len(forms) > 1 and forms != {"paper", "fabio:BookChapter"}  # proceedings are often a book


def _titles_agree(entry: WorkTraits, work: WorkTraits) -> bool:
    """Say whether two titles differ only by a subtitle that one lacks, or by a few letters."""
    ours, theirs = entry.title.replace(" ", ""), work.title.replace(" ", "")
    if ours == _main_title(work.name) or theirs == _main_title(entry.name):
        return True
    if entry.first_page and entry.first_page == work.first_page:  # which tells the parts of a series apart
        return fuzz.ratio(ours, theirs) >= 80
    return fuzz.ratio(ours, theirs) >= 95 and _NUMBERS.findall(entry.title) == _NUMBERS.findall(work.title)


def _authors_agree(entry: WorkTraits, work: WorkTraits) -> bool:
    """Say whether most surnames of the shorter list are in the longer."""
    shorter, longer = sorted((entry.authors, work.authors), key=len)
    found = sum(
        any(name in other or other in name or fuzz.ratio(name, other) >= 80 for other in longer)
        for name in shorter
    )
    return bool(shorter) == bool(longer) and 3 * found >= 2 * len(shorter)


def _venues_agree(entry: WorkTraits, work: WorkTraits) -> bool | None:
    """Compare two venues, of which one may be abbreviated. Returns None if either is unknown."""
    if entry.venue and entry.venue == work.venue:
        return True
    if not (entry.venue_names and work.venue_names):
        return None
    if all((one.venue or "").startswith("issn:") for one in (entry, work)):
        # Two ISSNs may be one journal's print and online editions, so they never count against a join.
        return None if set(entry.venue_names).isdisjoint(work.venue_names) else True
    return any(_abbreviates(ours, theirs) for ours in entry.venue_names for theirs in work.venue_names)


def _abbreviates(first: str, second: str) -> bool:
    """Say whether one venue's name is the other's acronym, or shares most words with it in some form."""
    names = [
        [word for word in name.split() if word not in _SMALL_WORDS and word.isalpha()]
        for name in (first, second)
    ]
    shorter, longer = sorted(names, key=len)
    if not shorter:
        return False
    if "".join(shorter) == "".join(word[0] for word in longer):
        return True
    found = sum(any(_shortens(word, other) or _shortens(other, word) for other in longer) for word in shorter)
    return 4 * found >= 3 * len(shorter)


def _shortens(short: str, word: str) -> bool:
    """Say whether a word may be written so, as "natl" is for "national"."""
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)
