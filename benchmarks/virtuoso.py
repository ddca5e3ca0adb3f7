"""A Virtuoso 7 of our own on the loopback address, from Debian's virtuoso-opensource-7-bin."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

from measure import free_port

GRAPH = "urn:scholargraph"

# The buffers are those that Virtuoso's own ini file advises for 8 GB of free memory.
_INI = """
[Database]
DatabaseFile = {folder}/virtuoso.db
ErrorLogFile = {folder}/virtuoso.log
LockFile = {folder}/virtuoso.lck
TransactionFile = {folder}/virtuoso.trx
xa_persistent_file = {folder}/virtuoso.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = {folder}/temp.db
TransactionFile = {folder}/temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = {parts}
NumberOfBuffers = 680000
MaxDirtyBuffers = 500000
MaxQueryMem = 2G
MaxSortedTopRows = 1000000
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerRoot = {folder}
ServerThreads = 4
MaxKeepAlives = 4
[SPARQL]
ResultSetMaxRows = 1000000
MaxQueryExecutionTime = 0
"""


class Virtuoso(NamedTuple):
    """`cancel_queries` is needed because it goes on with a query whose client has left."""

    endpoint: str
    cancel_queries: Callable[[], object]


@contextmanager
def virtuoso(folder, parts, pattern):
    """A server whose graph GRAPH holds the files in `parts` that match the pattern.

    A folder that has been used before still has the files that were loaded then.
    """
    if not shutil.which("virtuoso-t"):
        sys.exit("This needs Virtuoso: apt-get install virtuoso-opensource-7-bin")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "virtuoso.lck").unlink(missing_ok=True)
    sql, http = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(_INI.format(folder=folder, parts=parts, sql=sql, http=http))
    log = folder / "output.log"
    with log.open("w") as output:
        server = subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stdout=output, stderr=output)

    def execute(statements):
        command = ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", f"exec={statements}"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    try:
        deadline = time.monotonic() + 120
        while "Server online" not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Virtuoso did not start:\n{log.read_text()}")
            time.sleep(0.2)
        said = execute(
            f"ld_dir('{parts}', '{pattern}', '{GRAPH}'); rdf_loader_run(); checkpoint;"
            "select ll_file, ll_error from DB.DBA.load_list where ll_error is not null;"
        )
        if "\n0 Rows" not in said:
            sys.exit(f"Virtuoso did not load every file:\n{said}")
        yield Virtuoso(f"http://127.0.0.1:{http}/sparql", lambda: execute("txn_killall(6);"))
    finally:
        server.kill()
        server.wait()
