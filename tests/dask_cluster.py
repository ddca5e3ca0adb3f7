"""A real Dask scheduler with two worker processes, on the loopback address."""

import gzip
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter

from distributed import Client

from scholargraph import ScholarGraph

from measure import free_port

# Dask's profiler and its check of the event loop would each wake every process 50 times a second or more.
UNWATCHED = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}


class Cluster:
    def __init__(self, folder):
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self._log = (folder / "dask.log").open("w")
        web = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._scheduler = self._start("scheduler", "--port", str(port), *web)
        worker = (
            "worker",
            self.address,
            "--no-nanny",
            "--nthreads",
            "1",
            "--local-directory",
            folder / "spill",
        )
        self._workers = [self._start(*worker, *web) for _ in range(2)]

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments]
        return subprocess.Popen(command, stdout=self._log, stderr=self._log, env=os.environ | UNWATCHED)

    def __enter__(self):
        try:
            with Client(self.address, timeout=60, set_as_default=False) as client:
                client.wait_for_workers(2, 60)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for process in (*self._workers, self._scheduler):
            process.kill()
            process.wait()
        self._log.close()

    def living(self):
        return sum(worker.poll() is None for worker in self._workers)

    def convert(self, *paths, kill_at=None, **options):
        """`kill_at` is a stage in which one worker is killed, as soon as a task has finished."""

        def progress(stage, done, total):
            if stage == kill_at and done:
                self._workers[0].kill()

        return ScholarGraph(progress=progress).convert(*paths, scheduler=self.address, **options)


def listed_lines(folder, kind):
    """From the files that the manifest lists, which must be all that there are."""
    listed = json.loads((folder / "manifest.json").read_text())[kind]
    assert sorted(folder.glob(f"{kind}/*")) == [folder / one["path"] for one in listed]
    found = []
    for one in listed:
        packed = (folder / one["path"]).read_bytes()
        lines = gzip.decompress(packed).split(b"\n")[:-1]
        assert (len(lines), len(packed), hashlib.sha256(packed).hexdigest()) == (
            one["lines"],
            one["bytes"],
            one["sha256"],
        )
        found += lines
    return found


def assert_as_loaded(folder, graph, lines=None):
    """Lists, not sets: each triple must be there once. `lines` are the graph's, if they are at hand."""
    parts, exported = sorted(listed_lines(folder, "parts")), lines or graph.lines()
    if parts != exported:  # pytest would take minutes to compare them
        ours, theirs = Counter(parts), Counter(exported)
        raise AssertionError(f"extra: {list(ours - theirs)[:5]}; missing: {list(theirs - ours)[:5]}")
    fields = ("action", "field", "value", "reason", "record", "entity")
    written = Counter(tuple(map(json.loads(line).get, fields)) for line in listed_lines(folder, "findings"))
    assert written == Counter(tuple(getattr(one, name) for name in fields) for one in graph.findings())
    assert json.loads((folder / "manifest.json").read_text())["totals"] == graph.status().totals
    assert {path.name for path in folder.glob("[!.]*")} <= {"manifest.json", "parts", "findings"}
