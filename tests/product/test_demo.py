"""`make demo` fills the pages with invented records, says so on each, and links to no other site."""

import html
import io
import re
from urllib.parse import urljoin, urlsplit

import openpyxl
import pytest

from scholargraph.invented import NOTICE

import demo
from generate import ror_id
from support import EXAMPLES, Scratch, Server

pytestmark = pytest.mark.xdist_group("demo")
AS_A_BROWSER = {"accept": "text/html"}
EMPLOYER = ror_id(demo.EMPLOYER).replace("https://ror.org", "ror")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(demo.build(tmp_path_factory.mktemp("demo"), 120)) as server:
        yield server


def kind_of_page(url):
    """Pages of one route and view differ only in their data."""
    parts = urlsplit(url)
    route = parts.path.split("/")[1:3]
    detail = route[-1][:1] if route[0] == "openalex" else route[-1] if route[0] == "id" else ""
    return route[0], detail, *re.findall(r"view=\w+|action=|facet=", parts.query)


def test_every_kind_of_page_says_so_and_none_links_out(site):
    waiting, seen = [site.url, site.url + "search?q=university", site.url + "nothing-here"], set()
    while waiting:
        url = waiting.pop(0)
        if kind_of_page(url) in seen or re.search("download=|format=|view=sparql", url):
            continue
        seen.add(kind_of_page(url))
        page = site.http.get(url, headers=AS_A_BROWSER, follow_redirects=True)
        if page.headers["content-type"].startswith("text/html"):
            assert NOTICE in page.text, url
            links = [
                urljoin(str(page.url), html.unescape(one)) for one in re.findall('href="(.*?)"', page.text)
            ]
            assert [one for one in links if not one.startswith(site.url)] == [], url
            waiting += links
    assert {"doi", "ror", "orcid", "works", "report", "editor", "quality"} <= {kind[0] for kind in seen}


def test_a_real_store_has_no_such_label_and_does_link_out(server):
    page = server.http.get("doi/10.1177/1094342019882246", headers=AS_A_BROWSER).text
    assert NOTICE not in page
    assert 'href="https://doi.org/10.1177/1094342019882246"' in page


def test_an_outside_address_in_an_answer_is_no_link(site):
    asked = {"query": "SELECT ?url { ?work kg:fullText ?url } LIMIT 1"}
    page = site.http.get("editor", params=asked).text
    assert "publisher.example/" in page
    assert 'href="https://publisher.example' not in page


def test_the_workbook_and_void_say_so_and_no_real_source_is_credited(site):
    workbook = openpyxl.load_workbook(io.BytesIO(site.http.get("report?format=xlsx").content))
    assert NOTICE in str(list(workbook.active.values))
    void = site.http.get(".well-known/void").text
    assert NOTICE in void
    assert "dcterms:source" not in void


def test_the_employers_page_has_its_figures_and_its_units(site):
    page = site.http.get(EMPLOYER, headers=AS_A_BROWSER).text
    assert "Units of the staff table" in page
    figures = site.http.get(f"queries/key-figures?institution={ror_id(demo.EMPLOYER)}&format=csv").text
    assert "" not in figures.split()[1].split(",")
    units = site.http.get("queries/units?format=csv").text
    assert all(faculty in units for faculty in demo.FACULTIES)


def test_it_leaves_a_store_of_real_records_alone(tmp_path):
    with Scratch(tmp_path / "store") as graph:
        generation = graph.load(EXAMPLES).generation
        with pytest.raises(SystemExit, match="not invented"):
            demo.build(tmp_path, 10)
        assert graph.status().generation == generation
