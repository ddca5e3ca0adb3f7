"""Starting a query worker. It imports little, so that the command can start one before all else."""

from scholargraph.processes import Process

WORKER = ("scholargraph.sparql.worker", "serve_queries")
"""The module and the function that a worker runs."""
_spares: list[Process] = []


def start_spare() -> None:
    """Start a worker for the first query to come. Unused, it ends with this process."""
    _spares.append(Process(*WORKER, quiet=True))


def new_worker() -> Process:
    """Take the spare worker if there is one, or else start a new one."""
    return _spares.pop() if _spares else Process(*WORKER, quiet=True)
