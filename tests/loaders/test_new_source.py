"""A source is one folder and one line. A copy of the package gets just those, and runs as a user's would."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import pytest

import scholargraph

from support import DOI, OA, ORCIDS, Server, authorship, crossref, json_lines, openalex, person, run

RECORDS = [
    crossref("a", author=[person("Ann Moe"), person("Bo Quenby")], is_referenced_by_count=3),
    openalex(1, "a", authorships=[authorship("Ann Moe", 1), authorship("Bo Quenby", 2)], cited_by_count=5),
    {
        "toy-card": "10.5555/a",
        "heading": "Study a",
        "year": 2019,
        "blurb": "Only the toy has this.",
        "cited": 7,
        "writers": [
            {"name": "B. Quenby", "orcid": ORCIDS[0], "address": "Fen College"},
            {"name": "Ann Moe"},
            {"name": "Cy Extra"},
        ],
        "sources": ["10.5555/b"],
    },
    openalex(2, "b", display_name="Peat"),
    {"toy-card": "10.5555/b", "heading": "Moss", "year": 2021},
    {"toy-card": "10.5555/c", "heading": "Alone", "year": 2020, "writers": [{"name": "Di Only"}]},
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    loaders = shutil.copytree(Path(scholargraph.__file__).parent, folder / "scholargraph") / "loaders"
    (loaders / "toy").mkdir()
    shutil.copy(Path(__file__).with_name("toy_source.py"), loaders / "toy" / "__init__.py")
    registry = loaders / "registry.py"
    registry.write_text(registry.read_text().replace('    "ror",\n', '    "ror",\n    "toy",\n'))
    (folder / "records.jsonl").write_text(json_lines(RECORDS))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        loaded = run("load", folder / "records.jsonl", "--store", folder / "store")
        assert loaded.returncode == 0, loaded.stderr
        assert "3 Toybox works" in loaded.stderr
        assert "3 publications (2 merged from several sources)" in loaded.stderr
        yield folder / "store"


def rows(store, *query):
    done = run("query", *query, "--store", store, "-f", "csv")
    assert done.returncode == 0, done.stderr
    return sorted(map(tuple, list(csv.reader(io.StringIO(done.stdout)))[1:]))


def test_its_values_fill_gaps_and_its_count_is_kept_apart(store):
    pattern = f"""<{DOI}a> kg:year ?year ; dcterms:abstract ?abstract ; cito:cites ?cited ;
        kg:citedByCount ?n ; kg:sourceCitedByCount [ kg:statedBy ?source ; kg:statedValue ?own ]"""
    assert rows(store, f"SELECT ?year ?abstract ?cited ?n ?source ?own {{ {pattern} }}") == [
        ("2021", "Only the toy has this.", DOI + "b", "5", "toy", "7")
    ]
    assert rows(store, "SELECT ?work { ?work kg:source 'toy' }") == [(DOI + name,) for name in "abc"]


def test_it_has_an_h_index_of_its_own(store):
    assert rows(store, "h-index", "-p", "person=A1") == [
        ("Crossref", "1", "1", "3"),
        ("OpenAlex", "1", "1", "5"),
        ("This graph", "0", "1", "0"),
        ("toy", "1", "1", "7"),
    ]


def test_an_installation_without_it_refuses_to_rebuild_and_still_answers(store):
    with scholargraph.ScholarGraph(store) as graph:
        for command in (graph.status, graph.rebuild):
            with pytest.raises(scholargraph.StoreError, match="records from toy, a source that this"):
                command()
        assert graph.query("ASK { ?work kg:source 'toy' }")


def test_its_authors_are_aligned_with_both_other_sources(store):
    pattern = f"<{DOI}a> kg:authorship ?a . ?a kg:position ?n ; pro:isHeldBy ?who"
    optional = "OPTIONAL { ?a kg:affiliationText ?text } OPTIONAL { ?who owl:sameAs ?alias }"
    assert rows(store, f"SELECT ?n ?who ?text ?alias {{ {pattern} {optional} }}") == [
        ("1", OA + "A1", "", ""),
        ("2", ORCIDS[0], "Fen College", OA + "A2"),
    ]
    dropped = run("findings", "--action", "dropped", "--store", store).stdout
    assert "toy:10.5555/a" in dropped
    assert "Cy Extra" in dropped


def test_its_disagreements_are_conflicts(store):
    pattern = (
        "?work kg:conflict [ kg:field ?field ; "
        "kg:sourceValue [ kg:statedBy ?source ; kg:statedValue ?value ] ]"
    )
    assert rows(store, f"SELECT ?work ?field ?source ?value {{ {pattern} }}") == [
        (DOI + "a", "authorCount", "crossref", "2"),
        (DOI + "a", "authorCount", "openalex", "2"),
        (DOI + "a", "authorCount", "toy", "3"),
        (DOI + "a", "year", "crossref", "2021"),
        (DOI + "a", "year", "openalex", "2021"),
        (DOI + "a", "year", "toy", "2019"),
        (DOI + "b", "title", "openalex", "Peat"),
        (DOI + "b", "title", "toy", "Moss"),
    ]
    assert rows(store, "conflicts", "-p", "field=title") == [
        (DOI + "b", "Peat", "title", "", "Peat", "toy: Moss")
    ]
    assert "title: OpenAlex says 'Peat', Toybox says 'Moss'" in run("show", "W2", "--store", store).stdout


def test_the_shapes_the_credits_and_the_pages_know_it(store):
    assert run("validate", "--store", store).returncode == 0
    with Server(store) as server:
        page = server.http.get("doi/10.5555/b", headers={"accept": "text/html"}).text
        assert "Toybox says <q>Moss</q>" in page
        assert "citations in Toybox" in server.http.get("doi/10.5555/a", headers={"accept": "text/html"}).text
        assert "Free to play with." in server.http.get(".well-known/void").text
        assert '"toy"' in server.http.get("shapes").text


def test_its_records_can_be_removed(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    assert run("remove", "10.5555/b", "--source", "toy", "--store", copy).returncode == 0
    totals = json.loads(run("status", "--format", "json", "--store", copy).stdout)["totals"]
    assert (totals["conflicts"], totals["in_several_sources"], totals["in_both_sources"]) == (2, 1, 1)
