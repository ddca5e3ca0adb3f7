"""The editor, in Chromium."""

import http.server
import re
import threading
from functools import partial

import pytest
from browsing import from_npm
from playwright.sync_api import expect

from support import wait_until
from world import iri

pytestmark = pytest.mark.xdist_group("pages")

ENDLESS = """SELECT (COUNT(*) AS ?n) {
  ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l FILTER(STR(?c) < CONCAT(STR(?f), STR(?i), STR(?l)))
}"""
NUMBERS = "SELECT ?n { VALUES ?n { " + " ".join(map(str, range(250))) + " } }"


@pytest.fixture
def editor(page, site):
    page.goto(site.url + "editor")
    return page.locator("textarea")


def run(editor, query):
    editor.fill(query)
    editor.press("Control+Enter")


def test_from_typing_to_a_download(page, editor):
    editor.fill("SELECT ?work ?year {\n  ?work ")
    editor.press_sequentially("kg:yea")
    expect(page.locator("#completions li").first).to_contain_text("The year of dcterms:issued")
    editor.press("Enter")
    editor.press_sequentially(" ?year ) oops\n}")
    expect(page.locator(".code .term")).to_have_text("kg:year")
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("line 2")
    expect(page.locator(".code .wrong")).to_contain_text("oops")

    run(editor, editor.input_value().replace(") oops", "FILTER(?year < 2019)"))
    expect(page.get_by_role("status")).to_have_text("2 rows")
    expect(page.locator("#result")).to_contain_text(re.compile(r"in [0-9.]+ s,\s+by Oxigraph"))
    with page.expect_download() as download:
        page.get_by_role("link", name="BibTeX").click()
    assert download.value.path().read_text().count("@") == 2
    page.goto(page.url)
    expect(page.get_by_role("link", name="Study r")).to_have_attribute("href", "./doi/10.5555/r")
    page.get_by_label("Engine").select_option("columns")
    page.get_by_role("button", name="Explain").click()
    expect(page.get_by_role("status")).to_contain_text("would be the columns")

    page.get_by_label("Examples").select_option("works-per-year")
    expect(page.locator("#result svg.columns rect")).to_have_count(5)
    page.get_by_label("Include inferred triples").check()
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("This store has no inferences")


def test_completion(page, editor):
    for before, typed, after, first, completed in [
        ("", "sel", "", "SELECT", "SELECT"),
        ("?work a ", "?wo", "", "?work", "?work a ?work"),
        ("", "rdf:", "", "rdf:type", "rdf:type"),
        ("", "dcterms:ti", "xyz ?t", "dcterms:title", "dcterms:title ?t"),
        (
            "PREFIX d: <http://purl.org/dc/terms/> ",
            "d:cre",
            "",
            "d:creator",
            "PREFIX d: <http://purl.org/dc/terms/> d:creator",
        ),
        ("", "oaSt", "", "kg:oaStatus", "kg:oaStatus"),
        ("?w ?p ", "<ann m", " }", "Ann Moe", f"?w ?p <{iri('Ann')}> }}"),
    ]:
        editor.fill(before + after)
        editor.evaluate("(input, at) => input.setSelectionRange(at, at)", len(before))
        page.keyboard.type(typed)
        expect(page.locator("#completions").get_by_role("option").first).to_contain_text(first)
        page.keyboard.press("Tab")
        expect(editor).to_have_value(completed)
    for whole in (
        "?work1 cito:cites ?work",
        '"""one\ntwo te',
        "?work a ?x FILTER",
        "# a comment on sel",
        '"a string with sel',
    ):
        editor.fill("")
        editor.press_sequentially(whole + "\n")
        expect(editor).to_have_value(whole + "\n")


def test_a_running_query_shows_and_can_be_stopped(page, editor):
    run(editor, ENDLESS)
    expect(page.locator("#progress")).to_have_text("Running…")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#progress")).to_have_text("The query was stopped.")
    run(editor, "ASK {}")
    expect(page.locator("#result td")).to_have_text("true")


def test_text_is_never_lost(page, site, editor):
    run(editor, "SELECT (1 AS ?one) {}")
    run(editor, "SELECT (2 AS ?two) {}")
    editor.fill("# half a thought")
    page.reload()
    expect(editor).to_have_value("# half a thought")
    page.go_back()
    expect(editor).to_have_value("SELECT (1 AS ?one) {}")
    expect(page.locator("#result td")).to_have_text("1")
    expect(page.get_by_label("History")).to_contain_text("half a thought")
    page.go_forward()
    expect(editor).to_have_value("# half a thought")

    page.get_by_label("Examples").select_option("works")
    expect(page.get_by_role("status")).to_have_text("6 rows")
    editor.press("Control+z")
    expect(editor).to_have_value("# half a thought")
    page.get_by_role("link", name="Study b").click()
    page.go_back()
    expect(editor).to_have_value("# half a thought")
    page.goto(site.url + "editor")
    expect(editor).to_have_value("# half a thought")
    history = page.get_by_label("History")
    history.select_option(label=history.locator("option", has_text="?two").text_content())
    expect(page.locator("#result td")).to_have_text("2")


def test_a_closed_tab_leaves_its_text_in_the_history(browser, site):
    with browser.new_context() as window:
        tabs = [window.new_page() for _ in range(2)]
        for tab in tabs:
            tab.goto(site.url + "editor")
        for tab, text in zip(tabs, ("# first tab", "# second tab"), strict=True):
            tab.locator("textarea").fill(text)
        tabs[0].close(run_before_unload=True)
        wait_until(lambda: tabs[1].reload() and "first tab" in tabs[1].get_by_label("History").text_content())


def test_examples_can_be_read_by_keyboard_before_one_is_opened(page, editor):
    examples, before = page.get_by_label("Examples"), editor.input_value()
    examples.press("ArrowDown")
    examples.press("ArrowDown")
    question = examples.locator("option:checked").text_content()
    assert editor.input_value() == before
    examples.press("Enter")
    expect(editor).to_have_value(re.compile(re.escape(question)))
    expect(page.get_by_role("button", name="Run")).to_be_in_viewport()


@pytest.mark.parametrize("padding", [0, 70_000])
def test_an_answer_is_sorted_paged_and_saved_however_long_its_query(page, editor, padding):
    query = f"{NUMBERS}\n# {'x' * padding}"
    run(editor, query)
    result = page.locator("#result")
    result.locator("th .view").click()
    expect(result.locator("td").first).to_have_text("249")
    result.get_by_text("Last").click()
    expect(result.locator("td").first).to_have_text("49")
    expect(result.get_by_role("status")).to_be_in_viewport()
    page.reload()
    expect(result.locator("td")).to_have_count(50)
    assert editor.input_value() == query
    with page.expect_download() as download:
        result.get_by_text("CSV").click()
    assert len(download.value.path().read_text().split()) == 251


def test_an_error_comes_into_view_with_its_line(page, editor):
    run(editor, "SELECT * {\n oops )" + "\n" * 200 + "}")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator(".code .wrong")).to_be_in_viewport()


@pytest.mark.slow
def test_yasgui_asks_the_endpoint_from_another_origin(browser, site, tmp_path):
    for name in ("yasgui.min.js", "yasgui.min.css"):
        (tmp_path / name).write_bytes(from_npm("@zazuko/yasgui", f"build/{name}").read_bytes())
    (tmp_path / "index.html").write_text(
        '<meta charset="utf-8"><link rel="stylesheet" href="yasgui.min.css">'
        '<script src="yasgui.min.js"></script><body><script>const gui = new Yasgui(document.body, '
        f'{{requestConfig: {{endpoint: "{site.endpoint}"}}}})</script>'
    )
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        for query, shown in [
            ("SELECT ?title { ?work kg:year 2017 ; dcterms:title ?title }", "Study r"),
            ("CONSTRUCT WHERE { ?work kg:year 2018 }", "10.5555/p"),
            ("SELECT oops", "Syntax error"),
        ]:
            page.evaluate(
                "query => { gui.getTab().setQuery(query); gui.getTab().query().catch(() => {}) }", query
            )
            expect(page.locator(".yasr")).to_contain_text(shown)
        other.shutdown()
