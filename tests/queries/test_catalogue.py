"""Each named query's answer, worked out from the table in world.py."""

import re

import pytest

from scholargraph import NotFoundError, ScholarGraph, UsageError
from scholargraph.queries.conditions import FIELDS

from support import ORCIDS, crossref, person, run
from world import iri, short

FABIO = "http://purl.org/spar/fabio/"
CC_BY = "https://openalex.org/licenses/cc-by"

# The query with its parameters, the columns to look at, and the rows in any order.
ANSWERS = [
    ("works", "work year", ["a 2019", "b 2020", "c 2021", "d 2021", "e 2021", "r 2017"]),
    ("works include=all person=Ann", "work", ["a", "b", "e", "p"]),
    ("works institution=U", "work", ["a", "b"]),
    ("works institution=D to=2019", "work", ["a"]),
    ("works year=2020", "work", ["b"]),
    ("works funder=F1", "work", ["a", "b", "d"]),
    ("works topic=field from=2020", "work", ["b", "c", "d"]),
    ("works venue=J2 person=Bo institution=P", "work", ["c"]),
    ("works search=bog*", "work", ["a"]),
    ("works access=open", "work", ["a", "c", "d"]),
    ("works access=closed,unknown", "work", ["b", "e", "r"]),
    ("works access=gold,green country=NO", "work", ["a"]),
    ("works country=Norway,SE", "work", ["a", "b"]),
    ("works institution=U partner=Q", "work", ["b"]),
    ("works institution=L,Q", "work", ["b", "d"]),
    ("works source=crossref", "work", ["b", "c", "e", "r"]),
    ("works type=preprint,retraction include=all to=2018", "work", ["p"]),
    ("works type=article publisher=https://openalex.org/P1", "work", ["a", "b", "c", "d"]),
    ("works type=book", "work", []),
    ("top-types include=all to=2019", "type works", ["article 2", "preprint 1"]),
    (
        "impact to=2020",
        "year works rated mean_fwci median_fwci ranked top_tenth_percent",
        ["2017 1 0 None None 0 None", "2019 1 1 2 2 1 100", "2020 1 1 1 1 1 0"],
    ),
    (
        "collaboration",
        "collaboration works percent known",
        ["international 2 40 5", "domestic 0 0 5", "single-institution 3 60 5", "unknown 1 None 5"],
    ),
    ("author-metrics institution=U", "person works citations h_index", ["Ann 2 12 2"]),
    ("author-metrics country=DE", "person works citations h_index", ["Bo 3 13 2", "Cy 2 2 1", "Ann 1 0 0"]),
    ("author-metrics to=2017", "works citations h_index counted", ["1 None None 0"]),
    ("units", "unit", []),  # tests/staff has some
    ("works-per-year", "year works", ["2017 1", "2019 1", "2020 1", "2021 3"]),
    ("works-per-year institution=U", "year works", ["2019 1", "2020 1"]),
    ("works-per-year institution=U include=all", "year works", ["2018 1", "2019 1", "2020 1"]),
    (
        "works-by-type include=all to=2018",
        "year type works",
        [f"2017 {FABIO}JournalArticle 1", f"2018 {FABIO}Preprint 1"],
    ),
    ("mentions text=PEAT", "work", ["a"]),
    ("preprints", "preprint article", ["p a"]),
    ("top-venues", "venue works", ["J1 2", "J2 2"]),
    (
        "open-access",
        "route works percent",
        [*(f"{one} 1 16.7" for one in ("gold", "closed", "green", "hybrid")), "unknown 2 33.3"],
    ),
    ("top-publishers", "name works percent known", ["Fjord Press 4 100 4"]),
    ("duplicates", "subject", []),  # test_twins.py has some
    ("open-access institution=U", "route percent", ["gold 50", "closed 50"]),
    (
        "open-access-share from=2019",
        "year works open closed unknown unknown_with_cc percent",
        ["2019 1 1 0 0 0 100", "2020 1 0 1 0 0 0", "2021 3 2 0 1 0 100"],
    ),
    ("open-access-share to=2017", "works unknown percent", ["1 1 None"]),
    ("matches", "work", []),  # test_linking.py has some
    ("licences institution=U", "licence works percent", [f"{CC_BY} 1 50"]),
    ("corresponding-apcs institution=U", "name works priced list_usd paid_usd", ["Fjord Press 1 1 1000 900"]),
    ("corresponding-apcs institution=P", "works priced list_usd listed", ["1 0 None 0"]),
    ("funded-works", "work", ["a", "b", "d"]),
    ("funded-works funder=F1 award=ab12", "work", ["a"]),
    ("funded-works funder=F2 award=ab12", "work", []),
    ("funded-works award=AB_12", "work", ["a"]),
    ("funded-not-open", "work access", ["b closed"]),
    ("top-funders", "funder works direct", ["F1 3 2", "F2 1 1", "F3 1 1"]),
    ("top-funders roll_up=false", "funder works", ["F1 2", "F2 1", "F3 1"]),
    ("top-funders named_only=true from=2021", "funder works", ["F3 1"]),
    ("top-funders from=2021", "funder works", ["F1 1", "F3 1"]),
    ("top-institutions named_only=true year=2020", "institution works", ["P 1", "Q 1", "L 1"]),
    ("top-institutions named_only=true topic=T1 limit=1", "institution works", ["P 4"]),
    ("co-funders", "funder cofunder works", ["F1 F2 1"]),
    ("co-funders funder=F2", "funder cofunder works", ["F2 F1 1"]),
    ("co-funded-topics", "topic works", ["T1 1"]),
    ("top-institutions", "institution works direct", ["P 5 4", "Q 2 2", "U 2 1", "D 2 1", "L 1 1"]),
    ("top-institutions roll_up=no limit=all", "institution works", ["P 4", "Q 2", "U 1", "D 1", "L 1"]),
    ("fractional-counts roll_up=no from=2021", "institution fractional", ["P 2", "Q 0.5"]),
    ("top-institutions topic=T2 limit=1", "institution works", ["P 2"]),
    # P has 1/2 of a, 2/3 of b, c, 1/2 of d and e. U has 1/2 of a, through two units, and 1/3 of b.
    ("fractional-counts", "institution fractional", ["P 3.667", "Q 0.833", "U 0.833", "D 0.583", "L 0.333"]),
    (
        "peer-comparison institutions=U,D,P",
        "institution whole fractional mean_fwci top_tenth",
        ["P 5 3.667 1.5 1", "U 2 0.833 1.5 1", "D 2 0.583 1.5 1"],
    ),
    (
        "peer-comparison institutions=Q from=2021",
        "institution whole fractional mean_fwci top_tenth rated ranked",
        ["Q 1 0.5 None None 0 0"],
    ),
    ("peer-comparison institutions=P", "whole rated ranked", ["5 2 2"]),
    ("top-authors to=2017", "works citations counted", ["1 None 0"]),
    ("partner-institutions institution=D", "partner works direct", ["P 2 2", "Q 1 1"]),
    ("partner-institutions institution=P", "partner works direct", ["U 2 1", "D 2 1", "L 1 1"]),
    ("partner-institutions institution=P roll_up=no", "partner works", ["U 1", "D 1", "L 1"]),
    ("partner-countries institution=U", "country works", ["DE 2"]),
    ("partner-countries", "country works", ["DE 5", "NO 2"]),
    ("sub-units institution=U", "unit works", ["D 1", "L 1"]),
    ("unmatched-affiliations", "affiliation example", ["Univ. of Uvik d"]),
    ("unmatched-affiliations text=uvik institution=U", "matched_to example", ["None d", "P c"]),
    ("unmatched-affiliations text=uvik institution=P", "example", ["d"]),
    ("top-authors topic=field", "person works citations", ["Bo 3 13", "Ann 2 12", "Cy 2 2", "Di 1 0"]),
    ("possible-duplicates person=Ann", "work other", ["a e"]),
    ("author-positions person=Ann", "works sole first middle last corresponding", ["3 1 2 0 0 1"]),
    ("author-positions person=Cy", "works sole first middle last corresponding", ["2 0 0 1 1 0"]),
    ("coauthors person=Ann", "coauthor works since latest", ["Bo 2 2019 2020", "Cy 1 2020 2020"]),
    ("joint-works person=Ann other=Bo from=2020", "work", ["b"]),
    ("coauthor-network", "person coauthor works", ["Ann Bo 2", "Ann Cy 1", "Bo Cy 1", "Cy Di 1"]),
    ("coauthor-network max_authors=2", "person coauthor works", ["Ann Bo 1", "Cy Di 1"]),
    (
        "affiliation-history person=Ann",
        "institution since until works",
        ["D 2019 2019 1", "U 2019 2019 1", "L 2020 2020 1", "P 2021 2021 1"],
    ),
    (
        "h-index person=Ann",
        "source h_index works citations",
        ["OpenAlex 2 3 12", "Crossref 1 1 1", "This graph 1 3 3"],
    ),
    ("top-subjects", "subject works", ["T1 4", "T2 2"]),
    ("top-subjects scheme=kg:MeSH", "subject", []),
    ("growing-subjects years=1", "subject before lately", ["T1 1 2", "T2 0 1"]),
    ("growing-subjects years=2 to=2019", "subject before lately", ["T1 0 1", "T2 0 1"]),
    ("subject-pairs", "subject other works", ["T1 T2 2"]),
    ("top-cited topic=T1 limit=2", "work first_author citations", ["a Ann Moe 10", "b Ann Moe 2"]),
    # c cites both a and its preprint, which counts once; d cites only the preprint. Bo wrote a, b and c.
    ("citations-per-year person=Ann", "year citations self without_self", ["2020 1 1 0", "2021 3 2 1"]),
    ("citations-per-year", "year citations self", ["2020 2 1", "2021 4 2"]),
    ("citing-authors person=Ann", "author works citations", ["Bo 1 2", "Cy 1 1", "Di 1 1"]),
    ("citing-authors person=Ann self_citations=yes", "author citations", ["Bo 3", "Cy 2", "Di 1", "Ann 1"]),
    ("references work=c", "reference retracted", ["a None", "b None", "p None", "r True", "A book None"]),
    ("cited-by work=a", "citing", ["b", "c"]),
    ("citation-neighbours works=d", "work distance", ["p 1", "c 2"]),
    ("citation-neighbours works=a,d steps=1", "work distance", ["p 1", "b 1", "c 1"]),
    ("citation-network work=a", "citing cited", ["b a", "c a", "c b"]),
    ("co-cited work=a", "other together", ["r 2", "p 1", "b 1"]),
    ("coupled work=b", "other shared", ["c 2", "n 1"]),
    ("cited-venues person=Bo", "venue citations", ["J1 3"]),
    ("venue-citations", "citing cited citations", ["J1 J1 1", "J2 J1 2"]),
    (
        "two-year-mean venue=J1",
        "year works citations mean openalex_mean rated",
        ["2020 1 1 1 3 1", "2021 2 2 1 4 1", "2022 1 0 0 None 0"],
    ),
    ("retracted-works", "work retracted_on notice", ["r 2020-06 n"]),
    ("retracted-works person=Ann", "work", []),
    ("retraction-exposure", "work retracted timing", ["b r before", "c r after"]),
    ("retraction-exposure institution=U", "work timing", ["b before"]),
    (
        "completeness",
        "field works",
        "title 6,date 6,doi 6,venue 4,abstract 1,authors 6,orcid 0,institution 5,ror 0,"
        "funder 3,licence 1,access 4,references 3,subjects 4".split(","),
    ),
    ("missing field=venue", "work", ["e", "r"]),
    ("conflicts", "work field crossref openalex", ["e year 2021 2022"]),
    ("conflicts field=title", "work", []),
    ("conflict-counts", "field works", ["year 1"]),
    (
        "source-overlap",
        "source works only_here other in_both",
        ["crossref 6 2 openalex 4", "openalex 6 2 crossref 4"],
    ),
    (
        "identifiers id=W1",
        "scheme identifier",
        ["IRI a", "DOI 10.5555/a", "OpenAlex W1", "Alias https://openalex.org/W1"],
    ),
    (
        "key-figures",
        "works open known open_percent mean_fwci rated citations retracted",
        ["6 3 4 75 1.5 2 13 1"],
    ),
    ("key-figures to=2017", "works open open_percent mean_fwci citations", ["1 None None None None"]),
    ("narrower-topics", "subject works", ["field 4"]),
    ("narrower-topics broader=https://openalex.org/subfields/1 to=2020", "subject works", ["T1 2", "T2 1"]),
    ("author-works person=Ann place=first", "work", ["a", "b"]),
    ("author-works person=Ann institution=P", "work", ["e"]),
    ("collaborative-works kind=international", "work", ["a", "b"]),
    ("citations-received person=Ann kind=without-self", "citing cited", ["d a"]),
    ("citing-works person=Ann self_citations=no", "citing citations", ["c 2", "d 1"]),
    ("citation-links venue=J1 other_year=2021", "citing cited", ["c a", "c b"]),
    ("two-year-works venue=J1 citing_year=2021", "work rated", ["a True", "b False"]),
    ("wikidata-links", "thing wikidata", ["F1 http://www.wikidata.org/entity/Q7"]),
]


def parsed(asked):
    name, *pairs = asked.split()
    return name, {key: list(map(iri, value.split(","))) for key, value in (pair.split("=") for pair in pairs)}


@pytest.mark.parametrize(("asked", "columns", "expected"), ANSWERS, ids=[one[0] for one in ANSWERS])
def test_the_answer(world, asked, columns, expected):
    def shown(value):
        return f"{value:g}" if isinstance(value, float) else str(short(value))

    rows = [" ".join(shown(row[name]) for name in columns.split()) for row in world.query(*parsed(asked))]
    assert sorted(rows) == sorted(expected)


def test_each_query_has_an_answer_above_and_a_chart_of_its_own_columns(world):
    asked = dict(parsed(one[0]) for one in ANSWERS)
    assert set(asked) == {query.name for query in world.queries()}
    for query in world.queries():
        assert query.question.endswith("?")
        assert set(query.chart[1:]) <= set(world.query(query.name, asked[query.name]).columns)


def test_what_is_missing_is_what_is_not_complete(world):
    for row in world.query("completeness"):
        assert len(world.query("missing", {"field": row["field"]})) == row["missing"]


def test_an_unknown_route_with_an_open_licence_is_told_apart(graph):
    licence = {"URL": "https://creativecommons.org/licenses/by/4.0/", "content-version": "vor"}
    graph.add(crossref("a", license=[licence]), crossref("b"))
    (row,) = graph.query("open-access-share")
    assert (row["unknown"], row["unknown_with_cc"], row["percent"]) == (2, 1, None)


def test_the_command_says_when_a_list_is_cut(graph):
    graph.add(*(crossref(f"w{n}", is_referenced_by_count=n) for n in range(21)))
    cut, whole = (
        run("query", "top-cited", *more, "--store", graph.path) for more in ((), ("-p", "limit=all"))
    )
    assert (cut.stdout.count("\n"), whole.stdout.count("\n"), whole.stderr) == (21, 22, "")
    assert "the first 20 rows" in cut.stderr


def test_every_query_that_needs_no_parameter_runs_on_an_empty_graph(graph):
    graph.load()
    free = [one.name for one in graph.queries() if not any(p.is_required for p in one.parameters.values())]
    assert {name: graph.rows(name) for name in free} == {name: [] for name in free}


def test_an_identifier_is_taken_in_any_form(graph):
    graph.add(crossref("a", author=[person("Ann Moe", ORCIDS[2]), person("Bo Lie")]))
    bare = ORCIDS[2].rpartition("/")[2]
    for form in (ORCIDS[2], bare.lower(), bare.replace("-", ""), f" <http://orcid.org/{bare}> "):
        assert [row["name"] for row in graph.query("coauthors", {"person": form})] == ["Bo Lie"]


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({}, UsageError, "needs the parameter person: person"),
        ({"person": "A99"}, NotFoundError, "Nothing in the store has the identifier A99"),
        ({"person": "ann"}, UsageError, r"such as https://openalex.org/A1 \(Ann Moe, 3 works\)"),
        ({"person": "I1"}, UsageError, "of the type organization"),
        ({"person": "A1> } #"}, UsageError, "not an identifier"),
        ({"person": ["A1", "A2"]}, UsageError, "takes one value"),
        ({"person": "A1", "limit": -1}, UsageError, "not a value for limit"),
        ({"person": "A1", "include": "some"}, UsageError, r"outputs \| all"),
        ({"person": "A1", "limit": 10**30}, UsageError, "not a value for limit"),
        ({"person": "A1", "from": 2024, "to": 2020}, UsageError, "is after the year to"),
        ({"person": "A1", "type": "artcle"}, UsageError, "not a value for type. Choose from .*article"),
        ({"person": "A1", "type": "retraction"}, UsageError, "Add include=all"),
        ({"person": "A1", "access": "free"}, UsageError, "not a value for access"),
        ({"person": "A1", "country": "UK"}, UsageError, "such as GB"),
        ({"person": "A1", "source": "dimensions"}, UsageError, "not a value for source"),
        ({"person": "A1", "unit": "Soil"}, UsageError, "scholargraph staff"),
        ({"person": "A1", "year": [2019, 2021]}, UsageError, "year takes one value"),
        ({"person": "A1", "decade": 2020}, UsageError, "has no parameter decade"),
    ],
)
def test_a_wrong_parameter_is_explained(world, params, error, message):
    with pytest.raises(error, match=message):
        world.query("coauthors", params)


@pytest.mark.parametrize(
    "text", ['" } #', "a\\", "$text\n}", "'''", "\\u0022) } {", "# selection", "{search}"]
)
def test_text_stays_text(world, text):
    query = (
        "# param text: text\n# param selection: search\nSELECT ?work ($text AS ?x) "
        "{\n  ?work a kg:Publication .  # selection\n}"
    )
    assert {row["x"] for row in world.query(query, {"text": text, "search": "peat"})} == {text}
    assert len(world.query("works", {"search": text + " absent"})) == 0


def test_a_folder_of_ones_own(world, tmp_path):
    header = "PREFIX x: <urn:x>\r\n# Which years?\r\n# param years: list of integer = 2019, 2020\r\n"
    (tmp_path / "years.rq").write_text(header + "SELECT ?w { VALUES ?y { $years } ?w kg:year ?y }", "utf-16")
    with ScholarGraph(world.path, queries=tmp_path) as graph:
        assert sorted(short(row["w"]) for row in graph.query("years")) == ["a", "b", "n"]
    options = "--store", world.path, "--queries", tmp_path
    assert run("query", "years", "-p", "years=2017", *options).stdout.split() == ["w", iri("r")]
    assert ["years", "Which", "years?"] in map(
        str.split, run("query", "--list", *options).stdout.splitlines()
    )
    (tmp_path / "bad.rq").write_text("# param n: number\nASK {}")
    assert "bad.rq: 'param n: number' does not declare" in run("query", "bad", *options).stderr
    assert run("query", "years", *options).returncode == 0
    for header in ("y: integer = 1", "selection: from"):
        (tmp_path / "idle.rq").write_text(f"# param {header}\nASK {{ ?w kg:year $yy }}")
        assert "but does not use it" in run("query", "idle", *options).stderr
    assert "Did you mean top-cited" in run("query", "topcited", *options).stderr


def test_missing_and_completeness_have_the_patterns_of_the_conditions(world):
    queries = {query.name: query for query in world.queries()}
    in_missing = re.findall(r'\$field != "(\w+)" \|\| NOT EXISTS \{ (.*) \}\)', queries["missing"].text)
    in_completeness = re.findall(r'"(\w+)" AS \?field.*\n.*\n +(.*?)(?: \.)?\n', queries["completeness"].text)
    expected = [(field, FIELDS[field].pattern) for field in queries["missing"].parameters["field"].choices]
    assert in_missing == in_completeness == expected
