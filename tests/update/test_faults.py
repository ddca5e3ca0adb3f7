"""Kills, interrupts, full disks, second writers, damage and other format versions."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from scholargraph import NotFoundError, StoreError

from generate import write_file
from support import (
    COMMAND,
    DOI,
    ORCIDS,
    ROOT,
    Scratch,
    cites,
    crossref,
    interruptible,
    json_lines,
    person,
    run,
)

# Runs a load, and kills itself for real at the Nth line of the code that orders the writes.
KILL_AT_LINE = """
import os, signal, sys
from scholargraph import ScholarGraph
import scholargraph.commands.load
left = int(sys.argv[1])
def on_line(frame, event, argument):
    global left
    left -= event == "line"
    if left == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return on_line
names = "change_store create_archive begin _begin_afresh _draft _finish finish"
names += " seal _seal_folder commit _commit write_durably _discard"
def on_call(frame, event, argument):
    if frame.f_code.co_name in names.split() and "scholargraph" in frame.f_code.co_filename:
        return on_line
sys.settrace(on_call)
ScholarGraph(sys.argv[2]).load(sys.argv[3])
print(-left)
"""


def assert_no_debris(store):
    names = {path.name for path in store.iterdir()} - {"writer.lock"}
    assert names == {"CURRENT", "archive.sqlite", "generations", "indexes"}
    assert len(os.listdir(store / "generations")) == len(os.listdir(store / "indexes")) == 1


def processes_with(marker):
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/environ", "rb") as environment:
                found += [name] * (marker.encode() in environment.read())
        except OSError:
            continue
    return found


@pytest.mark.parametrize("stride", [29, 5])
@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.slow
def test_a_kill_at_any_step_leaves_the_old_graph_or_the_new(graph, tmp_path, stride, is_first):
    if not is_first:
        graph.add(crossref("a", reference=cites("b")))
        shutil.copytree(graph.path, tmp_path / "before")
    old = [] if is_first else graph.lines()
    path = graph.file(
        json_lines([crossref("a", 2026, title=["Revised"]), crossref("b", reference=cites("a"))])
    )
    graph.load(path)
    new, seen = graph.lines(), set()

    def load_until(line):
        shutil.rmtree(graph.path)
        if not is_first:
            shutil.copytree(tmp_path / "before", graph.path)
        command = [sys.executable, "-c", KILL_AT_LINE, str(line), graph.path, path]
        return subprocess.run(command, capture_output=True)

    lines = int(load_until(0).stdout)
    for line in range(lines, 0, -stride * (1 + 2 * is_first)):
        assert load_until(line).returncode == -signal.SIGKILL
        if not is_first:
            assert graph.lines() in (old, new)
            seen.add(graph.lines() == new)
        assert graph.load(path).ok
        assert graph.lines() == new
        assert_no_debris(graph.path)
    assert lines > 60
    assert is_first or seen == {False, True}


@pytest.fixture(scope="module")
def larger(tmp_path_factory):
    """A store, a file that takes several processes some seconds to add, and the graph before and after."""
    folder = tmp_path_factory.mktemp("larger")
    write_file(folder / "first.gz", range(200))
    write_file(folder / "second.gz", range(100, 800), version=1)
    with Scratch(folder / "store") as graph:
        graph.load(folder / "first.gz")
        shutil.copytree(graph.path, folder / "before")
        old = graph.lines()
        seconds = graph.load(folder / "second.gz").seconds
        return folder, old, graph.lines(), seconds


@pytest.mark.slow
@pytest.mark.xdist_group("larger")
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_during_a_parallel_load(graph, larger, sent):
    folder, old, new, seconds = larger
    shutil.copytree(folder / "before", graph.path)
    marker, stopped = f"load-{os.getpid()}-{sent}", 0
    for share in (0.2, 0.45, 0.7):
        command = [*COMMAND, "load", folder / "second.gz", "--store", graph.path]
        with subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "MARKER": marker},
            preexec_fn=interruptible,
        ) as load:
            time.sleep(0.5 + share * seconds)
            load.send_signal(sent)
            assert "Traceback" not in load.stderr.read()  # which ends only when the workers have gone too
        stopped += load.returncode != 0
        assert graph.lines() in (old, new)
        assert processes_with(marker) == []
    assert stopped
    assert graph.load(folder / "second.gz").ok
    assert graph.lines() == new
    assert_no_debris(graph.path)


@pytest.mark.slow
@pytest.mark.xdist_group("larger")
@pytest.mark.parametrize("kilobytes", [30, 1500, 4000])
def test_a_disk_that_fills_up(graph, larger, kilobytes):
    folder, old, new, _ = larger
    shutil.copytree(folder / "before", graph.path)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    done = run("load", folder / "second.gz", "--store", graph.path, preexec_fn=limit)
    assert (done.returncode, "disk seems full" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    ), done.stderr
    assert graph.lines() == old
    assert graph.load(folder / "second.gz").ok
    assert graph.lines() == new
    assert_no_debris(graph.path)


def test_a_second_writer_is_told_and_readers_carry_on(graph):
    graph.add(crossref("a"))
    command = [*COMMAND, "load", "-", "--store", graph.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        first.stdin.write(
            json.dumps(crossref("b")).encode() + b"\n" * 2_000_000
        )  # returns once it is reading
        with pytest.raises(StoreError, match="Another process is writing"):
            graph.add(crossref("c"))
        assert graph.status().totals["publications"] == graph.count("?w a kg:Publication") == 1
    assert graph.values("?x a kg:Publication") == [DOI + "a", DOI + "b"]


def test_a_generation_stays_while_it_is_read(graph):
    graph.add(crossref("a"))
    view = graph.to_rdflib()
    size = len(view)
    graph.remove("10.5555/a")
    graph.rebuild()
    assert (len(view), len(graph.to_rdflib())) == (size, 0)
    assert len(os.listdir(graph.path / "generations")) == 2


def scramble(path):
    data = bytearray(path.read_bytes())
    data[: len(data) * 3 // 4] = b"\xa5" * (len(data) * 3 // 4)
    path.write_bytes(data)


DAMAGE = {
    "no generations": lambda store: shutil.rmtree(store / "generations"),
    "no pointer": lambda store: (store / "CURRENT").write_bytes(b"\xff"),
    "no manifest": lambda store: next(store.glob("generations/*/generation.json")).write_text("{"),
    "a cut table": lambda store: os.truncate(next(store.glob("generations/*/graph/*.sst")), 10),
    "scrambled tables": lambda store: [scramble(path) for path in store.glob("generations/*/graph/*.sst")],
    "no index": lambda store: shutil.rmtree(store / "indexes"),
    "a scrambled index": lambda store: scramble(next(store.glob("indexes/*.sqlite"))),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("first", ["read", "write"])
def test_what_is_damaged_is_rebuilt_from_the_archive(graph, damage, first):
    graph.add(crossref("a", title=[]))
    DAMAGE[damage](graph.path)
    if first == "read":
        assert graph.values("?x a kg:Publication") == [DOI + "a"]
        assert graph.found() == {("dcterms:title", "")}
    assert graph.add(crossref("b")).ok
    assert graph.values("?x a kg:Publication") == [DOI + "a", DOI + "b"]
    graph.assert_equals_rebuild()


def test_a_later_format_is_refused_untouched(graph):
    graph.add(crossref("a"))
    with closing(sqlite3.connect(graph.path / "archive.sqlite")) as archive:
        archive.execute("PRAGMA user_version = 2")

    def contents():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in graph.path.rglob("*")
        }

    before = contents()
    for attempt in (
        lambda: graph.add(crossref("b")),
        lambda: graph.query("ASK {}"),
        graph.rebuild,
        graph.status,
    ):
        with pytest.raises(StoreError, match=r"format 2.*Upgrade"):
            attempt()
    assert contents() == before


def test_a_version_1_archive_opens_whole(graph):
    """formats/1 was written by the first release. Never write it again."""
    shutil.copytree(ROOT / "tests" / "released" / "1", graph.path)
    assert graph.count("?w a kg:Publication") == 6
    assert graph.values("?w cito:cites ?x . ?x a kg:Publication") == ["https://openalex.org/W9900000313"]
    assert graph.values("<https://openalex.org/W9900000013> dcterms:title ?x") == ["Corrected"]
    assert graph.values("GRAPH <https://kg.example/crossref> { ?x ?p ?o }") == ["https://kg.example/w"]
    assert graph.status().base_iri == "https://graph.example/"


def test_a_version_1_archive_with_every_feature_opens_whole(graph, services):
    """formats/1-featured has a harvest, a correction, RDF, an ontology and linking. Never write it again."""
    shutil.copytree(ROOT / "tests" / "released" / "1-featured", graph.path)
    work = "<https://doi.org/10.5555/a>"
    assert graph.values(f"{work} kg:year ?x") == [2017]
    assert graph.values(f"{work} kg:match/kg:matchedTo ?x") == ["https://ror.org/02mhbdp94"]
    assert graph.query(f"ASK {{ {work} a <urn:x:Reported> }}", infer=True)
    assert graph.values(f"{work} dcterms:abstract ?x") == []
    assert [(one.label, one.is_unfinished) for one in graph.harvests()] == [
        ("2 DOIs, source crossref", False)
    ]
    services.add(crossref("a", 2026, title=["Revised"]), crossref("b", 2026))
    assert graph.sync().ok
    assert graph.values(f"{work} dcterms:title ?x") == ["Revised"]


def test_a_folder_of_other_files_is_not_made_a_store(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(StoreError, match="holds other files"):
        Scratch(tmp_path).load(ROOT / "examples")
    assert os.listdir(tmp_path) == ["thesis.txt"]


def test_a_backup_is_a_store(graph, tmp_path):
    graph.add(crossref("a"))
    graph.fix("set,10.5555/a,title,Mine")
    graph.backup(tmp_path / "copy")
    assert Scratch(tmp_path / "copy").lines() == graph.lines()
    with pytest.raises(StoreError, match="already exists"):
        graph.backup(tmp_path / "copy")


def test_removing_takes_away_what_nothing_else_mentions(graph):
    ann, bo = person("Ann Moe", ORCIDS[0]), person("Bo Quenby", ORCIDS[1])
    graph.add(crossref("a", author=[ann, bo], ISSN=["0028-0836"]), crossref("b", author=[ann]))
    with pytest.raises(NotFoundError, match="nothing was removed"):
        graph.remove("10.5555/a", "10.5555/unknown")
    graph.remove("https://dx.doi.org/10.5555/A")
    assert graph.values("?x rdfs:label ?label") == [DOI + "b", ORCIDS[0]]
    graph.remove("10.5555/b")
    assert (graph.lines(), graph.status().records) == ([], {})
    assert graph.add(crossref("a", 2001)).outcomes == {"new": 1}
