"""Finding the fields of a work on which its sources disagree."""

from typing import NamedTuple

from scholargraph.cleaning.text import fold
from scholargraph.loaders import registry
from scholargraph.model import descriptions
from scholargraph.model.descriptions import Work
from scholargraph.model.findings import Finding
from scholargraph.resolve.current_values import retraction_evidence


class _ConflictTuple(NamedTuple):
    """The three items that a `Conflict` has as a tuple, which callers may unpack."""

    field: str
    crossref: str | None
    openalex: str | None


class Conflict(_ConflictTuple):
    """A field on which a work's sources disagree. It unpacks as `field`, `crossref` and `openalex`."""

    field: str
    crossref: str | None
    """What Crossref says, or None if it says nothing."""
    openalex: str | None
    """What OpenAlex says, or None if it says nothing."""
    values: dict[str, str]
    """What each source says, by its name."""


def find_conflicts(ranked: list[Work]) -> list[Conflict]:
    """Compare each source's best record of a work with the others'."""
    best = {work.source: work for work in reversed(ranked) if work.level <= descriptions.PARTIAL}
    best = {name: work for name, work in best.items() if not registry.is_copy(name)}
    works = [best[source] for source in sorted(best, key=registry.rank_of)]
    found = []
    verdicts = _retraction_verdicts(ranked)
    if len(set(verdicts.values())) > 1:
        found.append(_conflict("retracted", verdicts))
    if len(works) < 2:
        return found
    years = {work.source: work.issued[:4] for work in works if work.issued}
    if len(set(years.values())) > 1:
        found.append(_conflict("year", years))
    titles = {work.source: work.title for work in works if work.title}
    if _titles_differ(list(titles.values())):
        found.append(_conflict("title", titles))
    with_authors = [work for work in works if work.authors]
    if _author_counts_differ(with_authors):
        found.append(_conflict("authorCount", {work.source: str(len(work.authors)) for work in with_authors}))
    return found


def shared_identifiers(own: list[Work]) -> list[Finding]:
    """Note each entry that shares an identifier with another of a different title.

    A mistyped DOI does that, and would otherwise merge two works silently.
    """
    first: dict[str, Work] = {}
    findings = []
    for work in own:
        if work.title and registry.standing_of(work.source):
            best = first.setdefault(work.source, work).title or ""
            if not (_is_same_title(best, work.title) or _is_same_title(work.title, best)):
                reason = f"has the same identifier as {best!r:.80}, so they are one work. Check both entries"
                findings.append(Finding("noted", "title", work.title, reason, work.record))
    return findings


def _conflict(field: str, values: dict[str, str]) -> Conflict:
    conflict = Conflict(field, values.get("crossref"), values.get("openalex"))
    conflict.values = values
    return conflict


def _retraction_verdicts(ranked: list[Work]) -> dict[str, str]:
    """Say for each source whether it has the work as retracted. A notice speaks for its source too."""
    evidence = retraction_evidence(ranked)
    retracting = {work.source for work in evidence if work.retracted}
    sources = sorted({work.source for work in evidence}, key=registry.rank_of)
    return {source: "true" if source in retracting else "false" for source in sources}


def _titles_differ(best_first: list[str]) -> bool:
    return not all(_is_same_title(best_first[0], other) for other in best_first[1:])


def _is_same_title(best: str, other: str) -> bool:
    """Compare two titles. Sources such as OpenAlex leave subtitles out, which is no disagreement."""
    if best == other:
        return True
    wanted = fold(other).replace(" ", "")
    parts = best.split(": ")
    return any(fold(" ".join(parts[:end])).replace(" ", "") == wanted for end in range(len(parts), 0, -1))


def _author_counts_differ(works: list[Work]) -> bool:
    """Say whether any list is shorter than the longest, without having been cut."""
    most = max((len(work.authors) for work in works), default=0)
    return any(len(work.authors) < most and not work.authors_cut for work in works)
