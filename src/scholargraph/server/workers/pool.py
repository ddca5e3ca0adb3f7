"""The server's query workers: a bounded queue in front of processes that can be killed.

Waking a process costs more than a look-up does. So while a worker is answering quickly, further
short queries are sent in behind the one that it has. Each carries a moment after which the worker
will not start it; if the query ahead proves slow, they are then given to other workers. That is worth a
quarter more look-ups a second.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from scholargraph.machine import usable_cores
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.options import Options
from scholargraph.server.workers.channel import Channel, PendingQuery
from scholargraph.sparql.messages import Reply, Request, timeout_message

_QUICK = 0.001  # the seconds within which a worker must have answered, for queries to be sent behind
_MOST_BEHIND = 8
_SHORT_QUERY = 2000  # characters
_PATIENCE = 0.01  # how long a query waits behind another, and how often the pool is looked over
_WATCH_AFTER = 0.05  # most queries are over by then, and never pay for watching their client
_CLIENT_GONE = 499


class Workers:
    """A fixed number of workers, and the queries that wait for them."""

    def __init__(self, options: Options) -> None:
        self._options = options
        # More than the cores, so that a few slow queries do not hold up the quick ones.
        self._size = options.workers or min(usable_cores() + 2, 16)
        self._channels: list[Channel] = []
        self._waiting: deque[PendingQuery] = deque()
        self._admitted = 0
        self._keepers: list[asyncio.Task[None]] = []
        self._next_look: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._keepers = [asyncio.create_task(self._keep(await self._open())) for _ in range(self._size)]

    async def stop(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)
        for channel in self._channels:
            channel.kill()
        await asyncio.gather(*(channel.ended for channel in self._channels))

    async def run(self, request: Request, client_gone: Callable[[], Awaitable[object]]) -> Reply:
        """Wait for the whole reply, so that a status is never sent for a query that may yet fail."""
        if self._admitted >= self._size + self._options.queue:
            raise _busy()
        query = PendingQuery(request, self._loop.create_future(), client_gone)
        self._admitted += 1
        try:
            if not self._send_behind(query):
                self._waiting.append(query)
                self._hand_out()
            self._next_look = self._next_look or self._loop.call_later(_PATIENCE, self._look_over)
            return await query.answer
        finally:
            self._admitted -= 1
            if query.watcher:
                query.watcher.cancel()

    def has_run_for(self, seconds: float) -> bool:
        """Whether some query has been running that long."""
        return any(
            channel.queries and time.monotonic() - channel.started > seconds for channel in self._channels
        )

    def abandon(self, graph: tuple[str, str], refusal: Callable[[], Refusal]) -> None:
        """Refuse every query on this graph, running or waiting."""
        for query in self._waiting:
            if query.request.graph == graph:
                query.fail(refusal())
        for channel in self._channels:
            for query in filter(None, channel.queries):
                if query.request.graph == graph:
                    query.fail(refusal())  # and `_supervise` ends a worker whose answer nobody wants

    async def _open(self) -> Channel:
        channel = Channel(self._options.max_result_mb, self._hand_out, self._take_back)
        await channel.start()
        self._channels.append(channel)
        return channel

    async def _keep(self, channel: Channel) -> None:
        """Keep one place in the pool filled."""
        while True:
            await asyncio.shield(channel.ended)
            self._channels.remove(channel)
            was_used = bool(channel.started)
            while channel not in self._channels:
                await asyncio.sleep(0 if was_used else 0.5)  # one that cannot start must not spin
                try:
                    channel = await self._open()
                except OSError:
                    was_used = False
            self._hand_out()

    def _send_behind(self, query: PendingQuery) -> bool:
        """Send a query to a worker that is busy but quick, and say whether there was one."""
        # A query that is taken back may run twice, which another endpoint would notice.
        if self._waiting or query.request.services or len(query.request.query) > _SHORT_QUERY:
            return False
        for channel in self._channels:
            is_quick = channel.last_took < _QUICK and query.arrived - channel.started < 2 * _QUICK
            if is_quick and channel.is_open and 0 < len(channel.queries) <= _MOST_BEHIND:
                query.expires = query.arrived + _PATIENCE
                channel.send(query, query.arrived)
                return True
        return False

    def _hand_out(self) -> None:
        """Give the waiting queries to the idle workers."""
        if not self._waiting:
            return
        for channel in self._channels:
            while self._waiting and channel.is_open and not channel.queries:
                if not (query := self._waiting.popleft()).answer.done():
                    channel.send(query, time.monotonic())

    def _take_back(self, query: PendingQuery) -> None:
        query.expires = 0
        self._waiting.appendleft(query)
        self._hand_out()

    def _look_over(self) -> None:
        """Enforce the deadlines, and drop the queries whose clients have gone."""
        now = time.monotonic()
        for channel in self._channels:
            if channel.is_open and channel.queries:
                self._supervise(channel, now)
        for query in self._waiting:
            if now - query.arrived > self._options.timeout:
                query.fail(_busy())
            elif self._has_left(query, now):
                query.fail(Refusal(_CLIENT_GONE, "The client went away."))
        self._waiting = deque(query for query in self._waiting if not query.answer.done())
        is_busy = self._waiting or any(channel.queries for channel in self._channels)
        self._next_look = self._loop.call_later(_PATIENCE, self._look_over) if is_busy else None

    def _supervise(self, channel: Channel, now: float) -> None:
        running, *behind = channel.queries
        for place, query in enumerate(behind, 1):
            if query and now > query.expires:
                channel.queries[place] = None
                self._take_back(query)
        if running is None or running.answer.done():
            if now - channel.started > 10 * _PATIENCE:  # nobody wants what it is doing
                channel.kill()
        elif now - channel.started > self._options.timeout:
            channel.kill(Refusal(504, timeout_message(self._options.timeout)))
        elif self._has_left(running, now):
            channel.kill(Refusal(_CLIENT_GONE, "The client went away."))

    @staticmethod
    def _has_left(query: PendingQuery, now: float) -> bool:
        if query.watcher is None and now - query.arrived > _WATCH_AFTER and not query.answer.done():
            query.watcher = asyncio.ensure_future(query.client_gone())
        return bool(query.watcher and query.watcher.done())


def _busy() -> Refusal:
    return Refusal(503, "The server is busy with other queries. Try again shortly.", retry_after="2")
