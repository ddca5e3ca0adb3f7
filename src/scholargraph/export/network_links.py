"""Counting the links of a network, fully or fractionally."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

Lists = dict[str, list[str]]
"""Each work's authors, references or the like."""
Links = dict[tuple[int, int], float]
"""The strength of the link between each two nodes, which are given by their positions."""


def shared_lists(groups: Iterable[list[str]], positions: Mapping[str, int], is_fractional: bool) -> Links:
    """Count the groups that each two nodes are in together.

    By fractional counting, a group of n adds 1/(n - 1) to each link, so that each member gains 1 in all. Its
    size includes the members that are not nodes.
    """
    whole: Counter[tuple[int, int]] = Counter()
    fractions: Links = defaultdict(float)
    for group in groups:
        pairs = combinations(sorted(positions[one] for one in group if one in positions), 2)
        if is_fractional:
            for pair in pairs:
                fractions[pair] += 1 / (len(group) - 1)
        else:
            whole.update(pairs)
    return fractions if is_fractional else dict(whole)


def citations(cites: Lists, positions: Mapping[str, int]) -> Links:
    """Link each node to every node that it cites, with a strength of 1."""
    return {
        (positions[work], positions[cited]): 1
        for work in positions
        for cited in cites[work]
        if cited in positions
    }


def couplings(cites: Lists, unresolved: Lists, positions: Mapping[str, int], is_fractional: bool) -> Links:
    """Count the references that each two works share.

    An unresolved id may repeat a reference that has a DOI, so the two cannot be added. The overlap is counted
    once among the citations and once among the ids, and the larger is taken.
    """
    links = shared_lists(works_by_member(cites).values(), positions, is_fractional)
    if unresolved:
        by_ids = shared_lists(
            works_by_member(_cited_by_id(cites, unresolved)).values(), positions, is_fractional
        )
        links.update({pair: strength for pair, strength in by_ids.items() if strength > links.get(pair, 0)})
    return links


def shared_references(cites: Lists, unresolved: Lists) -> dict[str, int]:
    """Count the references that each work shares with any other."""
    # The union of two counters has the larger of each two counts, as in `couplings`.
    shared = _shared_counts(cites) | _shared_counts(_cited_by_id(cites, unresolved))
    return {work: shared[work] for work in cites}


def works_by_member(lists: Lists) -> Lists:
    """Turn the lists round: for each author, cited work or the like, the works that list it."""
    works = defaultdict(list)
    for work, members in lists.items():
        for member in members:
            works[member].append(work)
    return works


def _cited_by_id(cites: Lists, unresolved: Lists) -> Lists:
    """List each work's references that are known by an id and not by a DOI, whether resolved or not."""
    return {
        work: [*(one for one in cited if one.startswith("https://openalex.org/")), *unresolved.get(work, ())]
        for work, cited in cites.items()
    }


def _shared_counts(lists: Lists) -> Counter[str]:
    """Count the members of each work's list that are in another work's list too."""
    listed = Counter(member for members in lists.values() for member in members)
    return Counter(
        {work: sum(listed[cited] > 1 for cited in references) for work, references in lists.items()}
    )
