"""An update shares its parent's search base, and finds and ranks exactly as one file with every row would."""

import random
import sqlite3

import pytest

from support import crossref

WORDS = "peat moss bog fen sphagnum carbon water of the in".split()
SEARCHES = ("peat", "of the", "moss carbon", '"bog fen" water', "sph* the", "carbon")


def work(rng, number, year):
    title, abstract = (" ".join(rng.choices(WORDS, k=rng.randint(1, most))) for most in (7, 200))
    return crossref(f"w{number}", year, title=[title], abstract=rng.choice([abstract, None]), author=[])


def fts5_scores(works, search):
    """Each work's score from SQLite alone: the better of its title's and its whole text's."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE texts USING fts5 (title, abstract, doi UNINDEXED)")
    for one in works:
        for abstract in {"", one["abstract"] or ""}:
            db.execute("INSERT INTO texts VALUES (?, ?, ?)", (one["title"][0], abstract, one["DOI"]))
    rows = db.execute("SELECT doi, -bm25(texts, 10, 1) FROM texts WHERE texts MATCH ? ORDER BY 2", (search,))
    return {"https://doi.org/" + doi: score for doi, score in rows}


def files(graph):
    generation = graph.path / "generations" / (graph.path / "CURRENT").read_text().strip()
    return {path.name: path.stat().st_ino for path in generation.glob("search*")}


def assert_like_one_file(graph, works):
    for search in (*SEARCHES, "rare", "rare peat"):
        expected = fts5_scores(works.values(), search)
        assert expected
        hits = graph.search(search, limit=5000)
        assert {hit.iri: hit.score for hit in hits} == pytest.approx(expected, abs=1e-4)
        assert [expected[hit.iri] for hit in hits] == pytest.approx(sorted(expected.values(), reverse=True))
    assert graph.values('?x a kg:Publication FILTER kg:matches(?x, "moss")') == sorted(
        fts5_scores(works.values(), "moss")
    )


def test_changes_lie_beside_the_base_until_there_are_many(graph):
    rng, works = random.Random(1), {}

    def load(numbers, year):
        for number in numbers:
            works[number] = work(rng, number, year)
            if number % 7 == 0:
                works[number]["title"][0] += " rare"
        graph.add(*(works[number] for number in numbers))

    load(range(60), 2020)
    base = files(graph)["search.sqlite"]
    load(range(50, 70), 2021)
    load(range(55, 65), 2022)
    graph.remove("10.5555/w3", "10.5555/w57", "10.5555/w69")
    del works[3], works[57], works[69]
    assert files(graph)["search.sqlite"] == base
    assert_like_one_file(graph, works)
    assert [len(graph.search(f"10.5555/w{number}")) for number in (2, 3, 56, 57, 68, 69)] == [
        1,
        0,
        1,
        0,
        1,
        0,
    ]

    load(range(58, 560), 2023)
    assert files(graph).keys() == {"search.sqlite"}
    assert_like_one_file(graph, works)
    assert graph.check().ok
