"""The access log, on standard error."""

import asyncio
import sys
import time
from contextlib import suppress

from starlette.types import Scope


class AccessLog:
    """A log that writes its lines in batches, since a write for each would slow every look-up."""

    def __init__(self) -> None:
        self._lines: list[str] = []

    def add(self, scope: Scope, path: bytes, status: int, size: int, seconds: float) -> None:
        """Log a request without its query string: what people ask is their business, and may be secret."""
        if not self._lines:
            asyncio.get_running_loop().call_later(0.02, self._write)
        client = scope["client"][0] if scope.get("client") else "-"
        self._lines.append(
            f"{client} {scope['method']} {repr(path)[2:-1]} {status} {size} {seconds * 1000:.0f}ms\n"
        )

    def _write(self) -> None:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ ", time.gmtime())
        lines, self._lines = self._lines, []
        with suppress(OSError):
            sys.stderr.write("".join(moment + line for line in lines))
