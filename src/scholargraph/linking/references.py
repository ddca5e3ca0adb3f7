"""From a reference as printed to the loaded work that it cites."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import permutations

from rapidfuzz import fuzz

from scholargraph.cleaning.scripts import is_alphabetic
from scholargraph.cleaning.text import fold
from scholargraph.linking.candidates import Publication
from scholargraph.linking.crowded_blocks import CROWDED, CrowdedBlock, Feature, runs
from scholargraph.model import keys
from scholargraph.model.matches import Match, MatchResult

_ENOUGH = 0.8
_WORTH_A_LOOK = 0.6
_CLEARLY_BETTER = 0.04
_RUN = 4  # words at each end of a title, which make a blocking key
_DOI = re.compile(r"\b10\.[0-9]{4,9}/[^\s\"]+")
_ARXIV = re.compile(
    r"(?i)(?:arxiv(?:\.org/(?:abs|pdf))?|\babs)\W{0,3}(?:preprint\W+arxiv\W+)?([0-9]{4}\.[0-9]{4,5}|[a-z-]+/[0-9]{7})"
)
_YEAR = re.compile(r"(1[5-9][0-9]{2}|20[0-9]{2})[a-f]?")
_ABOUT = frozenset(
    "reply response comment commentary erratum correction corrigendum retraction "
    "dataset dryad figshare zenodo".split()
)
"""Words that mark a piece about a work, which repeats its title."""
_ISSUE = re.compile(r"(?<=[0-9]) ?\([0-9]{1,3}(?:[-–][0-9]+)?\)")
_MOST_NUMBERS = 12


def blocking_keys(work: Publication) -> Iterator[tuple[str, ...]]:
    """Yield a work's blocking keys. It is compared only with references that have all the words of one."""
    title = work.title.split()
    if len(title) >= _RUN:
        yield tuple(title[:_RUN])
        yield tuple(title[-_RUN:])
    if work.volume and work.page:
        yield work.volume, work.page
    if work.authors and work.year and len(title) < 2 * _RUN:  # one misprint could spoil both its ends
        yield work.authors[0], str(work.year)


def identifiers(text: str) -> list[str]:
    """List the keys of a text's DOIs and arXiv ids, with and without what may be punctuation."""
    found = [keys.cited_doi(form) for doi in _DOI.findall(text) for form in (doi, doi.rstrip(".,;:)]>"))]
    found += [keys.doi(keys.doi_of_arxiv(id)) for id in _ARXIV.findall(text)]
    return [key for key in found if key]


def blocks_of_work(work: Publication) -> Iterator[str]:
    """Name the blocks that a work is in: one for each blocking key, and one for each identifier."""
    yield from map(" ".join, blocking_keys(work))
    yield from (work.key, *work.aliases)


def blocks_of_reference(text: str) -> Iterator[str]:
    """Name the blocks in which a reference is looked for."""
    yield from map(" ".join, _Reference(text).blocking_keys())
    yield from identifiers(text)


class ReferenceMatcher:
    """Matches references to works. It must be given every work of each block that a reference is in."""

    def __init__(self, works: Iterable[Publication]) -> None:
        self._by_identifier: dict[str, str] = {}
        self._blocks: defaultdict[tuple[str, ...], list[Publication]] = defaultdict(list)
        self._crowded: dict[tuple[str, ...], CrowdedBlock] = {}
        for work in works:
            self._by_identifier.update(dict.fromkeys((work.key, *work.aliases), work.key))
            for key in set(blocking_keys(work)):
                self._blocks[key].append(work)

    def match(self, text: str) -> MatchResult:
        """Find the work that a reference cites, or else up to three doubtful matches."""
        given = identifiers(text)
        for key in given:
            if key in self._by_identifier:
                return MatchResult((Match(self._by_identifier[key], "identifier", 1.0),))
        reference = _Reference(text)
        considered, lookalikes = self._considered(reference)
        has_doi = any(not key.startswith("doi:10.48550/") for key in given)
        # A reference with a DOI that is not loaded cites that, however like it another work may look.
        scored = (
            reference.compare(work)
            for work in considered.values()
            if not (has_doi and work.key.startswith("doi:"))
        )
        ranked = sorted(
            (one for one in scored if one.score >= _WORTH_A_LOOK), key=lambda one: (-one.score, one.target)
        )
        if ranked and ranked[0].score >= _ENOUGH:
            best, *others = ranked
            has_rival = any(one.score > best.score - _CLEARLY_BETTER for one in others)
            is_distinct = best.target not in lookalikes or reference.is_certainly(considered[best.target])
            if is_distinct and not has_rival:
                return MatchResult((best._replace(score=min(best.score, 0.99)),))
        return MatchResult(doubtful=tuple(ranked[:3]))

    def _considered(self, reference: "_Reference") -> tuple[dict[str, Publication], set[str]]:
        """Return the works to compare by key, and the keys that only a crowded block's shortlist gave."""
        plain: dict[str, Publication] = {}
        shortlisted: dict[str, Publication] = {}
        for key in set(reference.blocking_keys()):
            block = self._blocks.get(key, [])
            if len(block) <= CROWDED:
                plain.update((work.key, work) for work in block)
                continue
            if key not in self._crowded:
                self._crowded[key] = CrowdedBlock(block)
            shortlisted.update((work.key, work) for work in self._crowded[key].shortlist(reference.features))
        return plain | shortlisted, shortlisted.keys() - plain.keys()


class _Reference:
    """A reference as folded words, with the numbers and years among them."""

    def __init__(self, text: str) -> None:
        self.text = fold(text)
        self.words = self.text.split()
        self.numbers = [
            word for word in fold(_ISSUE.sub(" ", text)).split() if word[-1].isdigit() or word[0].isdigit()
        ]
        self.years = {int(found[1]) for word in self.numbers if (found := _YEAR.fullmatch(word))}

    def blocking_keys(self) -> Iterator[tuple[str, ...]]:
        """Yield every run or pair of its words that could be a work's blocking key."""
        words = self.words
        yield from zip(words, words[1:], words[2:], words[3:], strict=False)
        yield from permutations(self.numbers[-_MOST_NUMBERS:], 2)
        yield from ((word, str(year)) for year in self.years for word in words[:6])

    @cached_property
    def features(self) -> set[Feature]:
        """The features that it may share with a work in a crowded block."""
        pairs = (key for key in self.blocking_keys() if len(key) == 2)
        return {*runs(self.words), *pairs, *((word,) for word in self.words)}

    def is_certainly(self, work: Publication) -> bool:
        """Say whether it has a work's whole title, or its volume and page.

        Among the look-alikes of a crowded block, a near match is not enough.
        """
        return f" {work.title} " in f" {self.text} " or {work.volume, work.page} <= set(self.numbers)

    def compare(self, work: Publication) -> Match:
        """Score a work. Each field that agrees adds to the score, and each that differs takes from it."""
        words, title = set(self.words), work.title.split()
        gap = min((abs(year - work.year) for year in self.years), default=None) if work.year else None
        if gap is not None and gap > 2:
            return Match(work.key, "", 0)
        year = 0 if gap is None else (0.15, 0.08, -0.1)[gap]
        # Some journals number their volumes by the year, which then says nothing more.
        figures = [
            number
            for number in self.numbers
            if number not in title and not (_YEAR.fullmatch(number) and number[:4] == str(work.year))
        ]
        volume, page = _volume_and_page_scores(work, figures)
        agreed = year + self._author_score(work, words) + volume + page
        has_page, has_venue = page > 0, self._has_venue(work.venue)

        if self._has_title(work.title):
            other_words = _count_prose(words - {*title, *work.authors, *work.venue.split()})
            score = min(0.5, 0.22 + 0.06 * len(title)) + agreed
            if has_venue:
                score += 0.08
            elif work.venue and not has_page and other_words > 1:  # it seems to name another venue
                score -= 0.12
            # Only one of the two is a reply, an erratum or the like.
            marks = _ABOUT.intersection(words) ^ _ABOUT.intersection(title)
            if marks.difference(work.venue.split()) and not has_page:
                score -= 0.3
            return Match(work.key, "title", round(score, 2))

        score = agreed + (0.22 if has_venue else -0.05)
        prose = _count_prose(words - {*work.venue.split(), *work.authors})
        has_half_of_title = len(words.intersection(title)) >= len(set(title)) / 2
        if has_half_of_title and prose > 2:
            score += 0.1
        elif prose > 6:  # it seems to give another title
            score -= 0.25
        return Match(work.key, "volume and page", round(score if has_page else min(score, _WORTH_A_LOOK), 2))

    def _author_score(self, work: Publication, words: set[str]) -> float:
        if words.intersection(work.authors):
            return 0.25 if work.authors[0] in words else 0.15
        names_nobody = not is_alphabetic(self.words[0])
        return 0.12 if names_nobody or not work.authors else -0.12

    def _has_title(self, title: str) -> bool:
        """Say whether it holds a title: nearly if that is long, and exactly if it is short."""
        if not 0 < len(title) < len(self.text) + 10:
            return False
        least = 90 if len(title.split()) >= _RUN else 100
        return bool(fuzz.partial_ratio(title, self.text, score_cutoff=least))

    def _has_venue(self, venue: str) -> bool:
        """Say whether it names the venue, in full or with its words shortened."""
        wanted = [word for word in venue.split() if word not in ("of", "the", "and", "in", "for", "on")]
        if not wanted:
            return False
        if len(wanted) > 2 and "".join(word[0] for word in wanted) in self.words:
            return True
        found = sum(
            any(
                word.startswith(short) and (len(short) > 2 or word == "journal" or word == short)
                for short in self.words
            )
            for word in wanted
        )
        return found >= max(1, 0.6 * len(wanted))


def _volume_and_page_scores(work: Publication, figures: list[str]) -> tuple[float, float]:
    """Score a work's volume and its page against a reference's numbers. A score above 0 means agreement."""
    gives_both = sum(not _YEAR.fullmatch(number) for number in figures) > 1
    has_volume = work.volume in figures
    volume = page = 0.0
    if has_volume:
        volume = 0.15
    elif gives_both and work.volume and work.volume != str(work.year):
        volume = -0.2
    if work.page in figures and (work.page != work.volume or figures.count(work.page) > 1):
        page = 0.25
    elif gives_both and work.page and work.page.isdigit():
        # Page 1 often stands in for an article's number, in records and in references.
        may_stand_in = (work.page == "1" and not has_volume) or figures[-1] == "1"
        page = 0 if may_stand_in else -0.4
    return volume, page


def _count_prose(words: set[str]) -> int:
    """Count the words that could be part of a title or a venue's name."""
    return sum(len(word) > 3 and is_alphabetic(word) for word in words)
