"""The documented encodings, in the cases that have led a guesser astray."""

import pytest

from support import OA, crossref, json_lines, openalex

HEADER = "id,publication_year,display_name\r\n"
TITLES = ["LA CITTÀ", "„Spaß“", "CAFÉ\u00a0: ÿþ", "Olá"]


@pytest.mark.parametrize(
    "encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"]
)
def test_a_large_table_whose_first_accent_comes_late(graph, encoding):
    filler = f"{OA}W9,2020,{'Plain ' * 20_000}\r\n" * 10
    rows = "".join(f"{OA}W{number},2020,{title}\r\n" for number, title in enumerate(TITLES, 1))
    assert graph.load(graph.file((HEADER + filler + rows).encode(encoding))).ok
    kept = [graph.show(f"W{number}").records[0].content["display_name"] for number in range(1, 5)]
    assert kept == TITLES


def test_a_correction_in_windows_1252_keeps_its_last_letter(graph):
    graph.add(crossref("a"), crossref("b"))
    rows = "action,subject,field,value\r\nset,10.5555/a,title,LA CITTÀ\r\nset,10.5555/b,title,Olá\r\n"
    graph.correct(graph.file(rows.encode("cp1252")))
    assert graph.values("?work dcterms:title ?x") == ["LA CITTÀ", "Olá"]


def test_a_zeroed_first_line_costs_only_that_line(graph):
    report = graph.load(graph.file(b"\0" * 40 + b"\n" + json_lines([crossref("a")]).encode()))
    assert (report.problem_count, report.totals["publications"]) == (1, 1)


def test_a_header_that_comes_too_late_is_reported(graph):
    report = graph.load(graph.file("\n" * 30 + HEADER + f"{OA}W1,2020,Peat\r\n"))
    assert report.problem_count == 1


def test_an_id_with_a_character_that_xml_cannot_hold_is_dropped(graph):
    graph.add(openalex(1, keywords=[{"id": OA + "keywords/pea\ufffft", "display_name": "Peat"}]))
    assert [one.field for one in graph.findings("dropped")] == ["keywords.id"]
    assert graph.values("?work prism:keyword ?x") == ["Peat"]
