"""The HTTP client that every service shares: pacing, retrying, redirects and keeping keys secret."""

import json
import os
import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

import httpx
from socksio import SOCKSError

from scholargraph.errors import UsageError
from scholargraph.harvest.connections import http_client
from scholargraph.harvest.pacing import Pacer
from scholargraph.notices import warn
from scholargraph.version import VERSION

T = TypeVar("T")

FIRST_BACKOFF = 0.5
TIMEOUT = httpx.Timeout(90, connect=10)
_ATTEMPTS = 6
_ATTEMPTS_WHEN_THROTTLED = 20
_LONGEST_WAIT = 330  # a new OpenAlex account is held for up to five minutes
_MOST_REDIRECTS = 5


class FetchError(Exception):
    """A request failed for good. The message is fit to show."""


class NotFound(FetchError):
    """The service does not have the record."""


class Rejected(FetchError):
    """The service will never accept this request."""


class BadCursor(Rejected):
    """The service no longer knows a list's cursor, so the list must start again."""


class PlanRequired(Rejected):
    """The request uses a filter that only paid plans may use."""


class Stopped(FetchError):
    """No request to this service can succeed for now."""


class Client:
    """An HTTP client for one service, which paces its requests and retries those that fail.

    The environment variable that `variable` names can replace the service's address.
    """

    name: str
    title: str
    limit_advice = ""
    """How the user can have a higher limit, to be said when a request is refused for its rate."""

    def __init__(
        self, variable: str, default_url: str, pacer: Pacer, credentials: dict[str, str], agent: str = ""
    ) -> None:
        try:
            self.base = httpx.URL((os.environ.get(variable) or default_url).rstrip("/") + "/")
        except httpx.InvalidURL:
            self.base = httpx.URL()
        if self.base.scheme not in ("http", "https") or not self.base.host:
            raise UsageError(f"${variable} is not an http or https address. Correct it, or unset it.")
        self.pacer = pacer
        self.requests = 0
        self._credentials = credentials
        self._has_advised = False
        self._lock = threading.Lock()
        is_local = self.base.host in ("127.0.0.1", "localhost", "::1")
        headers = {"user-agent": f"scholargraph/{VERSION}{agent}", "accept": "application/json"}
        self._http = http_client(headers=headers, timeout=TIMEOUT, trust_env=not is_local)

    def close(self) -> None:
        self.pacer.cancel()
        self._http.close()

    def get(self, path: str, parameters: dict[str, str], lane: str, parse: Callable[[bytes], T]) -> T:
        """Fetch a path or a whole URL, with retries, and return what `parse` makes of the body.

        `parse` raises ValueError for a body that is cut off or unexpected, and that is retried.
        """
        url = self._url(path, parameters)
        failures = throttles = 0
        while True:
            wait = None
            try:
                response = self._follow(url, lane)
                if response.is_success:
                    return parse(response.content)
                self.judge(response)
                trouble = f"status {response.status_code}"
                wait = _retry_after(response)
                if response.status_code == 429:
                    throttles += 1
                else:
                    failures += 1
            except (httpx.TransportError, httpx.DecodingError, SOCKSError) as error:
                trouble = _type_in_words(error)
                failures += 1
            except (ValueError, RecursionError):
                trouble = "an answer that is cut off or is not the expected JSON"
                failures += 1
            advice = f". {self.limit_advice}" if throttles and self.limit_advice else ""
            if wait is not None and wait > _LONGEST_WAIT:
                raise Stopped(f"{self.title} asks for a pause of {wait / 60:.0f} minutes{advice}")
            if failures >= _ATTEMPTS or throttles >= _ATTEMPTS_WHEN_THROTTLED:
                is_down = trouble.startswith("connect") or throttles >= _ATTEMPTS_WHEN_THROTTLED
                message = (
                    f"{self.title} at {url.host} failed {failures + throttles} times ({trouble}){advice}"
                )
                raise Stopped(message) if is_down else FetchError(message)
            if advice and not self._has_advised:
                self._has_advised = True
                warn(f"Waiting, because {self.title} has had too many requests{advice}.")
            backoff = FIRST_BACKOFF * 2 ** min(failures + throttles - 1, 6) * random.uniform(0.5, 1.5)
            self.pacer.pause(backoff if wait is None else wait)

    def _url(self, path: str, parameters: dict[str, str]) -> httpx.URL:
        if "://" in path[:8]:
            return httpx.URL(path)
        query = "?" + urlencode(parameters, quote_via=quote) if parameters else ""
        return httpx.URL(f"{self.base}{path}{query}")

    def observe(self, response: httpx.Response, lane: str) -> None:
        """Learn the limits from a response's headers."""

    def judge(self, response: httpx.Response) -> None:
        """Raise a FetchError if the response shows that trying again cannot help."""
        status = response.status_code
        if status in (404, 410):
            raise NotFound(f"{self.title} does not have {response.url.path}")
        if status in (401, 403):
            raise Stopped(f"{self.title} refuses access ({self.error_text(response)})")
        if status < 500 and status not in (408, 429):
            raise Rejected(f"{self.title} rejects the request ({self.error_text(response)})")

    def error_text(self, response: httpx.Response) -> str:
        """Return the status and the service's error message, without any API key that it has echoed."""
        body = error_body(response)
        message = body.get("message")
        if isinstance(message, list) and message and isinstance(message[0], dict):
            message = message[0].get("message")
        text = " ".join(str(part) for part in (response.status_code, body.get("error"), message) if part)
        for secret in self._credentials.values():
            text = text.replace(secret.removeprefix("Bearer "), "[key]")
        return text[:400].encode(errors="replace").decode()

    def _follow(self, url: httpx.URL, lane: str) -> httpx.Response:
        """Send a request and follow its redirects. Credentials go only to the service's own origin."""
        for _ in range(_MOST_REDIRECTS):
            is_same_origin = _origin(url) == _origin(self.base)
            with self.pacer.turn(lane):
                with self._lock:
                    self.requests += 1
                response = self._http.get(url, headers=self._credentials if is_same_origin else None)
                self.observe(response, lane)
            if not response.next_request:
                return response
            url = response.next_request.url
        raise Rejected(f"{self.title} redirects in a loop")


def secret(variable: str) -> str | None:
    """Read an environment variable that will be sent in a header. Returns None if it is unset or blank."""
    value = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", value):
        raise UsageError(f"${variable} has spaces or characters that a header cannot hold. Copy it again.")
    return value or None


def contact(mailto: str | None) -> str:
    """Return the end of a user agent that gives the user's e-mail address, if there is one."""
    return f" (mailto:{mailto})" if mailto else ""


def error_body(response: httpx.Response) -> dict[str, Any]:
    """Parse a response's body as a JSON object. Returns an empty one if it is anything else."""
    with suppress(ValueError, RecursionError):
        if isinstance(body := json.loads(response.content), dict):
            return body
    return {}


def number(value: object) -> float | None:
    """Parse a non-negative number from a header or a body. Returns None if the value is not one."""
    with suppress(ValueError):
        if 0 <= (found := float(str(value))) < 1e12:
            return found
    return None


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _type_in_words(error: Exception) -> str:
    """Write an error's type for a message: ConnectTimeout becomes "connect timeout" there."""
    return re.sub("(?<=[a-z])([A-Z])", r" \1", type(error).__name__).lower()


def _retry_after(response: httpx.Response) -> float | None:
    """Return the longest wait, in seconds, that a response asks for in its header or its body."""
    header = response.headers.get("retry-after", "")
    waits = [number(header), number(error_body(response).get("retryAfter"))]
    with suppress(ValueError, TypeError):
        waits.append(max(0.0, parsedate_to_datetime(header).timestamp() - time.time()))
    return max((wait for wait in waits if wait is not None), default=None)
