"""What a record contributes, in the form that the index keeps."""

from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from scholargraph.model import descriptions
from scholargraph.model.claims import Claim
from scholargraph.model.descriptions import LEAVE_OUT, Description, Override, Work
from scholargraph.model.findings import Finding
from scholargraph.resolve.context import links
from scholargraph.resolve.implied_claims import may_infer

# Bits of `Filed.flags`: what the index must know of a description without decoding it.
WORK = 1  # a work's own record
LEFT_OUT = 2
INFERS_DEPOSITED = 4
INFERS_OPENALEX = 8

encode = msgspec.msgpack.Encoder().encode
_decode: Callable[[bytes], Description] = msgspec.msgpack.Decoder(Description).decode

Reference = tuple[str, int]
"""A description's key and digest."""


class Filed(NamedTuple):
    key: str
    digest: int
    flags: int
    links: str | None
    """A JSON array, which SQLite can join on."""
    body: bytes


class RecordLedger(msgspec.Struct, array_like=True, gc=False):
    """What a record added to the index, so that it can be taken out again."""

    descriptions: list[Reference]
    claims: list[Claim]


class Contribution(msgspec.Struct, array_like=True, gc=False):
    descriptions: list[Filed]
    claims: list[Claim]
    findings: list[Finding]
    ledger: bytes
    quads: bytes = b""
    """For a file of the user's own RDF, its N-Quads."""


decode_ledger = msgspec.msgpack.Decoder(RecordLedger).decode


def file(description: Description, key: str) -> Filed:
    body = encode(description)
    flags = 0
    if isinstance(description, Work) and description.level <= descriptions.PARTIAL:
        flags = WORK
        if may_infer(description):
            flags |= INFERS_OPENALEX if description.source == "openalex" else INFERS_DEPOSITED
    elif isinstance(description, Override) and description.field == LEAVE_OUT:
        flags = LEFT_OUT
    linked = links(description)
    digest = int.from_bytes(blake2b(body, digest_size=8).digest(), signed=True)
    return Filed(key, digest, flags, msgspec.json.encode(linked).decode() if linked else None, body)


def can_infer(flags: int) -> bool:
    """Given the flags of all an entity's descriptions."""
    return bool(flags & INFERS_DEPOSITED and flags & INFERS_OPENALEX)


def is_loaded(flags: int) -> bool:
    """Likewise: whether it is a work with a record of its own."""
    return flags & (WORK | LEFT_OUT) == WORK


def unfile(body: bytes) -> Description:
    return _decode(body)


file_mention = lru_cache(maxsize=20_000)(file)
"""The same few institutions, venues and subjects are mentioned over and over."""
