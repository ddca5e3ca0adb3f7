"""Names in place of identifiers, the filters in every query, and indicators against plain Python."""

import csv
import random
import re
from collections import defaultdict
from statistics import fmean, median

import pytest

from scholargraph import UsageError
from scholargraph.model.types import PLAIN_TYPES, WORK_TYPES

from support import OA, ROOT, authorship, openalex, ror, run
from world import iri, short

FILTERS = {"type", "access", "partner", "country", "publisher", "unit", "source"}


def at(number, name, country):
    place = {"id": f"{OA}I{number}", "display_name": name, "country_code": country}
    return [authorship("Ann Moe", 1, institutions=[place])]


def test_every_query_that_takes_a_selection_takes_each_filter(world):
    selecting = [one for one in world.queries() if "include" in one.parameters]
    assert len(selecting) > 30
    assert {one.name: FILTERS - set(one.parameters) for one in selecting} == {
        o.name: set() for o in selecting
    }


def test_a_query_that_has_such_a_parameter_keeps_its_own(world):
    query = (
        "# param type: text\n# param selection: from\n"
        "SELECT ?work ($type AS ?x) {\n  ?work a kg:ResearchOutput .  # selection\n}"
    )
    assert [row["x"] for row in world.query(query, {"type": "book", "from": 2021})] == ["book"] * 3


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"person": "ann moe"}, "abe"),
        ({"institution": "Institute D", "partner": "Institute Q"}, "b"),
        ({"venue": ["Journal J1", "Journal J2"]}, "abcd"),
        ({"funder": "Funder F2"}, "a"),
        ({"topic": "Topic T2"}, "ac"),
        ({"publisher": "Fjord Press", "to": 2019}, "a"),
    ],
)
def test_a_name_stands_for_its_one_bearer(world, params, expected):
    assert "".join(sorted(short(row["work"]) for row in world.query("works", params))) == expected


def test_namesakes_are_listed_with_country_and_count_and_one_with_no_works_is_no_rival(graph):
    graph.add(
        openalex(1, authorships=at(1, "Trinity College", "IE")),
        openalex(2, authorships=at(1, "Trinity College", "IE")),
        openalex(3, authorships=at(2, "Trinity College", "US")),
        openalex(4, authorships=at(3, "Fen College", "GB")),
        ror("00k4n6c32", "Fen College"),
    )
    with pytest.raises(UsageError, match=r"I1 \(Trinity College, IE, 2 works\); .*I2 \(.*US, 1 work\)"):
        graph.query("works", {"institution": "Trinity College"})
    assert [row["work"] for row in graph.query("works", {"institution": "Fen College"})] == [OA + "W4"]
    with pytest.raises(UsageError, match="no funder with works has that name"):
        graph.query("works", {"funder": "Fen College"})


def test_export_takes_the_filters(world):
    done = run("export", "--store", world.path, "-f", "csv", "-p", "access=gold", "-p", "access=closed")
    assert sorted((row["doi"], row["type_name"]) for row in csv.DictReader(done.stdout.splitlines())) == [
        ("10.5555/a", "article"),
        ("10.5555/b", "article"),
    ]


@pytest.mark.parametrize("name", ["top-types", "works-by-type"])
def test_the_queries_have_the_one_table_of_plain_words(name):
    text = (ROOT / "queries" / f"{name}.rq").read_text()
    assert dict(re.findall(r'\((\w+:\w+) "([\w-]+)"\)', text)) == PLAIN_TYPES
    assert set(PLAIN_TYPES) == {one.fabio for one in WORK_TYPES.values()}


def test_a_ranking_says_when_its_roll_up_lacks_ror(world):
    assert "ROR's registry is not loaded" in world.query("top-funders").notes[0]
    assert not world.query("top-funders", {"roll_up": False}).notes
    assert "roll-up is partial" in run("query", "top-institutions", "--store", world.path).stderr


def test_impact_and_author_metrics_agree_with_plain_python(graph):
    rng, records = random.Random(1), []
    for number in range(1, 121):
        year = rng.randrange(2010, 2022)
        records.append(
            openalex(
                number,
                publication_year=year,
                publication_date=f"{year}-03-04",
                fwci=rng.choice([None, 0, 1.0, 1.02, 1.04, round(rng.expovariate(0.3), 1)]),
                cited_by_count=rng.choice([None, 0, rng.randrange(30), rng.randrange(30)]),
                authorships=[authorship(f"Ann Moe{n}", n) for n in rng.sample(range(1, 9), 2)],
            )
        )
    graph.add(*records)
    rated, cited = defaultdict(list), defaultdict(list)
    for record in records:
        rated[record["publication_year"]] += [record["fwci"]] if record["fwci"] is not None else []
        for one in record["authorships"]:
            cited[one["author"]["id"]].append(record["cited_by_count"])
    for engine in ("oxigraph", "columns"):
        rows = {row["year"]: row for row in graph.query("impact", engine=engine)}
        assert rows.keys() == rated.keys()
        for year, values in rated.items():
            found = [rows[year][name] for name in ("rated", "mean_fwci", "median_fwci")]
            assert found == pytest.approx([len(values), fmean(values), median(values)], abs=0.00501)
        rows = {row["person"]: row for row in graph.query("author-metrics", engine=engine)}
        assert rows.keys() == cited.keys()
        for person, counts in cited.items():
            known = sorted((count for count in counts if count is not None), reverse=True)
            h_index = sum(count >= rank for rank, count in enumerate(known, 1))
            found = [rows[person][name] for name in ("works", "counted", "citations", "h_index")]
            assert found == [len(counts), len(known), sum(known), h_index]


def test_a_parent_that_no_work_names_can_be_left_out(world):
    named = world.query("partner-institutions", {"institution": iri("Q"), "named_only": True})
    assert {short(row["partner"]) for row in named} == {"L"}
    assert {"D", "U"} <= {
        short(row["partner"]) for row in world.query("partner-institutions", {"institution": iri("Q")})
    }
