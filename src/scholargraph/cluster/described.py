"""Descriptions and claims as rows."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from scholargraph.cluster.tables import Rows, rows
from scholargraph.model.claims import Claim
from scholargraph.transform.encoding import Encoded, encode


class Counted(msgspec.Struct, array_like=True, gc=False):
    """An encoded description, with the number of times that it was given."""

    encoded: Encoded
    count: int


decode_counted = msgspec.msgpack.Decoder(Counted).decode


def described_rows(counts: Counter[Encoded]) -> Rows:
    """Make one row of each description, however many works in the partition mention the thing."""
    return rows((encoded.key, encode(Counted(encoded, count))) for encoded, count in counts.items())


def claim_rows(claims: Iterable[Claim]) -> Rows:
    """Make one row of each claim, with the number of times that it is made."""
    return rows((claim.weak, encode((claim, count))) for claim, count in Counter(claims).items())


def flags_of(counted: Iterable[Counted]) -> list[int]:
    return [one.encoded.flags for one in counted]
