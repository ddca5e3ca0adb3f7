"""Verifying a generation when a query gives cause, since damage can look like slowness.

Once Oxigraph has met a damaged block it gives the same error for ever, and an aggregate, a sort or
a join goes on collecting it. So a query that is slow, or that crashes, has its files read beside it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scholargraph.errors import DamagedError
from scholargraph.store.generation import Generation

PATIENCE = 1.0
"""The seconds after which a query counts as slow."""
_REST = 20  # times as long as verifying took, so that slow queries cannot keep the disk busy


class Verifier:
    """Verifies generations, and rests in between. Threads may share it."""

    def __init__(self) -> None:
        self._resting_until = 0.0

    def verify_if_due(self, generation: Generation, stop: threading.Event | None = None) -> None:
        """Raise DamagedError if the generation is damaged, unless one proved whole a moment ago."""
        started = time.monotonic()
        if started >= self._resting_until:
            if generation.manifest.checksums:
                generation.verify(stop)
            else:
                generation.read_triples(stop)
            if not (stop and stop.is_set()):
                ended = time.monotonic()
                self._resting_until = ended + _REST * (ended - started)

    @contextmanager
    def watching(self, generation: Generation, on_damage: Callable[[], None]) -> Iterator[None]:
        """Verify while the body is slow. On damage, `on_damage` must end it, and DamagedError is raised."""
        stop, found = threading.Event(), list[DamagedError]()

        def watch() -> None:
            while not found and not stop.wait(PATIENCE):
                try:
                    self.verify_if_due(generation, stop)
                except DamagedError as damage:
                    found.append(damage)
                    on_damage()
                except OSError:
                    continue  # which says nothing about the files

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except Exception:
            if not found:
                raise
        finally:
            stop.set()
            watcher.join()
        if found:
            raise found[0]
