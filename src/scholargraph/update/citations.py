"""Patching each local citation count that has changed. Merging every cited work again would cost far more."""

from scholargraph.index.citations import CitationChanges
from scholargraph.index.index import Index
from scholargraph.rdf.iris import term_of
from scholargraph.rdf.works import citation_count_line
from scholargraph.update.own_rdf import SharedDraft


def patch_citation_counts(index: Index, draft: SharedDraft, changes: CitationChanges, base_iri: str) -> int:
    """Count the changes in, restate the counts that differ, and return by how many the triples have grown."""
    growth = 0
    for restated in index.citations.count_in(changes):
        old = [
            citation_count_line(term_of(one.key, base_iri), one.old)
            for one in restated
            if one.old is not None
        ]
        new = [
            citation_count_line(term_of(one.key, base_iri), one.new)
            for one in restated
            if one.new is not None
        ]
        draft.remove(old)
        draft.add("".join(new).encode(), len(new))
        growth += len(new) - len(old)
    return growth
