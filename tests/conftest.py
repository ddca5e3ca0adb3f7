import gc
import json
import os
import shutil
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, settings

from scholargraph.machine import usable_cores

from stand_in import KEY, StandIn
from support import DATA, EXAMPLES, Scratch, Server
from world import RECORDS, STAFF, iri

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
IN_MEMORY = "/dev/shm"
WITH_LONG_TESTS = ("test_rule_one.py", "test_faults.py", "test_engines_agree.py", "test_ontology.py")


def pytest_configure():
    """Keep temporary files in memory where there is room, since the disk takes a third of a run."""
    if "TMPDIR" not in os.environ and os.path.isdir(IN_MEMORY) and shutil.disk_usage(IN_MEMORY).free > 12e9:
        os.environ["TMPDIR"] = tempfile.tempdir = IN_MEMORY


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests also wait: for servers, rate limits and timeouts."""
    return usable_cores() + 1


def pytest_collection_modifyitems(items):
    """Start the long tests early, so that no worker is left to run one alone at the end."""
    items.sort(key=lambda item: item.path.name not in WITH_LONG_TESTS)


def pytest_collection_finish():
    """Spare the garbage collector all that has been imported, and run it less often."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def graph(tmp_path):
    """An empty store."""
    with Scratch(tmp_path / "store") as scratch:
        yield scratch


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The four examples, loaded. Tests must not change it."""
    with Scratch(tmp_path_factory.mktemp("examples") / "store") as scratch:
        scratch.load(EXAMPLES)
        yield scratch


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The records of world.py, loaded. Tests must not change it."""
    with Scratch(tmp_path_factory.mktemp("world") / "store") as scratch:
        assert scratch.add(*RECORDS).ok
        yield scratch


@pytest.fixture(scope="session")
def staffed(world, tmp_path_factory):
    """The same, with its staff table. Tests must not change it."""
    with Scratch(shutil.copytree(world.path, tmp_path_factory.mktemp("staffed") / "store")) as scratch:
        scratch.summary = scratch.staff(scratch.file(STAFF, "staff.csv"), iri("U"))
        yield scratch


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real records and published vocabularies are absent; set SCHOLARGRAPH_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def server(examples):
    """The examples, served with the default settings."""
    with Server(examples.path) as running:
        yield running


@pytest.fixture(scope="module")
def remote():
    """An endpoint that answers any query with ?x = its own path, and keeps those that were asked."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("content-length") or 0))
            stand_in.asked.append(self.path)
            rows = {
                "head": {"vars": ["x"]},
                "results": {"bindings": [{"x": {"type": "literal", "value": self.path}}]},
            }
            body = json.dumps(rows).encode()
            self.send_response(int(self.path[-3:]) if self.path[-3:].isdigit() else 200)
            self.send_header("location", "/forbidden")
            self.send_header("content-type", "application/sparql-results+json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.asked, stand_in.url = [], f"http://127.0.0.1:{stand_in.server_port}/"
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        yield stand_in
        stand_in.shutdown()


def pytest_sessionfinish(session):
    """Where the real records are present, CI has all that any test needs, so a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and DATA.is_dir() and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped although its data is present.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="session")
def no_real_services():
    """Whatever the developer's environment says, no test may reach a real service or use a real key."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CROSSREF", "OPENALEX", "DATACITE", "ROR", "ROR_DUMP"):
            patch.setenv(f"SCHOLARGRAPH_{name}_URL", "not set for this test")
        for name in (
            "OPENALEX_API_KEY",
            "CROSSREF_PLUS_TOKEN",
            "CROSSREF_MAILTO",
            "DATACITE_MAILTO",
            "ROR_CLIENT_ID",
            "SCHOLARGRAPH_STORE",
            "SCHOLARGRAPH_WRITE_TOKEN",
        ):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def services(monkeypatch):
    """The stand-in, with a key set. A test fails if the client broke any of the services' rules."""
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.02,), daemon=True).start()
        for name in ("crossref", "openalex", "ror", "datacite"):
            monkeypatch.setenv(f"SCHOLARGRAPH_{name.upper()}_URL", f"{stand_in.url}/{name}")
        monkeypatch.setenv("OPENALEX_API_KEY", KEY)
        monkeypatch.setattr("scholargraph.harvest.client.FIRST_BACKOFF", 0.005)
        yield stand_in
        stand_in.shutdown()
    assert stand_in.broken_rules == []
