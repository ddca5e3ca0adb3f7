"""PubMed's XML, MEDLINE text and CSV."""

import re
from itertools import permutations

import pytest

from support import DOI, OA, ORCIDS, cites, crossref, openalex, pubmed_xml

PUBMED = "https://pubmed.ncbi.nlm.nih.gov/"
ARTICLE = f"""<Pagination><MedlinePgn>1204-22</MedlinePgn></Pagination>
<AuthorList><Author><LastName>Moe</LastName><ForeName>Ann B</ForeName>
<Identifier Source="ORCID">{ORCIDS[0]}</Identifier>
<AffiliationInfo><Affiliation>Fenland University. Electronic address: ann@fen.example.</Affiliation>
</AffiliationInfo></Author><Author><CollectiveName>Peat Study Group</CollectiveName></Author></AuthorList>
<Language>ger</Language><GrantList><Grant><GrantID>R01 AB/123</GrantID><Agency>NIAID NIH HHS</Agency></Grant>
</GrantList><PublicationTypeList><PublicationType UI="D016454">Review</PublicationType>
</PublicationTypeList>"""
MESH = """<MeshHeadingList><MeshHeading><DescriptorName UI="D012987">Soil</DescriptorName></MeshHeading>
</MeshHeadingList><InvestigatorList><Investigator><LastName>Li</LastName></Investigator></InvestigatorList>"""
MEDLINE = f"""
PMID- 7
DP  - 2021 Mar
TI  - [CO2 in
      peat].
PG  - 1204-22
FAU - Moe, Ann B
AU  - Moe AB
AUID- ORCID: {ORCIDS[0][-19:]}
AD  - Fenland University. Electronic address:
      ann@fen.example.
CN  - Peat Study Group
FIR - Li, Wei
IR  - Li W
AD  - Elsewhere.
LA  - ger
GR  - R01 AB/123/AI/NIAID NIH HHS/United States
PT  - Review
MH  - *Soil/chemistry
CIN - J Ex. 2021;4:9. doi: 10.5555/comment.
AID - 10.5555/a [doi]
"""


def load(graph, *records):
    doctype = '<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "pubmed.dtd">'
    return graph.load(graph.file(f"{doctype}\n<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>"))


def line_of(problem):
    return int(re.search(", line ([0-9]+): ", problem)[1])


def notice(kind, pmid):
    link = f'<CommentsCorrections RefType="{kind}"><PMID>{pmid}</PMID></CommentsCorrections>'
    return f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"


def test_the_xml_and_the_text_of_a_record_say_the_same(graph):
    expected = f"""<{DOI}a> a fabio:ReviewArticle ; bibo:pmid "7" ; owl:sameAs <{PUBMED}7> ;
        dcterms:title "CO2 in peat" ; dcterms:issued "2021-03"^^xsd:gYearMonth ; bibo:pageEnd "1222" ;
        dcterms:language <http://id.loc.gov/vocabulary/iso639-1/de> ; dcterms:creator <{ORCIDS[0]}> ;
        frapo:isFundedBy [ frapo:hasGrantNumber "R01 AB/123" ;
        frapo:isAwardedBy/rdfs:label "NIAID NIH HHS" ] ;
        fabio:hasSubjectTerm [ rdfs:label "Soil" ; skos:inScheme kg:MeSH ]"""
    xml = pubmed_xml(7, "a", article=ARTICLE, citation=MESH, title="[CO<sub>2</sub> in peat]")
    for texts in ([xml], [MEDLINE], [xml, MEDLINE]):
        assert graph.load(list(map(graph.file, texts))).ok
        assert graph.count(expected) == 1
        assert graph.authors() == ["Ann B Moe", "Peat Study Group"]
        assert graph.values("?a kg:affiliationText ?x") == ["Fenland University"]
        graph.remove("7")


def test_a_references_doi_is_never_an_articles_own(graph):
    load(graph, pubmed_xml(1, references=[(2, "b"), (3, "c"), (None, "d"), (4, None)]), pubmed_xml(2))
    assert graph.values("?x a kg:Publication") == [PUBMED + "1", PUBMED + "2"]
    assert graph.values("?w cito:cites ?x") == [DOI + "c", DOI + "d", PUBMED + "2", PUBMED + "4"]


def test_a_pmid_joins_openalex_and_a_doi_joins_crossref_in_any_order(graph):
    mesh = [{"descriptor_ui": "D000001", "descriptor_name": "Calcimycin"}]
    records = [
        crossref("a"),
        openalex(1, ids={"pmid": PUBMED + "7"}, mesh=mesh),
        {"pubmed_xml": pubmed_xml(7, "a", citation=MESH)},
    ]
    for order in permutations(records):
        for record in order:
            graph.add(record)
        assert graph.values("?x a kg:Publication") == [DOI + "a"]
        assert graph.values("?w kg:source ?x") == ["crossref", "openalex", "pubmed"]
        assert graph.values("?w fabio:hasSubjectTerm/rdfs:label ?x") == ["Calcimycin", "Soil"]
        graph.remove("10.5555/a")


def test_a_reference_by_pmid_does_not_repeat_one_by_doi(graph):
    graph.add(crossref("a", reference=cites("b", "c")))
    load(graph, pubmed_xml(1, "a", references=[(2, None), (3, "c")]))
    assert graph.values("?w cito:cites ?x") == [DOI + "b", DOI + "c"]
    assert graph.values("?w kg:unresolvedReference ?x") == [PUBMED + "2"]
    load(graph, pubmed_xml(2))  # which has no DOI, and so is a third
    assert graph.values("?w cito:cites ?x") == [DOI + "b", DOI + "c", PUBMED + "2"]
    graph.assert_equals_rebuild()


def test_ids_from_two_sources_leave_one_list(graph):
    graph.add(openalex(1, "a", referenced_works=[OA + "W2"]))
    load(graph, pubmed_xml(1, "a", references=[(2, None)]))
    assert graph.values("?w cito:cites ?x") == [OA + "W2"]


@pytest.mark.parametrize("told_by", ["paper", "notice"])
def test_retractions_and_errata(graph, told_by):
    kind = '<PublicationTypeList><PublicationType UI="{}">A new name</PublicationType></PublicationTypeList>'
    by_paper = told_by == "paper"
    load(
        graph,
        pubmed_xml(1, "a", citation=notice("RetractionIn", 2) * by_paper),
        pubmed_xml(2, article=kind.format("D016440"), citation=notice("RetractionOf", 1) * (not by_paper)),
        pubmed_xml(3, citation=notice("ErratumIn", 4) * by_paper),
        pubmed_xml(4, article=kind.format("D016425"), citation=notice("ErratumFor", 3) * (not by_paper)),
    )
    assert graph.values("?x kg:retracted true") == [DOI + "a"]
    assert graph.count(f"<{PUBMED}2> cito:retracts <{DOI}a> . <{PUBMED}4> cito:corrects <{PUBMED}3>") == 1
    assert graph.values("?x a kg:ResearchOutput") == [DOI + "a", PUBMED + "3"]


def test_a_later_record_replaces_and_a_deletion_removes_in_any_order(graph):
    deletion = '<DeleteCitation><PMID Version="1">2</PMID><PMID Version="2">1</PMID></DeleteCitation>'
    load(graph, pubmed_xml(1, year=2026, title="New"), pubmed_xml(2), deletion)
    load(graph, pubmed_xml(1, year=2020, title="Older and longer"), pubmed_xml(2))
    assert graph.values("?w dcterms:title ?x") == ["New"]


def test_a_bad_record_costs_only_itself_and_no_entity_is_expanded(graph):
    secret = graph.file("a secret")
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY a "many"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    records = [pubmed_xml(n, title=title) for n, title in enumerate(["&a;", "&b;", "<i>", "A &amp; B"], 1)]
    text = f"{doctype}\n<PubmedArticleSet>\n{''.join(records)}{pubmed_xml(5)[:90]}"
    report = graph.load(graph.file(text))
    lines = [3 + n * records[0].count("\n") for n in (0, 1, 2, 4)]
    assert sorted(line_of(one) for one in report.problems) == lines
    assert graph.values("?w dcterms:title ?x") == ["A & B"]


def test_records_are_found_across_the_ends_of_reads(graph):
    padding = f"<Abstract><AbstractText>{'peat ' * 20_000}</AbstractText></Abstract>"
    records = [pubmed_xml(n, article=padding) for n in range(1, 31)]
    report = load(graph, *records, pubmed_xml(31, title="<i>"))
    assert list(map(line_of, report.problems)) == [3 + "".join(records).count("\n")]
    assert graph.count("?w a kg:Publication") == 30


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<PubmedArticleSet></PubmedArticleSet>", "holds no articles"),
        ("<eSearchResult><IdList><Id>1</Id></IdList></eSearchResult>", "search"),
        ("<eFetchResult><ERROR>Empty id list</ERROR></eFetchResult>", "Empty id list"),
    ],
)
def test_other_responses_are_refused_by_name(graph, text, said):
    (problem,) = graph.load(graph.file(text)).problems
    assert "PubMed" in problem
    assert said in problem


def test_the_websites_table(graph):
    rows = (
        'PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI\n7,Peat,"Moe AB, van Li C '
        'Jr; Peat Unit.",'
    )
    graph.load(graph.file(rows + "J Ex. 2020 Feb;63(2):10-19. doi: 10.5555/a.,J Ex,2020,10.5555/a\n"))
    assert graph.authors() == ["AB Moe", "C van Li Jr", "Peat Unit"]
    assert graph.count(f"<{DOI}a> bibo:pmid '7' ; bibo:volume '63' ; bibo:pageEnd '19' ; kg:year 2020") == 1
