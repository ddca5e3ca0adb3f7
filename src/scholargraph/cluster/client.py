"""Reaching a Dask cluster, or starting a local one, and checking that its workers are fit for the job."""

import gc
import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from distributed import Client, LocalCluster

from scholargraph.cluster.output import Output
from scholargraph.errors import ServiceError
from scholargraph.machine import usable_cores
from scholargraph.processes import Process, answer_requests
from scholargraph.transform.rules import rules_of
from scholargraph.transform.settings import Settings
from scholargraph.version import VERSION

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


@contextmanager
def connected_client(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    """Connect to a scheduler, or to a local cluster that lasts as long as the context."""
    with ExitStack() as stack:
        if scheduler is None:
            host = Process(__name__, "host_cluster")
            stack.callback(host.stop)
            scheduler = host.call(workers or usable_cores())
            stack.callback(host.call, 0)
        try:
            client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ServiceError(
                f"No Dask scheduler answers at {scheduler} ({error}). Check the address, or leave "
                "--scheduler out to use this machine."
            ) from error
        stack.callback(client.close)
        yield client


def host_cluster() -> None:
    """Run a local cluster from a worker, since Dask's workers import their starter's main module."""
    with ExitStack() as stack:

        def answer(workers: int, send: object) -> str | None:
            if not workers:
                stack.close()
                gc.collect()  # or the semaphores of its processes are reported as leaked
                return None
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                local_directory=stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)),
                silence_logs=logging.CRITICAL,
            )
            return str(stack.enter_context(cluster).scheduler_address)

        answer_requests(answer)


def check_workers(client: Client, output: Output, settings: Settings) -> None:
    """Raise ServiceError unless there are workers, all of this version and able to see the output."""
    try:
        client.wait_for_workers(1, _WORKER_SECONDS)
        found = client.run(_inspect, output, settings)
    except TimeoutError as error:
        raise ServiceError("The scheduler has no workers. Start some with `dask worker`.") from error
    except (ImportError, AttributeError) as error:
        raise ServiceError(f"A worker lacks this scholargraph ({error}). Install it on each.") from error
    for address, (rules, sees_output) in found.items():
        if rules != _rules(settings):
            raise ServiceError(
                f"The worker {address} has another version of scholargraph, its libraries or Python, so it "
                "could give other triples. Install the same on each."
            )
        if not sees_output:
            raise ServiceError(
                f"The worker {address} cannot see {output.folder.name}. Give a folder that every worker "
                "shares, such as one on s3://."
            )


def _inspect(output: Output, settings: Settings) -> tuple[str, bool]:
    return _rules(settings), output.marker.exists()


def _rules(settings: Settings) -> str:
    return f"{VERSION} {rules_of(settings)}"
