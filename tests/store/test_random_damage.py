"""Any damage to any file, then any command. The same command on the undamaged store says what is right.

For a longer run, set DAMAGE_CASES to the number of cases.
"""

import os
import random
import re
import resource
import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from functools import cache

import httpx
import pytest

from scholargraph import StoreError

from damage import content, damage_at_random, unnoticed
from generate import write_file
from support import COMMAND, ROOT, Scratch, cites, crossref, json_lines, wait_until

pytestmark = pytest.mark.xdist_group("random damage")  # so that each right outcome is worked out once

QUICK, ALL = 1, int(os.environ.get("DAMAGE_CASES", 100))
MOST_SECONDS, MOST_MEMORY_KB = 60, 1_000_000
COUNT = "SELECT (COUNT(*) AS ?n) (SUM(STRLEN(STR(?o))) AS ?length) { ?s ?p ?o }"
UNCITED = "SELECT ?w { ?w a kg:Publication FILTER NOT EXISTS { ?other cito:cites ?w } } ORDER BY ?w"
READERS = [
    ("query", COUNT),
    ("query", UNCITED),
    ("query", "SELECT (COUNT(*) AS ?n) { ?s a ?class }", "--infer"),
    ("query", "references", "-p", "work=10.5555/c"),
    ("search", "study"),
    ("show", "10.5555/a"),
    ("findings",),
    ("validate",),
    ("export",),
    ("export", "-f", "bibtex", "-p", "from=2021"),
    ("correct", "--list"),
    ("sync", "--list"),
]
OTHERS = [
    ("status",),
    ("check",),
    ("check", "--repair"),
    ("backup", "copy"),
    ("backup", "copy", "--salvage"),
    ("serve", "--port", "0"),
    ("load", "../more.jsonl"),
    ("remove", "10.5555/b"),
    ("correct", "../fixes.csv"),
    ("link", "--off"),
    ("reason",),
    ("rebuild",),
    ("sync", "--forget", "1"),
    ("sync",),
    ("harvest", "--doi", "10.5555/e", "--source", "crossref"),
]


@pytest.fixture(scope="module")
def undamaged(tmp_path_factory):
    """A store with every feature in use, and a way to learn what a command prints and leaves there."""
    folder = tmp_path_factory.mktemp("undamaged")
    shutil.copytree(ROOT / "tests" / "released" / "1-featured", folder / "store")
    write_file(folder / "records.gz", range(25))
    (folder / "more.jsonl").write_text(json_lines([crossref("d", reference=cites("a", "c"))]))
    (folder / "fixes.csv").write_text("action,subject,field,value\nset,10.5555/c,title,Corrected\n")
    with Scratch(folder / "store") as graph:
        graph.load(folder / "records.gz")
        graph.add(crossref("c", reference=cites("a", "b")))

    @cache
    def outcome(command):
        store = copied(folder / "store", folder / "reference")
        _, printed, _ = run_bounded(command, store)
        with Scratch(store) as graph:
            return printed, graph.lines()

    return folder, outcome


def copied(store, folder):
    shutil.rmtree(folder, ignore_errors=True)
    return shutil.copytree(store, folder / "store")


def run_bounded(command, store):
    """The exit status, the lines of output in order of size, and what went to standard error."""

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30,) * 2)  # so that a failure spares the machine

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("a+") as errors:
        process = subprocess.Popen(
            [*COMMAND, *command, "--store", store],
            cwd=store.parent,
            stdout=output,
            stderr=errors,
            preexec_fn=limit,
        )
        ended = []

        def has_ended():
            if not ended and (result := os.wait4(process.pid, os.WNOHANG))[0]:
                ended.extend(result)
                process.returncode = os.waitstatus_to_exitcode(result[1])
            return bool(ended)

        def said():
            return os.pread(errors.fileno(), 1 << 20, 0).decode()

        try:
            if command[0] == "serve":
                wait_until(lambda: "Serving" in said() or has_ended(), MOST_SECONDS)
                if not ended:
                    visit(re.search(r"Serving (\S+)", said())[1])
                    process.terminate()
            wait_until(has_ended, MOST_SECONDS)
        finally:
            process.kill()
        assert ended[2].ru_maxrss < MOST_MEMORY_KB
        assert "Traceback" not in said(), said()
        assert process.returncode in (0, 1), said()
        output.seek(0)
        return process.returncode, sorted(output), said()


def visit(url):
    with httpx.Client(base_url=url, timeout=MOST_SECONDS, trust_env=False) as client:
        for route in (f"sparql?query={COUNT}", "doi/10.5555/a", "search?q=study", "quality", "", "health"):
            response = client.get(route)
            assert response.status_code in (200, 500, 503), (route, response.text)
            assert response.text != "Internal Server Error"


def is_covered(path):
    """Whether anything is ever read from it."""
    return path.name not in ("writer.lock", "LOCK") and not path.name.startswith("LOG")


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.slow] * (n >= QUICK)) for n in range(max(ALL, QUICK))]
)
def test_any_command_after_any_damage(undamaged, services, seed, record_property):
    folder, outcome = undamaged
    services.add(crossref("a", 2026, title=["Revised"]), crossref("b", 2026), crossref("e"))
    chance = random.Random(seed)
    store = copied(folder / "store", folder / "case")
    files = sorted(path for path in store.rglob("*") if path.is_file())
    databases = [path for path in files if path.suffix == ".sqlite"]
    path, command = chance.choice(chance.choice([files, databases])), chance.choice(READERS + OTHERS)
    before, is_rot = content(path), chance.random() < 0.5
    with unnoticed(path) if is_rot else nullcontext():
        done = damage_at_random(path, chance)
    is_harmed = is_covered(path) and content(path) != before
    is_archive_harmed = is_harmed and path.name == "archive.sqlite"
    print(path.relative_to(store), done, "unnoticed" * is_rot, "harmful" * is_harmed, command)
    record_property("harmful", is_harmed)

    with Scratch(copied(store, folder / "checked")) as graph:
        if is_harmed:
            assert not graph.check().ok
        if is_archive_harmed:
            with pytest.raises(StoreError):
                graph.backup(folder / "checked" / "copy")

    status, printed, said = run_bounded(command, store)
    right, lines_after = outcome(command)
    record_property("status", status)
    if command in READERS and status == 0:
        # Only a file that was written to is sure to be noticed. Else `check` is what finds it.
        is_noticeable = not is_harmed or not (is_rot or path.suffix == ".sqlite")
        record_property("right", printed == right)
        assert printed == right or not is_noticeable, said

    _, lines_before = outcome(("status",))
    with Scratch(store) as graph:
        if not is_archive_harmed:
            assert graph.check(repair=True).ok
        # A command can make its change, and meet the damage only when it reports.
        assert graph.lines() in ([lines_after] if status == 0 else [lines_before, lines_after]), said
