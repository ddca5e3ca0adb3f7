"""Keeping to a service's limits on rate and concurrency, across threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Requests that leave evenly can arrive in a bunch, so they are spaced more widely than the limit asks.
_MARGIN = 1.1


class Cancelled(Exception):
    """The harvest has ended, so this request is no longer wanted."""


class Pacer:
    """A rate and concurrency limiter that the threads of one service share.

    A *lane* is a class of request with a rate of its own. All lanes share the concurrency.
    """

    def __init__(self, rates: dict[str, float], concurrency: int) -> None:
        self._rates, self._concurrency = rates, concurrency
        self._last = dict.fromkeys(rates, float("-inf"))
        self._paused_until = 0.0
        self._running = 0
        self._is_cancelled = False
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, lane: str) -> Iterator[None]:
        """Wait until a request may be sent in this lane, and count it as running for the block."""
        with self._changed:
            while True:
                if self._is_cancelled:
                    raise Cancelled
                next_slot = self._last[lane] + _MARGIN / self._rates[lane]
                wait = max(next_slot, self._paused_until) - time.monotonic()
                if wait <= 0 and self._running < self._concurrency:
                    break
                self._changed.wait(wait if wait > 0 else None)
            self._last[lane] = time.monotonic()
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def adjust(self, lane: str, rate: float | None, concurrency: int | None) -> None:
        """Set a lane's requests per second and the shared concurrency. None or 0 keeps the old value."""
        with self._changed:
            self._rates[lane] = rate or self._rates[lane]
            self._concurrency = concurrency or self._concurrency
            self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        """Hold every lane back: a service that is struggling should not hear from the other threads."""
        with self._changed:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def cancel(self) -> None:
        """Make every waiting and future `turn` raise Cancelled."""
        with self._changed:
            self._is_cancelled = True
            self._changed.notify_all()
