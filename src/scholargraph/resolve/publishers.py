"""Which Crossref member and which OpenAlex publisher are one, though no record gives both ids.

Each work and each ISSN for which the two sources name a publisher is one vote for that pair. Journals change
hands, so only a pair whose names agree, and who are each other's usual partner, is joined.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product

from scholargraph.cleaning.companies import names_agree
from scholargraph.model import claims
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import Work

_AGREE = "names agree"


def partners_on_work(records: list[Work]) -> set[Claim]:
    """Pair the publishers that the records of one work give."""
    return _partners((one.publisher.keys[0], one.publisher.name or "") for one in records if one.publisher)


def partners_on_serial(made: Iterable[Claim]) -> set[Claim]:
    """Pair the publishers that records give for one journal or series, from the claims about its ISSNs."""
    labels = (claim.label.partition(" ") for claim in made if claim.grade == claims.PUBLISHER)
    return _partners((key, name) for key, _, name in labels)


def _partners(publishers: Iterable[tuple[str, str]]) -> set[Claim]:
    """Claim each pair of a Crossref member and an OpenAlex publisher among these keys and names."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for key, name in publishers:
        names[key].add(name)
    members = [key for key in names if key.startswith("member:")]
    found = set()
    for member, other in product(members, (key for key in names if key.startswith("openalex:P"))):
        do_agree = any(names_agree(*pair) for pair in product(names[member], names[other]))
        found.add(Claim(member, other, claims.PARTNER, _AGREE if do_agree else ""))
    return found


def usual_partners(votes: Mapping[Claim, int], canonical: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yield each member and publisher whose names agree, and who are each other's usual partner."""
    partners: defaultdict[str, Counter[str]] = defaultdict(Counter)
    agreeing = set()
    for claim, count in votes.items():
        member, other = canonical(claim.weak), canonical(claim.strong)
        partners[member][other] += count
        partners[other][member] += count
        if claim.label:
            agreeing.add((member, other))
    usual = {key: _sole_commonest(counts) for key, counts in partners.items()}
    for member, other in sorted(agreeing):
        if usual[member] == other and usual[other] == member:
            yield member, other


def _sole_commonest(counts: Counter[str]) -> str | None:
    """Return the key with the most votes, or None if two tie."""
    (first, most), *others = counts.most_common(2)
    return None if others and others[0][1] == most else first
