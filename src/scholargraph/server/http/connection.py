"""uvicorn's HTTP connection, with limits on a request's head."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from scholargraph.server.options import MAX_HEAD_BYTES

_HEAD_SECONDS = 30


class _Corked:
    """Holds a response's head until its body comes, or the loop turns.

    Each write wakes the client, and the second costs nearly a tenth of a look-up.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop = transport, loop
        self._held = b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._held and data.startswith(b"HTTP/1.1 200 "):
            self._held = data
            self._loop.call_soon(self._release)
        else:
            data, self._held = self._held + data, b""
            self._transport.write(data)

    def close(self) -> None:
        self._release()
        self._transport.close()

    def _release(self) -> None:
        if self._held and not self.is_closing():
            self.write(b"")


class Connection(HttpToolsProtocol):
    """A connection that limits the size of a request's head, and the wait for it. httptools does neither."""

    _head_bytes: int | None = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast("asyncio.Transport", _Corked(transport, self.loop))
        self._patience = self.loop.call_later(_HEAD_SECONDS, self.transport.close)

    def connection_lost(self, error: Exception | None) -> None:
        self._patience.cancel()
        super().connection_lost(error)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            end = data.find(b"\r\n\r\n")
            self._head_bytes += len(data) if end < 0 else end
            if self._head_bytes > MAX_HEAD_BYTES:
                self._refuse()
                return
        super().data_received(data)
        if self._head_bytes and self._patience.cancelled():
            self._patience = self.loop.call_later(_HEAD_SECONDS, self.transport.close)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._patience.cancel()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _refuse(self) -> None:
        body = (
            f"The address and headers may have up to {MAX_HEAD_BYTES:,} bytes. Send a long query by POST.\n"
        )
        head = (
            "HTTP/1.1 414 URI Too Long\r\ncontent-type: text/plain\r\ncontent-length: "
            f"{len(body)}\r\nconnection: close"
        )
        self.transport.write(f"{head}\r\n\r\n{body}".encode())
        self.transport.close()
