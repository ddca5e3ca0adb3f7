"""What other systems need. The suite runs on Linux, so each test stands in for the one call that differs."""

import errno
import fcntl
import os
import subprocess
import sys
from contextlib import closing

import pytest

from scholargraph import disk, processes
from scholargraph.archive.database import connect

from support import DOI, children, crossref, is_running, wait_until


def test_a_disk_without_hard_links_takes_a_second_load(graph, monkeypatch):
    def refuse(*paths):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    graph.add(crossref("a"))
    view = graph.to_rdflib()  # which keeps the first generation
    assert graph.add(crossref("b")).notes == []
    assert {path.stat().st_nlink for path in graph.path.glob("generations/*/graph/*.sst")} == {1}
    assert (graph.values("?x a kg:Publication"), graph.check().ok) == ([DOI + "a", DOI + "b"], True)
    assert len(view) < len(graph.lines())


def test_on_macos_a_write_passes_the_drives_cache(graph, tmp_path, monkeypatch):
    graph.add(crossref("a"))
    with closing(connect(graph.path / "archive.sqlite", write=True)) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)
    calls = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: calls.append(command))
    disk.write_durably(tmp_path / "CURRENT", "1")
    assert calls == [51, 51]  # the file, and its folder


def test_on_windows_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 3, os.replace

    def while_open(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", while_open)
    with pytest.raises(PermissionError):
        disk.write_durably(tmp_path / "CURRENT", "1")
    monkeypatch.setattr(sys, "platform", "win32")
    disk.write_durably(tmp_path / "CURRENT", "2")
    assert (tmp_path / "CURRENT").read_text() == "2"
    assert processes.detached() == {"creationflags": 0x200}  # CREATE_NEW_PROCESS_GROUP


def test_a_busy_worker_ends_with_its_parent():
    script = (
        "from scholargraph.processes import Process; "
        "worker = Process('scholargraph.processes', 'run_functions'); "
        "worker.call((exec, 'import sys, time; print(file=sys.stderr, flush=True); time.sleep(100)'))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        parent.stderr.readline()
        (worker,) = children(parent.pid)
        parent.kill()
    wait_until(lambda: not is_running(worker), 10)


@pytest.mark.parametrize(("workers", "batches"), [(1, 5), (2, 2), (2, 5)])
def test_a_job_that_raises_stop_iteration_is_a_failure(workers, batches):
    with processes.Pool(workers) as pool, pytest.raises(RuntimeError, match="StopIteration"):
        list(pool.map(next, [iter([1]), *(iter(()) for _ in range(batches - 1))]))
