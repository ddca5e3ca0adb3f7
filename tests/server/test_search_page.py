"""What a name or an identifier finds."""

import pytest
from counts import html_of, links_on

from scholargraph import UsageError

from support import DOI, OA, ORCIDS, ROR, Scratch, Server, authorship, crossref, openalex, person, ror

pytestmark = pytest.mark.xdist_group("pages")

FEN = ROR + "03vek6s52"


@pytest.fixture(scope="module")
def namesakes(tmp_path_factory):
    """A university with an acronym and three works, among namesakes that fit the words more closely."""
    names = [
        {"value": "Fen Institute of Technology", "types": ["ror_display"]},
        {"value": "FIT", "types": ["acronym"]},
        *({"value": f"Institut number {n} du marais", "types": ["label"]} for n in range(9)),
    ]
    place = {"geonames_details": {"country_code": "NO", "name": "Uvik"}}
    at_fen = authorship("Ann Moe", 1, ORCIDS[0], institutions=[{"id": OA + "I1", "ror": FEN}])
    notice = crossref("n", update_to=[{"DOI": "10.5555/gone", "type": "retraction"}])
    with Scratch(tmp_path_factory.mktemp("namesakes") / "store") as graph:
        graph.add(
            ror("03vek6s52", "", names=names, types=["education", "funder"], locations=[place]),
            *(openalex(n, authorships=[at_fen]) for n in range(1, 4)),
            *(crossref(f"t{n}", title=["Fit"], issued={"date-parts": [[2000 + n]]}) for n in range(30)),
            crossref("f", funder=[{"name": "Fen Institute of Technology"}]),
            *(crossref(f"p{n}", author=[person("Bo Lie", orcid)]) for n, orcid in enumerate(ORCIDS[1:])),
            notice,
        )
        with Server(graph.path) as site:
            yield graph, site


def hits(site, **asked):
    return site.http.get("search", params={**asked, "format": "json"}).raise_for_status().json()


def test_an_acronym_finds_its_bearer_first_with_its_country_kind_and_count(namesakes):
    graph, site = namesakes
    first = hits(site, q="FIT")[0]
    assert [first[key] for key in ("iri", "country", "type", "works")] == [
        FEN,
        "Norway",
        "Educational institution",
        3,
    ]
    found = graph.search("fit", limit=3)
    assert (found[0].iri, len(found)) == (FEN, 3)
    assert found[0].score > found[1].score


def test_namesakes_are_ranked_by_their_works_in_the_role_that_is_asked_for(namesakes):
    _, site = namesakes
    for role, expected in (("institution", [(True, 3), (False, 0)]), ("funder", [(False, 1), (True, 0)])):
        found = hits(site, q="Fen Institute of Tech*", role=role)
        assert [(one["iri"] == FEN, one["works"]) for one in found] == expected


@pytest.mark.parametrize(
    ("typed", "page"),
    [
        ("ORCID 0009-9999-0000-0019", "orcid/0009-9999-0000-0019"),
        ("ORCID iD: 0009 9999 0000 0019", "orcid/0009-9999-0000-0019"),
        ("0009–9999–0000–\u200b0019.", "orcid/0009-9999-0000-0019"),
        ("https://orcid.org/0009‐9999‐ 0000‐0019", "orcid/0009-9999-0000-0019"),
        ("ROR 03vek6s52", "ror/03vek6s52"),
        ("OpenAlex I1", "ror/03vek6s52"),
        ("DOI 10.5555/f", "doi/10.5555/f"),
        ("10.5555/gone", "doi/10.5555/gone"),
    ],
)
def test_an_identifier_as_it_is_printed_leads_to_its_page(namesakes, typed, page):
    _, site = namesakes
    answer = site.http.get("search", params={"q": typed}, headers={"accept": "text/html"})
    assert (answer.status_code, answer.headers["location"]) == (303, "./" + page)


@pytest.mark.parametrize("typed", ["0009-9999-0000-0018", "ROR 03vek6s53", "0028-0837", "978-0-306-40615-8"])
def test_a_wrong_check_digit_is_called_a_typo(namesakes, typed):
    graph, site = namesakes
    assert "has a typo" in html_of(site, f"search?q={typed}").text
    assert "has a typo" in site.http.get("describe", params={"iri": typed}).text
    with pytest.raises((UsageError, LookupError), match="has a typo"):
        graph.query("identifiers", {"id": typed})


def test_a_period_and_an_unknown_but_sound_id_are_no_typos(namesakes):
    for typed in ("2019-2021", "ROR 05n911h24", "0000-0003-1613-5981"):
        assert "typo" not in html_of(namesakes[1], f"search?q={typed}").text


def test_a_search_with_a_year_keeps_to_it(namesakes):
    _, site = namesakes
    assert [one["iri"] for one in hits(site, q="fit", year=2020)] == [DOI + "t20"]
    page = html_of(site, "search?q=fit&year=2020")
    assert (page.url.path, ">1 work<" in page.text) == ("/works", True)


def test_an_unclear_name_offers_its_bearers(namesakes):
    _, site = namesakes
    for path in ("works", "queries/works"):
        page = site.http.get(f"{path}?person=Bo+Lie&from=2020", headers={"accept": "text/html"})
        assert page.status_code == 400
        for orcid in ORCIDS[1:]:
            assert f'{orcid[-19:]}&amp;from=2020">Bo Lie</a>' in page.text


def test_a_university_that_also_funds_is_no_mere_funder(namesakes):
    assert '<p class="eyebrow">Educational institution' in html_of(namesakes[1], "ror/03vek6s52").text
    assert "Ann Moe" in [one["text"] for one in links_on(namesakes[1], "ror/03vek6s52")]
