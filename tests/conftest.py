import os

import pytest
from hypothesis import HealthCheck, settings

from support import DATA, EXAMPLES, Scratch, Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
def data():
    if not DATA.is_dir():
        pytest.skip("the real records and published vocabularies are absent; set SCHOLARGRAPH_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def server(examples):
    """The examples, served with the default settings."""
    with Server(examples.path) as running:
        yield running


def pytest_sessionfinish(session):
    """Where the real records are present, CI has all that any test needs, so a skip is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and DATA.is_dir() and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped although its data is present.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
