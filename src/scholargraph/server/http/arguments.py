"""Reading a request's arguments from its address and its body, within the limits."""

import asyncio
import re
from binascii import a2b_qp
from collections.abc import Collection
from urllib.parse import unquote_to_bytes

from starlette.requests import ClientDisconnect, Request

from scholargraph.cleaning.urls import is_iri
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.options import MAX_BODY_BYTES
from scholargraph.sparql.messages import AUTO, ENGINES, READ_ONLY

_FORM = "application/x-www-form-urlencoded"
_QUERY = "application/sparql-query"
UPDATE_TYPE = "application/sparql-update"
_STRAY_PERCENT = re.compile(rb"%(?![0-9A-Fa-f]{2})")
_UPLOAD_SECONDS = 30


class Arguments(dict[str, list[str]]):
    """What a request's address, and its form if it has one, say."""

    @classmethod
    def of(cls, request: Request) -> "Arguments":
        """Read the arguments in a request's address."""
        return _parsed(request.scope["query_string"])

    @classmethod
    async def sent(cls, request: Request, most_bytes: int = MAX_BODY_BYTES) -> "Arguments":
        """Read the arguments in a request's address and, for a POST, in its body."""
        arguments = cls.of(request)
        if request.method == "POST":
            if not hasattr(request.state, "posted"):  # a handler may be run again, but a body is read once
                request.state.posted = await _posted(request, most_bytes)
            for name, values in request.state.posted.items():
                arguments.setdefault(name, []).extend(values)
        return arguments

    def one(self, name: str, *, strip: bool = True) -> str:
        """Return the last value of an argument, or "" if it has none."""
        value = self.get(name, [""])[-1]
        return value.strip() if strip else value

    def one_of(self, name: str, allowed: Collection[str]) -> str:
        """Return an argument that must have one of these values, or "" if it has none."""
        value = self.one(name)
        if value and value not in allowed:
            raise Refusal(400, f"{name} must be one of {', '.join(dict.fromkeys(allowed))}.")
        return value

    def engine(self) -> str:
        """Return the query engine that is asked for."""
        return self.one_of("engine", ENGINES) or AUTO

    def other_than(self, *reserved: str) -> dict[str, list[str]]:
        """Return the remaining arguments that have a value, without the empty fields of a form."""
        kept = {name: [one for one in values if one.strip()] for name, values in self.items()}
        return {name: values for name, values in kept.items() if values and name not in reserved}

    def without(self, names: Collection[str]) -> "Arguments":
        """Return the arguments that have none of these names."""
        return Arguments({name: values for name, values in self.items() if name not in names})

    def graphs(self, name: str) -> tuple[str, ...]:
        """Return the graphs that an argument names."""
        if name not in self:
            return ()
        graphs = tuple(filter(None, self[name]))  # forms send the field even when it is empty
        if not all(map(is_iri, graphs)):
            raise Refusal(400, f"{name} must be an absolute IRI.")
        return graphs

    def flag(self, name: str) -> bool:
        """Read an argument that is true or false, and false if it is absent."""
        if name in self and self.one(name).lower() not in ("true", "false", "1", "0", ""):
            raise Refusal(400, f"{name} must be true or false.")
        return name in self and self.one(name).lower() in ("true", "1")

    def integer(self, name: str, least: int, most: int) -> int:
        """Read a whole number within limits, of which the lower is the default."""
        value = self.one(name) or str(least)
        if not re.fullmatch("[0-9]{1,12}", value) or not least <= int(value) <= most:
            raise Refusal(400, f"{name} must be a whole number from {least} to {most}.")
        return int(value)


def _parsed(encoded: bytes) -> Arguments:
    parameters = Arguments()
    for pair in filter(None, encoded.replace(b"+", b" ").split(b"&")):
        name, _, value = pair.partition(b"=")
        parameters.setdefault(_text(unquote_to_bytes(name)), []).append(_text(_unquoted(value)))
    return parameters


def _unquoted(value: bytes) -> bytes:
    """Decode percent-encoding as the quoted-printable that it resembles, which Python does in C."""
    if b"=" in value or _STRAY_PERCENT.search(value):
        return unquote_to_bytes(value)
    return a2b_qp(value.replace(b"%", b"="))


def _text(data: bytes) -> str:
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise Refusal(400, "The request is not valid UTF-8.") from None


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _posted(request: Request, most_bytes: int) -> Arguments:
    media, *options = (part.strip() for part in request.headers.get("content-type", "").lower().split(";"))
    if media == UPDATE_TYPE and most_bytes == MAX_BODY_BYTES:  # only a writer may send more
        raise Refusal(403, READ_ONLY)
    charset = next((one[8:].strip('"') for one in options if one.startswith("charset=")), "utf-8")
    if media != _FORM and (
        media not in (_QUERY, UPDATE_TYPE) or charset not in ("utf-8", "utf8", "us-ascii")
    ):
        raise Refusal(415, f"Post a query in UTF-8, with the Content-Type {_QUERY} or {_FORM}.")
    body = await read_body(request, most_bytes)
    if media == _FORM:
        return _parsed(body)
    return Arguments({"query" if media == _QUERY else "update": [_text(body)]})


async def read_body(request: Request, most_bytes: int) -> bytes:
    """Read a request's body, and refuse one that is too long or too slow."""
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for part in request.stream():
                body += part
                if len(body) > most_bytes:
                    raise Refusal(413, f"A request may have up to {most_bytes:,} bytes. Split it.")
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, "The request did not arrive in full.", connection="close") from None
    return bytes(body)
