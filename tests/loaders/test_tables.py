"""Tables of OpenAlex works: the website's labelled export, and what pandas writes."""

import json

import pandas
import pytest

from support import DOI, EXAMPLES, OA, ORCIDS, Scratch, crossref, openalex

LABELLED = (
    "Work ID,DOI,Title,Author,Author IDs,ORCID,Year,Citation count,Open access,Source,Source IDs,"
    "Institution,Institution IDs,Language,Abstract,Reference count,Corresponding author\n"
    f"W1,10.5555/a,[Peat],Ann Moe|Bo Quenby,A1|A2,{ORCIDS[0][18:]}|,2021,12,Open Access,Mires,S7,"
    "Fjell|Fenland,I1|I2,English,On peat.,3,Bo\u00a0Quenby\n"
    "W2,,Moss,Cy Dale,A3,,2020,0,Not Open Access,,,Fjell,I1,,,,\n"
)


def test_the_labelled_export(graph):
    assert graph.load(graph.file(LABELLED)).ok
    fields = "?w dcterms:title ?t ; kg:year ?y ; kg:citedByCount ?n ; kg:oaStatus ?access"
    assert graph.rows(f"SELECT ?w ?t ?y ?n ?access {{ {fields} }} ORDER BY ?y") == [
        (OA + "W2", "Moss", 2020, 0, "closed"),
        (DOI + "a", "[Peat]", 2021, 12, "open"),
    ]
    work = f"<{DOI}a>"
    assert graph.values(f"{work} dcterms:creator ?x") == [OA + "A2", ORCIDS[0]]
    assert graph.values("?a kg:corresponding true ; pro:isHeldBy/rdfs:label ?x") == ["Bo Quenby"]
    assert graph.rows(f"SELECT ?v ?name {{ {work} frbr:partOf ?v . ?v rdfs:label ?name }}") == [
        (OA + "S7", "Mires")
    ]
    assert graph.values(f"{work} kg:institution/rdfs:label ?x") == ["Fenland", "Fjell"]
    assert graph.values("?w dcterms:language ?x")[0].endswith("/en")
    assert graph.findings() == []


def test_an_open_work_of_unknown_route_counts_as_open(graph):
    graph.load(
        graph.file(
            "Work ID,Year,Type,Open access\nW1,2021,Book chapter,Open Access\nW2,2021,article,Closed\n"
        )
    )
    (row,) = graph.query("open-access-share")
    assert (row["open"], row["closed"], row["percent"]) == (1, 1, 50)
    assert graph.values("?x a bibo:Chapter") == [OA + "W1"]


def test_a_doi_will_do_for_an_id(graph):
    graph.add(crossref("a"))
    report = graph.load(
        graph.file("Title,Author,Year,Citation count,DOI\nA,Ilse Varnholt,2021,5,10.5555/a\nB,Bo,2021,1,\n")
    )
    assert graph.rows("SELECT ?w ?n { ?w kg:citedByCount ?n }") == [(DOI + "a", 5)]
    assert "line 3" in report.problems[0]
    assert '"Work ID"' in report.problems[0]


def test_the_default_export_is_told_which_column_to_add(graph):
    (problem,) = graph.load(
        graph.file("Title,Author,Year,Citation count,Open access\nA,Bo,2021,1,Open Access\n")
    ).problems
    assert '"Work ID"' in problem


def test_another_databases_table_is_not_taken_for_openalex(graph):
    table = (
        "Authors,Title,Year,Source title,Volume,Cited by,DOI,Link,Open Access,EID\n"
        "Moe A.,A,2021,M,1,5,10.5555/a,,,2\n"
    )
    assert graph.load(graph.file(table)).read == {"scopus work": 1}
    assert "no known format" in graph.load(graph.file(table.replace("Title", "Name"))).problems[0]


@pytest.mark.parametrize("frame", [pandas.DataFrame, pandas.json_normalize])
def test_a_table_from_pandas_gives_the_graph_of_its_records(graph, tmp_path, frame):
    real = json.loads(next(EXAMPLES.glob("*openalex*")).read_text())
    words = {"The": [0], "peat,": [1], "the": [2], "e.g.": [3]}
    records = [
        real,
        openalex(2, display_name="[1]", abstract_inverted_index=words, referenced_works=[OA + "W9"]),
    ]
    frame(records).to_csv(tmp_path / "works.csv")
    assert graph.load(tmp_path / "works.csv").ok
    with Scratch(tmp_path / "from-json") as direct:
        direct.add(*records)
        assert graph.lines() == direct.lines()
    assert graph.count("?w kg:authorship ?a") == len(real["authorships"]) + 1
    assert graph.values(f"<{OA}W2> dcterms:abstract ?x") == ["The peat, the e.g."]


def test_a_cell_that_is_cut_off_leaves_a_finding(graph):
    graph.load(graph.file("""id,title,authorships\nW1,Peat,"[{'author': {'display_name': 'Ann"\n"""))
    assert "authorships" in {field for field, _ in graph.found("dropped")}


def test_flags_as_floats_and_a_heading_with_a_line_break(graph, tmp_path):
    records = [
        openalex(1, is_retracted=1.0, abstract_inverted_index={"peat\nand": [0], "moss": [1]}),
        openalex(2),
    ]
    pandas.json_normalize(records).to_csv(tmp_path / "works.csv")
    assert graph.load(tmp_path / "works.csv").read == {"openalex work": 2}
    assert graph.values("?w kg:retracted true ; dcterms:abstract ?x") == ["peat and moss"]
    assert "never closed" in graph.load(graph.file('id,title,"note\nW3,Peat,\n')).problems[0]
