"""Keeping harvests current."""

import json

import pytest

from stand_in import KEY, PAID_KEY, Answer
from support import DOI, OA, crossref, openalex, run

ISSN = "0028-0836"
IN_JOURNAL = {"primary_location": {"source": {"issn": [ISSN]}}}
LATER = 2999


@pytest.fixture
def harvested(services, graph):
    services.add(
        *(
            one
            for n, name in enumerate("abc", 1)
            for one in (crossref(name, ISSN=[ISSN]), openalex(n, name, **IN_JOURNAL))
        )
    )
    services.add(
        *(openalex(n, **IN_JOURNAL) for n in (4, 5, 6)),
        openalex(7, "filled", **IN_JOURNAL),
        crossref("filled"),
    )
    assert graph.harvest(issn=ISSN).ok
    services.asked.clear()


def test_nothing_changed_publishes_nothing(harvested, services, graph):
    report = graph.sync()
    (outcome,) = report.harvests
    assert (report.ok, report.load.published, outcome.new, outcome.changed, outcome.gone) == (
        True,
        False,
        [],
        [],
        [],
    )
    assert services.count("crossref") == services.count("crossref", "from-index-date") == 2


def test_what_is_new_changed_merged_gone_and_retracted(harvested, services, graph):
    notice = {"updated_by": [{"DOI": "10.5555/notice", "type": "retraction"}]}
    services.add(
        crossref("new", LATER, ISSN=[ISSN]),
        crossref("filled", LATER, **notice),
        openalex(1, "a", LATER, fwci=2, **IN_JOURNAL),
    )
    services.add(openalex(6, year=LATER))
    del services.records["openalex"]["W4"]
    services.moved = {"W4": "W5"}
    done = run("sync", "--format", "json", "--store", graph.path)
    report = json.loads(done.stdout)
    assert set(report) == {"harvests", "newly_retracted", "requests", "load", "ok"}
    (outcome,) = report["harvests"]
    assert (outcome["new"], outcome["changed"]) == (["10.5555/new"], ["10.5555/a", "10.5555/filled"])
    assert (outcome["merged"], outcome["gone"], report["newly_retracted"]) == (
        {"W4": "W5"},
        ["W6"],
        [DOI + "filled"],
    )
    assert "1 new, 2 changed, 1 merged, 1 gone" in done.stderr
    assert graph.show("W4").iri == OA + "W5"
    assert OA + "W6" in graph.values("?x a kg:Publication")
    again = graph.sync()
    assert (again.harvests[0].gone, again.harvests[0].merged, again.newly_retracted) == ([], {}, [])
    assert again.harvests[0].retracted == ["10.5555/filled"]
    graph.assert_equals_rebuild()


def test_every_run_names_the_selections_own_retracted_and_doubted_works(services, graph):
    def updated(name, *kinds, **fields):
        return crossref(name, updated_by=[{"DOI": f"10.5555/{one}", "type": one} for one in kinds], **fields)

    services.add(
        updated("both", "expression_of_concern", "retraction"),
        updated("doubted", "expression_of_concern", reference=[{"DOI": "10.5555/cited"}]),
        updated("cited", "retraction"),
        crossref("flagged"),
        openalex(1, "flagged", is_retracted=True),
    )
    listed = graph.file("10.5555/both\n10.5555/doubted\n10.5555/flagged", "dois.txt")
    for _ in range(2):
        said = run("harvest", "--from-file", listed, "--expand", "references", "--store", graph.path).stderr
        assert "  Retracted (2): 10.5555/both, 10.5555/flagged\n" in said
        assert "  With an expression of concern (1): 10.5555/doubted\n" in said
    assert DOI + "cited" in graph.values("?x kg:retracted true")


@pytest.mark.parametrize(("key", "with_filter", "without"), [(PAID_KEY, 1, 0), (KEY, 1, 1), ("", 0, 1)])
def test_openalex_is_asked_for_changes_where_the_key_allows(
    harvested, services, graph, monkeypatch, key, with_filter, without
):
    monkeypatch.setenv("OPENALEX_API_KEY", key)
    services.add(openalex(5, year=LATER, fwci=2, **IN_JOURNAL))
    (outcome,) = graph.sync().harvests
    assert (outcome.changed, outcome.gone) == (["W5"], [])
    assert (services.count("openalex", "from_updated_date"), services.count("openalex")) == (
        with_filter,
        with_filter + without,
    )


@pytest.mark.parametrize(
    "answer", [Answer(500, b"<html>"), Answer(200, {"meta": {"count": 7}, "results": []})]
)
def test_an_error_or_a_short_answer_loses_nothing(harvested, services, graph, answer):
    before = graph.lines()
    services.fault = lambda asked: answer if asked.service == "openalex" else None
    report = graph.sync()
    assert (report.ok, report.harvests[0].gone, graph.lines()) == (False, [], before)
    services.fault = lambda asked: None
    report = graph.sync()
    assert (report.ok, report.harvests[0].gone) == (True, [])


def test_a_full_sync_sees_what_left_crossrefs_list(services, graph):
    services.add(crossref("a", ISSN=[ISSN]), crossref("b", ISSN=[ISSN]))
    graph.harvest(issn=ISSN, source="crossref")
    services.add(crossref("b", LATER))
    assert graph.sync().harvests[0].gone == []
    assert graph.sync(full=True).harvests[0].gone == ["10.5555/b"]


def test_a_doi_that_turns_up_later_and_a_forgotten_harvest(services, graph, tmp_path):
    services.add(crossref("a"))
    graph.harvest(doi=["10.5555/a", "10.5555/b"])
    services.add(openalex(1, "a"), crossref("b"))
    graph.backup(tmp_path / "copy")
    assert "1 new, 1 changed" in run("sync", "--store", tmp_path / "copy").stderr
    assert "2 DOIs" in run("sync", "--list", "--store", graph.path).stdout
    graph.forget_harvest(1)
    assert (graph.sync().harvests, graph.count("?w a kg:Publication")) == ([], 1)
