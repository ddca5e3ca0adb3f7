"""Descriptions in the encoded form in which they travel between processes and rest in the index."""

import struct
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from hashlib import blake2b
from operator import or_
from typing import NamedTuple
from zlib import crc32

import msgspec

from scholargraph.model import descriptions
from scholargraph.model.descriptions import LEAVE_OUT, Description, Override, Work, watched_keys
from scholargraph.model.links import linked_keys
from scholargraph.resolve.implied_claims import may_imply

# The bits of `Encoded.flags`, which say what must be known of a description without decoding it.
OWN_WORK = 1  # it is a work's own record
LEFT_OUT = 2  # it is a correction that keeps its entity out of the graph
MAY_IMPLY = 4  # with another record of the work, it may imply a claim
WATCHES = 8  # it matters whether a work that it links to is loaded

encode = msgspec.msgpack.Encoder().encode
decode_description: Callable[[bytes], Description] = msgspec.msgpack.Decoder(Description).decode

DescriptionId = tuple[str, int]
"""A description's key and digest."""


class Encoded(NamedTuple):
    """One description, ready for the index."""

    key: str
    digest: int
    flags: int
    links: bytes | None
    """The `short_hash` of each key that it links to, for `unpack_hashes`."""
    body: bytes


def short_hash(text: str) -> int:
    """Hash a key to 32 bits. Two keys may share a hash, so it can only narrow a search."""
    return unpack_hashes(crc32(text.encode()).to_bytes(4, "little"))[0]


def unpack_hashes(links: bytes) -> tuple[int, ...]:
    """Read the hashes in one or more descriptions' `links`."""
    return struct.unpack(f"<{len(links) // 4}i", links)  # signed, so that SQLite keeps each in four bytes


def encode_description(description: Description, key: str) -> Encoded:
    body = encode(description)
    digest = int.from_bytes(blake2b(body, digest_size=8).digest(), signed=True)
    # This is `short_hash`, without a Python call for each key.
    hashes = sorted(map(crc32, map(str.encode, linked_keys(description))))
    links = struct.pack(f"<{len(hashes)}I", *hashes) if hashes else None
    return Encoded(key, digest, _flags(description), links, body)


encode_mention = lru_cache(maxsize=20_000)(encode_description)
"""Encodes a description through a cache, since the same few things are mentioned over and over."""


def _flags(description: Description) -> int:
    if isinstance(description, Override):
        return LEFT_OUT if description.field == LEAVE_OUT else 0
    if not isinstance(description, Work):
        return 0
    flags = WATCHES if watched_keys(description) else 0
    if description.level <= descriptions.PARTIAL:
        flags |= OWN_WORK
        if may_imply(description):
            flags |= MAY_IMPLY
    return flags


def can_imply(flags: Iterable[int]) -> bool:
    """Say whether an entity could imply a claim, given the flags of each of its descriptions."""
    return sum(1 for one in flags if one & MAY_IMPLY) > 1


def is_loaded(flags: Iterable[int]) -> bool:
    """Say from its descriptions' flags whether an entity is a work that has a record and is not left out."""
    return reduce(or_, flags, 0) & (OWN_WORK | LEFT_OUT) == OWN_WORK
