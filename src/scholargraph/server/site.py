"""What every route shares: the generation being served, the workers, the writer and the site's address."""

import asyncio
import re

from starlette.requests import Request

from scholargraph.queries.catalogue import Catalogue
from scholargraph.rdf.iris import DEFAULT_BASE
from scholargraph.server.options import MEGABYTE, Options
from scholargraph.server.querying import Querier
from scholargraph.server.served import Follower, Served
from scholargraph.server.upkeep import Upkeep
from scholargraph.server.workers.pool import Workers
from scholargraph.server.writer import Writer
from scholargraph.store.folder import StoreFolder
from scholargraph.writes.requests import Limits


class Site:
    """One running server, as its routes see it."""

    def __init__(
        self, folder: StoreFolder, options: Options, services: dict[str, str], catalogue: Catalogue
    ) -> None:
        self.options, self.catalogue = options, catalogue
        self.workers = Workers(options)
        self.describing = asyncio.Semaphore(2)
        """Limits the pages and documents being made in threads, which compete with the loop for the GIL."""
        self.exporting = asyncio.Semaphore(1)
        """Limits the long downloads being made, so that pages do not wait behind them."""
        self.follower = Follower(folder)
        self.upkeep = Upkeep(folder, self.follower, self.workers)
        self.querier = Querier(options, services, self.workers, self.upkeep)
        self.writer = Writer(folder.path, Limits(options.timeout, options.memory_mb * MEGABYTE, services))

    def current(self) -> Served:
        """Return the generation to answer from. One that is known to be damaged is refused."""
        served = self.follower.newest()
        if served.is_unusable:
            raise self.upkeep.refusal()
        return served

    def address(self, request: Request) -> str:
        """Return the public address: the base IRI if one was set, or else where this request came to."""
        base = self.follower.newest().base
        host = request.headers.get("host", "")
        if base != DEFAULT_BASE or not re.fullmatch(r"([A-Za-z0-9.-]+|\[::1\])(:[0-9]+)?", host):
            return base
        return f"{request.scope['scheme']}://{host}/"
