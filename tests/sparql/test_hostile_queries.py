"""No query can stop the server, or the program that runs it."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from scholargraph import QueryError, QueryTimeoutError
from scholargraph.store.folder import StoreFolder

from support import CASES, COMMAND, Server, children, crossref, interruptible, is_running, run, wait_until

ENDLESS = (CASES / "35-timeout.rq").read_text()
PAIRS = "SELECT * { ?a ?b ?c . ?d ?e ?f }"
HOSTILE = {
    "endless": (ENDLESS, 504, "timed out"),
    "endless after its first rows": (
        f"SELECT * {{ {{ SELECT * {{ ?s ?p ?o . ?x a kg:Publication }} }} UNION {{ {ENDLESS} }} }}",
        504,
        "timed out",
    ),
    "nested braces": ("ASK " + "{" * 30_000 + "}" * 30_000, 500, "crashed"),
    "a chain of additions": ("ASK { FILTER(1" + "+1" * 100_000 + ") }", 500, "crashed"),
    "slow to plan": ("ASK { FILTER(" + "SUBSTR(" * 40 + "'a'" + ",1)" * 40 + ") }", 504, "timed out"),
    "greedy for memory": (
        "SELECT ?v40 { BIND('0123456789' AS ?v0) "
        + " ".join(f"BIND(CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(40))
        + "}",
        500,
        "out of memory",
    ),
    "too large a result": (PAIRS, 507, "larger than"),
}


def cpu_ticks(pids):
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(fields[11]) + int(fields[12]) for fields in stats)


def wait_for_work(pids):
    start = cpu_ticks(pids)
    wait_until(lambda: cpu_ticks(pids) > start + 20)


@pytest.fixture(scope="module")
def strict(examples):
    with Server(
        examples.path, "--timeout", 3, "--workers", 1, "--memory-mb", 384, "--max-result-mb", 5
    ) as server:
        yield server


@pytest.mark.parametrize("name", HOSTILE)
def test_it_is_an_explicit_error_and_the_next_query_is_served(strict, name):
    query, status, message = HOSTILE[name]
    strict.ask("SELECT (RAND() AS ?x) {}")
    (worker,) = strict.workers()
    response = strict.ask(query)
    assert (response.status_code, message in response.text) == (status, True), response.text[:200]
    assert not is_running(worker)
    assert strict.ask(f"ASK {{ ?w a kg:Publication }} # {name}").json()["boolean"] is True


@pytest.mark.parametrize("name", HOSTILE)
def test_the_columns_have_the_same_limits(strict, name):
    query, status, message = HOSTILE[name]
    response = strict.ask(query, params={"engine": "columns"})
    assert (response.status_code, message in response.text) == (status, True), response.text[:200]
    assert strict.ask(f"ASK {{ ?w a kg:Publication }} # {name}", params={"engine": "columns"}).json()[
        "boolean"
    ]


def test_a_query_ends_when_its_client_goes_away(examples):
    with Server(examples.path, "--workers", 1) as server:
        (worker,) = server.workers()
        with pytest.raises(httpx.ReadTimeout):
            server.ask(ENDLESS, timeout=0.5)
        wait_until(lambda: not is_running(worker), 10)
        assert server.ask("ASK {}").status_code == 200


def test_quick_queries_do_not_wait_behind_a_slow_one_or_share_a_crash(examples):
    """Look-ups are sent in behind each other, so some land behind the hostile query."""

    def ask_all(queries):
        return [server.ask(query, "text/csv") for query in queries]

    with (
        Server(examples.path, "--timeout", 4, "--cache-mb", 0, "--workers", 3) as server,
        ThreadPoolExecutor(8) as threads,
    ):
        users = [
            threads.submit(ask_all, [f"SELECT ({user}{n} AS ?x) {{}}" for n in range(150)])
            for user in range(1, 7)
        ]
        slow = threads.submit(ask_all, ["ASK {}"] * 20 + [ENDLESS])
        crashing = threads.submit(ask_all, (["ASK {}"] * 10 + [HOSTILE["nested braces"][0]]) * 3)
        for user, asked in enumerate(users, 1):
            assert [answer.text.split() for answer in asked.result()] == [
                ["x", f"{user}{n}"] for n in range(150)
            ]
            assert max(answer.elapsed.total_seconds() for answer in asked.result()) < 4
        assert [answer.status_code for answer in slow.result()] == [200] * 20 + [504]
        assert [answer.status_code for answer in crashing.result()] == ([200] * 10 + [500]) * 3


def test_a_failed_query_does_not_keep_its_generation(graph):
    graph.add(crossref("a"))
    folder = StoreFolder(graph.path)
    with Server(graph.path) as server:
        for name in "bcd":
            last_served = folder.current_name()
            assert server.ask(HOSTILE["nested braces"][0]).status_code == 500
            graph.add(crossref(name))
        kept = {path.name for path in (graph.path / "generations").iterdir()}
        # The server looks for a newer generation every second, so it may have let go of the last one too.
        assert kept - {last_served} == {folder.current_name()}


@pytest.mark.slow
def test_a_full_queue_answers_503_and_health_still_answers(examples):
    with (
        Server(examples.path, "--workers", 1, "--queue", 0, "--timeout", 3) as server,
        ThreadPoolExecutor() as threads,
    ):
        slow = threads.submit(server.ask, ENDLESS)
        wait_for_work(server.workers())
        refused = server.ask("ASK {}")
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
        assert server.http.get("health").json()["status"] == "ok"
        assert slow.result().status_code == 504


@pytest.mark.slow
def test_a_large_result_arrives_whole_and_does_not_sit_in_memory(examples):
    def peak(pid):
        return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024

    with Server(examples.path, "--workers", 1) as server:
        headers = {"accept": "text/tab-separated-values", "accept-encoding": "identity"}
        with server.http.stream("GET", "sparql", params={"query": PAIRS}, headers=headers) as response:
            rows = sum(part.count(b"\n") for part in response.iter_raw())
        assert rows == 1 + examples.count("?s ?p ?o") ** 2
        assert int(response.headers["content-length"]) > 200 * 2**20
        assert max(map(peak, (server.process.pid, *server.workers()))) < 150


def test_python_gets_errors_and_carries_on(examples):
    with pytest.raises(QueryTimeoutError, match=r"0\.3 s"):
        examples.query(ENDLESS, timeout=0.3)
    with pytest.raises(QueryError, match="crashed"):
        examples.query(HOSTILE["nested braces"][0])
    assert examples.query("ASK { ?w a kg:Publication }", timeout=20)


def test_the_command_takes_a_timeout(examples):
    done = run("query", CASES / "35-timeout.rq", "--timeout", 0.3, "--store", examples.path)
    assert (done.returncode, done.stdout, "timed out" in done.stderr) == (1, "", True)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_command_stops_its_query(examples, sent):
    with subprocess.Popen(
        [*COMMAND, "query", ENDLESS, "--store", examples.path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=interruptible,
    ) as process:
        wait_until(lambda: children(process.pid))
        workers = children(process.pid)
        wait_for_work(workers)
        process.send_signal(sent)
        assert "Traceback" not in process.stderr.read()
    wait_until(lambda: not any(map(is_running, workers)), 10)


@pytest.mark.slow
def test_sigterm_stops_a_busy_server_cleanly(examples):
    with Server(examples.path) as server, ThreadPoolExecutor() as threads:
        workers = server.workers()
        slow = threads.submit(server.ask, ENDLESS)
        wait_for_work(workers)
        server.process.terminate()
        assert server.process.wait(20) == 0
        assert slow.result().status_code == 503
        assert len(workers) > 1
        assert not any(map(is_running, workers))


def test_a_taken_port_is_named(server, examples):
    assert server.url.startswith("http://127.0.0.1:")
    done = run("serve", "--port", httpx.URL(server.url).port, "--store", examples.path)
    assert (done.returncode, "already in use" in done.stderr) == (1, True)


def test_the_access_log_has_no_query_text(server):
    server.http.get("sparql?query=ASK{}&key=secret")
    wait_until(lambda: " GET /sparql 200 " in server.log)
    assert "secret" not in server.log


def test_a_running_server_follows_loads_with_no_failed_request(graph):
    """Each load adds two works, so an odd count would be half a load."""
    graph.add(crossref("a0"), crossref("b0"))
    with Server(graph.path, "--cache-mb", 0) as server, ThreadPoolExecutor() as threads:
        deadline = time.monotonic() + 60

        def read():
            counts = [0]
            while counts[-1] < 20 and time.monotonic() < deadline:
                assert server.http.get("doi/10.5555/a0").status_code == 200
                counts.append(
                    int(
                        server.ask(
                            "SELECT (COUNT(*) AS ?n) { ?w a kg:Publication }", "text/csv"
                        ).text.split()[1]
                    )
                )
            return counts

        readers = [threads.submit(read) for _ in range(2)]
        for number in range(1, 10):
            graph.add(crossref(f"a{number}"), crossref(f"b{number}"))
            if number == 5:
                graph.rebuild()
        for counts in (reader.result() for reader in readers):
            assert (counts == sorted(counts), counts[-1], {count % 2 for count in counts}) == (True, 20, {0})
