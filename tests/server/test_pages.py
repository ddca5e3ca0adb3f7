"""The pages, in Chromium."""

import csv
import io
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from scholargraph import NotFoundError

from support import DOI, ORCIDS, Server, crossref, openalex, person
from world import iri

pytestmark = pytest.mark.xdist_group("browser")

PAGES = [
    *("", "queries", "queries/top-cited", "search?q=study", "editor", "quality", "quality?action=warning"),
    *("doi/10.5555/a", "doi/10.5555/r", "openalex/A1", "openalex/I1", "openalex/F2", "openalex/T1"),
    *(
        "id/venue/issn/0028-0836",
        *(f"doi/10.5555/a?view={view}" for view in ("authors", "sources", "triples")),
    ),
]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def site(world):
    with Server(world.path) as running:
        yield running


@pytest.fixture
def page(browser):
    """A test fails if a script does, if the policy blocks anything, or if another host is asked."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


def panel(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, exact=True))


def test_every_page_fits_a_phone_in_the_dark(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for path in PAGES:
        response = page.goto(site.url + path)
        assert response.ok, path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 24)")


def test_from_a_search_by_keyboard_to_a_profile_and_the_query_of_a_panel(page, site):
    page.goto(site.url)
    expect(panel(page, "Leading institutions").locator("tbody tr").first).to_have_text(
        "Institute P 5 4", use_inner_text=True
    )
    while page.evaluate("document.activeElement.name") != "q":
        page.keyboard.press("Tab")
    page.keyboard.type("ann moe\n")
    page.get_by_role("link", name="Ann Moe").press("Enter")
    expect(panel(page, "Co-author network").locator("circle")).to_have_count(3)
    expect(panel(page, "Works per year").locator("rect title")).to_have_text(
        ["2019: 1", "2020: 1", "2021: 1"]
    )
    panel(page, "Co-authors").get_by_role("link", name="Edit the SPARQL").click()
    expect(page.locator("#result tbody tr").first).to_contain_text("Bo Moe")
    assert f"<{iri('Ann')}>" in page.locator("textarea").input_value()


def test_a_retracted_work_says_so_and_a_value_names_its_source(page, site):
    page.goto(site.url + "search?q=doi:10.5555/R")
    expect(page.get_by_role("note")).to_contain_text("This work has been retracted (2020-06).")
    page.goto(site.url + "openalex/W5?view=sources")
    expect(page.locator("tr", has_text="kg:year").locator(".tag")).to_have_text(["crossref"])


def test_the_editor(page, site):
    page.goto(site.url + "editor")
    editor = page.locator("textarea")
    editor.fill("SELECT ?work ?year {\n  ?work ")
    editor.press_sequentially("kg:yea")
    expect(page.locator("#completions li").first).to_contain_text("The year of dcterms:issued")
    editor.press("Enter")
    editor.press_sequentially(" ?year ) oops\n}")
    expect(page.locator(".code .term")).to_have_text("kg:year")
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    expect(page.locator(".code .wrong")).to_contain_text("oops")

    editor.fill(editor.input_value().replace(") oops", "FILTER(?year < 2019)"))
    editor.press("Control+Enter")
    expect(page.get_by_role("status")).to_have_text("2 rows")
    with page.expect_download() as download:
        page.get_by_role("link", name="BibTeX").click()
    assert download.value.path().read_text().count("@") == 2
    page.goto(page.url)
    expect(page.get_by_role("link", name="Study r")).to_have_attribute("href", "./doi/10.5555/r")

    page.get_by_label("Examples").select_option("works-per-year")
    expect(page.locator("#result svg.columns rect")).to_have_count(5)
    page.get_by_label("Include inferred triples").check()
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("This store has no inferences")


def test_a_question_is_narrowed_in_its_form(page, site):
    page.goto(site.url + "queries/works")
    page.get_by_label("Institution").press_sequentially("institute l")
    expect(page.locator("datalist option")).to_have_attribute("value", iri("L"))
    page.get_by_label("Institution").fill(iri("L"))
    page.get_by_role("button", name="Answer").click()
    expect(page.locator("tbody tr")).to_contain_text(["Study b"])


def test_quality_leads_to_the_records(page, site):
    page.goto(site.url + "quality")
    page.get_by_role("link", name="venue", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("2 rows")
    page.go_back()
    panel(page, "SHACL warnings").get_by_role("link", name="no authors").click()
    page.get_by_role("link", name="10.5555/n").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Study n")


def test_a_slow_panel_arrives_later(page, world, tmp_path):
    slow = " ".join(f"?s{n} kg:year ?y{n} ." for n in range(8))  # 8 to the 8th rows
    (tmp_path / "top-venues.rq").write_text(
        f"# Slow?\nSELECT (<{DOI}a> AS ?work) (COUNT(*) AS ?n) {{ {slow} }}"
    )
    with Server(world.path, "--queries", tmp_path) as server:
        assert "This takes a moment" in page.goto(server.url).text()
        expect(panel(page, "Leading venues")).to_contain_text(f"{8**8:,}", timeout=30_000)


def test_an_empty_store_says_what_to_do_and_markup_stays_text(page, graph):
    hostile = "=1 <img src=x onerror=alert(1)> </textarea>"
    graph.load()
    with Server(graph.path) as server:
        page.goto(server.url)
        expect(page.locator("main")).to_contain_text("scholargraph load")
        authors = [person(f"Ann Moe{n}") for n in range(2918)]
        graph.add(
            crossref("a", author=authors), openalex(1, "a", open_access={"oa_url": "javascript:alert(1)"})
        )
        label = "<http://www.w3.org/2000/01/rdf-schema#label>"
        graph.load(graph.file(f'<{DOI}a> {label} "{hostile}"; <urn:p> <javascript:alert(1)> .'))
        for path in (
            "doi/10.5555/a",
            "doi/10.5555/a?view=triples",
            "search?q=onerror",
            "queries/works",
            f"editor?query={hostile}",
        ):
            page.goto(server.url + path)
            assert "onerror=alert(1)" in page.locator("main").inner_text() + page.content(), path
            expect(page.locator('main img, a[href^="javascript"]')).to_have_count(0)
        page.goto(server.url + "doi/10.5555/a")
        page.get_by_role("link", name="2,888 more").click()
        expect(page.locator("tbody tr")).to_have_count(2918)
        saved = server.http.get(
            "editor", params={"query": f'SELECT ("{hostile}" AS ?x) {{}}', "download": "csv"}
        )
        assert list(csv.reader(io.StringIO(saved.text)))[1] == ["'" + hostile]


def test_a_named_query_over_http(site):
    answer = site.http.get("queries/works-per-year", params={"institution": "I1", "from": 2020})
    assert [row["year"]["value"] for row in answer.json()["results"]["bindings"]] == ["2020"]
    assert site.http.get("queries/works-per-year?to=2017&format=csv").text.split() == ["year,works", "2017,1"]
    assert "top-cited" in [one["name"] for one in site.http.get("queries").json()]
    wrong = (
        "queries/coauthors",
        "queries/works?limit=x",
        "queries/works?person=A99",
        "queries/..%2Fx",
        "queries/x.rq",
    )
    assert [site.http.get(path).status_code for path in wrong] == [400, 400, 404, 404, 404]


def test_a_staff_list_shows_on_the_pages(page, graph):
    staff = f"""
        @prefix : <https://library.example/graph/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
        <{ORCIDS[0]}> :memberOf :peat ; :jobTitle "<b>Reader</b>" .
        <{ORCIDS[1]}> a foaf:Person ; foaf:name "Bo Lie" ; :memberOf :peat .
        :peat a foaf:Organization ; foaf:name "Peat Unit" .
    """
    graph.add(crossref("a", author=[person("Ann Moe", ORCIDS[0])]))
    graph.load(graph.file(staff, "staff.ttl"), base_iri="https://library.example/graph/")
    assert [hit.iri for hit in graph.search("Bo Lie")] == [ORCIDS[1]]
    with pytest.raises(NotFoundError, match="only your own RDF"):
        graph.show(ORCIDS[1])
    with Server(graph.path, "--title", "Research at <Fen>") as site:
        page.goto(site.url)
        expect(page.locator("h1")).to_have_text("Research at <Fen>")
        page.goto(site.url + "graph/peat")
        expect(page.locator("dl.facts")).to_have_text("Member of this Ann Moe; Bo Lie", use_inner_text=True)
        page.get_by_role("link", name="Ann Moe").click()
        expect(page.locator("dl.facts")).to_have_text(
            "Job title <b>Reader</b> Member of Peat Unit", use_inner_text=True
        )
        assert site.http.get("graph/nothing").status_code == 404


def test_a_search_as_json_keeps_to_its_limit(site):
    assert len(site.http.get("search?q=study&format=json&limit=2").json()) == 2
    assert site.http.get("search?q=study&format=csv").status_code == 400
