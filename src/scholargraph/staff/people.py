"""Sorting a table's rows into people, and finding each person among the graph's authors."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.cleaning.text import fold, name_words
from scholargraph.joining.names import Name, commonness, could_be_one, name_of
from scholargraph.model.descriptions import Person
from scholargraph.rdf import stored
from scholargraph.staff.table import Appointment

_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"}
)
# How well two names agree: too little to go by, in their initials, or in the whole of a first name.
_WEAK, _INITIALS, _FULL = range(3)


class Row(NamedTuple):
    """An appointment, with its file and the months for which that file credits works after someone leaves."""

    file: str
    grace_months: int
    appointment: Appointment


class MatchStatus(StrEnum):
    """How the search for a person ended."""

    BY_IDENTIFIER = "identifier"
    BY_NAME = "name"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not found"


class Member(NamedTuple):
    """One person on the staff, with the authors in the graph who were found to be that person."""

    rows: list[Row]
    outcome: MatchStatus
    authors: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    """The other authors at the institution who could be this person."""

    @property
    def name(self) -> str:
        return max((row.appointment.name for row in self.rows), key=lambda name: (len(name), name))

    @property
    def ids(self) -> list[str]:
        return sorted({one for row in self.rows for one in row.appointment.ids})


def people_in(rows: Iterable[Row]) -> list[Member]:
    """Group rows by person: by a shared identifier, or, for a row that has none, by the same name."""
    by_id: dict[str, list[Row]] = {}
    unidentified: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row.appointment.ids:
            unidentified[fold(row.appointment.name)].append(row)
            continue
        # The row joins every group that shares an identifier with it, and makes one group of them.
        groups = {id(by_id[key]): by_id[key] for key in row.appointment.ids if key in by_id}
        joined = [*(one for group in groups.values() for one in group), row]
        by_id.update((key, joined) for one in joined for key in one.appointment.ids)
    people = list({id(group): group for group in by_id.values()}.values())
    # Rows with no identifier belong to the identified person of their name, if there is just one.
    bearers: defaultdict[str, list[list[Row]]] = defaultdict(list)
    for group in people:
        for name in {fold(row.appointment.name) for row in group}:
            bearers[name].append(group)
    for name, group in unidentified.items():
        if len(bearers[name]) == 1:
            bearers[name][0].extend(group)
        else:
            people.append(group)
    return [Member(group, MatchStatus.NOT_FOUND) for group in people]


def author_name(store: Store, author: str) -> Name | None:
    """Read the name of an author in the graph. A group has none."""
    name, given, family = (
        stored.text(store, author, one) for one in ("foaf:name", "foaf:givenName", "foaf:familyName")
    )
    return name_of(Person((), "", name=name, given=given, family=family), None) if name else None


def names_of(member: Member) -> set[Name]:
    """Read a member's names, each also with its umlauts written the other way: Müller and Mueller."""
    parts = {
        (spell(row.appointment.given), spell(row.appointment.family))
        for row in member.rows
        for spell in (str, _with_e, _without_e)
    }
    people = (Person((), "", name=f"{given} {family}", given=given, family=family) for given, family in parts)
    return {name for person in people if (name := name_of(person, None))}


def _with_e(text: str) -> str:
    """Write out the umlauts in a text, so that Müller becomes Mueller."""
    return text.translate(_UMLAUTS)


def _without_e(text: str) -> str:
    """Drop the e of a written-out umlaut. A short name, such as Yue or Moe, is more likely to have none."""
    return re.sub(r"(?i)(?<=[aou])e(?=[a-z]{2})", "", text)


def are_unrelated(name: str, other: str) -> bool:
    """Say whether two names in Latin letters have no word in common, other than initials."""
    ours, theirs = ({word for word in name_words(_without_e(one)) if len(word) > 1} for one in (name, other))
    return bool(ours and theirs) and "".join(ours | theirs).isascii() and ours.isdisjoint(theirs)


def near_misses(member: Member, authors: Mapping[str, list[tuple[str, Name]]]) -> list[str]:
    """List the authors with a member's surname and first initial, or with the two names reversed."""
    names = names_of(member)
    names |= {Name(one.given[0], (one.surname,)) for one in names if one.given}
    return sorted(
        {
            author
            for ours in names
            for author, theirs in authors.get(ours.surname, ())
            if not (ours.given and theirs.given) or ours.short == theirs.short
        }
    )


def matched(
    members: list[Member],
    identified: Callable[[str], str | None],
    authors: Mapping[str, list[tuple[str, Name]]],
) -> list[Member]:
    """Find each member among the authors, by identifier or else by a name that leaves no doubt.

    `identified` gives the author who has an identifier. `authors` has the institution's own, by surname.
    """
    by_id = [tuple(sorted(set(filter(None, map(identified, one.ids))))) for one in members]
    taken = {author for found in by_id for author in found}
    fits = [
        {author: fit for author, fit in _namesakes(one, authors).items() if author not in taken}
        for one in members
    ]
    best = [{} if found else _best(fit) for found, fit in zip(by_id, fits, strict=True)]
    member_counts = Counter((author, fit) for each in best for author, fit in each.items())
    results = []
    for member, found, candidates, likeliest in zip(members, by_id, fits, best, strict=True):
        if found:
            outcome = MatchStatus.BY_IDENTIFIER
        elif _is_clear(likeliest, member_counts):
            outcome, found = MatchStatus.BY_NAME, tuple(likeliest)
        elif candidates:
            outcome = MatchStatus.AMBIGUOUS
        else:
            outcome = MatchStatus.NOT_FOUND
        results.append(Member(member.rows, outcome, found, tuple(sorted(candidates.keys() - found))))
    return results


def _is_clear(likeliest: dict[str, int], member_counts: Counter[tuple[str, int]]) -> bool:
    """Say whether one author fits a member best, fits well enough, and fits no other member as well.

    `member_counts` has, for each author and fit, the number of members whose best fit that is.
    """
    if len(likeliest) != 1:
        return False
    ((author, fit),) = likeliest.items()
    at_least_as_well = sum(member_counts[author, rival] for rival in range(fit, _FULL + 1))
    return fit > _WEAK and at_least_as_well == 1


def _namesakes(member: Member, authors: Mapping[str, list[tuple[str, Name]]]) -> dict[str, int]:
    """Find the authors whose names could be a member's, each with how well it agrees."""
    has_orcid = any(key.startswith("orcid:") for key in member.ids)
    found: dict[str, int] = {}
    for ours in names_of(member):
        for author, theirs in authors.get(ours.surname, ()):
            if has_orcid and author.startswith("https://orcid.org/"):
                continue  # the member's own iD would have found them
            if could_be_one(ours.given, theirs.given) or _lacks_middle_names(ours, theirs):
                found[author] = max(found.get(author, _WEAK), _fit(ours, theirs))
    return found


def _lacks_middle_names(ours: Name, theirs: Name) -> bool:
    """Say whether a name is an author's without some middle words, as "Ann Al-Moe" for "Ann Bo Al-Moe"."""
    later = iter(theirs.given[1:])  # `in` uses the iterator up, so the words must be in the same order
    return ours.is_full and ours.given[:1] == theirs.given[:1] and all(one in later for one in ours.given[1:])


def _fit(ours: Name, theirs: Name) -> int:
    """Grade how well two compatible names agree. Initials tell nothing beside a very common surname."""
    if ours.is_full and theirs.is_full:
        return _FULL
    is_telling = ours.given and theirs.given and commonness(ours.surname) < 2
    return _INITIALS if is_telling else _WEAK


def _best(fits: dict[str, int]) -> dict[str, int]:
    """Keep the authors whose names fit best."""
    best = max(fits.values(), default=_WEAK)
    return {author: fit for author, fit in fits.items() if fit == best}
