"""A Virtuoso 7 of our own on the loopback address, from Debian's virtuoso-opensource-7-bin."""

import resource
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from measure import free_port

GRAPH = "urn:scholargraph"
_MOST_MEMORY = 16 << 30  # some queries would take all that the machine has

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


class Virtuoso:
    """A server on the database in one folder, which may read the files in `parts`."""

    def __init__(self, folder, parts):
        self._folder, self._sql, http = folder, free_port(), free_port()
        self.endpoint = f"http://127.0.0.1:{http}/sparql"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "virtuoso.ini").write_text(
            _INI.format(folder=folder, parts=parts, sql=self._sql, http=http)
        )
        self._process = None

    def start(self):
        """Start it, or start it again after a query has crashed it."""
        self.stop()
        (self._folder / "virtuoso.lck").unlink(missing_ok=True)
        log = self._folder / "output.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                ["virtuoso-t", "+foreground"], cwd=self._folder, stdout=output, stderr=output
            )
        resource.prlimit(self._process.pid, resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
        deadline = time.monotonic() + 120
        while "Server online" not in log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Virtuoso did not start:\n{log.read_text()}")
            time.sleep(0.2)

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def execute(self, statements):
        command = ["isql-vt", f"127.0.0.1:{self._sql}", "dba", "dba", f"exec={statements}"]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def cancel_queries(self):
        """End the queries whose clients have left, with which it would go on."""
        self.execute("txn_killall(6);")


@contextmanager
def virtuoso(folder, parts, pattern):
    """A server whose graph GRAPH holds the files in `parts` that match the pattern.

    A folder that has been used before still has the files that were loaded then.
    """
    if not shutil.which("virtuoso-t"):
        sys.exit("This needs Virtuoso: apt-get install virtuoso-opensource-7-bin")
    server = Virtuoso(folder, parts)
    try:
        server.start()
        said = server.execute(
            f"ld_dir('{parts}', '{pattern}', '{GRAPH}'); rdf_loader_run(); checkpoint;"
            "select ll_file, ll_error from DB.DBA.load_list where ll_error is not null;"
        )
        if "\n0 Rows" not in said:
            sys.exit(f"Virtuoso did not load every file:\n{said}")
        yield server
    finally:
        server.stop()
