"""The conditions that the selection parameter `also` can put on works, such as `also=lacks:orcid`.

Several values of any other parameter are alternatives. Every condition must hold, so that conditions can
narrow any selection.
"""

from typing import NamedTuple

from scholargraph.queries.header import SELECTION, Parameter

PARENT = "org:transitiveSubOrganizationOf"
"""The property that links an organisation to its parent."""
FUNDER_PARENT = f"({PARENT}|kg:listedUnder)"
"""The path from a funder to its parent, or from a programme to the funder that it is listed under."""
_IN_FORCE = (
    "FILTER NOT EXISTS { ?work kg:embargo ?embargo . ?embargo kg:embargoedLicense ?licence ; "
    "kg:licenseStartDate ?start FILTER(STR(?start) > STR(NOW())) }"
)
# A closed article in a hybrid journal has the journal's list price too, which does not apply to it.
_LIST_PRICE = (
    '?work kg:oaStatus ?status ; kg:apcListUsd ?price FILTER(?status IN ("gold", "hybrid", "diamond"))'
)
_OUTSIDE = f"FILTER NOT EXISTS {{ ?unit {PARENT}* ?ours . VALUES ?ours {{ $others }} }}"


class Field(NamedTuple):
    """Something that a work has or lacks: its name in words, and the pattern that finds it."""

    words: str
    pattern: str


# missing.rq and completeness.rq spell out the patterns from title to subjects, because a query's file is
# whole SPARQL that users read and copy. A test holds them to this table.
FIELDS = {
    "title": Field("a title", "?work dcterms:title ?value"),
    "date": Field("a date", "?work kg:year ?value"),
    "doi": Field("a DOI", "?work bibo:doi ?value"),
    "venue": Field("a venue", "?work frbr:partOf ?value"),
    "abstract": Field("an abstract", "?work dcterms:abstract ?value"),
    "authors": Field("authors", "?work kg:authorship ?value"),
    "orcid": Field(
        "an author with an ORCID iD",
        '?work dcterms:creator ?value FILTER(STRSTARTS(STR(?value), "https://orcid.org/"))',
    ),
    "institution": Field("an institution", "?work kg:institution ?value"),
    "ror": Field(
        "an institution with a ROR id",
        '?work kg:institution ?value FILTER(STRSTARTS(STR(?value), "https://ror.org/"))',
    ),
    "funder": Field("a funder", "?work frapo:hasFundingAgency ?value"),
    "licence": Field("a licence", "?work dcterms:license ?value"),
    "access": Field("a known access route", "?work kg:oaStatus ?value"),
    "references": Field("references with identifiers", "?work cito:cites ?value"),
    "subjects": Field("subjects", "?work fabio:hasSubjectTerm ?value"),
    "publisher": Field("a publisher", "?work dcterms:publisher ?value"),
    "citations": Field("a citation count", "?work kg:citedByCount ?value"),
    "fwci": Field("an FWCI", "?work kg:fwci ?value"),
    "percentile": Field("a citation percentile", "?work kg:citationPercentile ?value"),
    "top-tenth": Field(
        "a place in the top tenth", "?work kg:citationPercentile ?value FILTER(?value >= 0.9)"
    ),
    "output": Field("the standing of a research output", "?work a kg:ResearchOutput"),
    "retraction": Field("a retraction", "?work kg:retracted true"),
    "cut-authors": Field("an author list that was cut short", "?work kg:authorsIncomplete ?value"),
    "co-funders": Field(
        "several funders", "?work frapo:hasFundingAgency ?one, ?other FILTER(?one != ?other)"
    ),
    "cc-licence": Field(
        "a Creative Commons licence in force",
        f'?work dcterms:license ?licence FILTER(CONTAINS(STR(?licence), "creativecommons.org/")) {_IN_FORCE}',
    ),
    "corresponding": Field("a corresponding author", "?work kg:authorship/kg:corresponding true"),
    "list-price": Field("a list price that applies", _LIST_PRICE),
    "payment": Field("a known payment", "?work kg:apcPaidUsd ?value"),
    "charge": Field(
        "a charge above zero",
        f"{{ {_LIST_PRICE} }} UNION {{ ?work kg:apcPaidUsd ?price }} FILTER(?price > 0)",
    ),
}


class Condition(NamedTuple):
    """One kind of condition, which is named before the colon in a value of `also`."""

    heading: str
    """The words that introduce its value on a page or in a report."""
    takes: Parameter
    """The parameter by whose rules its value is checked."""
    pattern: str = ""
    """Its SPARQL, with $value for its value.

    This is empty for `has` and `lacks`, and for a condition that means what the parameter of its name does.
    """
    others: str = ""
    """The word that introduces further institutions, if any may follow the value. They fill $others."""


def _of_type(type: str) -> Parameter:
    return Parameter("also", type)


_FIELD = Parameter("also", "choice", choices=tuple(FIELDS))
_INSTITUTION, _FUNDER = SELECTION["institution"], SELECTION["funder"]
CONDITIONS = {
    **{
        name: Condition(name.capitalize(), one)
        for name, one in SELECTION.items()
        if one.is_repeatable and name not in ("also", "partner")
    },
    "has": Condition("With", _FIELD),
    "lacks": Condition("Without", _FIELD),
    # These match only the very thing that a work names, whereas the parameters include all that is below it.
    "affiliation": Condition("Naming the institution itself", _INSTITUTION, "?work kg:institution $value ."),
    "acknowledges": Condition("Naming the funder itself", _FUNDER, "?work frapo:hasFundingAgency $value ."),
    "names": Condition(
        "Naming as institution or funder",
        _INSTITUTION,
        "?work kg:institution|frapo:hasFundingAgency $value .",
    ),
    "backed-by": Condition(
        "Funded or published by", _FUNDER, "?work frapo:hasFundingAgency|dcterms:publisher $value ."
    ),
    "container": Condition("Published in", _of_type("thing"), "?work frbr:partOf $value ."),
    "subject": Condition("Tagged with", SELECTION["topic"], "?work fabio:hasSubjectTerm $value ."),
    "primary-topic": Condition(
        "Primary topic", SELECTION["topic"], "?work fabio:hasPrimarySubjectTerm $value ."
    ),
    "scheme": Condition(
        "With a subject from", _of_type("iri"), "?work fabio:hasSubjectTerm/skos:inScheme $value ."
    ),
    "class": Condition("Of the class", _of_type("iri"), "?work a $value ."),
    "route": Condition("Route", _of_type("text"), "?work kg:oaStatus $value ."),
    "grant": Condition("Grant", _of_type("thing"), "?work frapo:isFundedBy $value ."),
    "licence": Condition("Licence", _of_type("iri"), "?work dcterms:license $value ."),
    "embargoed": Condition(
        "Under embargo for",
        _of_type("iri"),
        "FILTER EXISTS { ?work kg:embargo ?embargo . ?embargo kg:embargoedLicense $value ; "
        "kg:licenseStartDate ?start FILTER(STR(?start) > STR(NOW())) }",
    ),
    "work": Condition("The work", _of_type("work"), "VALUES ?work { $value }"),
    "cites": Condition("Citing", _of_type("work"), "?work cito:cites $value ."),
    "refers-to": Condition(
        "Referring to", _of_type("work"), "?work cito:cites|kg:unresolvedReference $value ."
    ),
    "conflict": Condition("The sources disagree on", _of_type("text"), "?work kg:conflict/kg:field $value ."),
    "counted-by": Condition(
        "With a citation count from",
        _of_type("text"),
        "FILTER EXISTS { { ?work ?property ?count . VALUES (?property ?counter) { "
        '(kg:openalexCitedByCount "OpenAlex") (kg:crossrefCitedByCount "Crossref") '
        '(kg:localCitationCount "This graph") } } UNION { ?work kg:sourceCitedByCount/kg:statedBy ?counter } '
        "FILTER(?counter = $value) }",
    ),
    "most-authors": Condition(
        "Authors, at most",
        _of_type("integer"),
        "{ SELECT ?work { $people ?work dcterms:creator ?any } GROUP BY ?work HAVING(COUNT(*) <= $value) }",
    ),
    "author-at": Condition(
        "With an author at", _INSTITUTION, f"?work kg:authorship/pro:relatesToOrganization/{PARENT}* $value ."
    ),
    "corresponding-at": Condition(
        "With a corresponding author at",
        _INSTITUTION,
        "FILTER EXISTS { ?work kg:authorship ?place . ?place kg:corresponding true ; "
        f"pro:relatesToOrganization/{PARENT}* ?ours . VALUES ?ours {{ $value $others }} }}",
        others="or",
    ),
    "partner-institution": Condition(
        "With",
        _INSTITUTION,
        f"FILTER EXISTS {{ ?work kg:institution ?unit . ?unit {PARENT}* $value {_OUTSIDE} }}",
        others="outside",
    ),
    "partner-country": Condition(
        "With an institution in",
        SELECTION["country"],
        f"FILTER EXISTS {{ ?work kg:institution ?unit . ?unit frapo:hasCountryCode $value {_OUTSIDE} }}",
        others="outside",
    ),
}
