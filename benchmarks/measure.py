"""What the benchmarks share: running the command, and judging a ratio."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from generate import write_folder

DATA = Path(
    os.environ.get("SCHOLARGRAPH_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data"
)
COMMAND = [sys.executable, "-m", "scholargraph"]


def some_records(scratch):
    """The real corpus, or 20,000 generated works where that is absent."""
    if (DATA / "corpus").is_dir():
        return DATA / "corpus"
    print("The real corpus is absent, so this uses 20,000 generated works.")
    write_folder(scratch / "records", 20_000)
    return scratch / "records"


def generated_store(scratch, works):
    """A store of generated works. With $SCHOLARGRAPH_BENCH_DIR set, it is kept there for the next run."""
    folder = Path(os.environ.get("SCHOLARGRAPH_BENCH_DIR") or scratch)
    records, store = folder / f"records-{works}", folder / f"store-{works}"
    if not (store / "CURRENT").exists():
        write_folder(records, works)
        timed("load", records, "--store", store)
    return store


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def timed(*arguments):
    """Seconds for a whole `scholargraph` process."""
    started = time.perf_counter()
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started


def with_peak(*arguments):
    """Seconds, and the peak resident MB of the process that uses most."""
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, code, usage = os.wait4(process.pid, 0)
    if code:
        sys.exit(f"scholargraph {arguments[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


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
