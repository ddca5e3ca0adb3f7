"""DataCite's records."""

import json
from itertools import permutations

import pytest

from support import DOI, ORCIDS, ROR, crossref, datacite, json_lines, openalex

OUTPUTS = "?x a kg:ResearchOutput"


def test_a_record_gives_its_people_funding_rights_and_links(graph):
    creators = [
        {
            "name": "Moe, Ann",
            "nameIdentifiers": [{"nameIdentifier": ORCIDS[0][-19:], "nameIdentifierScheme": "ORCID"}],
            "affiliation": [{"name": "Fenland, ann@fen.example", "affiliationIdentifier": ROR + "02mhbdp94"}],
        },
        {"givenName": "Bo", "familyName": "Quenby", "nameType": "Organizational", "affiliation": "Fjell"},
        {"name": "Bogland Research Council", "nameType": "Personal"},
    ]
    funding = [
        {"funderName": "Peat Fund", "funderIdentifier": "https://doi.org/10.13039/1", "awardNumber": "P-101"},
        {"funderName": "A Friend"},
    ]
    record = datacite(
        "a",
        related=[("References", "b"), ("IsCitedBy", "c"), ("IsSupplementTo", "d"), ("HasPart", "e")],
        creators=creators,
        contributors=[{"name": "Li, Wei", "contributorType": "DataCurator"}],
        titles=[{"title": "Tørv", "titleType": "TranslatedTitle"}, {"title": "Peat cores"}],
        dates=[
            {"date": "2019", "dateType": "Collected"},
            {"date": "2021-03-04/2021-05-01", "dateType": "Issued"},
        ],
        fundingReferences=funding,
        rightsList=[
            {"rightsUri": "https://creativecommons.org/licenses/by/4.0/legalcode"},
            {"rightsUri": "info:eu-repo/semantics/openAccess"},
        ],
        publisher={"name": "Fen Archive"},
    )
    assert graph.add(record).ok
    assert graph.authors() == ["Ann Moe", "Bo Quenby", "Bogland Research Council"]
    expected = f"""<{DOI}a> a fabio:DataFile ; kg:source "datacite" ; dcterms:title "Peat cores" ;
        dcterms:alternative "Tørv" ; dcterms:issued "2021-03-04"^^xsd:date ; dcterms:creator <{ORCIDS[0]}> ;
        dcterms:creator [ a foaf:Agent ] ; kg:institution <{ROR}02mhbdp94> ;
        frbr:partOf/rdfs:label "Fen Archive" ;
        dcterms:contributor/foaf:name "Wei Li" ; frbr:supplementOf <{DOI}d> ; ^kg:componentOf <{DOI}e> ;
        frapo:isFundedBy [ frapo:hasGrantNumber "P-101" ; frapo:isAwardedBy <https://doi.org/10.13039/1> ]"""
    assert graph.count(expected) == 1
    assert graph.values("?w dcterms:license ?x") == ["https://creativecommons.org/licenses/by/4.0/"]
    assert graph.values("?a kg:affiliationText ?x") == ["Fenland", "Fjell"]
    assert graph.rows("SELECT ?a ?b { ?a cito:cites ?b }") == [(DOI + "a", DOI + "b")]
    assert graph.values("?w frapo:hasFundingAgency/rdfs:label ?x") == ["A Friend", "Peat Fund"]


@pytest.mark.parametrize(
    "layout",
    [
        lambda one: json.dumps({"data": one}, indent=2),
        lambda one: json.dumps({"data": [one], "meta": {"total": 1}, "links": {}}),
        lambda one: json_lines([one["attributes"]]),
    ],
)
def test_each_layout_gives_the_same_graph(graph, layout):
    graph.add(datacite("a"))
    before = graph.lines()
    graph.remove("10.5555/a")
    assert graph.load(graph.file(layout(datacite("a")))).ok
    assert graph.lines() == before


def test_versions_count_once_as_they_come_and_go(graph):
    versions = [
        datacite(f"v{n}", related=[("IsVersionOf", "all")], publicationYear=2023 - n) for n in (1, 2, 3)
    ]
    for record, counted in zip([*versions, datacite("all")], ["v1", "v2", "v3", "all"], strict=True):
        graph.add(record)
        assert graph.values(OUTPUTS) == [DOI + counted]
    assert graph.count("?w a kg:Publication") == 4
    graph.remove("10.5555/all", "10.5555/v3")
    assert graph.values(OUTPUTS) == [DOI + "v2"]
    graph.assert_equals_rebuild()


FAMILIES = {
    "a chain": ([datacite("a"), datacite("b", related=[("IsNewVersionOf", "a")])], DOI + "a"),
    "said by the whole": ([datacite("b", related=[("HasVersion", "a")]), openalex(1, "a")], DOI + "b"),
    "a whole from elsewhere": ([datacite("b", related=[("IsVersionOf", "a")]), openalex(1, "a")], DOI + "a"),
    "each of the other": (
        [datacite("a", related=[("IsVersionOf", "b")]), datacite("b", related=[("IsVersionOf", "a")])],
        DOI + "a",
    ),
    "each identical to the other": (
        [
            datacite("a", related=[("IsIdenticalTo", "10.1/b")]),
            datacite("10.1/b", related=[("IsIdenticalTo", "a")]),
        ],
        "https://doi.org/10.1/b",
    ),
    "a repository's copy": ([datacite("10.1/b", related=[("IsIdenticalTo", "a")]), crossref("a")], DOI + "a"),
    "figshare": (
        [datacite("10.6084/m9.figshare.1.v1"), datacite("10.6084/m9.figshare.1.v2")],
        "https://doi.org/10.6084/m9.figshare.1.v1",
    ),
    "arXiv": (
        [
            datacite(
                "10.48550/arxiv.1", related=[("IsVersionOf", "a")], types={"resourceTypeGeneral": "Text"}
            ),
            crossref("a"),
        ],
        DOI + "a",
    ),
}


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_is_one_output_in_any_order(graph, name):
    records, counted = FAMILIES[name]
    for first, second in permutations(records):
        graph.add(first)
        assert graph.count(OUTPUTS) == 1
        graph.add(second)
        assert graph.values(OUTPUTS) == [counted]
        assert graph.count("?a a fabio:Preprint ; kg:preprintOf ?b") == (name == "arXiv")
        graph.remove(*graph.values("?x a kg:Publication"))


def test_a_file_of_a_dataset_is_no_output(graph):
    graph.add(
        datacite("set"), *(datacite(name, related=[("IsPartOf", "set")]) for name in ("set/f1", "other"))
    )
    assert graph.values(OUTPUTS) == [DOI + "other", DOI + "set"]


def test_a_copy_of_crossrefs_record_is_not_datacites_word(graph):
    graph.add(datacite("a", source="levriero", titles=[{"title": "Thin"}], publicationYear=1999))
    assert graph.values("?w kg:source ?x") == ["datacite-copy"]
    graph.add(openalex(1, "a"))
    assert graph.rows("SELECT ?t ?y { ?w dcterms:title ?t ; kg:year ?y }") == [("Study a", 2021)]
    assert graph.count("?w kg:conflict ?c") == 0


def test_its_own_record_outranks_openalexs_and_a_disagreement_is_a_conflict(graph):
    graph.add(datacite("a", publicationYear="2020"), openalex(1, "a"))
    assert graph.values("?w kg:year ?x") == [2020]
    assert graph.values("?c kg:field 'year' ; kg:sourceValue/kg:statedBy ?x") == ["datacite", "openalex"]
