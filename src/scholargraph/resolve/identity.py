"""Identity: weighs claims, and gives each key its canonical key.

The result for a key depends only on the claims that are connected to it, and never on their
order. So any set of whole components can be resolved alone: a few for an update, or all.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from scholargraph.model import claims, keys
from scholargraph.model.claims import Claim
from scholargraph.model.findings import Finding
from scholargraph.resolve.publishers import usual_partners

# No thing has two of any of these, unless a correction or the registry itself says so.
_EXCLUSIVE = ("ror", "orcid", "doi", "member")
_OPENALEX = keys.strength("openalex:")


class Identity(NamedTuple):
    """What some claims come to, once they are weighed."""

    aliases: dict[str, str]
    """Each key that is not canonical, with the one that is."""
    findings: list[tuple[str, Finding]]
    """The findings, each with the key that it is about."""
    without_doi: set[str]
    """Every key of each work that is known to have no DOI."""


class _Group:
    """Keys that name one thing."""

    __slots__ = ("is_decided", "members")

    def __init__(self, key: str) -> None:
        self.members = [key]
        self.is_decided = False
        """Whether its claims to a stronger key have been decided, for or against."""

    def has(self, prefix: str) -> bool:
        return any(key.startswith(prefix) for key in self.members)


def resolve_identity(all_claims: Mapping[Claim, int]) -> Identity:
    """Weigh the claims of some whole components, given how often each is made."""
    return _Resolver(all_claims).run()


def rekeyed_award(award: str, canonical_funder: str) -> Claim | None:
    """Claim that a grant has a new key, if its funder, whose key is part of it, has gained a stronger one."""
    funder, number = keys.award_parts(award)
    if funder == canonical_funder:
        return None
    return Claim(award, f"award:{canonical_funder}|{number}", claims.REKEYED)


class _Resolver:
    """One weighing of some claims, which joins their keys into groups."""

    def __init__(self, all_claims: Mapping[Claim, int]) -> None:
        self._counts = all_claims
        self._by_grade: defaultdict[int, list[Claim]] = defaultdict(list)
        for claim in sorted(all_claims):
            self._by_grade[claim.grade].append(claim)
        self._groups: dict[str, _Group] = {}
        self._findings: list[tuple[str, Finding]] = []
        self._apart: defaultdict[str, set[str]] = defaultdict(set)
        self._giving_way: set[str] = set()
        """The second key of each pair that is kept apart. Its claims are weighed after the first's."""
        for first, second, _, _ in self._by_grade[claims.DIFFERENT]:
            self._apart[first].add(second)
            self._apart[second].add(first)
            self._giving_way.add(second)

    def run(self) -> Identity:
        for grade in (claims.SAME, claims.ALIASED, claims.TOGETHER, claims.REKEYED):
            for weak, strong, _, _ in self._by_grade[grade]:
                self._join(weak, strong, forced=grade in (claims.SAME, claims.ALIASED))
        # Stronger schemes go first, so that a claim's target has already found its own group.
        rounds: defaultdict[tuple[int, float], list[Claim]] = defaultdict(list)
        for grade in (claims.OWN, claims.STATED, claims.IMPLIED):
            for claim in self._by_grade[grade]:
                rounds[keys.strength(claim.weak), grade].append(claim)
        giving_no_doi = {claim.weak for claim in self._by_grade[claims.NO_DOI]}
        for claim in self._by_grade[claims.CITED]:
            if claim.weak not in giving_no_doi:  # a work never takes its DOI from a reference to it
                rounds[keys.strength(claim.weak), claims.CITED].append(claim)
        # A merge log outranks mentions, but cannot undo what each record says of itself.
        merges = (_OPENALEX, claims.OWN + 0.5)
        for step in sorted({*rounds, merges}):
            if step == merges:
                self._follow_merges()
            else:
                self._weigh(rounds[step])
        self._place_listed()
        self._join_partners()
        marked = set(map(self._group, giving_no_doi))
        without_doi = {key for group in marked if not group.has("doi:") for key in group.members}
        return Identity(self._aliases(), self._findings, without_doi)

    def _group(self, key: str) -> _Group:
        group = self._groups.get(key)
        if group is None:
            group = self._groups[key] = _Group(key)
        return group

    def _join(self, weak: str, strong: str, *, forced: bool = False) -> None:
        """Unite two keys' groups, or leave a finding that says why not.

        A `forced` join may give a thing two ids of an exclusive scheme. Nothing overrides a correction.
        """
        small, large = self._group(weak), self._group(strong)
        if small is large:
            return
        if len(small.members) > len(large.members):
            small, large = large, small
        if self._apart and self._are_apart(small, large):
            self._refuse(weak, f"not joined to {keys.value(strong)}: a correction keeps them apart")
        elif not forced and (scheme := _clash(small, large)):
            self._refuse(
                weak, f"not joined to {keys.value(strong)}: that would give one thing two {scheme} ids"
            )
        else:
            large.members += small.members
            large.is_decided |= small.is_decided
            for key in small.members:
                self._groups[key] = large

    def _are_apart(self, small: _Group, large: _Group) -> bool:
        others = (other for key in small.members for other in self._apart.get(key, ()))
        return any(self._groups.get(other) is large for other in others)

    def _refuse(self, key: str, reason: str) -> None:
        self._findings.append((key, Finding("noted", "identity", keys.value(key), reason)))

    def _weigh(self, same_rank: list[Claim]) -> None:
        """Decide the claims of one scheme and grade. A group joins its target only if it has just one."""
        by_group: defaultdict[_Group, list[Claim]] = defaultdict(list)
        if self._giving_way:
            same_rank = sorted(same_rank, key=lambda claim: claim.weak in self._giving_way)
        for claim in same_rank:
            by_group[self._group(claim.weak)].append(claim)
        for made in by_group.values():
            weak = made[0].weak
            group = self._groups[weak]
            targets = {self._group(claim.strong): claim.strong for claim in made}
            targets.pop(group, None)
            if not targets:
                continue
            # A PubMed id may bring together a record that has the DOI and one that lacks it.
            is_bridge = weak.startswith("pmid:") and made[0].grade != claims.CITED
            if len(targets) == 1 and (is_bridge or not group.is_decided):
                self._join(weak, *targets.values())
            else:
                others = " and ".join(sorted(map(keys.value, targets.values())))
                if group.is_decided:
                    self._refuse(weak, f"claimed for {others}, but better evidence decides against that")
                else:
                    self._refuse(weak, f"claimed for {others}, so it joins neither")
            # This rules out only weaker claims from the same scheme. The target's own were weighed earlier.
            self._groups[weak].is_decided = True

    def _follow_merges(self) -> None:
        """Join merged ids from the end of each chain, so that one in the middle reaches the survivor."""
        survivor = {claim.weak: claim.strong for claim in self._by_grade[claims.MERGED]}
        done: set[str] = set()
        for key in survivor:
            chain = []
            while key in survivor and key not in done:
                done.add(key)
                chain.append(key)
                key = survivor[key]
            for retired in reversed(chain):
                self._join(retired, survivor[retired])

    def _place_listed(self) -> None:
        """Join a funder or publisher to the ROR id that it gives, unless it is only one of its programmes."""
        listed = self._by_grade[claims.LISTED]
        if not listed:
            return
        names: defaultdict[_Group, set[str]] = defaultdict(set)
        for grade in (claims.REGISTERED, claims.OWN, claims.STATED):
            for claim in self._by_grade[grade]:
                if claim.label:
                    names[self._group(claim.strong)].update(claim.label.split("|"))
        registered = {self._group(claim.strong) for claim in self._by_grade[claims.REGISTERED]}
        claimants: defaultdict[tuple[_Group, bool], set[_Group]] = defaultdict(set)
        targets: defaultdict[_Group, set[_Group]] = defaultdict(set)
        for weak, strong, _, _ in listed:
            claimants[self._group(strong), weak.startswith("openalex:P")].add(self._group(weak))
            targets[self._group(weak)].add(self._group(strong))
        accepted = []
        for weak, strong, _, name in listed:
            group, ror = self._group(weak), self._group(strong)
            if group.has("ror:") or len(targets[group]) > 1:
                continue
            if ror in registered and group.has("doi:"):
                continue  # ROR's own record has said which Funder ID is its alias
            if name and names[ror]:
                is_same = _is_among(name, names[ror])
            else:  # with no names to compare, it must be the only funder, or publisher, that gives this id
                is_same = len(claimants[ror, weak.startswith("openalex:P")]) == 1
            if is_same:
                accepted.append((weak, strong))
        for weak, strong in dict.fromkeys(accepted):
            self._join(weak, strong)

    def _join_partners(self) -> None:
        """Join each Crossref member to the OpenAlex publisher with which it usually shares works."""
        votes = {claim: self._counts[claim] for claim in self._by_grade[claims.PARTNER]}
        for member, publisher in usual_partners(votes, lambda key: min(self._group(key).members)):
            self._join(member, publisher)

    def _aliases(self) -> dict[str, str]:
        """Choose each group's canonical key, and map its other keys to that."""
        retired = {
            claim.weak
            for grade in (claims.MERGED, claims.REKEYED, claims.SAME, claims.ALIASED)
            for claim in self._by_grade[grade]
        }
        linking_issns = {claim.weak for claim in self._by_grade[claims.ISSN_L]}
        deposited = {claim.weak: claim.label for claim in reversed(self._by_grade[claims.DEPOSITED])}

        def rank(key: str) -> tuple[int, bool, bool, int, str, str]:
            funder = keys.strength(keys.value(key)) if key.startswith("award:") else 0
            return (
                keys.strength(key),
                key in retired,
                key not in linking_issns,
                funder,
                deposited.get(key, "~"),  # which sorts after every label
                key,
            )

        aliases = {}
        for group in set(self._groups.values()):
            if len(group.members) > 1:
                canonical = min(group.members, key=rank)
                aliases.update({key: canonical for key in group.members if key != canonical})
        return aliases


def _clash(small: _Group, large: _Group) -> str | None:
    """Name an exclusive scheme in which both groups have an id, or return None if there is none."""
    for key in small.members:
        scheme = keys.scheme(key)
        if scheme in _EXCLUSIVE and large.has(scheme + ":"):
            # A journal that changed its title can have a DOI for each.
            is_journal = small.has("issn:") or large.has("issn:")
            return None if is_journal else scheme.upper()
    return None


def _is_among(name: str, names: set[str]) -> bool:
    """Look for a name, also inside a longer one such as "U.S. National Science Foundation"."""
    return any(f" {name.removeprefix('the ')} " in f" {other} " for other in names)
