"""/works, and the links to it. Expected values are read off the table in world.py."""

import csv
import io
import re
from itertools import cycle
from urllib.parse import parse_qs, urlsplit

import pytest
from counts import counts_on, html_of, links_on, total_at, wrong_counts

from support import DOI, Server, crossref
from world import iri, short

pytestmark = pytest.mark.xdist_group("pages")

NEEDED = {
    "person": "A1",
    "other": "A2",
    "institution": "I1",
    "institutions": "I1,I4",
    "venue": "0028-0836",
    "work": "W1",
    "works": "W1",
    "id": "W1",
    "text": "study",
    "citing_year": "2021",
}
# Each is tried with every query that takes its parameters.
SELECTIONS = [
    {},
    {"institution": ["I4", "I3"]},
    {"institution": "I1"},
    {"include": "all", "access": ["open", "unknown"]},
    {"person": "A2", "topic": "T1", "funder": "F1", "country": "NO"},
    {"roll_up": "false", "from": "2020"},
]
NOT_WORKS = {
    *("year", "since", "until", "latest", "percent", "fractional", "growth", "distance", "paths", "score"),
    *("mean", "mean_fwci", "median_fwci", "openalex_mean", "top_tenth_percent", "h_index", "list_usd"),
    *("paid_usd", "members", "matched", "authorships", "open_percent", "citations", "shared", "left_out"),
    "only_here",  # which no selection can express
}


def listed(site, asked):
    answer = site.http.get(f"works?{asked}&format=json").raise_for_status().json()
    assert answer["total"] == len(answer["works"])
    return "".join(short(one["work"]) for one in answer["works"])


@pytest.mark.parametrize(
    ("asked", "works"),
    [
        ("", "cdebar"),
        ("sort=oldest", "rabcde"),
        ("sort=citations", "abcder"),
        ("sort=fwci&to=2020", "abr"),
        ("sort=title&from=2020", "ebcd"),
        ("search=study+a&sort=oldest&year=2021", "e"),
        ("institution=Institute+U&include=all", "bap"),
        ("unit=Earth&access=open", "da"),
        ("person=A1&also=person:A2&also=person:A3", "b"),
        ("person=A1&person=A4", "deba"),
        ("also=lacks:venue", "er"),
        ("also=has:top-tenth", "a"),
        ("also=affiliation:I1", "a"),
        ("also=country:Norway&also=access:closed", "b"),
        ("also=refers-to:10.5555/r", "cb"),
        ("also=partner-country:DE+I4", ""),
        ("institution=I3&infer=true", "db"),
        ("type=other&infer=true", ""),
    ],
)
def test_a_selection_in_its_order(full_site, asked, works):
    assert listed(full_site, asked) == works


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("yaer=2020", "has no parameter yaer"),
        ("sort=best", "sort must be one of newest"),
        ("page=0", "page must be"),
        ("also=orcid", "such as lacks:orcid"),
        ("also=has:soul", "not a value for also"),
        ("also=type:article,book", "takes one value"),
        ("also=licence:a>+}+%23", "not a value for also"),
        ("person=0009-9999-0000-0018", "has a typo"),
        ("download=pdf", "download must be one of"),
    ],
)
def test_a_mistake_is_refused_and_never_ignored(full_site, asked, message):
    answer = full_site.http.get(f"works?{asked}&format=json")
    assert (answer.status_code, message in answer.text) == (400, True), answer.text


def test_the_facets(full_site):
    facets = full_site.http.get("works?format=json").json()["facets"]
    found = {name: {one["name"]: one["works"] for one in facet["values"]} for name, facet in facets.items()}
    assert found == {
        "year": {"2021": 3, "2020": 1, "2019": 1, "2017": 1},
        "type": {"article": 6},
        "access": {"open": 3, "gold": 1, "green": 1, "hybrid": 1, "closed": 1, "unknown": 2},
        "institution": {f"Institute {name}": int(n) for name, n in ("P5", "Q2", "U2", "D2", "L1")},
        "unit": {"Earth": 3, "Soil, Earth": 2, "Water, Earth": 1},
        "funder": {"Funder F1": 3, "Funder F2": 1, "Funder F3": 1},
        "venue": {"Journal J1": 2, "Journal J2": 2},
        "publisher": {"Fjord Press": 4},
        "topic": {"Topic T1": 4, "Topic T2": 2},
        "country": {"Germany": 5, "Norway": 2},
        "source": {"OpenAlex": 5, "Crossref": 4},
    }


def test_inference_leaves_each_work_its_one_type(full_site):
    facets = full_site.http.get("works?format=json&infer=true").json()["facets"]
    assert facets["type"]["values"] == [{"value": "article", "name": "article", "works": 6}]
    assert full_site.http.get("queries/top-types?infer=true&format=csv").text.split()[1:] == ["article,6"]


@pytest.mark.slow
def test_every_count_on_every_page_leads_to_as_many_works(full_site):
    things = [*"UDP", "Ann", "Cy", "F1", "J1", "T1", "field", "a", "r", "https://openalex.org/P1"]
    paths = [
        "",
        "quality",
        "search?q=institute",
        "search?q=study",
        *(f"describe?iri={iri(one)}" for one in things),
    ]
    paths += [
        one["href"] for one in links_on(full_site, "queries/units") if "/unit" in one["href"].split("?")[0]
    ]
    paths += [
        "queries/top-institutions?infer=true",
        "works?infer=true",
        "queries/top-types?infer=true",
        "works?facet=funder",
    ]
    for selection in SELECTIONS:
        paths += [str(full_site.http.build_request("GET", "works", params=selection).url)] * (
            "roll_up" not in selection
        )
        for query in full_site.http.get("queries").json():
            needed = {one["name"]: NEEDED[one["name"]] for one in query["parameters"] if one["is_required"]}
            takes_several = {one["name"]: one["is_repeatable"] for one in query["parameters"]}
            if all(
                name in takes_several and (takes_several[name] or isinstance(value, str))
                for name, value in selection.items()
            ):
                asked = full_site.http.build_request(
                    "GET", f"queries/{query['name']}", params=selection | needed
                )
                paths.append(str(asked.url))
    counts = {count for path in paths for count in counts_on(full_site, path)}
    assert len(counts) > 500
    assert wrong_counts(full_site, counts) == []


def test_no_count_and_no_bar_of_a_named_query_lacks_its_link(full_site):
    for query in full_site.http.get("queries").json():
        needed = "&".join(
            f"{one['name']}={NEEDED[one['name']]}" for one in query["parameters"] if one["is_required"]
        )
        path = f"queries/{query['name']}?{needed}"
        page = html_of(full_site, path + "&terms=true").text
        columns = full_site.http.get(path + "&format=json").json()["head"]["vars"]
        cells = re.findall(r"<td data-heading[^>]*>(.*?)</td>", page, re.DOTALL)
        bare = {
            name
            for name, cell in zip(cycle(columns), cells)
            if re.fullmatch(r"&#34;[1-9]\d*&#34;\^\^xsd:integer", cell)
        }
        assert bare <= NOT_WORKS, path
        assert not re.search(r'<td class="bar">\s*<svg[^>]*>\s*<rect width="(?!0\.0)', page), path


def test_a_bar_that_is_no_count_leads_to_the_works_behind_it(full_site):
    [bar] = [
        one
        for one in links_on(full_site, "queries/fractional-counts")
        if "Institute U" in one.get("aria-label", "")
    ]
    assert listed(full_site, urlsplit(bar["href"]).query) == "ba"


def test_a_long_list_is_paged_and_downloaded_whole(graph):
    works = [crossref(f"w{n:03}", publisher=f"Press {n}", member=str(n + 1)) for n in range(130)]
    graph.add(*works, crossref("x", title=["Moss"], abstract="Peat"), crossref("y", title=["Peat"]))
    with Server(graph.path) as site:
        pages = [site.http.get(f"works?format=json&page={n}").json() for n in range(1, 8)]
        every = [DOI + name for name in (*(f"w{n:03}" for n in range(130)), "x", "y")]
        assert [one["work"] for page in pages for one in page["works"]] == every
        saved = csv.DictReader(io.StringIO(site.http.get("works?download=csv").content.decode("utf-8-sig")))
        assert [row["work"] for row in saved] == every
        assert site.http.get("works?download=ris").text.count("ER  -") == 132
        assert [one["work"] for one in site.http.get("works?search=peat&format=json").json()["works"]] == [
            DOI + "y",
            DOI + "x",
        ]

        [more] = [one["href"] for one in links_on(site, "works") if one.get("class") == "more"]
        presses = {
            one
            for path in (more, more + "&page=2")
            for one in counts_on(site, path)
            if "publisher=" in one[0]
        }
        assert len(presses) == 130

        cut = html_of(site, "queries/top-publishers").text
        assert "The limit keeps 20 of 130 rows" in cut
        [whole] = [
            one["href"] for one in links_on(site, "queries/top-publishers") if "Show them all" in one["text"]
        ]
        assert total_at(site, whole) == 130
        sorting = [one["href"] for one in links_on(site, "queries/top-publishers") if "sort=" in one["href"]]
        assert {">130 rows<" in html_of(site, one).text for one in sorting} == {True}
        assert re.search(r"Rows 101 to 130\s+of 130", html_of(site, whole + "&page=2").text)


def test_one_click_gives_the_same_works_as_sparql_or_as_a_report(full_site):
    links = {one["text"]: one["href"] for one in links_on(full_site, "works?person=A1&also=has:fwci")}
    [query] = parse_qs(urlsplit(links["SPARQL"]).query)["query"]
    assert [short(row["work"]["value"]) for row in full_site.ask(query).json()["results"]["bindings"]] == [
        "b",
        "a",
    ]
    report = html_of(full_site, links["Report"]).text
    assert "The report covers 2 works" in report
    assert "an FWCI" in report


def test_a_querys_page_says_when_citations_may_be_another_sources_count(site):
    assert "only selects the works" in html_of(site, "queries/top-cited?source=crossref").text
    for path in ("queries/top-cited", "queries/works-per-year?source=crossref"):
        assert "only selects the works" not in html_of(site, path).text
