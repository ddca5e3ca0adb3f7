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
        is_short = len(words) == 1 and len(words[0]) < 6
        is_generic = COMMON.issuperset(words) and len(words) < 4
        is_vague = not uses and (is_short or is_generic)
        if len(ranked) == 1 and not is_vague:
            return MatchResult((Match(first, method, 0.98 if uses else 0.9),))
        share = uses[first] / (1 + sum(uses[key] for key in ranked))
        if uses[first] >= _USUAL_WORKS and share >= _USUAL_SHARE:
            return MatchResult((Match(first, "usual meaning", round(share - 0.05, 2)),))
        return MatchResult(doubtful=tuple(Match(key, method, 0.5) for key in ranked[:4]))
