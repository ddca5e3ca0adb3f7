"""The works that a query covers, as a sub-select that gives each of them once."""

from collections.abc import Mapping

_PARENT = "org:transitiveSubOrganizationOf"
_PATHS = {
    "person": "dcterms:creator",
    "venue": "frbr:partOf/frbr:partOf?",
    "institution": f"kg:institution/{_PARENT}*",
    "funder": f"frapo:hasFundingAgency/({_PARENT}|kg:listedUnder)*",
    "topic": "fabio:hasSubjectTerm/skos:broader*",
}


def selection_lines(terms: Mapping[str, str]) -> list[str]:
    """Write the lines of a sub-select that binds ?work to the works that these criteria choose.

    There are none if nothing was chosen, so that the query runs as it is written.
    """
    lines = [f"?work {path} {terms[name]} ." for name, path in _PATHS.items() if name in terms]
    years = [f"?year {sign} {terms[name]}" for name, sign in (("from", ">="), ("to", "<=")) if name in terms]
    if years:
        lines.append(f"?work kg:year ?year FILTER({' && '.join(years)})")
    if "search" in terms:
        lines.append(f"FILTER(kg:matches(?work, {terms['search']}))")
    includes_all = terms.get("include") == '"all"'
    if not lines and not includes_all:
        return []
    lines.append("?work a kg:Publication ." if includes_all else "?work a kg:ResearchOutput .")
    return ["{ SELECT DISTINCT ?work {", *(f"    {line}" for line in lines), "} }"]
