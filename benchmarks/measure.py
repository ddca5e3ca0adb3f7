"""What the benchmarks share: running the command, and judging a ratio."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from generate import write_folder

DATA = Path(
    os.environ.get("SCHOLARGRAPH_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data"
)
COMMAND = [sys.executable, "-m", "scholargraph"]
RELEASE = "2880c74"
ROOT = Path(__file__).resolve().parents[1]


def some_records(scratch):
    """The real corpus, or 20,000 generated works where that is absent."""
    if (DATA / "corpus").is_dir():
        return DATA / "corpus"
    print("The real corpus is absent, so this uses 20,000 generated works.")
    return generated_records(scratch, 20_000)


def kept(scratch, name):
    """With $SCHOLARGRAPH_BENCH_DIR set, what is generated is kept there for the next benchmark."""
    return Path(os.environ.get("SCHOLARGRAPH_BENCH_DIR") or scratch) / name


def generated_records(scratch, works):
    records = kept(scratch, f"records-{works}")
    if not records.exists():
        write_folder(records.with_suffix(".partial"), works)
        records.with_suffix(".partial").rename(records)
    return records


def generated_store(scratch, works):
    store = kept(scratch, f"store-{works}")
    if not (store / "CURRENT").exists():
        seconds = timed("load", generated_records(scratch, works), "--store", store)
        kept(scratch, f"seconds-{works}").write_text(str(seconds))
    return store


def size_of(store, pattern):
    return sum(path.stat().st_size for path in store.glob(pattern) if path.is_file())


def released_source(scratch):
    """A folder with the last release's source, which runs with the libraries that are installed."""
    packed = subprocess.check_output(["git", "archive", RELEASE, "src"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", scratch], input=packed, check=True)
    return scratch / "src"


def released_store(scratch, works):
    store = kept(scratch, f"released-store-{works}")
    if not (store / "CURRENT").exists():
        timed("load", generated_records(scratch, works), "--store", store, source=released_source(scratch))
    return store


@contextmanager
def running(command, port, source=None):
    """A server's process, once it answers. `source` is a folder to import scholargraph from instead."""
    environment = {**os.environ, "PYTHONPATH": str(source)} if source else None
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, env=environment) as process:
        try:
            for _ in range(600):
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                except httpx.TransportError:
                    time.sleep(0.1)
            yield process
        finally:
            process.terminate()


@contextmanager
def served(store, *options, source=None):
    """The address of a server on a store."""
    port = free_port()
    with running([*COMMAND, "serve", "--store", store, "--port", port, *options], port, source):
        yield f"http://127.0.0.1:{port}/"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def timed(*arguments, source=None):
    """Seconds for a whole `scholargraph` process. `source` is a folder to import it from instead."""
    environment = {**os.environ, "PYTHONPATH": str(source)} if source else None
    started = time.perf_counter()
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started


@contextmanager
def highest(measure):
    """A list whose one item is the most that `measure` has given, asked twenty times a second."""
    most, stopped = [0], threading.Event()

    def watch():
        while not stopped.wait(0.05):
            most[0] = max(most[0], measure())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield most
    finally:
        stopped.set()
        watcher.join()


def resident_mb(pid):
    """Of a process and all its descendants. Pages that they share count for each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child
            for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()
        ]
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(resident_mb, children))


def with_peak(*arguments, source=None):
    """Seconds, and the peak resident MB of all the command's processes together."""
    environment = {**os.environ, "PYTHONPATH": str(source)} if source else None
    started = time.perf_counter()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, text=True, env=environment
    )
    with highest(lambda: resident_mb(process.pid)) as peak:
        said = process.communicate()[1]
        seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(said)
    return seconds, peak[0]


def status(store):
    return json.loads(
        subprocess.check_output([*COMMAND, "status", "--store", str(store), "--format", "json"])
    )


def judge(name, ratio, *, at_most=None, at_least=None):
    """Print a ratio beside its target, and return whether it meets it."""
    met = ratio <= at_most if at_most is not None else ratio >= at_least
    target = f"at most {at_most}" if at_most is not None else f"at least {at_least}"
    print(f"{name}: {ratio:.3f} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
    return met
