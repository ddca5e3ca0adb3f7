"""Matching an affiliation, as printed, to the organisations that it names.

Runs of words are looked up among the names. A run counts only if the words around it do not make it part of
some other name, and if the address does not place it somewhere else.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.cleaning.scripts import is_alphabetic
from scholargraph.linking.address import OF, Address, Words
from scholargraph.linking.candidates import Organisation
from scholargraph.linking.directory import Directory
from scholargraph.linking.places import WITHIN
from scholargraph.linking.spelling import Speller
from scholargraph.linking.words import COMMON, KINDS, UNITS, words_of
from scholargraph.model.matches import Match, MatchResult

_ENOUGH = 0.8
_ENOUGH_IF_ALONE = 0.76  # for the only organisation that a text could name
_ENOUGH_TO_HIDE = 0.7  # for a doubtful name to rule out a shorter name inside it
_LEAST_DOUBTFUL = 0.5
_CLEARLY_BETTER = 0.025
_LONGEST_NAME = 14
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")  # ROR writes "Siemens (Germany)"
_EXACT = "name"
_REORDERED = "reordered name"
_WITH_CITY = "name and city"
_ACRONYM = "acronym"
_SCHOOL = "name of its school"
_MISSPELT = "misspelt name"
_BASE_SCORES = {_EXACT: 0.86, _REORDERED: 0.8, _WITH_CITY: 0.72, _ACRONYM: 0.66, _SCHOOL: 0.84}
# "Yale University" is also "Yale School of Medicine".
_SCHOOLS = [
    words_of(name)
    for name in (
        "medical school",
        "school of medicine",
        "school of public health",
        "business school",
        "law school",
    )
]
_FOR_MISSPELLING = 0.07


class Name(NamedTuple):
    """One form of one of an organisation's names."""

    organisation: Organisation
    written: str
    words: Words
    is_label: bool
    """Whether it comes from the organisation's first name, which is its label."""
    form: str


class _Candidate(NamedTuple):
    """An organisation that the words from `start` to `end` of an address may name."""

    score: float
    key: str
    start: int
    end: int
    name: Name
    method: str

    @property
    def match(self) -> Match:
        return Match(self.key, self.method, round(min(self.score, 1), 2))

    def holds(self, other: "_Candidate") -> bool:
        """Say whether another organisation's run lies within this one's."""
        return self.key != other.key and self.start <= other.start and other.end <= self.end

    @property
    def is_university(self) -> bool:
        words = self.name.words
        return "university" in words and {"hospital", "center"}.isdisjoint(words)


def name_forms(organisation: Organisation) -> Iterator[Name]:
    """Yield each form of an organisation's names: acronyms, whole names, and names without the city."""
    city = set(words_of(organisation.city or ""))
    for position, name in enumerate(organisation.names):
        is_label = position == 0
        written = _QUALIFIER.sub("", name)
        words = words_of(written)
        if " " not in written and sum(map(str.isupper, written)) > len(written) / 2:
            if len(written) > 2 and words:
                yield Name(organisation, written, words, is_label, _ACRONYM)
        elif words:
            yield Name(organisation, written, words, is_label, _EXACT)
            rest = tuple(word for word in words if word not in city)
            if 1 < len(rest) < len(words) and city <= set(words):
                yield Name(organisation, written, rest, is_label, _WITH_CITY)
            if is_label and words[1:] == ("university",):
                for school in _SCHOOLS:
                    yield Name(organisation, written, (words[0], *school), is_label, _SCHOOL)


class AffiliationMatcher:
    """Matches affiliations to the institutions of a directory."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._names: defaultdict[Words, list[Name]] = defaultdict(list)
        institutions = [one for one in directory.values() if one.is_institution]
        self._cities = {words_of(one.city) for one in institutions if one.city}
        for organisation in institutions:
            for name in name_forms(organisation):
                self._names[tuple(sorted(name.words))].append(name)
        self._speller = Speller(word for words in (*self._names, *self._cities) for word in words)

    def match(self, text: str) -> MatchResult:
        """Find the organisations that an affiliation names, or else up to four doubtful matches."""
        address = Address(text, self._cities)
        accepted: list[_Candidate] = []
        doubtful: list[_Candidate] = []
        for first, *others in self._runs(address):
            if any(first.start < one.end and one.start < first.end for one in accepted):
                continue  # some of its words are taken
            close = [one for one in others if one.score > first.score - _CLEARLY_BETTER]
            if close and (parent := self._parent_among([first, *close])):
                first, close = parent, []
            is_inside = any(one.holds(first) and one.score >= _ENOUGH_TO_HIDE for one in doubtful)
            if first.score >= _ENOUGH and not close and not is_inside:
                accepted.append(first)
            elif first.score >= _LEAST_DOUBTFUL:
                doubtful += (first, *close)
        if not accepted and len({one.key for one in doubtful}) == 1:
            accepted = [
                one
                for one in doubtful
                if one.score >= _ENOUGH_IF_ALONE and one.end - one.start > 1 and one.end not in address.ofs
            ]
        kept = [one for one in accepted if not any(self._is_unit(address, one, other) for other in accepted)]
        best = {one.key: one.match for one in sorted(kept or doubtful, key=lambda one: one[:4])}
        ranked = tuple(sorted(best.values(), key=lambda one: (-one.score, one.target)))
        return MatchResult(ranked) if kept else MatchResult(doubtful=ranked[:4])

    def _parent_among(self, rivals: list[_Candidate]) -> _Candidate | None:
        """Return the candidate that is above all the others, or None if none is.

        A name that branches share with their parent is taken to mean the parent.
        """
        for one in rivals:
            if all(one is other or one.key in self._directory.above(other.key) for other in rivals):
                return one
        return None

    def _runs(self, address: Address) -> list[list[_Candidate]]:
        """List the candidates for each run of words that is a name, best first.

        The longest runs come first, so that "University of Texas at Austin" leaves nothing for "University of
        Texas".
        """
        runs, words = [], address.words
        respelt = [(at, meant) for at, word in enumerate(words) for meant in self._speller.meant_by(word)]
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                candidates = list(self._candidates(address, start, end, words[start:end]))
                for at, meant in respelt:
                    if start <= at < end and end - start > 1:
                        run = (*words[start:at], meant, *words[at + 1 : end])
                        candidates += (
                            one._replace(score=round(one.score - _FOR_MISSPELLING, 3), method=_MISSPELT)
                            for one in self._candidates(address, start, end, run)
                        )
                candidates.sort(key=lambda one: (one.score, one.key, one.method, one.name.words))
                if best := {one.key: one for one in candidates}:
                    runs.append(sorted(best.values(), key=lambda one: (-one.score, one.key)))
        return sorted(runs, key=lambda run: (run[0].start - run[0].end, -run[0].score, run[0].start))

    def _candidates(self, address: Address, start: int, end: int, run: Words) -> Iterator[_Candidate]:
        """Yield the organisations that have a name of these words, which stand from `start` to `end`."""
        for name in self._names.get(tuple(sorted(run)), ()):
            is_reordered = name.words != run
            method = _REORDERED if is_reordered and name.form == _EXACT else name.form
            key = self._directory.current(name.organisation.key)
            if (
                key
                and not (is_reordered and method == _SCHOOL)
                and _is_possible(address, start, end, name, method)
            ):
                yield _Candidate(_score(address, start, end, name, method), key, start, end, name, method)

    def _is_unit(self, address: Address, one: _Candidate, other: _Candidate) -> bool:
        """Say whether `one` is given only as a part of `other`, which the address names too.

        If `other` is a university, its parts are what the registry puts under it, and anything but a
        university that stands beside it with no "and" or semicolon between them. Otherwise they are a
        laboratory or an acronym that the registry puts under it, and an acronym that follows its name.
        """
        if one.key == other.key or one.key in self._directory.above(other.key):
            return False
        is_under = other.key in self._directory.above(one.key)
        if not other.is_university:
            is_passing = one.method == _ACRONYM and other.method != _ACRONYM and one.start > other.start
            return is_passing or (is_under and ("laboratory" in one.name.words or one.method == _ACRONYM))
        first, second = sorted((one, other), key=lambda found: found.start)
        is_listed = any(first.end <= at <= second.start for at in address.list_separators)
        return is_under or not (is_listed or one.is_university)


def _is_possible(address: Address, start: int, end: int, name: Name, method: str) -> bool:
    """Say whether the run from `start` to `end` can be this name at all, before it is scored."""
    inner_commas = [at for at in range(start + 1, end) if at in address.commas]
    if method == _ACRONYM:
        acronym = re.escape(name.written)
        is_state = len(name.written) < 4 and re.search(rf"{acronym} [0-9]{{4,5}}\b", address.text)  # ACT 2601
        if is_state or address.is_place(start, end):
            return False
        return bool(re.search(rf"(?<!\w){acronym}(?!\w)", address.text))
    # In "Tongji University Shanghai", the word "University" belongs to what stands before it.
    is_taken = start not in address.breaks and address.words[start] in KINDS and start + 1 not in address.ofs
    if is_taken and (method != _EXACT or not set(OF).isdisjoint(name.written.lower().split())):
        return False
    if inner_commas:
        # Two neighbours in an address may together only look like a name.
        if method != _EXACT:
            return False
        after_comma = address.words[inner_commas[-1] : end]
        if "university" in after_comma and "," not in name.written and len(after_comma) > 1:
            return False
    return method != _WITH_CITY or address.has_city(words_of(name.organisation.city or ""), start, end)


def _score(address: Address, start: int, end: int, name: Name, method: str) -> float:
    """Score how sure it is that the run from `start` to `end` names this organisation, from about 0 to 1."""
    organisation, size = name.organisation, len(name.words)
    city = words_of(organisation.city or "")
    outside = [place for place in address.places if place.end <= start or place.start >= end]
    stated_countries = {
        one.country
        for one in outside
        if one.country and (address.is_alone(one) or one.end == len(address.words))
    }
    in_city = address.has_city(city, start, end)
    in_country = bool(stated_countries & {organisation.country, WITHIN.get(organisation.country or "")})
    cities = {address.words[one.start] for one in outside if not one.country and address.is_alone(one)}
    in_other_city = bool(city and cities) and not in_city and cities.isdisjoint(name.words)

    score = _BASE_SCORES[method]
    if in_city:
        score += 0.16
    if in_country:
        score += 0.04
    if name.is_label:
        score += 0.03
    if organisation.status in ("inactive", "withdrawn"):
        score -= 0.04
    if organisation.country and stated_countries and not in_country:
        score -= 0.2 if in_city else 0.35
    is_common = COMMON.issuperset(name.words)
    if is_common:
        if name.words[0] in UNITS:
            penalty = 0.22
        elif size > 3 or (size == 3 and name.is_label and not in_other_city):
            penalty = 0.06
        else:
            penalty = 0.14
        if in_other_city:
            penalty += 0.1
        score -= penalty
    elif size == 1 and method == _EXACT:
        if address.is_place(start, end):
            score -= 0.5
        elif len(address.words) > 1:
            score -= 0.12
    elif in_other_city:
        score -= 0.05 if "university" in name.words and name.is_label else 0.11
    if method == _REORDERED and in_other_city:
        score -= 0.05
    if words_of(organisation.names[0]) == (*name.words, "system"):
        score -= 0.2  # People are at one of its campuses.
    if method == _REORDERED and (KINDS.isdisjoint(name.words) or is_common):
        score -= 0.2
    is_weak = (is_common and size < 4) or size == 1
    acronyms = {word for other in organisation.names if " " not in other for word in words_of(other)}
    score -= _penalty_before(address, start, end, city, acronyms, is_weak)
    score -= _penalty_after(address, start, end, city, acronyms, is_weak)
    return round(score, 3)


def _penalty_before(
    address: Address, start: int, end: int, city: Words, acronyms: set[str], is_weak: bool
) -> float:
    """Return the penalty for the chance that the words before the run belong to a longer name."""
    words = address.before(start)
    if not words or not is_alphabetic(words[-1]) or len(words[-1]) < 2 or words[-1] in acronyms:
        return 0
    if start in address.breaks:
        return 0
    if start - 1 in address.acronyms and end - start > 2:
        return 0.02  # the acronym of its parent or its kind, as in "CSIR-National Chemical Laboratory"
    if is_weak:
        return 0.3
    if words[-1] == "hospital" and address.words[start] == "university" and start not in address.ofs:
        return 0.3  # "Hospital Universitario de Navarra" is no university
    if words[-len(city) :] == city or not (UNITS | {"hospital"}).isdisjoint(words):
        return 0.02
    if end - start > 3:
        return 0.05
    return 0.15 if address.words[start] in KINDS else 0.3


def _penalty_after(
    address: Address, start: int, end: int, city: Words, acronyms: set[str], is_weak: bool
) -> float:
    """Return the penalty for the chance that the words after the run belong to a longer name."""
    words = address.after(end)
    if not words or not is_alphabetic(words[0]) or len(words[0]) < 3 or words[0] in acronyms:
        return 0
    if city and words[: len(city)] == city:
        return 0
    places = [
        one for one in address.places if one.start == end and (one.country or one.end in address.commas)
    ]
    if end in address.breaks:
        # "… at Buffalo" is a campus, and "… and Pharmacology" goes on with a subject.
        is_campus = end not in address.list_separators and any(not one.country for one in places)
        is_subject = COMMON.issuperset(words) and KINDS.isdisjoint(words) and UNITS.isdisjoint(words)
        return 0.15 if is_campus or is_subject else 0
    if is_weak:
        return 0.3
    if places:
        return 0
    is_whole = end not in address.ofs and "university" not in words
    if is_whole and not UNITS.isdisjoint(words[:3]):
        return 0.03
    if "hospital" in words:
        return 0.15
    is_complete = end - start > 3 or (address.words[end - 1] == "university" and words[0] not in COMMON)
    return 0.06 if is_whole and is_complete else 0.32
