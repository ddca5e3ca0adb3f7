"""The only way out for SERVICE.

Oxigraph follows redirects, so an allowed endpoint could send it anywhere. It is given the address
of this relay instead, which forwards to exactly that endpoint and follows nothing.
"""

import secrets
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from socksio import SOCKSError

from scholargraph.harvest.connections import http_client
from scholargraph.version import VERSION


def without_relays(message: str, services: Mapping[str, str]) -> str:
    """Put each endpoint back in place of its relay's address, which is secret and means nothing to a user."""
    for endpoint, relay in services.items():
        message = message.replace(relay, endpoint)
    return message


@contextmanager
def relays(endpoints: Sequence[str], timeout: float) -> Iterator[dict[str, str]]:
    """Run the relay, and yield a map from each endpoint to the loopback address that leads to it."""
    if not endpoints:
        yield {}
        return
    secret = secrets.token_hex(16)
    targets = {f"/{secret}/{number}": endpoint for number, endpoint in enumerate(endpoints)}

    class Forward(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length") or 0))
            if self.path not in targets or secret.encode() in body:
                self._fail("a SERVICE inside another SERVICE is not allowed")
                return
            headers = {
                name: self.headers[name] for name in ("content-type", "accept") if name in self.headers
            }
            try:
                with client.stream("POST", targets[self.path], content=body, headers=headers) as response:
                    self._pass_on(response)
            except (httpx.HTTPError, SOCKSError) as error:
                self._fail(f"the endpoint did not answer ({type(error).__name__})")
            except OSError:
                pass  # the worker was killed at its deadline

        def _pass_on(self, response: httpx.Response) -> None:
            if not response.is_success:
                reason = f"the endpoint answered {response.status_code}"
                if response.is_redirect:
                    reason += ", and redirects are not followed"
                self._fail(reason)
                return
            self.send_response(200)
            self.send_header(
                "content-type", response.headers.get("content-type", "application/sparql-results+json")
            )
            self.send_header("transfer-encoding", "chunked")  # so that a cut-off answer is seen to be one
            self.end_headers()
            with suppress(httpx.HTTPError):
                for part in filter(None, response.iter_bytes()):
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(part), part))
                self.wfile.write(b"0\r\n\r\n")

        def _fail(self, reason: str) -> None:
            with suppress(OSError):
                self.send_response(502)
                self.send_header("content-length", str(len(reason)))
                self.end_headers()
                self.wfile.write(reason.encode())

        def log_message(self, format: str, *arguments: object) -> None:
            """Log nothing, since the access log has the query that caused this request."""

    with (
        http_client(timeout=timeout, headers={"user-agent": f"scholargraph/{VERSION}"}) as client,
        ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {
                endpoint: f"http://127.0.0.1:{server.server_port}{path}" for path, endpoint in targets.items()
            }
        finally:
            server.shutdown()
