"""Descriptions and claims as rows."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from operator import or_

import msgspec

from scholargraph.cluster.tables import Rows, rows
from scholargraph.model.claims import Claim
from scholargraph.transform.contributions import Filed, encode


class Counted(msgspec.Struct, array_like=True, gc=False):
    filed: Filed
    count: int


decode_counted = msgspec.msgpack.Decoder(Counted).decode


def described_rows(counts: Counter[Filed]) -> Rows:
    """Equal descriptions travel as one row, however many works in the partition mention the thing."""
    return rows((filed.key, encode(Counted(filed, count))) for filed, count in counts.items())


def claim_rows(claims: Iterable[Claim]) -> Rows:
    return rows((claim.weak, encode(claim)) for claim in set(claims))


def flags_of(counted: Iterable[Counted]) -> int:
    return reduce(or_, (one.filed.flags for one in counted), 0)
