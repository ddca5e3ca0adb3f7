"""The works that a query covers, as a pattern that Oxigraph starts from.

Its planner has no statistics, and among patterns that look alike it starts with the first. So the most
selective criterion is the sub-select's only pattern, and the others are filters. A path in `( )?` stays in
one piece, is followed from its bound end, and by the standard gives each work once.
"""

from collections.abc import Mapping

_PARENT = "org:transitiveSubOrganizationOf"
# The most selective first, as a rule.
_PATTERNS = {
    "person": "?work dcterms:creator {person}",
    "venue": "?work (frbr:partOf/frbr:partOf?)? {venue} FILTER(?work != {venue})",
    "institution": f"?work (kg:institution/{_PARENT}*)? {{institution}}",
    "funder": f"?work (frapo:hasFundingAgency/({_PARENT}|kg:listedUnder)*)? {{funder}}",
    "topic": "?work (fabio:hasSubjectTerm/skos:broader*)? {topic}",
}


def selection_lines(terms: Mapping[str, str]) -> list[str]:
    """The lines of a sub-select that binds ?work to the works that these criteria choose.

    There are none if nothing was chosen, so that the query runs as it is written.
    """
    patterns = [pattern.format_map(terms) for name, pattern in _PATTERNS.items() if name in terms]
    years = [f"?year {sign} {terms[name]}" for name, sign in (("from", ">="), ("to", "<=")) if name in terms]
    if years:
        patterns.append(f"?work kg:year ?year FILTER({' && '.join(years)})")
    includes_all = terms.get("include") == '"all"'
    if not patterns and not includes_all and "search" not in terms:
        return []
    patterns.append("?work a kg:Publication" if includes_all else "?work a kg:ResearchOutput")
    first, *others = patterns
    lines = [first + " .", *(f"FILTER EXISTS {{ {pattern} }}" for pattern in others)]
    if "search" in terms:
        lines.append(f"FILTER(kg:matches(?work, {terms['search']}))")
    return ["{ SELECT DISTINCT ?work {", *(f"    {line}" for line in lines), "} }"]
