"""Reading a raw filter: whose syntax it is in, and what it costs."""

from typing import NamedTuple

# Crossref's filters on works. OpenAlex also takes its own names with hyphens, so a hyphen proves nothing.
_CROSSREF_DATES = (
    "index deposit update created pub online-pub print-pub posted accepted approved awarded issued "
    "event-start event-end"
)
_CROSSREF_HAS = (
    "funder funder-doi funder-ror-id license full-text archive authenticated-orcid assertion affiliation "
    "affiliation-ror-id ror-id alias prime-doi award clinical-trial-number content-domain "
    "domain-restriction event relation update update-policy"
)
_CROSSREF_OTHERS = (
    "member prefix funder orcid issn isbn ror-id updates update-type is-update archive assertion "
    "assertion-group directory container-title category-name type-name group-title alternative-id "
    "article-number content-domain clinical-trial-number funder-doi-asserted-by gte-award-amount "
    "lte-award-amount reference-visibility"
)
_ONLY_CROSSREF = frozenset(
    [f"{end}-{name}-date" for end in ("from", "until") for name in _CROSSREF_DATES.split()]
    + [f"has-{name}" for name in _CROSSREF_HAS.split()]
    + _CROSSREF_OTHERS.split()
) - {"from-created-date"}
_CROSSREF_GROUPS = ("award.", "license.", "relation.", "full-text.")
# Crossref's spelling of a name that OpenAlex has too. It goes to Crossref unless another name says otherwise.
_LEANS_CROSSREF = frozenset(("has-abstract", "has-orcid", "has-references", "from-created-date"))
_IN_EITHER_SYNTAX = frozenset(("type", "doi"))
_ONLY_CROSSREF_TYPES = frozenset(
    "journal-article journal-issue journal-volume journal proceedings-article proceedings proceedings-series "
    "posted-content monograph edited-book reference-book book-part book-section book-series book-set "
    "book-track component database report-component report-series standard-series".split()
)


class Term(NamedTuple):
    """One `name:value` part of a filter."""

    name: str
    value: str

    @property
    def is_only_crossref(self) -> bool:
        if self.name == "type":
            return not _ONLY_CROSSREF_TYPES.isdisjoint(self.value.lower().split("|"))
        return self.name in _ONLY_CROSSREF or self.name.startswith(_CROSSREF_GROUPS)


def terms(filter: str) -> list[Term]:
    """Split a filter into its terms. A part with no colon is ignored."""
    parts = (part.partition(":") for part in filter.split(","))
    return [Term(name.strip(), value.strip()) for name, colon, value in parts if colon]


def service_of(filter: str) -> str:
    """Name the service whose syntax a filter is in. One that fits either syntax goes to OpenAlex."""
    found = terms(filter)
    names = {term.name for term in found} - _IN_EITHER_SYNTAX
    if any(term.is_only_crossref for term in found):
        return "crossref"
    if names and names <= _LEANS_CROSSREF:
        return "crossref"
    return "openalex"


def is_search(filter: str) -> bool:
    """Say whether OpenAlex charges for this filter as for a search, as it does for `title.search:`."""
    return any("search" in term.name.split(".") for term in terms(filter))
