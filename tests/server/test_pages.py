"""The pages, in Chromium."""

import csv
import io

import pytest
from browsing import from_npm, panel
from playwright.sync_api import expect

from support import DOI, ORCIDS, Server, cites, crossref, openalex, person
from world import iri

pytestmark = pytest.mark.xdist_group("pages")

PAGES = [
    *("", "queries", "queries/top-cited", "search?q=study", "editor", "quality", "quality?action=warning"),
    *("doi/10.5555/a", "doi/10.5555/r", "openalex/A1", "openalex/I1", "openalex/F2", "openalex/T1"),
    *(
        "works",
        "works?institution=I1&also=has:fwci",
        "works?facet=topic",
        "search?q=institute",
        "openalex/P1",
    ),
    *(
        "queries/impact",
        "queries/coauthor-network",
        "queries/units",
        "editor?query=SELECT+*+{?s+?p+?o}+LIMIT+9",
    ),
    *("doi/10.5555/b", "doi/10.5555/a?view=inferences", "openalex/G1", "openalex/fields/1"),
    *(
        "id/venue/issn/0028-0836",
        *(f"doi/10.5555/a?view={view}" for view in ("authors", "sources", "triples")),
    ),
]
PHONE, DESK = {"width": 390, "height": 800}, {"width": 1200, "height": 800}
OFF_THE_SCREEN = """[...document.querySelectorAll("td, svg text")]
    .filter((one) => one.getBoundingClientRect().right > innerWidth).map((one) => one.textContent)"""


@pytest.mark.slow
def test_every_page_fits_a_phone_in_the_dark_with_nothing_out_of_sight(page, full_site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for path in PAGES:
        response = page.goto(full_site.url + path)
        assert response.ok, path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate(OFF_THE_SCREEN) == [], path
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 24)")


@pytest.mark.slow
def test_axe_finds_nothing_serious_on_any_page_in_either_theme(page, full_site):
    axe = from_npm("axe-core", "axe.min.js").read_text()
    faults = []
    for path in (
        *PAGES,
        "report",
        "nothing",
        "works?person=Moe",
        "editor?query=oops",
        "editor?query=ASK{}&explain=1",
    ):
        page.set_viewport_size(DESK)  # on which nothing is folded away
        page.goto(full_site.url + path)
        if path in ("queries/top-cited", "editor"):  # with suggestions open
            page.locator("textarea, [data-role=institution]").first.press_sequentially(" ins")
            expect(page.get_by_role("listbox")).to_be_visible()
        page.evaluate(axe)
        for scheme, size in (("light", DESK), ("dark", PHONE)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(size)
            found = page.evaluate(
                "axe.run({resultTypes: ['violations'], preload: false}).then(all => all.violations)"
            )
            faults += [
                (path, scheme, one["id"], one["nodes"][0]["html"])
                for one in found
                if one["impact"] in ("serious", "critical")
            ]
    assert faults == []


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


def test_retractions_and_concerns_are_marked_wherever_a_work_appears(page, graph):
    notices = {"n": ("r", "retraction"), "m": ("d", "expression_of_concern")}
    graph.add(
        *(crossref(name, author=[person("Ann Moe", ORCIDS[0])], is_referenced_by_count=1) for name in "rd"),
        *(
            crossref(name, update_to=[{"DOI": f"10.5555/{of}", "type": kind}])
            for name, (of, kind) in notices.items()
        ),
        crossref("c", reference=cites("r", "d")),
    )
    with Server(graph.path) as site:
        for path, part in [
            ("works", ".hits"),
            ("search?q=study", ".hits"),
            (f"describe?iri={ORCIDS[0]}", "section:has(h2:text('Latest works'))"),
            ("doi/10.5555/c", "[role=note]"),
            ("doi/10.5555/c", "section:has(h2:text-is('References'))"),
        ]:
            page.goto(site.url + path)
            assert sorted(page.locator(f"{part} .warning").all_inner_texts()) == [
                "Expression of concern",
                "Retracted",
            ]
        assert "Study d (expression of concern)" in site.http.get("report").text
        assert site.http.get("works?download=ris").text.count("Expression of concern") == 1
        expect(page.locator(".ring .warning text", has_text="Retracted: Study r")).to_have_count(1)


def test_the_picker_by_keyboard(page, site):
    page.goto(site.url + "queries/works")
    field = page.get_by_role("combobox", name="Institution", exact=True)
    field.press_sequentially("institute")
    expect(page.get_by_role("option", name="Institute").first).to_contain_text(
        "Organisation · Germany · 5 works"
    )
    field.press("Escape")
    expect(field).to_have_attribute("aria-expanded", "false")
    field.press("ArrowDown")
    expect(field).to_have_attribute("aria-expanded", "true")
    field.press("ArrowUp")
    expect(page.locator("#" + field.get_attribute("aria-activedescendant"))).to_contain_text("Institute L")
    field.press("Enter")
    expect(field).to_have_value("Institute L")
    field.press("Enter")
    expect(page.locator("tbody tr")).to_contain_text(["Study b"])
    expect(page.get_by_label("Chosen filters")).to_contain_text("Institution Institute L (NO)")
    assert page.url.endswith("?institution=https%3A%2F%2Fopenalex.org%2FI3&include=outputs")

    field.fill("institute q")  # a name that is typed, and not picked
    field.press("Enter")
    expect(page.get_by_role("status")).to_have_text("2 rows")
    expect(field).to_have_value("Institute Q")


def test_the_picker_and_the_facets_by_touch(page, site):
    page.set_viewport_size(PHONE)
    page.goto(site.url + "works")
    page.get_by_text("Filter by name or period").tap()
    page.get_by_role("combobox", name="Person").tap()
    page.keyboard.insert_text("ann")
    option = page.get_by_role("option", name="Ann Moe")
    expect(option).to_be_in_viewport(ratio=1)
    option.tap()
    page.get_by_role("button", name="Apply the filters").tap()
    expect(page.get_by_role("status")).to_have_text("3 works")
    page.get_by_text("Narrow the list").tap()
    page.get_by_role("link", name="Norway 2").tap()
    expect(page.get_by_role("status")).to_have_text("2 works")
    page.get_by_role("link", name="Remove Ann Moe").tap()
    expect(page.get_by_label("Chosen filters").get_by_role("listitem")).to_have_text(["Country Norway ×"])

    page.get_by_role("combobox", name="Search").tap()
    page.keyboard.insert_text("fjord")
    page.get_by_role("option", name="Fjord Press").tap()
    expect(page.locator(".eyebrow")).to_have_text("Publisher")
    expect(page.locator(".figures li").first).to_contain_text("4 research outputs")


def test_a_profile_opens_with_its_figures_and_lists_its_own_authors(page, site):
    page.goto(site.url + "openalex/I1")
    expect(page.locator(".figures li")).to_have_text(
        [
            "2 research outputs",
            "50% open access 1 of 2 with a known route",
            "12 citations of 2 with a count",
            "1.5 mean FWCI of 2 rated; 1 is average",
            "50% in the top tenth 1 of 2 ranked",
        ]
    )
    expect(panel(page, "Authors").locator("tbody td:first-child")).to_have_text(["Ann Moe"])


def test_a_person_with_no_research_output_has_no_row_of_zeros(page, graph):
    graph.add(crossref("a", type="peer-review", author=[person("Ann Moe", ORCIDS[0])]))
    with Server(graph.path) as site:
        page.goto(site.url + f"describe?iri={ORCIDS[0]}")
        expect(page.locator("section.card h2")).to_have_text(["Works that are not research outputs"])
        page.get_by_role("link", name="1 other work").click()
        expect(page.locator(".hits li")).to_contain_text(["Study a"])


def test_from_the_broadest_subjects_down_to_a_topic_a_grant_and_a_unit(page, full_site):
    page.goto(full_site.url)
    page.get_by_role("link", name="Topics", exact=True).click()
    for name in ("Earth", "Soil", "Topic T2"):
        page.locator("table").get_by_role("link", name=name, exact=True).first.click()
    expect(page.locator(".eyebrow")).to_have_text("Topic in Earth › Soil")
    page.get_by_role("link", name="Study a").click()
    page.get_by_role("link", name="AB-12").click()
    expect(page.locator("dl.facts")).to_contain_text("Funder F1")
    expect(page.locator(".figures li").first).to_contain_text("1 research output")
    page.goto(full_site.url + "doi/10.5555/d")
    page.locator("dt:text('Credited to') + dd").get_by_role("link", name="Water").click()
    expect(page.locator(".eyebrow")).to_have_text("Unit in Institute U › Earth")
    expect(panel(page, "Authors").locator("tbody td:first-child")).to_have_text(["Di Moe"])


def test_an_inference_is_marked_and_explained(page, full_site):
    page.goto(full_site.url + "doi/10.5555/a")
    inference = page.locator(".inferred li", has_text="Flagship paper")
    expect(inference.locator(".tag")).to_have_text("Inferred")
    inference.get_by_role("link", name="Why?").click()
    expect(page.locator(":target .derivation")).to_contain_text('Study a kg:oaStatus "gold" is asserted')


def test_quality_leads_to_the_records(page, site):
    page.goto(site.url + "quality")
    page.get_by_role("link", name="venue", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("2 rows")
    page.go_back()
    panel(page, "SHACL warnings").get_by_role("link", name="no authors").click()
    page.get_by_role("link", name="10.5555/n").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Study n")


@pytest.mark.slow
def test_a_slow_panel_arrives_later(page, world, tmp_path):
    slow = " ".join(f"?s{n} kg:year ?y{n} ." for n in range(8))  # 8 to the 8th rows
    (tmp_path / "top-venues.rq").write_text(
        f"# Slow?\nSELECT (<{DOI}a> AS ?work) (COUNT(*) AS ?n) {{ {slow} }}"
    )
    with Server(world.path, "--queries", tmp_path) as server:
        assert "This takes a moment" in page.goto(server.url).text()
        expect(panel(page, "Leading venues")).to_contain_text(f"{8**8:,}", timeout=30_000)


@pytest.mark.slow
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
    assert graph.show(ORCIDS[1]).label == "Bo Lie"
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
