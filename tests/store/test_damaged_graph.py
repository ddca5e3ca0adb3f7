"""Damage to what is derived is noticed and repaired, and nothing else is taken for damage."""

import io
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import filelock
import pytest

from scholargraph import QueryError, StoreError, UsageError
from scholargraph.archive.checksums import Checksums

from damage import overwrite, replace_bytes, rot_tables, unnoticed
from generate import write_file
from support import Scratch, Server, crossref, run, wait_until

ENDLESS = [
    "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
    "SELECT ?o { ?s ?p ?o } ORDER BY STR(?o) LIMIT 1",
    "ASK { ?s ?p ?o FILTER(STRLEN(STR(?o)) > 1000000) }",
]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    write_file(folder / "records.gz", range(40))
    with Scratch(folder / "store") as graph:
        graph.load(folder / "records.gz")
        yield graph


@pytest.fixture
def copy(graph, whole):
    shutil.copytree(whole.path, graph.path)
    return graph


@pytest.mark.parametrize(
    "query", [ENDLESS[0], *(pytest.param(one, marks=pytest.mark.slow) for one in ENDLESS[1:])]
)
def test_a_query_that_meets_a_rotten_block_ends_with_the_right_answer(copy, whole, query, caplog):
    rot_tables(copy.path)
    assert copy.rows(query) == whole.rows(query)
    assert "Rebuilding from the archive" in caplog.text
    assert copy.check().ok


@pytest.mark.slow
def test_export_and_validate_repair_before_they_write(copy, whole):
    rot_tables(copy.path)
    assert copy.lines() == whole.lines()
    rot_tables(copy.path)
    assert copy.validate().results == whole.validate().results
    rot_tables(copy.path)
    assert copy.reason().inferred > 0
    rot_tables(copy.path)
    assert "made again" in copy.add(crossref("a")).notes[0]
    copy.assert_equals_rebuild()


def test_an_export_to_a_stream_never_writes_its_start_twice(copy, whole):
    class Rotting(io.BytesIO):
        def write(self, data):
            for path in copy.path.glob("generations/*/graph/*.sst") if not self.tell() else ():
                with unnoticed(path):
                    overwrite(path, 0, bytes(path.stat().st_size))
            return super().write(data)

    with pytest.raises(StoreError, match="the export is incomplete"):
        copy.export(Rotting(), "ris")


def test_a_file_that_was_written_to_is_noticed_by_any_command_and_a_copy_is_not_damage(whole, tmp_path):
    shutil.copytree(whole.path, tmp_path / "store", copy_function=shutil.copyfile)
    with Scratch(tmp_path / "store") as copy:
        assert copy.status().generation == 1
        overwrite(max(copy.path.glob("generations/*/graph/*.sst"), key=os.path.getsize), 5000, bytes(64))
        assert copy.status().generation == 2


@pytest.mark.parametrize("part", ["generation", "index"])
def test_check_finds_damage_that_an_update_has_passed_over(copy, part):
    if part == "generation":
        path = max(copy.path.glob("generations/*/graph/*.sst"), key=os.path.getsize)
        with unnoticed(path):
            overwrite(path, path.stat().st_size // 2, b"rot")
    else:
        copy.add(crossref("untitled", title=[]))
        replace_bytes(next(copy.path.glob("indexes/*.sqlite")), b"warningdcterms", b"warpingdcterms")
    assert copy.load(base_iri="http://localhost:7878/").published
    done = run("check", "--store", copy.path, "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, [name for name in ("archive", "generation", "index") if report[name]]) == (
        1,
        [part],
    )
    assert run("check", "--repair", "--store", copy.path).returncode == 0
    assert (copy.check().ok, copy.check(repair=True).repaired) == (True, False)


def test_an_index_whose_values_will_not_decode_is_made_again(graph):
    graph.add(crossref("a"))
    for attempt in (lambda: graph.show("10.5555/a"), lambda: graph.fix("set,10.5555/a,volume,7")):
        with closing(sqlite3.connect(next(graph.path.glob("indexes/*.sqlite")))) as index, index:
            index.execute("UPDATE descriptions SET body = x'c1'")
        attempt()
        assert graph.check().ok
    assert graph.values("?w bibo:volume ?x") == ["7"]


def status_of(server):
    response = server.http.get("health")
    return response.status_code, response.json()["status"]


@pytest.mark.slow
def test_a_running_server_repairs_its_graph_once_it_can(copy, whole):
    with Server(copy.path, "--cache-mb", 0) as server:
        assert status_of(server) == (200, "ok")
        rot_tables(copy.path)
        refused = server.ask(ENDLESS[0])
        assert (refused.status_code, "retry-after" in refused.headers) == (503, True)
        assert str(copy.path) not in refused.text
        wait_until(lambda: status_of(server) == (200, "ok"))
        assert server.ask(ENDLESS[0], "text/csv").text.split() == ["n", str(len(whole.lines()))]

        with filelock.FileLock(copy.path / "writer.lock"):
            next(copy.path.glob("generations/000002/graph/*.sst")).unlink()
            assert status_of(server)[0] == 503
            wait_until(lambda: status_of(server) == (503, "damaged"))
            for route in ("", "sparql?query=ASK{}", "search?q=a"):
                response = server.http.get(route)
                assert (response.status_code, "check --repair" in response.text) == (500, True)
        copy.check(repair=True)
        assert status_of(server) == (200, "ok")


def test_a_server_goes_on_answering_queries_while_its_index_is_made_again(copy):
    with Server(copy.path) as server:
        with filelock.FileLock(copy.path / "writer.lock"):
            overwrite(next(copy.path.glob("indexes/*.sqlite")), 0, bytes(100_000))
            assert server.http.get("quality").status_code == 503
            assert status_of(server)[0] == 503
            assert server.ask("ASK { ?s ?p ?o }").json()["boolean"]
        wait_until(lambda: status_of(server) == (200, "ok"))
        assert server.http.get("quality").status_code == 200


@pytest.mark.parametrize(
    "said", ["Corruption: block checksum mismatch", "The custom function x, or corruption"]
)
def test_what_an_endpoint_says_is_never_taken_for_damage(graph, said):
    class Failing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(500)
            self.send_header("content-length", str(len(said)))
            self.end_headers()
            self.wfile.write(said.encode())

    graph.add(crossref("a"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Failing) as remote:
        threading.Thread(target=remote.serve_forever, args=(0.02,), daemon=True).start()
        with pytest.raises(QueryError, match=f"(?s)The query failed.*{said}"):
            graph.query(f"SELECT * {{ SERVICE <http://127.0.0.1:{remote.server_port}/> {{ ?s ?p ?o }} }}")
        remote.shutdown()
    assert graph.status().generation == 1


@pytest.mark.parametrize("database", ["archive.sqlite", "indexes/000001.sqlite"])
def test_a_lock_that_times_out_is_no_damage(graph, monkeypatch, database):
    graph.add(crossref("a"))
    monkeypatch.setattr("scholargraph.archive.database._WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(graph.path / database, isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        for attempt in (graph.status, graph.check, lambda: graph.add(crossref("b"))):
            with pytest.raises(StoreError, match="database is locked"):
                attempt()
    assert os.listdir(graph.path / "indexes") == ["000001.sqlite"]
    assert graph.status().generation == 1


def test_a_query_has_a_memory_cap(examples, monkeypatch):
    greedy = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?a"
    done = run("query", greedy, "--memory-mb", 256, "--store", examples.path)
    assert (done.returncode, "ran out of memory" in done.stderr) == (1, True)
    assert examples.query("ASK {}", memory_mb=256)
    assert examples.query("ASK {}", memory_mb=4000)
    monkeypatch.setattr("scholargraph.sparql.client.usable_memory", lambda: 400 << 20)
    with pytest.raises(QueryError, match="ran out of memory"):
        examples.query(greedy)
    with pytest.raises(UsageError, match="at least 256"):
        examples.query("ASK {}", memory_mb=0)


def test_a_want_of_file_descriptors_is_no_damage(copy):
    script = (
        "import resource, sys; from pathlib import Path; from scholargraph.store.folder import StoreFolder; "
        "generation = StoreFolder(Path(sys.argv[1])).open_current(); "
        "resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3)); generation.verify()"
    )
    done = subprocess.run([sys.executable, "-c", script, copy.path], capture_output=True, text=True)
    assert ("OSError: [Errno 24]" in done.stderr, "DamagedError" in done.stderr) == (True, False)


def test_a_load_during_a_check_does_not_pass_for_a_repair(graph):
    graph.add(crossref("a", title=[]))
    replace_bytes(next(graph.path.glob("indexes/*.sqlite")), b"warningdcterms", b"warpingdcterms")

    def load_meanwhile(stage, done, total):
        if stage == "Checking the graph":
            graph.add(crossref("b"))

    assert Scratch(graph.path, progress=load_meanwhile).check(repair=True).repaired
    assert graph.check().ok


def test_an_interrupt_in_the_middle_of_a_statement_stays_an_interrupt():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.execute("CREATE TABLE numbers (n)")
        checksums = Checksums(db)
        checksums.follow()
        checksums.save()
        usual = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        with pytest.raises(KeyboardInterrupt):
            db.execute(
                "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT 300000) "
                "INSERT INTO numbers SELECT n FROM up"
            )
        signal.signal(signal.SIGVTALRM, usual)


def test_damage_is_found_in_a_generation_that_has_no_checksums(copy, whole):
    path = next(copy.path.glob("generations/*/generation.json"))
    added = ("checksum", "checksums", "modified", "unread", "revision_id")
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in added}))
    assert copy.check().ok
    rot_tables(copy.path)
    assert copy.check().generation
    assert copy.rows(ENDLESS[0]) == whole.rows(ENDLESS[0])
