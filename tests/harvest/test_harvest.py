"""Harvesting from the stand-in: what is selected, and how the services are treated."""

import io
import json
import random
import signal
import subprocess
import threading
import time
import zipfile
from collections import Counter

import pytest

from scholargraph import UsageError

from generate import records
from stand_in import KEY, Answer, StandIn, saved
from support import (
    COMMAND,
    DOI,
    OA,
    ORCIDS,
    ROR,
    Scratch,
    authorship,
    cites,
    crossref,
    entity,
    interruptible,
    openalex,
    person,
    ror,
    run,
    wait_until,
)

ISSN, FJELL, LAB = "0028-0836", "02mhbdp94", "00k4n6c32"
IN_JOURNAL = {"primary_location": {"source": {"id": OA + "S1", "issn": [ISSN], "type": "journal"}}}


def journal(services, size):
    for n in range(size):
        services.add(crossref(f"j{n}", ISSN=[ISSN]), openalex(n + 1, f"j{n}", **IN_JOURNAL))


def works(graph):
    return [iri.removeprefix(DOI).removeprefix(OA) for iri in graph.values("?x a kg:Publication")]


def at(*lineage):
    return [
        authorship(
            "Ann Moe", 1, institutions=[{"id": OA + lineage[0], "lineage": [OA + id for id in lineage]}]
        )
    ]


def affiliated(id):
    return [person("Ann Moe", affiliation=[{"id": [{"id": ROR + id, "id-type": "ROR"}]}])]


@pytest.fixture
def world(services):
    services.add(
        entity("I1", "Fjell", ror=ROR + FJELL),
        entity("F1", "Fen Trust", ids={"doi": "https://doi.org/10.13039/7"}),
        ror(FJELL, "Fjell", relationships=[{"type": "child", "id": ROR + LAB}]),
        ror(LAB, "Lab", relationships=[]),
        openalex(1, "own", authorships=at("I1"), topics=[{"id": OA + "T1"}], **IN_JOURNAL),
        openalex(
            2, "lab", authorships=at("I2", "I1"), publication_date="2015-05-05", funders=[{"id": OA + "F1"}]
        ),
        openalex(3, authorships=[authorship("Bo Quenby", 2, ORCIDS[0])], type="book"),
        openalex(4, "deposited"),
        crossref("own", ISSN=[ISSN]),
        crossref("lab", author=affiliated(LAB), issued={"date-parts": [[2015]]}),
        crossref("deposited", author=affiliated(FJELL), funder=[{"DOI": "10.13039/7"}]),
        crossref(
            "funded",
            funder=[{"id": [{"id": ROR + FJELL, "id-type": "ROR"}]}],
            author=[person("Bo Quenby", ORCIDS[0])],
        ),
    )
    return services


@pytest.mark.parametrize(
    ("criteria", "expected", "in_both"),
    [
        ({"ror": FJELL}, ["deposited", "lab", "own"], 3),
        ({"ror": ROR + FJELL, "from_year": 2020}, ["deposited", "own"], 2),
        ({"ror": FJELL, "to_year": 2019}, ["lab"], 1),
        ({"ror": FJELL, "source": "crossref"}, ["deposited", "lab"], 0),
        ({"ror": FJELL, "source": "openalex"}, ["lab", "own"], 0),
        ({"ror": FJELL, "issn": ISSN}, ["own"], 1),
        ({"ror": FJELL, "limit": 1}, ["own"], 1),
        ({"orcid": ORCIDS[0]}, ["funded", "W3"], 0),
        ({"funder": "7"}, ["deposited", "lab"], 2),
        ({"funder": "F1"}, ["deposited", "lab"], 2),
        ({"funder": FJELL}, ["funded"], 0),
        ({"topic": "T1"}, ["own"], 1),
        ({"search": "Study lab"}, ["lab"], 1),
        ({"search": "Study lab", "source": "crossref"}, ["lab"], 0),
        ({"filter": "type:book"}, ["W3"], 0),
        ({"filter": "until-pub-date:2016"}, ["lab"], 1),
        ({"doi": ["doi:10.5555/OWN", "10.5555/funded"], "topic": "T1"}, ["funded", "own"], 1),
    ],
)
def test_each_way_of_selecting(world, graph, criteria, expected, in_both):
    report = graph.harvest(**criteria)
    assert (report.ok, works(graph), report.load.totals.get("in_both_sources", 0)) == (
        True,
        expected,
        in_both,
    )


def test_a_thousand_dois_take_under_forty_requests_as_the_dry_run_said(services, graph):
    names = [f"journal.of.bogs.2021.{n:06}" for n in range(1000)]
    services.add(*(one for n, name in enumerate(names, 1) for one in (crossref(name), openalex(n, name))))
    path = graph.file("\n".join(DOI + name for name in names))
    estimate = graph.estimate(from_file=path, resolve_references=False)  # these works cite nothing
    assert (estimate.works, estimate.credits, estimate.credits_left, graph.path.exists()) == (
        1000,
        10,
        1000,
        False,
    )
    services.asked.clear()
    report = graph.harvest(from_file=path)
    assert report.load.totals["in_both_sources"] == 1000
    assert Counter(one.service for one in services.asked) == report.requests == estimate.requests
    assert len(services.asked) <= 40


def test_the_dry_run_of_a_list(services, graph):
    journal(services, 250)
    done = run("harvest", "--issn", ISSN, "--dry-run", "--store", graph.path)
    assert "about 250" in done.stdout
    assert "1 to Crossref" in done.stdout
    assert "3 credits" in done.stdout
    assert (len(services.asked), graph.path.exists()) == (2, False)


def test_awkward_aliased_and_unknown_dois(services, graph):
    awkward = ["a,b", "a|b", "a+b", "(sici)1:2<3::x>3.0.co;2-#", "a/../b?c"]
    services.add(
        *(one for n, name in enumerate([*awkward, "prime"], 1) for one in (crossref(name), openalex(n, name)))
    )
    services.add(crossref("only", reference=cites("old")), crossref("pre,print"))
    services.moved = {"10.5555/old": "10.5555/prime", "doi:10.5555/pre,print": "W1"}
    report = graph.harvest(
        doi=[f"10.5555/{name}" for name in (*awkward, "old", "only", "nowhere", "pre,print")]
    )
    (outcome,) = report.harvests
    assert (report.ok, outcome.not_found, outcome.merged) == (
        True,
        ["10.5555/nowhere"],
        {"10.5555/old": "10.5555/prime"},
    )
    assert outcome.lacking["openalex"] == ["10.5555/only", "10.5555/pre,print"]
    assert (report.load.totals["publications"], report.load.totals["in_both_sources"]) == (8, 6)
    assert graph.values("?w cito:cites ?x") == [graph.show("10.5555/old").iri] == [DOI + "prime"]
    assert not graph.harvest(doi="10.5555/nowhere").ok
    assert not graph.harvest(doi="10.5555/nowhere").ok
    assert graph.harvest(ror=FJELL).harvests[0].not_found == [FJELL]
    assert graph.sync().ok


def test_a_cut_author_list_is_fetched_again(services, graph):
    services.add(
        openalex(1, authorships=[authorship(f"Kit Member{n}", n + 1) for n in range(130)], **IN_JOURNAL)
    )
    for _ in range(2):
        graph.harvest(issn=ISSN, source="openalex")
        assert (graph.count("?w kg:authorship ?a"), graph.count("?w kg:authorsIncomplete true")) == (130, 0)
    assert services.count("openalex", "works/W1") == 1


@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ({"expand": "references"}, ["b", "c", "seed", "text"]),
        ({"expand": "references", "depth": 2}, ["b", "c", "d", "seed", "text"]),
        ({"expand": "references", "depth": 2, "cap": 2}, ["b", "c", "seed"]),
        ({"expand": "citations"}, ["seed", "W5"]),
        ({"expand": "citations", "depth": 2}, ["seed", "W5", "W6", "W7"]),
        ({"expand": "citations", "depth": 2, "cap": 2}, ["seed", "W5", "W6"]),
    ],
)
def test_expanding(services, graph, criteria, expected):
    links = {
        1: ("seed", [2, 33, 99]),
        2: ("b", [4]),
        3: ("c", []),
        4: ("d", []),
        5: (None, [1]),
        6: (None, [5]),
        7: (None, [5]),
    }
    services.add(
        *(
            openalex(n, doi, referenced_works=[f"{OA}W{m}" for m in cited])
            for n, (doi, cited) in links.items()
        )
    )
    services.add(crossref("seed", reference=cites("b", "text")), crossref("text"))
    services.moved = {"W33": "W3"}
    report = graph.harvest(doi="10.5555/seed", **criteria)
    assert (report.ok, works(graph)) == (True, expected)
    assert bool(report.harvests[0].notes) == ("cap" in criteria)
    assert (DOI + "c" in graph.values(f"<{DOI}seed> cito:cites ?x")) == ("c" in expected)


def test_related_records_and_the_ror_dump(world, graph, monkeypatch):
    dump = io.BytesIO()
    with zipfile.ZipFile(dump, "w") as archive:
        archive.writestr("v2-ror-data.json", json.dumps([ror(FJELL, "University of Fjell")]))
    link = {"key": "v2-ror-data.zip", "links": {"self": world.url + "/ror/dump"}}
    world.files = {"record": {"files": [link]}, "dump": dump.getvalue()}
    monkeypatch.setenv("SCHOLARGRAPH_ROR_DUMP_URL", world.url + "/ror/record")
    world.add(entity("A1", "Ann B. Moe"), entity("T1", "Peat"), entity("S1", "Bog Letters"))
    assert graph.harvest(doi=["10.5555/own", "10.5555/lab"], related="all", ror_dump=True).ok
    assert {"Ann B. Moe", "Peat", "Bog Letters", "Fen Trust", "University of Fjell"} <= set(
        graph.values("?s rdfs:label ?x")
    )


@pytest.mark.parametrize("key", [KEY, ""])
@pytest.mark.slow
def test_a_harvest_under_faults_equals_loading_the_files(services, graph, tmp_path, monkeypatch, key):
    monkeypatch.setenv("OPENALEX_API_KEY", key)
    monkeypatch.setattr("scholargraph.harvest.crossref.Crossref.page_size", 40)
    generated = list(records(range(330)))
    for record in generated:
        record["ISSN" if "DOI" in record else "primary_location"] = (
            [ISSN] if "DOI" in record else IN_JOURNAL["primary_location"]
        )
    services.add(*generated)
    faults = [
        "drop",
        "cut",
        "repeat",
        Answer(200, b"<html>Maintenance</html>"),
        Answer(429, b"slow", retry_after=0),
    ]
    faults += [
        Answer(504, saved("crossref-error-504-gateway-timeout.html", b"<html>")),
        Answer(500, saved("crossref-error-500-exception.json", b"{}")),
    ]
    turns = {
        name: iter([one for fault in random.Random(name).sample(faults, 7) * 2 for one in (None, fault)])
        for name in ("crossref", "openalex")
    }
    services.fault = lambda asked: next(turns[asked.service], None)
    report = graph.harvest(issn=ISSN)
    assert report.ok, report.harvests
    assert [(one.announced, one.received) for one in report.harvests[0].listed] == [
        (len(services.records[name]),) * 2 for name in ("openalex", "crossref")
    ]
    with Scratch(tmp_path / "files") as from_files:
        from_files.add(*generated)
        assert graph.lines() == from_files.lines()
    assert next(turns["crossref"], "all were used") == "all were used"


def test_pace_and_concurrency_follow_the_headers(services, graph):
    services.crossref_rate, services.concurrency = 8, 1
    services.add(*(crossref(f"a,{n}") for n in range(16)))
    assert graph.harvest(doi=[f"10.5555/a,{n}" for n in range(16)], source="crossref").ok
    assert len(services.asked) == 16


def test_the_services_run_side_by_side(services, graph):
    journal(services, 3)
    both = threading.Barrier(2, timeout=20)
    services.fault = lambda asked: both.wait() and None
    assert graph.harvest(issn=ISSN).requests == {"crossref": 1, "openalex": 1}


def test_retry_after_is_obeyed(services, graph):
    journal(services, 1)
    times = []
    refusal = Answer(429, {"reason": "requests_per_second", "retryAfter": 0.7})
    services.fault = lambda asked: refusal if times.append(time.monotonic()) or len(times) == 1 else None
    assert graph.harvest(issn=ISSN, source="openalex").ok
    assert times[1] - times[0] >= 0.7


@pytest.mark.parametrize(
    ("source", "message"), [("openalex", "colour is not valid"), ("crossref", "no such filter")]
)
def test_a_bad_filter_is_not_retried_or_remembered(services, graph, source, message):
    done = run("harvest", "--filter", "colour:red", "--source", source, "--store", graph.path)
    assert (done.returncode, message in done.stderr, len(services.asked), graph.harvests()) == (
        1,
        True,
        1,
        [],
    )


def test_without_a_key_the_ten_thousandth_result_is_the_last(services, graph, monkeypatch):
    monkeypatch.setattr("scholargraph.harvest.openalex.MOST_WITHOUT_KEY", 200)
    monkeypatch.setattr("scholargraph.harvest.run.MOST_WITHOUT_KEY", 200)
    monkeypatch.delenv("OPENALEX_API_KEY")
    journal(services, 250)
    report = graph.harvest(issn=ISSN, source="openalex")
    assert (report.ok, len(works(graph)), "OPENALEX_API_KEY" in report.harvests[0].problems[0]) == (
        False,
        200,
        True,
    )
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    assert (graph.harvest(issn=ISSN, source="openalex").ok, len(works(graph))) == (True, 250)


def test_keys_stay_in_headers_and_at_home(services, graph, monkeypatch):
    monkeypatch.setenv("CROSSREF_PLUS_TOKEN", "plus-key-0123456789")
    monkeypatch.setenv("CROSSREF_MAILTO", "librarian@library.example")
    with StandIn() as elsewhere:
        threading.Thread(target=elsewhere.serve_forever, daemon=True).start()
        elsewhere.add(crossref("a,b"))
        moved = Answer(302, b"", location=elsewhere.url + "/crossref/works/10.5555%2Fa,b")
        services.fault = lambda asked: (
            moved if asked.service == "crossref" else Answer(403, {"error": f"{KEY} is off"})
        )
        done = run("harvest", "--doi", "10.5555/a,b", "--store", graph.path)
        elsewhere.shutdown()
    sent = {one.service: one.headers for one in services.asked}
    assert sent["openalex"]["authorization"] == f"Bearer {KEY}"
    assert sent["crossref"]["crossref-plus-api-token"] == "Bearer plus-key-0123456789"
    assert "mailto:librarian@library.example" in sent["crossref"]["user-agent"]
    assert (done.returncode, works(graph), len(services.asked)) == (1, ["a,b"], 2)
    stored = b"".join(path.read_bytes() for path in graph.path.rglob("*") if path.is_file())
    assert "key-0123" not in f"{done.stderr}{done.stdout}{elsewhere.asked}{stored}"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL, "outage", "budget"])
def test_the_same_command_resumes_where_it_stopped(services, graph, stop):
    journal(services, 450)
    criteria, release = {"issn": ISSN, "source": "openalex"}, threading.Event()
    if isinstance(stop, signal.Signals):
        services.fault = lambda asked: len(services.asked) == 3 and release.wait(60) and None
        command = [*COMMAND, "harvest", "--issn", ISSN, "--source", "openalex", "--store", graph.path]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, preexec_fn=interruptible
        ) as process:
            wait_until(lambda: len(services.asked) == 3)
            process.send_signal(stop)
            assert ("same command" in process.stderr.read()) == (stop == signal.SIGINT)
        release.set()
    else:
        services.credits = 2 if stop == "budget" else 1000
        services.fault = lambda asked: "drop" if stop == "outage" and len(services.asked) > 2 else None
        report = graph.harvest(**criteria)
        assert (report.ok, len(works(graph)), graph.harvests()[0].is_unfinished) == (False, 200, True)
        assert ("midnight" in report.harvests[0].problems[0] and len(services.asked) == 3) == (
            stop == "budget"
        )
    services.fault, services.credits, services.asked = lambda asked: None, 1000, []
    report = graph.harvest(**criteria)
    assert (report.ok, len(services.asked), len(works(graph))) == (True, 3, 450)
    assert report.harvests[0].listed == [("openalex", 450, 450)]


def test_a_lost_cursor_starts_the_list_again_and_a_short_list_is_incomplete(services, graph, monkeypatch):
    monkeypatch.setattr("scholargraph.harvest.crossref.Crossref.page_size", 2)
    journal(services, 5)
    lost = Answer(
        404, {"status": "failed", "message-type": "resource-failure", "message": [{"type": "cursor-invalid"}]}
    )
    services.fault, services.overstated = lambda asked: lost if len(services.asked) == 2 else None, 3
    report = graph.harvest(issn=ISSN, source="crossref")
    assert (report.ok, len(works(graph))) == (False, 5)
    assert report.harvests[0].problems == ["Crossref announced 8 works and sent 5"]


@pytest.mark.parametrize(
    "criteria",
    [
        {},
        {"orcid": "0000-0002-1825-0098"},
        {"topic": "peat"},
        {"topic": "T1", "source": "crossref"},
        {"doi": "10.5555/a", "from_year": 2020},
        {"filter": "type:book&api_key=abc"},
    ],
)
def test_a_selection_that_makes_no_sense_is_refused_before_any_request(services, graph, criteria):
    with pytest.raises(UsageError):
        graph.harvest(**criteria)
    assert (services.asked, graph.path.exists()) == ([], False)


def test_a_report_warns_of_years_that_no_harvest_asked_for(world, graph, tmp_path):
    def notes(**params):
        return " ".join(graph.report(tmp_path / "report.html", {"institution": FJELL, **params}))

    graph.harvest(ror=FJELL, from_year=2021)
    assert "were harvested only for these years: from 2021" in notes(year=2021)
    assert "harvested" not in notes(year=2022)
    graph.harvest(ror=FJELL, from_year=2020, to_year=2020)
    assert "harvested" not in notes(year=2021)


def test_an_unknown_ror_id_with_a_wrong_check_digit_is_called_a_typo(services, graph):
    assert "has a typo" in " ".join(graph.harvest(ror="02kkvpp63").harvests[0].notes)
