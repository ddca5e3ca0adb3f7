"""Bibliographies, and the exports of Scopus and Web of Science."""

import json

import pytest

from support import (
    DOI,
    OA,
    ORCIDS,
    ROR,
    Server,
    authorship,
    cites,
    crossref,
    openalex,
    person,
    pubmed_xml,
    ror,
)

TITLE = "Carbon & methane in Tørv bogs"
# One article with no identifier, as each program saves it.
ONE_ENTRY = {
    "BibTeX": r"""% my library
@string{j = "Journal of " # {Peat}}
@article{moe, author = {Ann M{\"u}ller and van Li, Bo}, title = {{C}arbon \& methane in {T{\o}rv}
  bogs}, journal = j, year = 2021, month = mar, volume = 4, pages = {10--19}, file = {/home/ann/a.pdf}}""",
    "BibLaTeX": f"""@Article{{author = {{Müller, Ann and van Li, Bo}}, title = {{{TITLE}}},
        date = {{2021-03}},
        journaltitle = {{Journal of Peat}}, volume = {{4}}, pages = {{10-19}}}}""",
    "RIS": f"Exported\n\nTY  - JOUR\nAU  - Müller, Ann\nA1  - van Li, Bo\nT1  - {TITLE}\nJO  - "
    f"Journal of Peat\n"
    "PY  - 2021/03//\nVL  - 4\nSP  - 10\nEP  - 19\nL1  - file:///home/ann/a.pdf\nER  - \n",
    "EndNote": f"%T {TITLE}\n%0 Journal Article\n%A Müller, Ann\n%A van Li, Bo\n%J Journal of Peat\n%D 2021\n"
    "%8 March\n%V 4\n%P 10-9\n%> /home/ann/a.pdf\n",
    "EndNote XML": f"""<?xml version="1.0"?><xml><records><record><database path="/home/ann/a.enl"/>
<ref-type name="Journal Article">17</ref-type><contributors><authors><author><style>Müller, Ann</style>
</author>
<author>van Li, Bo</author></authors></contributors><titles><title><style>Carbon &amp; </style><style
face="italic">{TITLE[9:]}</style></title><secondary-title>Journal of Peat</secondary-title></titles>
<pages>10-19</pages><volume>4</volume><dates><year>2021</year><pub-dates><date>Mar</date></pub-dates></dates>
</record></records></xml>""",
    "Zotero": "Key,Item Type,Publication Year,Author,Title,Publication Title,Date,Pages,Volume,File "
    "Attachments\n"
    f'K,journalArticle,2021,"Müller, Ann; van Li, Bo",{TITLE},Journal of '
    f"Peat,2021-03,10–19,4,/home/ann/a.pdf\n",
    "CSL": json.dumps(
        [
            {
                "id": "moe",
                "type": "article-journal",
                "title": TITLE,
                "author": [
                    {"family": "Müller", "given": "Ann"},
                    {"family": "Li", "given": "Bo", "non-dropping-particle": "van"},
                ],
                "container-title": "Journal of Peat",
                "issued": {"date-parts": [["2021", 3]]},
                "volume": 4,
                "page": "10-19",
            }
        ]
    ),
}
SCOPUS = (
    "Authors,Author full names,Title,Year,Source title,Volume,Issue,Page start,Cited by,DOI,Affiliations,"
    "Authors with affiliations,Author Keywords,Funding Details,References,ISSN,Document Type,EID\n"
    f'Moe A.; Li B.,"Moe, Ann (55000000001); Li, Bo (55000000002)",{TITLE},2021,Nature,4,2,10,1204,{{doi}},'
    '"Fenland University, Ely; Fjell, Oslo","Moe A., Fenland University, Ely, Fjell, Oslo; Li B., '
    'Fjell, Oslo",'
    'peat; bogs,"Peat Fund, PF, (P-101, P-102)","Ash C.; Elm D., Moss; a review, Mires, 2, (2019); '
    'Oak E., Fens, (2001)",00280836,Review,2-s2.0-85000000001\n'
)
WOS = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Moe, A
   Li, B
AF Moe, Ann
   Li, Bo
TI Carbon & methane in
   Torv bogs
SO NATURE
DT Review
DE peat; raised
   bogs
ID SPHAGNUM
C1 [Moe, Ann; Li, Bo] Fjell, Oslo.
   [Li, Bo] Fenland Univ, Ely.
RP Li, B (corresponding author), Fjell, Oslo.
EM bo@fjell.example
OI Li, B./{ORCIDS[1][-19:]}
FU Peat Fund [P-101, P-102]; A Friend
CR Ash C, 2019, MIRES, V2, DOI [10.5555/b, DOI 10.5555/B]
   Oak E, 2001, FENS
TC 7
SN 0028-0836
PY 2021
VL 4
BP 10
DI {{doi}}
UT WOS:000000000000001
ER

EF
"""
WOS_TABS = (
    "PT\tAU\tAF\tTI\tSO\tDT\tDE\tID\tC1\tRP\tOI\tFU\tCR\tTC\tSN\tPY\tVL\tBP\tDI\tUT\n"
    "J\tMoe, A; Li, B\tMoe, Ann; Li, Bo\tCarbon & methane in Torv bogs\tNATURE\tReview\tpeat; raised bogs\t"
    "SPHAGNUM\t[Moe, Ann; Li, Bo] Fjell, Oslo; [Li, Bo] Fenland Univ, Ely\tLi, B (corresponding "
    "author), Fjell.\t"
    f"Li, B./{ORCIDS[1][-19:]}\tPeat Fund [P-101, P-102]; A Friend\t"
    "Ash C, 2019, MIRES, V2, DOI 10.5555/b; Oak E, 2001, FENS\t7\t0028-0836\t2021\t4\t10\t{doi}\t"
    "WOS:000000000000001\t\n"
)
WOS_BIBTEX = f"""@article{{ WOS:000000000000001,
Author = {{Moe, Ann and Li, Bo}}, Title = {{Carbon \\& methane in
   Torv bogs}}, Journal = {{NATURE}}, Year = {{2021}}, Volume = {{4}}, Pages = {{10}}, Type = {{Review}},
Affiliation = {{Li, B (Corresponding Author), Fjell, Oslo.
   Moe, Ann; Li, Bo, Fjell, Oslo.
   Li, Bo, Fenland Univ, Ely.}}, DOI = {{{{doi}}}}, ISSN = {{0028-0836}}, Keywords = {{peat; raised bogs}},
Keywords-Plus = {{SPHAGNUM}}, ORCID-Numbers = {{Li, B./{ORCIDS[1][-19:]}}},
Funding-Acknowledgement = {{Peat Fund {{[}}P-101, P-102]; A Friend}},
Cited-References = {{Ash C, 2019, MIRES, V2, DOI 10.5555/b.
   Oak E, 2001, FENS.}}, Times-Cited = {{7}}, Unique-ID = {{WOS:000000000000001}},
}}"""
ADDRESSES = "SELECT ?n ?text { ?a kg:position ?n ; kg:affiliationText ?text } ORDER BY ?n ?text"
COUNTS = "SELECT ?by ?n { ?w kg:sourceCitedByCount [ kg:statedBy ?by ; kg:statedValue ?n ] } ORDER BY ?by"


def load(graph, *texts, doi="10.5555/a"):
    report = graph.load([graph.file(text.replace("{doi}", doi)) for text in texts])
    assert report.problems == []


def alone(graph, content):
    """The graph of one file, without the triple that names its format's word for the type."""
    file = graph.file(content)
    assert graph.load(file).problems == []
    lines = [line for line in graph.lines() if b"#sourceType" not in line]
    graph.remove(file)
    assert graph.lines() == []
    return lines


def test_an_entry_with_no_identifier_is_one_work_in_every_format(graph):
    load(graph, ONE_ENTRY["BibTeX"])
    assert graph.authors() == ["Ann Müller", "Bo van Li"]
    facts = f"""?w a fabio:JournalArticle ; dcterms:title "{TITLE}" ;
        dcterms:issued "2021-03"^^xsd:gYearMonth ;
        bibo:volume "4" ; bibo:pageEnd "19" ; frbr:partOf/rdfs:label "Journal of Peat" ;
        kg:source "bibliography" """
    assert graph.count(facts) == 1
    (iri,) = graph.values("?x a kg:Publication")
    assert graph.show(iri).iri == iri
    graph.remove(iri)
    graphs = {name: alone(graph, text) for name, text in ONE_ENTRY.items()}
    assert [name for name, lines in graphs.items() if lines != graphs["BibTeX"]] == []
    assert not [line for line in graphs["BibTeX"] if b"/home/ann" in line]


@pytest.mark.parametrize("text", [*ONE_ENTRY.values(), SCOPUS, WOS, WOS_TABS], ids=lambda text: text[:8])
def test_encodings_and_line_ends_change_nothing(graph, text):
    expected = alone(graph, text)
    for encoding, end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")):
        assert alone(graph, text.replace("\n", end).encode(encoding)) == expected, encoding


def test_a_spreadsheets_changes_are_undone_or_named(graph):
    expected = alone(graph, SCOPUS)
    assert (
        alone(
            graph,
            SCOPUS.replace(",00280836", ",280836")
            .replace(",1204,", ',"1,204",')
            .replace(",2021,", ",2021.0,"),
        )
        == expected
    )
    load(graph, SCOPUS.replace(",4,2,10", ",4,02-Jan,10"))
    assert (graph.found("dropped"), graph.values("?w prism:issueIdentifier ?x")) == (
        {("issue", "02-Jan")},
        [],
    )


def test_scopus_keeps_what_only_it_has(graph):
    load(graph, SCOPUS)
    assert graph.rows(ADDRESSES) == [(1, "Fenland University, Ely"), (1, "Fjell, Oslo"), (2, "Fjell, Oslo")]
    assert graph.values("?w kg:referenceText ?x") == [
        "Ash C.; Elm D., Moss; a review, Mires, 2, (2019)",
        "Oak E., Fens, (2001)",
    ]
    assert graph.values("?g frapo:isAwardedBy/rdfs:label 'Peat Fund' ; frapo:hasGrantNumber ?x") == [
        "P-101",
        "P-102",
    ]
    assert graph.values("?w kg:authorKeyword ?x") == graph.values("?w prism:keyword ?x") == ["bogs", "peat"]
    assert graph.count(f"<{DOI}a> a fabio:ReviewArticle ; kg:scopusId '2-s2.0-85000000001'") == 1
    assert graph.show("2-s2.0-85000000001").iri == DOI + "a"
    load(graph, SCOPUS.replace("85000000001", "85000000002"), doi="10.5555/b")
    assert graph.count("?p a foaf:Person") == 2


def test_web_of_sciences_three_formats_say_the_same(graph):
    tagged, tabs, bibtex = (
        alone(graph, text.replace("{doi}", "10.5555/a")) for text in (WOS, WOS_TABS, WOS_BIBTEX)
    )
    assert tagged == tabs == bibtex
    load(graph, WOS)
    assert graph.rows(ADDRESSES) == [(1, "Fjell, Oslo"), (2, "Fenland Univ, Ely"), (2, "Fjell, Oslo")]
    assert graph.values("?a kg:corresponding true ; pro:isHeldBy ?x") == [ORCIDS[1]]
    facts = f"""<{DOI}a> cito:cites <{DOI}b> ; kg:referenceText "Oak E, 2001, FENS" ; kg:referenceCount 2 ;
        kg:wosId "WOS:000000000000001" ; kg:authorKeyword "raised bogs" ; kg:indexKeyword "SPHAGNUM" """
    assert graph.count(facts) == 1


def test_files_only_fill_the_gaps_of_a_service(graph):
    load(graph, SCOPUS, WOS)
    fields = {"ISSN": ["0028-0836"], "container_title": ["Natur"], "is_referenced_by_count": 3}
    fields |= {"funder": [{"name": "Peat Trust", "DOI": "10.13039/1"}], "reference": cites("c")}
    graph.add(
        crossref("a", author=[person("Ann Moe"), person("Bo Li")], **fields),
        openalex(1, "a", authorships=[authorship("Ann Moe", 1), authorship("Bo Li", 2)]),
    )
    assert (
        graph.count(
            "?w dcterms:title 'Study a' ; bibo:volume '4' ; kg:citedByCount 3 ; kg:authorKeyword 'peat'"
        )
        == 1
    )
    assert graph.rows(COUNTS) == [("scopus", 1204), ("wos", 7)]
    assert graph.values("?w frbr:partOf/rdfs:label ?x") == ["Natur"]
    assert graph.values("?w frapo:hasFundingAgency/rdfs:label ?x") == ["Peat Trust"]
    assert graph.values("?w cito:cites|kg:referenceText ?x") == [DOI + "c"]
    assert graph.values("?w dcterms:creator ?x") == [OA + "A1", ORCIDS[1]]
    assert graph.values("?c kg:field 'title' ; kg:sourceValue/kg:statedBy ?x") == [
        "crossref",
        "openalex",
        "scopus",
        "wos",
    ]
    graph.assert_equals_rebuild()


def test_two_exports_of_one_search_become_one_corpus(graph):
    load(graph, SCOPUS, WOS, SCOPUS.replace("85000000001", "85000000002").replace(TITLE, "Another"), doi="")
    assert graph.count("?w a kg:Publication") == 3
    graph.link(join="works")
    assert graph.rows("source-overlap") == [("scopus", 2, 1, "wos", 1), ("wos", 1, 0, "scopus", 1)]
    assert graph.count("?w kg:scopusId ?a ; kg:wosId ?b ; kg:match/kg:matchedProperty owl:sameAs") == 1
    graph.assert_equals_rebuild()


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({}, True),
        ({"title": "Carbon storage in northern raised bogs"}, True),
        ({"author": "Moe, A. and others", "journal": "J. Peat Res."}, True),
        ({"year": "2020"}, True),
        ({"title": "Carbon storage in northern raized bogs: a survey of 40 cores"}, True),
        ({"pages": "90"}, True),
        ({"title": "C storage in northern raised bogs: a survey of 40 cores"}, True),
        ({"title": "Carbon storage in northern raised bogs: a survey of 41 cores", "pages": ""}, False),
        ({"author": "Doe, A. and Ash, C."}, False),
        ({"year": "2018"}, False),
        ({"journal": "Mires Today", "volume": "", "pages": ""}, False),
        ({"journal": "arXiv preprint", "volume": "", "pages": ""}, False),
        ({"volume": "5", "pages": "90"}, False),
    ],
)
def test_which_entries_join_a_loaded_work(graph, changes, is_same):
    title = "Carbon storage in northern raised bogs: a survey of 40 cores"
    place = {"container_title": ["Journal of Peat Research"], "volume": "4", "page": "10-19"}
    fields = {"title": title, "author": "Moe, Ann and Li, Bo", "year": "2021", "volume": "4", "pages": "10"}
    fields |= {"journal": "Journal of Peat Research", **changes}
    work = crossref("a", title=[title], author=[person("Ann Moe"), person("Bo Li")], **place)
    graph.add(work, {"entry_format": "bibtex", "fields": {"@type": "article", **fields}})
    graph.link(join="works")
    assert graph.count("?w a kg:Publication") == (1 if is_same else 2)


def test_addresses_that_are_nobodys_still_find_their_institution(graph):
    graph.add(ror("02mhbdp94", "Fenland University"))
    load(graph, ONE_ENTRY["RIS"].replace("ER  -", "AD  - Fenland University; email: ann@fen.example\nER  -"))
    graph.link()
    assert graph.rows("SELECT ?t ?i { ?w kg:addressText ?t ; kg:institution ?i }") == [
        ("Fenland University", ROR + "02mhbdp94")
    ]


def test_a_crossref_lends_its_book_but_not_its_doi(graph):
    load(
        graph,
        "@inproceedings{a, title={Part}, crossref={P}} @proceedings{p, title={Peat 21}, year=2021, "
        "doi={10.5555/p}}",
    )
    assert graph.values("?w dcterms:title 'Part' ; kg:year 2021 ; frbr:partOf/rdfs:label ?x") == ["Peat 21"]
    assert graph.values("?w bibo:doi ?doi ; dcterms:title ?x") == ["Peat 21"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("@book{a, title={One}}\n\n@book{b, title={Bad}\n year=1}\n@book{a, title={Two}}", 3),
        ("@book{a, title={One}}\n@book{b, title={Bad,\n year=1\n@book{c, title={Two}}", 2),
        ("@book{a, title={One}}\n@book{b, title={Bad}},\n year=2001}\n@book{c, title={Two}}", 2),
        ("@book{a, title={One}}\n@book{b, year=2001}\n@book{c, title={Two}}", 2),
        ("TY  - BOOK\nTI  - One\nER  -\nTY  - BOOK\nTI  - Bad\nTY  - BOOK\nTI  - Two\nER  -", 4),
        ("TY  - BOOK\nTI  - One\nER  -\nTY  - BOOK\nTI  - Two\nER  -\nTY  - BOOK\nTI  - Ba", 7),
        ("FN W\nVR 1.0\nPT J\nTI One\nER\nPT J\nTI Bad\nPT J\nTI Two\nER\n", 6),
    ],
)
def test_a_bad_entry_is_named_and_costs_only_itself(graph, text, line):
    (problem,) = graph.load(graph.file(text)).problems
    assert f", line {line}: " in problem
    assert graph.values("?w dcterms:title ?x") == ["One", "Two"]


def test_a_format_that_changes_midway_is_named_and_a_second_header_is_honoured(graph):
    for first in (WOS, ONE_ENTRY["BibTeX"], ONE_ENTRY["EndNote"]):
        (problem,) = graph.load(graph.file(f"{first}\n{ONE_ENTRY['RIS']}")).problems
        assert "another format" in problem
    row = "Authors,Title,Year,Cited by,EID\nMoe A.,One,2020,1,2-s2.0-85000000001\n"
    load(graph, row + "Title,Authors,Volume,Year,EID\nTwo,Li B.,4,2021,2-s2.0-85000000002\n")
    assert graph.values("?w kg:scopusId ?id ; dcterms:title ?x") == ["One", "Two"]


def test_entries_that_only_look_alike_stay_apart(graph):
    long = "title={Carbon storage in northern raised bogs}, year=2020"
    short = "title={Editorial}, author={Moe, Ann}, year=2020"
    entries = [
        f"@inproceedings{{a, {long}, author={{Wang, Wei}}}}",
        f"@inproceedings{{b, {long}, author={{Wang, Yu}}}}",
        f"@phdthesis{{c, {long}, author={{Wang, Yu}}}}",
        *(
            f"@article{{d, {short}, {more}}}"
            for more in ("journal={A}", "journal={B}", "journal={B}, pages=9")
        ),
    ]
    load(graph, "\n".join(entries))
    assert graph.count("?w a kg:Publication") == len(entries)


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Wei Wang 0001 and World Health Organization", ["Wei Wang", "World Health Organization"]),
        ("family=Berg, given=Jan, prefix=van der, useprefix=true", ["Jan van der Berg"]),
        ("Moe A, Li B, Berg JP", ["A Moe", "B Li", "JP Berg"]),
        ("Ann Moe, Bo Li, and Jan Berg", ["Ann Moe", "Bo Li", "Jan Berg"]),
        ("van der Berg, Jan Piet and Moe, Jr., Al and others", ["Jan Piet van der Berg", "Al Moe Jr."]),
    ],
)
def test_author_lists_as_people_write_them(graph, written, names):
    load(graph, f"@book{{a, title={{Peat}}, author={{{written}}}}}")
    assert graph.authors() == names


RIS = "TY  - JOUR\nTI  - Peat\n{}\nER  -\n"


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (
            RIS.format("UR  - https://www.scopus.com/pages/publications/85100000005\nN1  - Cited By: 12"),
            "?w kg:scopusId '2-s2.0-85100000005' ; kg:citedByCount 12",
        ),
        (
            RIS.format("DB  - Scopus\nN1  - References: A (2001);\nWHO: B (2002);\nC (2003)"),
            "?w kg:referenceCount 3",
        ),
        (
            RIS.format("L2  - https://r.example/?id=info:doi/10.5555%2Fa&rft.title=x"),
            "?w bibo:doi '10.5555/a'",
        ),
        (RIS.format("L1  - file:///C:/10.5555/a.pdf"), "?w a kg:Publication MINUS { ?w bibo:doi ?doi }"),
        (RIS.format("DB  - Ovid MEDLINE(R)\nID  - 31111111"), "?w bibo:pmid '31111111'"),
        (RIS.format("SP  - 77-95, viii"), "?w bibo:pageStart '77' ; bibo:pageEnd '95'"),
        (r"@article{a, title={Peat}, journal={\apj}, archivePrefix={arXiv}}", "?w a fabio:JournalArticle"),
        (
            "@article{a, title={Peat}, journal={arXiv preprint arXiv:1}}",
            "?w a fabio:Preprint ; frbr:partOf/rdfs:label 'arXiv'",
        ),
        ("@book{Moe, Jr.2020,\ntitle={Peat}}", "?w dcterms:title 'Peat'"),
        ("AU,TI,SO,CR\nMOE A;LI B,Peat,J,A;B\n", "?w kg:referenceCount 2 ; kg:authorship/kg:position 2"),
        (
            WOS.replace("TI Carbon", "OA Green Published, hybrid\nTI RETRACTED: Carbon"),
            "?w kg:retracted true ; kg:oaStatus 'hybrid'",
        ),
        ("Title,EID\nPeat [Torf im hohen Norden],2-s2.0-85100000005\n", "?w dcterms:title 'Peat'"),
        ("TY  - JOUR\nTI\xa0 –\xa0Peat\nER  -\n", "?w dcterms:title 'Peat'"),
        ("@book{a, title={Peat},\nread this\nyear=2020}", "?w kg:year 2020"),
        (
            'PT\tAU\tTI\tSO\tVL\nJ\tMoe, A\t"Peat\nbogs"\tJ\t1.20E+01\n',
            "?w dcterms:title 'Peat bogs' ; bibo:volume '12'",
        ),
        ('Title,EID,ISSN\nPeat,2-s2.0-85100000005,"20,452,322"\n', "?w frbr:partOf/bibo:issn '2045-2322'"),
    ],
    ids=range(16),
)
def test_each_programs_habits(graph, text, pattern):
    load(graph, text)
    assert graph.count(pattern) == 1


def test_a_later_export_raises_the_count_and_fills_in_the_names(graph):
    link = "UR  - https://www.scopus.com/inward/record.uri?eid=2-s2.0-85000000001\nN1  - Cited By: 1300"
    load(graph, SCOPUS.replace("Moe, Ann", "Moe, A."), RIS.format(link), WOS)
    assert graph.values("?w kg:citedByCount ?x") == [1300]
    assert graph.values("?a kg:bylineName ?x") == ["Ann Moe", "Bo Li"]


def test_corrections_join_and_part_works_that_have_no_doi(graph):
    load(graph, SCOPUS, WOS, doi="")
    graph.fix("same,WOS:000000000000001,,2-s2.0-85000000001,")
    assert graph.count("?w a kg:Publication") == 1
    graph.fix("different,WOS:000000000000001,,2-s2.0-85000000001,")
    graph.link(join="works")
    assert graph.count("?w a kg:Publication") == 2


def test_removing_a_file_leaves_its_namesake_in_another_folder(graph, tmp_path, monkeypatch):
    for name in ("One", "Two"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        (tmp_path / name / "refs.bib").write_text(f"@book{{a, title={{{name}}}}}")
        graph.load("refs.bib")
    graph.remove("refs.bib")
    assert graph.values("?w dcterms:title ?x") == ["One"]


def test_web_of_sciences_references_label_a_map(graph, tmp_path):
    load(graph, WOS.replace("FENS", "FENS, DOI 10.5555/c"))
    graph.export(tmp_path / "map.graphml", network="co-citation")
    assert "Ash (2019)" in (tmp_path / "map.graphml").read_text()


def test_abbreviations_cannot_fill_the_memory(graph):
    strings = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    (problem,) = graph.load(graph.file("@string{s0 = {ha}}\n" + strings)).problems
    assert "expand to over 1 MB" in problem


def test_two_entries_with_one_doi_are_both_kept_and_noted(graph):
    load(graph, "@book{a, title={One}, doi={{doi}}}\n@book{b, title={Another}, doi={{doi}}}")
    assert len(graph.show("10.5555/a").records) == 2
    assert [field for field, _ in graph.found("noted")] == ["title"]


@pytest.mark.parametrize("format", ["bibtex", "ris", "csl-json"])
def test_our_own_exports_load_back_as_the_same_works(graph, tmp_path, format):
    odd = r"50% {of} $x_1$ & <y> \z ~ ^"
    graph.add(crossref("a_(1)", title=[odd]), openalex(1), {"pubmed_xml": pubmed_xml(7)})
    load(graph, ONE_ENTRY["RIS"], SCOPUS, WOS, doi="")
    works = (
        "SELECT ?w ?title ?year (COUNT(?a) AS ?n) { ?w dcterms:title ?title ; kg:year ?year "
        "OPTIONAL { ?w kg:authorship ?a } } GROUP BY ?w ?title ?year ORDER BY ?w"
    )
    before = graph.rows(works)
    assert len(before) == 6
    graph.export(file := tmp_path / "out", format)
    assert graph.load(file).ok
    assert graph.rows(works) == before
    graph.remove(*(row[0] for row in before))
    graph.load(file)
    assert graph.rows(works) == before


def test_serving_says_when_a_store_holds_licensed_data(graph):
    graph.add(crossref("a"))
    with Server(graph.path) as server:
        assert "licensed" not in (server.log + server.http.get("").text).lower()
        load(graph, SCOPUS)
        assert "Scopus</a>: Licensed data" in server.http.get("").text
        assert "Licensed data" in server.http.get(".well-known/void").text
        assert server.log.count("licensed data from Scopus") == 1


def test_an_orcid_id_finds_a_surname_that_is_split_otherwise_or_leaves_a_finding(graph):
    profiles = f"Lorca Marin, Ana/{ORCIDS[0][-19:]}; Quenby, Bo/{ORCIDS[1][-19:]}"
    entry = f"PT J\nAF Marin, Ana Lorca\n   Ost, Cy\nTI Peat\nOI {profiles}\nUT WOS:000000000000001\nER\n"
    graph.load(graph.file(f"FN Clarivate\nVR 1.0\n{entry}EF\n"))
    assert graph.values("?a kg:position 1 ; pro:isHeldBy ?x") == [ORCIDS[0]]
    assert [one.value for one in graph.findings("dropped")] == [f"Quenby, Bo/{ORCIDS[1][-19:]}"]
