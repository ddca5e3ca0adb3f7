"""uvicorn's HTTP connection, with limits on a request's head."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from scholargraph.server.options import MAX_HEAD_BYTES

_HEAD_SECONDS = 30


class Connection(HttpToolsProtocol):
    """A connection that limits the size of a request's head, and the wait for it. httptools does neither."""

    _head_bytes: int | None = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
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
