"""No command destroys the last good copy of anything, whether the store's or the user's."""

import io
import json
import os
import random
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from scholargraph import StoreError, UsageError

from damage import overwrite, replace_bytes, spoil_record
from support import DOI, EXAMPLES, Scratch, Server, crossref, json_lines, openalex, run

PAGE = 16384  # the bytes in one of the archive's pages
WORKS = "?x a kg:Publication"


def many(count):
    return [crossref(f"w{n}", abstract=random.Random(n).randbytes(400).hex()) for n in range(count)]


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def newly_built(graph):
    for name in ("generations", "indexes"):
        shutil.rmtree(graph.path / name)


@pytest.mark.parametrize(
    "lose", [lambda path: os.truncate(path, 0), os.unlink, lambda path: os.truncate(path, 9000)]
)
def test_without_its_archive_a_graph_is_read_and_never_replaced(graph, services, tmp_path, lose):
    graph.add(crossref("a"))
    lines = graph.lines()
    lose(graph.path / "archive.sqlite")
    before = everything_in(graph.path / "generations")
    for attempt in (
        *(
            graph.status,
            graph.rebuild,
            graph.link,
            graph.reason,
            graph.sync,
            graph.corrections,
            graph.harvests,
        ),
        lambda: graph.add(crossref("b")),
        lambda: graph.remove("10.5555/a"),
        lambda: graph.harvest(doi="10.5555/a"),
        lambda: graph.backup(tmp_path / "copy"),
    ):
        with pytest.raises(StoreError, match="Restore a backup"):
            attempt()
    assert not graph.check(repair=True).ok
    assert everything_in(graph.path / "generations") == before
    assert (graph.values(WORKS), graph.lines()) == ([DOI + "a"], lines)
    assert len(graph.query("identifiers", {"id": "10.5555/a"}))
    assert not (tmp_path / "copy").exists()


def test_a_server_starts_on_a_graph_whose_archive_is_empty(graph):
    graph.add(crossref("a"))
    os.truncate(graph.path / "archive.sqlite", 0)
    with Server(graph.path) as server:
        assert server.ask("ASK { ?w a kg:Publication }").json()["boolean"]
        assert "Restore a backup" in server.log
        assert "scholargraph check" in server.http.get("quality").text


def test_an_emptied_backup_is_no_empty_store(graph, tmp_path):
    graph.add(crossref("a"))
    graph.backup(tmp_path / "copy")
    os.truncate(tmp_path / "copy" / "archive.sqlite", 0)
    with pytest.raises(StoreError, match="is empty"):
        Scratch(tmp_path / "copy").query("ASK { ?s ?p ?o }")


def test_a_graph_outlasts_the_loss_of_both_its_pointer_and_its_archive(graph):
    graph.add(*many(50))
    (graph.path / "CURRENT").unlink()
    overwrite(graph.path / "archive.sqlite", PAGE * 7, bytes(PAGE))
    before = everything_in(graph.path / "generations")
    with pytest.raises(StoreError, match="Restore a backup"):
        graph.rebuild()
    assert everything_in(graph.path / "generations") == before


@pytest.mark.parametrize("by_harvest", [False, True])
def test_restoring_an_older_archive_keeps_the_later_graph_aside(graph, services, tmp_path, by_harvest):
    graph.add(crossref("a"))
    graph.backup(tmp_path / "copy")
    graph.add(crossref("later"))
    shutil.copy(tmp_path / "copy" / "archive.sqlite", graph.path)
    assert graph.check().generation
    services.add(crossref("b"))
    report = graph.harvest(doi="10.5555/b").load if by_harvest else graph.add(crossref("b"))
    assert graph.values(WORKS) == [DOI + "a", DOI + "b"]
    (kept,) = graph.path.glob("superseded-*")
    assert str(kept) in report.notes[0]
    with Scratch(kept) as old:
        assert old.values(WORKS) == [DOI + "a", DOI + "later"]
        assert [hit.iri for hit in old.search("10.5555/later")] == [DOI + "later"]
    assert graph.check().ok


@pytest.mark.parametrize(
    "also", ["CURRENT", "generations/000002/search.sqlite", "a backup that went its own way"]
)
def test_a_later_graph_is_kept_whatever_else_has_happened(graph, tmp_path, also):
    graph.add(crossref("a"))
    graph.backup(tmp_path / "copy")
    graph.add(crossref("later"))
    if (graph.path / also).exists():
        (graph.path / also).unlink()
    else:
        with Scratch(tmp_path / "copy") as copy:
            copy.add(crossref("other"))
    shutil.copy(tmp_path / "copy" / "archive.sqlite", graph.path)
    assert not graph.check().ok
    graph.status()
    assert DOI + "later" not in graph.values(WORKS)
    with Scratch(next(graph.path.glob("superseded-*"))) as old:
        assert old.values(WORKS) == [DOI + "a", DOI + "later"]


def test_restoring_a_backup_that_is_up_to_date_needs_no_rebuild(graph, tmp_path):
    graph.add(crossref("a"))
    graph.backup(tmp_path / "copy")
    shutil.copy(tmp_path / "copy" / "archive.sqlite", graph.path)
    assert (graph.check().ok, graph.status().generation) == (True, 1)


@pytest.mark.parametrize("lost", ["CURRENT", "generations/000001/search.sqlite"])
def test_a_graph_that_cannot_be_repaired_is_read_as_it_is(graph, caplog, lost):
    graph.add(crossref("a"), crossref("b"))
    lines = graph.lines()
    spoil_record(graph.path, "10.5555/a")
    (graph.path / lost).unlink()
    with pytest.raises(StoreError, match=r"crossref:10.5555/a"):
        graph.rebuild()
    assert (graph.count(WORKS), graph.lines()) == (2, lines)
    assert "cannot be repaired" in caplog.text


@pytest.mark.parametrize(
    "damage",
    [
        lambda store: overwrite(store / "archive.sqlite", PAGE * 9, bytes(PAGE)),
        lambda store: os.truncate(store / "archive.sqlite", PAGE * 11),
        lambda store: spoil_record(store, "10.5555/w7"),
    ],
    ids=["zeroed pages", "cut off", "one record"],
)
def test_a_damaged_archive_is_not_backed_up_but_can_be_salvaged(graph, tmp_path, damage):
    graph.add(*many(150), base_iri="https://graph.example/")
    damage(graph.path)
    (tmp_path / "copy").mkdir()
    for command in (("backup", tmp_path / "copy"), ("rebuild",), ("check",)):
        done = run(*command, "--store", graph.path)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        assert "--salvage" in done.stderr
    assert (os.listdir(tmp_path / "copy"), graph.count(WORKS)) == ([], 150)

    lost = graph.backup(tmp_path / "copy", salvage=True)
    with Scratch(tmp_path / "copy") as copy:
        saved = {iri.removeprefix(DOI) for iri in copy.values(WORKS)}
        assert copy.check().ok
    missing = {f"w{n}" for n in range(150)} - saved
    assert 0 < len(missing) < 100
    assert sum(one.startswith("the record") for one in lost) == len(missing)


@pytest.mark.slow
@pytest.mark.parametrize("has_checksums", [True, False])
@pytest.mark.parametrize(("start", "length"), [(PAGE // 2, PAGE // 2), (PAGE - 60, 30), (3, 2)])
def test_salvage_accounts_for_records_that_a_damaged_root_page_hides(
    graph, tmp_path, has_checksums, start, length
):
    graph.add(*many(150))
    with closing(sqlite3.connect(graph.path / "archive.sqlite")) as archive, archive:
        archive.execute("DELETE FROM checksums WHERE NOT ?", (has_checksums,))
        ((root,),) = archive.execute("SELECT rootpage FROM sqlite_master WHERE name = 'records'")
    overwrite(graph.path / "archive.sqlite", (root - 1) * PAGE + start, bytes(length))
    named = {name.split()[0].removeprefix("crossref:") for name in graph.check().damaged_records}
    done = run("backup", tmp_path / "copy", "--salvage", "--store", graph.path)
    assert done.returncode == 1
    saved = set(Scratch(tmp_path / "copy").values("?w bibo:doi ?x")) if "Copied" in done.stderr else set()
    assert named == {f"10.5555/w{n}" for n in range(150)} - saved
    assert not saved or all(name in done.stdout for name in named)


def test_a_changed_value_that_no_digest_covers_is_found(graph, tmp_path):
    graph.add(crossref("a", 2024), base_iri="https://graph.example/")
    shutil.copy(graph.path / "archive.sqlite", tmp_path / "whole")
    for old, new, table in (
        (b"2024-01-01", b"2029-01-01", "records"),
        (b"graph.ex", b"grape.ex", "settings"),
    ):
        shutil.copy(tmp_path / "whole", graph.path / "archive.sqlite")
        replace_bytes(graph.path / "archive.sqlite", old, new)
        assert f"table {table} has changed" in graph.check().archive
        for attempt in (graph.rebuild, lambda: graph.backup(tmp_path / "copy")):
            with pytest.raises(StoreError, match=f"table {table} has changed"):
                attempt()
    assert "the settings" in graph.backup(tmp_path / "copy", salvage=True)[0]


def test_the_first_release_may_write_to_an_archive_without_it_seeming_damaged(graph):
    graph.add(crossref("a"))
    with closing(sqlite3.connect(graph.path / "archive.sqlite")) as archive, archive:
        archive.execute("UPDATE records SET origin = 'elsewhere'")
        archive.execute(
            "INSERT OR REPLACE INTO settings VALUES ('revision', '1')"
        )  # as its every commit does
    assert graph.check().ok
    graph.add(crossref("b"))
    replace_bytes(graph.path / "archive.sqlite", b"elsewhere", b"somewhere")
    assert not graph.check().ok


def test_a_damaged_record_is_named_and_loading_it_again_mends_it(graph):
    graph.add(crossref("a"), crossref("b"))
    spoil_record(graph.path, "10.5555/a")
    for attempt in (graph.rebuild, lambda: graph.show("10.5555/a")):
        with pytest.raises(StoreError, match=r"crossref:10.5555/a \(from .*line 1\)"):
            attempt()
    assert graph.add(crossref("c")).ok
    assert graph.count(WORKS) == 3
    assert graph.add(crossref("a")).outcomes == {"updated": 1}
    assert graph.check().ok
    graph.assert_equals_rebuild()


def test_with_no_graph_to_lose_a_rebuild_keeps_the_other_records(graph):
    graph.add(crossref("a"), crossref("b"))
    spoil_record(graph.path, "10.5555/a")
    newly_built(graph)
    with pytest.raises(StoreError, match=r"crossref:10.5555/a"):
        graph.values(WORKS)  # which could not say that its answer lacks a work
    for _ in range(2):
        (problem,) = graph.rebuild().problems
        assert problem.startswith("crossref:10.5555/a")
    assert (graph.values(WORKS), len(graph.findings("dropped"))) == ([DOI + "b"], 1)
    graph.add(crossref("a"))
    assert (graph.count(WORKS), graph.findings("dropped")) == (2, [])
    spoil_record(graph.path, "10.5555/a")
    with pytest.raises(StoreError, match=r"crossref:10.5555/a"):
        graph.rebuild()


def test_the_list_of_corrections_names_a_damaged_one_and_has_the_rest(graph):
    graph.add(crossref("a"))
    graph.fix("set,10.5555/a,title,Mine", "set,10.5555/a,volume,7")
    with closing(sqlite3.connect(graph.path / "archive.sqlite")) as archive:
        ((id,),) = archive.execute("SELECT id FROM records WHERE origin LIKE '%corrections.csv, line 2'")
    spoil_record(graph.path, id)
    done = run("correct", "--list", "--store", graph.path)
    assert (done.returncode, "volume,7" in done.stdout, "Mine" in done.stdout) == (1, True, False)
    assert "corrections.csv, line 2" in done.stderr
    graph.fix("set,10.5555/a,title,Mine", "set,10.5555/a,volume,7")
    assert graph.check().ok


HARVEST_AND_CRASH = """
import os, signal, subprocess, sys
from scholargraph import ScholarGraph
def progress(stage, done, total):
    if done >= 300:
        os.kill(os.getpid(), signal.SIGKILL)
    if done == 100:
        graph.query("ASK {}"), graph.status(), graph.check()
        subprocess.run([sys.executable, "-m", "scholargraph", "status", "--store", sys.argv[1]], check=True)
graph = ScholarGraph(sys.argv[1], progress=progress)
graph.harvest(filter="type:article", source="openalex")
"""


def test_reading_during_a_harvest_does_not_cost_it_its_locks(graph, services):
    graph.add(crossref("a"))
    services.add(*(openalex(n) for n in range(1, 401)))
    done = subprocess.run([sys.executable, "-c", HARVEST_AND_CRASH, graph.path], capture_output=True)
    assert (done.returncode, b"Generation" in done.stdout) == (-signal.SIGKILL, True), done.stderr
    assert graph.rebuild().totals["publications"] == 301


def test_the_stores_own_files_are_neither_input_nor_output(graph):
    graph.add(crossref("a"))
    archive = graph.path / "archive.sqlite"
    assert "a file of the store itself" in graph.load(archive).problems[0]
    for attempt in (
        lambda: graph.export(archive, "nt"),
        lambda: graph.link(review=graph.path / "CURRENT"),
        lambda: graph.backup(graph.path / "generations" / "000007"),
    ):
        with pytest.raises(UsageError, match="part of the store"):
            attempt()
    assert run("query", "works", "-f", "csv", "-o", archive, "--store", graph.path).returncode == 2
    assert graph.check().ok


@pytest.mark.parametrize(
    "name", ["indexes/thesis.txt", "generations/2020/family.txt", "indexes/000001.sqlite", "CURRENT"]
)
def test_a_folder_with_a_stores_names_is_no_store(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(StoreError, match="holds other files"):
        Scratch(tmp_path).load(EXAMPLES)
    assert everything_in(tmp_path) == {tmp_path / name: b"mine"}


def test_another_programs_database_is_no_archive(tmp_path):
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as theirs:
        theirs.execute("CREATE TABLE letters (text)")
    before = (tmp_path / "archive.sqlite").read_bytes()
    with pytest.raises(StoreError, match="another program's database"):
        Scratch(tmp_path).load(EXAMPLES)
    assert (tmp_path / "archive.sqlite").read_bytes() == before


def test_what_a_user_puts_in_a_store_stays(graph):
    graph.add(crossref("a"))
    theirs = [graph.path / name for name in ("indexes/notes.txt", "generations/202401/family.txt")]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    graph.rebuild()
    assert [path.read_text() for path in theirs] == ["mine", "mine"]


@pytest.mark.parametrize("text", ["not a record", "", '{"status": "failed", "message": "no"}'])
def test_a_first_load_that_reads_nothing_leaves_no_store(graph, tmp_path, text):
    with Scratch(tmp_path / "new" / "store") as new:
        assert not new.load(graph.file(text), base_iri="https://graph.example/").ok
        assert not new.load(graph.file(json_lines([crossref("a")]) + "{"), strict=True).ok
    assert not (tmp_path / "new").exists()
    graph.path.mkdir()
    assert not graph.load(graph.file(text)).ok
    assert os.listdir(graph.path) == []


KILLED_AT = """
import os, signal, sys
from scholargraph import ScholarGraph
def kill(event, arguments):
    if event == "os.rename" and str(arguments[1]).startswith(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
getattr(ScholarGraph(sys.argv[1]), sys.argv[2])(sys.argv[3])
"""


@pytest.mark.parametrize(
    ("command", "target", "left"), [("export", "graph.nt", "graph.nt"), ("backup", "", "archive.sqlite")]
)
def test_the_retry_of_a_killed_copy_works_and_clears_up(examples, tmp_path, command, target, left):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, examples.path, command, tmp_path / target])
    assert killed.returncode == -signal.SIGKILL
    assert os.listdir(tmp_path)
    assert not (tmp_path / left).exists()
    getattr(examples, command)(tmp_path / target)
    assert os.listdir(tmp_path) == [left]


def test_an_export_spares_the_draft_of_another_that_is_running(examples, tmp_path):
    from scholargraph.export.atomic_files import whole_file

    with whole_file(tmp_path / "slow.nt") as slow:
        slow.write(b"#" * 100_000)
        examples.export(tmp_path / "quick.nt")
    assert sorted(os.listdir(tmp_path)) == ["quick.nt", "slow.nt"]


def test_a_private_file_stays_private(graph, tmp_path):
    graph.add(crossref("a"))
    for path in (tmp_path / "graph.nt", tmp_path / "answer.csv", graph.path / "archive.sqlite"):
        path.touch()
        path.chmod(0o600)
    graph.export(tmp_path / "graph.nt")
    assert run("query", "works", "-o", tmp_path / "answer.csv", "--store", graph.path).returncode == 0
    graph.backup(tmp_path / "copy")
    for name in ("graph.nt", "answer.csv", "copy/archive.sqlite"):
        found = (tmp_path / name).stat()
        assert (stat.S_IMODE(found.st_mode), found.st_size > 0) == (0o600, True)


def test_readers_of_a_fresh_backup_wait_for_the_one_that_builds_it(examples, tmp_path):
    examples.backup(tmp_path / "copy")
    slowly = lambda stage, done, total: time.sleep(0.1)  # noqa: E731
    with Scratch(tmp_path / "copy", progress=slowly) as copy, ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda _: copy.count(WORKS), range(3))) == [4, 4, 4]
        assert copy.status().generation == 1


def test_removing_from_a_fresh_backup_finds_every_record_of_the_work(graph, tmp_path):
    graph.add(crossref("a"), openalex(1, "a"), crossref("b"))
    graph.backup(tmp_path / "copy")
    with Scratch(tmp_path / "copy") as copy:
        assert copy.remove("10.5555/a").outcomes == {"removed": 2}
        output = io.BytesIO()
        copy.export(output, "csl-json")
    assert [one["DOI"] for one in json.loads(output.getvalue())] == ["10.5555/b"]
