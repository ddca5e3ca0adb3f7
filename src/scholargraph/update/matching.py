"""Matching text in the index: which texts need another look, and which works must then be merged again."""

from collections.abc import Iterable
from functools import cached_property

from scholargraph.archive.records import Archive
from scholargraph.index.candidates import FormerCandidates
from scholargraph.index.index import Index
from scholargraph.index.texts import Text, TextSet
from scholargraph.linking.affected_texts import affiliations_near, changed_for_affiliations, references_near
from scholargraph.linking.affiliations import AffiliationMatcher
from scholargraph.linking.candidates import Organisation, Publication
from scholargraph.linking.directory import Directory
from scholargraph.linking.funders import FunderMatcher
from scholargraph.linking.references import ReferenceMatcher, blocks_of_reference
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.model.keys import OF_WORKS
from scholargraph.model.matches import AFFILIATION, CORRECTION, FUNDER, REFERENCE, Match, MatchResult
from scholargraph.progress import Progress
from scholargraph.update.identity import Affected
from scholargraph.update.merge import MergeResults

# With more changed candidates than this, it is quicker to match every text again than to find those affected.
_MANY = 5000
# Looking up one reference's blocks takes about as long as reading this many works.
_WORKS_FOR_A_REFERENCE = 20
_KEYS_OF_CANDIDATES = (*OF_WORKS, "ror:", "openalex:I", "openalex:F")


def corrected_texts(archive: Archive) -> dict[str, str | None]:
    """Return what the corrections say that each text means, by the text's key. None means nothing."""
    rows = (corrections.decode_correction(one.body) for one in archive.of_source(corrections.SOURCE))
    said = sorted(
        (row.key, str(row.meaning or "")) for row in rows if row.action in (AFFILIATION, FUNDER, REFERENCE)
    )
    return {key: meaning or None for key, meaning in said}


def switch_linking(index: Index, affected: Affected, *, on: bool) -> None:
    """Turn linking on or off in the index, and add to `affected` whatever that changes."""
    if on and not index.texts.is_linking():
        index.texts.begin_linking()
        index.entities.add_all(_KEYS_OF_CANDIDATES, affected.keys)
    elif not on and index.texts.is_linking():
        index.claims.add_awards_of(index.texts.end_linking(affected.keys), affected.awards)
        index.candidates.clear()


def match_texts(
    index: Index, merged: MergeResults, corrected: dict[str, str | None], progress: Progress
) -> Affected:
    """Bring each text's matches up to date, and return the works and awards whose matches have changed."""
    affected, matchers = Affected(index.key_list(), index.key_set()), _Matchers(index)
    index.claims.add_awards_of(index.texts.forget_unused(merged.text_uses), affected.awards)

    meanings = {key: value and index.aliases.canonical(value) for key, value in corrected.items()}
    before = index.texts.exchange_corrections(meanings)
    stale = index.texts.empty_set()
    stale.add_with_keys([key for key in before | meanings if before.get(key, "") != meanings.get(key, "")])
    if index.texts.any_has_been_matched():
        _add_near_changed_organisations(index, merged.candidates, matchers, stale)
        _add_near_changed_works(index, merged.candidates, stale)
    index.texts.index_new_words()
    stale.add_unmatched()

    counts, done = stale.count_by_kind(), 0
    if counts[REFERENCE] * _WORKS_FOR_A_REFERENCE < index.candidates.roughly_count_works():
        matchers.limit_works_to(
            text.text for texts in stale.batches() for text in texts if text.kind == REFERENCE
        )
    for texts in stale.batches():
        progress("Matching text", done, counts.total())
        done += len(texts)
        results = [(text, _result(text, meanings, matchers)) for text in texts]
        index.texts.set_results([(text.id, result) for text, result in results if result != text.result])
        moved = [text for text, result in results if result.matches != (text.result or MatchResult()).matches]
        index.texts.add_users_of([text.id for text in moved], affected.keys)
        # A grant's key follows its funder's match.
        index.claims.add_awards_of((text.key for text in moved if text.kind == FUNDER), affected.awards)
    # A work that has only now come to use a text was merged without its matches.
    index.texts.add_new_users_of_matched(merged.text_uses, affected.keys)
    return affected


class _Matchers:
    """The three matchers. Each is made when it is first needed, since that reads its candidates."""

    def __init__(self, index: Index) -> None:
        self._candidates = index.candidates
        self._blocks: Iterable[str] | None = None

    def limit_works_to(self, references: Iterable[str]) -> None:
        """Read only the works that these references could cite. No other may then be matched."""
        self._blocks = (block for text in references for block in blocks_of_reference(text))

    @cached_property
    def directory(self) -> Directory:
        return Directory(self._candidates.every(Organisation))

    @cached_property
    def affiliations(self) -> AffiliationMatcher:
        return AffiliationMatcher(self.directory)

    @cached_property
    def funders(self) -> FunderMatcher:
        return FunderMatcher(self.directory)

    @cached_property
    def references(self) -> ReferenceMatcher:
        if self._blocks is None:
            return ReferenceMatcher(self._candidates.every(Publication))
        return ReferenceMatcher(self._candidates.works_in(self._blocks))


def _result(text: Text, meanings: dict[str, str | None], matchers: _Matchers) -> MatchResult:
    if text.key in meanings:
        # A corrected affiliation or funder has a claim, which does the work of a match.
        meant = meanings[text.key]
        return (
            MatchResult((Match(meant, CORRECTION, 1),)) if meant and text.kind == REFERENCE else MatchResult()
        )
    if text.kind == REFERENCE:
        return matchers.references.match(text.text)
    return (matchers.affiliations if text.kind == AFFILIATION else matchers.funders).match(text.text)


def _add_near_changed_organisations(
    index: Index, former: FormerCandidates, matchers: _Matchers, stale: TextSet
) -> None:
    pairs = index.candidates.changed(Organisation, former, _MANY + 1)
    if pairs:
        stale.add_kind(FUNDER)
    if len(pairs) > _MANY:
        stale.add_kind(AFFILIATION)
    elif changed := [one for pair in pairs if changed_for_affiliations(*pair) for one in pair if one]:
        stale.add_found_by(affiliations_near(changed, matchers.directory), AFFILIATION)


def _add_near_changed_works(index: Index, former: FormerCandidates, stale: TextSet) -> None:
    pairs = index.candidates.changed(Publication, former, _MANY + 1)
    if len(pairs) > _MANY:
        stale.add_kind(REFERENCE)
    else:
        stale.add_found_by(references_near(work for pair in pairs for work in pair if work), REFERENCE)
