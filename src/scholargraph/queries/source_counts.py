"""Telling when works that were selected by one source may show another source's citation counts."""

from collections.abc import Collection, Mapping

_ANOTHER_SOURCE = (
    "`source` only selects the works, and their citations may be another source's count. "
    "`export -o works.csv` has a column for each source's count."
)


def source_count_notes(
    params: Mapping[str, object], columns: Collection[str], loaded_sources: Collection[str]
) -> tuple[str, ...]:
    """Return a note if an answer has the citations of one source's works, and the store has other sources."""
    may_mislead = params.get("source") and "citations" in columns and len(loaded_sources) > 1
    return (_ANOTHER_SOURCE,) if may_mislead else ()
