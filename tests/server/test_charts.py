"""Charts and numbers that must not mislead."""

import csv
import io
import re

import pytest
from counts import counts_on, html_of, links_on, wrong_counts

from support import Server, authorship, crossref, entity, openalex, ror

pytestmark = pytest.mark.xdist_group("pages")


def answer(site, query, **more):
    return site.http.post("editor", data={"query": query, "view": "result", **more}).text


def cells(page):
    return [re.sub("<[^>]*>", "", one) for one in re.findall(r"<td data-heading[^>]*>(.*?)</td>", page, re.S)]


def columns(page):
    return re.findall(r"<rect[^>]*>\s*<title>(.*?)</title>", page)


def test_a_year_with_no_share_is_a_gap_and_not_zero(site):
    page = html_of(site, "queries/open-access-share").text
    assert columns(page) == ["2019: 100 (1 open)", "2020: 0 (0 open)", "2021: 100 (2 open)"]
    assert re.findall(r'class="axis[^>]*>(\w+)', page) == ["Percent", "Year"]
    assert "“Unknown, with a CC licence” counts" in page
    assert re.findall(
        ">(Openalex mean|OpenAlex mean)<", html_of(site, "queries/two-year-mean?venue=0028-0836").text
    ) == ["OpenAlex mean"]


def test_early_years_that_are_left_out_are_summed_only_if_they_are_counts(graph):
    years = [1700, 1701, *[2020] * 300]
    graph.add(
        *(
            openalex(n + 1, publication_year=year, publication_date=None, open_access={"oa_status": "gold"})
            for n, year in enumerate(years)
        )
    )
    with Server(graph.path) as site:
        for path in ("queries/works-per-year", "queries/works-per-year?to=2030&access=open"):
            assert ">2 works</a> before 1971." in html_of(site, path).text
            assert wrong_counts(site, counts_on(site, path)) == []
        assert "Not drawn: 2 values before 1971." in html_of(site, "queries/open-access-share").text


def test_a_guessed_chart_has_every_row(site):
    spread = answer(site, "SELECT * { VALUES (?n ?size) { (0 900) (1 50) (9000 1) } }")
    assert (columns(spread), spread.count("<rect")) == ([], 3)
    close = answer(site, "SELECT * { VALUES (?n ?size) { (0 1) (1 5) (150 900) } }")
    assert columns(close) == ["0: 1", "1: 5", "150: 900"]


def test_numbers_are_shown_short_and_terms_as_they_are(site):
    values = '2021 1234567 0.333333333333333333 0.00001234567 "myr"@nb <https://doi.org/10.5555/r>'
    query = f"SELECT * {{ VALUES (?a ?b ?c ?d ?e ?f) {{ ({values}) }} }}"
    assert cells(answer(site, query)) == [
        "2021",
        "1,234,567",
        "0.3333",
        "0.00001235",
        "myr",
        "Study r Retracted",
    ]
    raw = cells(answer(site, query, terms="true"))
    assert raw[::2] == [
        "&#34;2021&#34;^^xsd:integer",
        "&#34;0.333333333333333333&#34;^^xsd:decimal",
        "&#34;myr&#34;@nb",
    ]
    assert raw[5].startswith("&lt;https://doi.org/10.5555/r&gt;")


@pytest.mark.parametrize(
    "comment", ["chart: bars of the year", "chart: columns x nothing", "param x: is unused"]
)
def test_a_comment_never_breaks_a_query(site, world, comment):
    query = f"# {comment}\nSELECT (7 AS ?x) {{}}"
    assert cells(answer(site, query)) == ["7"]
    if "chart" in comment:
        assert "draws nothing" in answer(site, query)
        assert world.rows(query) == [(7,)]


def test_a_download_names_what_has_no_name_beside_it(site):
    query = "SELECT ?work ?title ?venue { ?work dcterms:title ?title ; frbr:partOf ?venue ; kg:year 2019 }"
    [row] = csv.DictReader(io.StringIO(answer(site, query, download="csv").lstrip("\ufeff")))
    assert (list(row), row["venue_name"]) == (["work", "title", "venue", "venue_name"], "Journal J1")


def test_a_network_says_how_many_links_there_are(graph):
    graph.add(openalex(1, authorships=[authorship(f"Ann Moe{n}", n + 1) for n in range(25)]))
    with Server(graph.path) as site:
        for path in ("queries/coauthor-network?", "queries/coauthor-network?view=panel"):
            assert f" of {25 * 24 // 2} links are drawn" in html_of(site, path).text


def test_two_works_of_one_title_are_both_shown(graph):
    author = {"family": "Moe", "ORCID": "0009-9999-0000-0019"}
    graph.add(*(crossref(name, title=["Peat"], author=[author]) for name in "ab"))
    with Server(graph.path) as site:
        page = html_of(site, "queries/possible-duplicates?person=0009-9999-0000-0019").text
    assert cells(page) == ["Peat doi.org/10.5555/a", "Peat doi.org/10.5555/b"]


def test_an_answer_with_inferences_says_so(full_site):
    for path in ("queries/works", "works"):
        assert "includes inferred triples" in html_of(full_site, path + "?infer=true").text
        assert "includes inferred triples" not in html_of(full_site, path).text


def test_a_finding_leads_to_what_it_is_about_or_says_that_nothing_was_made(graph):
    claimants = ("03vek6s52", "05n911h24")
    graph.add(
        entity("A5317838346", "Deleted Author"), *(ror(one, f"Fund {one}", ["501"]) for one in claimants)
    )
    with Server(graph.path) as site:
        assert "Nothing was made of it" in html_of(site, "quality?action=dropped").text
        about = [one for one in links_on(site, "quality?action=noted") if "view=sources" in one["href"]]
        assert {f"Fund {one}" for one in claimants} <= {one["text"] for one in about}
        for one in about:
            html_of(site, one["href"])
