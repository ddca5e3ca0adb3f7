"""Reading and making the headers that several routes share."""

from collections.abc import Sequence
from urllib.parse import quote

from starlette.requests import Request
from starlette.types import Scope

_LONGEST_NOTE = 1000


def header(scope: Scope, name: bytes) -> str:
    """Return a header's value, several times as fast as Starlette does, which matters on a look-up."""
    return ",".join([value.decode("latin-1") for found, value in scope["headers"] if found == name])


def note_header(notes: Sequence[str]) -> dict[str, str]:
    """Return the header X-Query-Note with these notes, or no header if there are none."""
    if not notes:
        return {}
    return {"x-query-note": quote(" ".join(notes), safe=" :/#<>.")[:_LONGEST_NOTE]}


def caching_headers(tag: str | None) -> dict[str, str]:
    """Let a client keep an answer that has an ETag, if it asks before it uses that again."""
    if tag is None:
        return {"vary": "Accept", "cache-control": "no-store"}
    return {"vary": "Accept", "etag": tag, "cache-control": "no-cache"}


def is_unchanged(request: Request, tag: str) -> bool:
    """Say whether the client already has the answer with this ETag."""
    return request.method != "POST" and tag.removeprefix("W/") in header(request.scope, b"if-none-match")
