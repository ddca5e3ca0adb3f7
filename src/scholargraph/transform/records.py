"""The first pure step: from records to what they contribute. It runs in worker processes."""

import msgspec

from scholargraph.archive.records import Packed, Stored, pack
from scholargraph.errors import InputError
from scholargraph.formats.items import Item, Problem
from scholargraph.formats.json_records import is_too_deep
from scholargraph.formats.json_text import TOO_DEEP
from scholargraph.loaders.dispatch import load_record
from scholargraph.loaders.recognition import recognise
from scholargraph.model.records import RecordId
from scholargraph.resolve.context import nested
from scholargraph.transform import own_rdf
from scholargraph.transform.contributions import Contribution, RecordLedger, encode, file, file_mention


class Arrivals(msgspec.Struct, array_like=True, gc=False):
    records: list[tuple[Packed, Contribution]]
    problems: list[Problem]


decode_arrivals = msgspec.msgpack.Decoder(Arrivals).decode
decode_stored = msgspec.msgpack.Decoder(list[tuple[int, Contribution | None]]).decode


def contribution(record: RecordId, stamp: str, body: bytes) -> Contribution:
    if record.source == own_rdf.SOURCE:
        return Contribution([], [], [], encode(RecordLedger([], [])), body)
    loaded = load_record(record, stamp, body)
    filed = {file(description, description.keys[0]) for description in loaded.descriptions}
    filed.update(file_mention(thing, thing.keys[0]) for one in loaded.descriptions for thing in nested(one))
    claims = list(loaded.claims)
    ledger = RecordLedger([(one.key, one.digest) for one in filed], claims)
    return Contribution(list(filed), claims, loaded.findings, encode(ledger))


def describe_items(items: list[Item]) -> bytes:
    """Encoded `Arrivals`: msgpack crosses between processes several times faster than a pickle."""
    return encode(arrivals_of(items))


def arrivals_of(items: list[Item]) -> Arrivals:
    arrivals = Arrivals([], [])
    for origin, body, record, stamp in items:
        try:
            if is_too_deep(body):
                raise RecursionError
            if not body.isascii():
                body.decode()
            if record is None:
                record, stamp = recognise(body)
            arrivals.records.append((pack(record, stamp, origin, body), contribution(record, stamp, body)))
        except InputError as error:
            arrivals.problems.append(Problem(origin, str(error)))
        except RecursionError:
            arrivals.problems.append(Problem(origin, f"{TOO_DEEP}, was left out. Check the file"))
        except UnicodeDecodeError:
            arrivals.problems.append(
                Problem(origin, "not valid UTF-8, so the record was left out. Save it as UTF-8")
            )
        except ValueError as error:  # such as a number with thousands of digits
            arrivals.problems.append(
                Problem(origin, f"the record could not be read ({error!s:.100}). Fetch it again")
            )
    return arrivals


def describe_stored(records: list[Stored]) -> bytes:
    """Each record's number with its contribution, or with None if it has been removed."""
    return encode(
        [
            (one.number, contribution(one.record, one.stamp, one.body) if one.packed else None)
            for one in records
        ]
    )
