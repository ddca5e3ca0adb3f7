"""The pipes to a real worker, with queries that are sent behind others."""

import asyncio
import time

from scholargraph.server.workers.channel import Channel, PendingQuery
from scholargraph.sparql.messages import ReplyKind, Request
from scholargraph.store.folder import StoreFolder


def sent(graph, text, expires):
    """Send a query that expires so many seconds from now. Return its reply, or None if it was given back."""

    async def send():
        answer = asyncio.get_running_loop().create_future()
        channel = Channel(1, lambda: None, lambda _: answer.set_result(None))
        await channel.start()
        query = PendingQuery(Request(generation.for_worker, text, "json", None), answer, asyncio.Future)
        query.expires = time.monotonic() + expires
        channel.send(query, time.monotonic())
        try:
            return await asyncio.wait_for(answer, 60)
        finally:
            channel.kill()
            await channel.ended

    generation = StoreFolder(graph.path).open_current()
    try:
        return asyncio.run(send())
    finally:
        generation.close()


def test_a_worker_does_not_start_a_query_that_has_expired(world):
    assert sent(world, "ASK {}", -1) is None


def test_an_expiry_changes_nothing_else_of_a_query(world):
    reply = sent(world, "ASK { ?x a <http://vivoweb.org/ontology/core#Authorship> }", 600)
    assert reply.kind is ReplyKind.BOOLEAN
    assert "ask with --profile vivo" in reply.notes[0]
