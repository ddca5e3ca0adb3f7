"""Matching a funder's name to the one funder that has it."""

from collections import Counter, defaultdict

from scholargraph.cleaning.text import fold
from scholargraph.linking.directory import Directory
from scholargraph.linking.words import COMMON, words_of
from scholargraph.model.matches import Match, MatchResult

# Publishers have picked Sri Lanka's National Science Foundation for the American one often enough that the
# name would otherwise count as shared. A funder is a name's usual meaning if it has this many works under
# that name, and this share of them.
_USUAL_WORKS = 10
_USUAL_SHARE = 0.9


def usual_share(works: int, total: int) -> float | None:
    """Return a funder's share of the `total` works under a name, or None if it is not the usual meaning."""
    share = works / (1 + total)
    return share if works >= _USUAL_WORKS and share >= _USUAL_SHARE else None


def is_generic(words: tuple[str, ...]) -> bool:
    """Say whether a name is a few general words that many funders could have, as "Ministry of Health" is."""
    return COMMON.issuperset(words) and len(words) < 4


def may_be_acronym(words: tuple[str, ...]) -> bool:
    """Say whether a name is one short word."""
    return len(words) == 1 and len(words[0]) < 6


class FunderMatcher:
    """Matches funders' names, by the registered names and by those that works acknowledge them under."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._acknowledged: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._registered: defaultdict[tuple[str, ...], dict[str, bool]] = defaultdict(dict)
        for organisation in directory.values():
            if key := directory.current(organisation.key):
                for name, count in organisation.acknowledged_as:
                    self._acknowledged[words_of(name)][key] += count
                for name in organisation.names:
                    holders = self._registered[words_of(fold(name))]
                    holders[key] = holders.get(key, False) or organisation.is_funder

    def match(self, name: str) -> MatchResult:
        """Find the funder that has this name, or else up to four doubtful matches.

        It goes by the folded name alone, as the funder's own node does.
        """
        words = words_of(fold(name))
        uses = self._acknowledged.get(words, Counter())
        holders = self._registered.get(words, {})
        funders = {*uses, *(key for key, is_funder in holders.items() if is_funder)} or set(holders)
        # A funder that only OpenAlex knows is often a second record of one that has a Funder ID.
        if any(uses[key] and not key.startswith("openalex:") for key in funders):
            funders = {key for key in funders if not key.startswith("openalex:")}
        ranked = sorted(funders, key=lambda key: (-uses[key], key))
        if not words or not ranked:
            return MatchResult()
        first = ranked[0]
        method = "name as acknowledged" if uses else "name"
        is_vague = not uses and (may_be_acronym(words) or is_generic(words))
        if len(ranked) == 1 and not is_vague:
            return MatchResult((Match(first, method, 0.98 if uses else 0.9),))
        if share := usual_share(uses[first], sum(uses[key] for key in ranked)):
            return MatchResult((Match(first, "usual meaning", round(share - 0.05, 2)),))
        return MatchResult(doubtful=tuple(Match(key, method, 0.5) for key in ranked[:4]))
