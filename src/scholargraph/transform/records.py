"""The first pure step: from records to what they contribute. It runs in worker processes."""

import msgspec

from scholargraph.archive.records import Packed, Stored, pack
from scholargraph.errors import InputError
from scholargraph.formats.items import Item, Problem
from scholargraph.formats.json_records import is_too_deep
from scholargraph.formats.json_text import TOO_DEEP
from scholargraph.loaders.dispatch import load_record
from scholargraph.loaders.recognition import recognise
from scholargraph.model.claims import Claim
from scholargraph.model.findings import Finding
from scholargraph.model.links import nested_things
from scholargraph.model.records import RecordId
from scholargraph.staff import table as staff
from scholargraph.transform import own_rdf
from scholargraph.transform.encoding import DescriptionId, Encoded, encode, encode_description, encode_mention


class RecordLedger(msgspec.Struct, array_like=True, gc=False):
    """What a record added to the index, so that it can be taken out again."""

    descriptions: list[DescriptionId]
    claims: list[Claim]


class Contribution(msgspec.Struct, array_like=True, gc=False):
    """All that one record adds to the index."""

    descriptions: list[Encoded]
    claims: list[Claim]
    findings: list[Finding]
    ledger: bytes
    """An encoded `RecordLedger`."""
    quads: bytes = b""
    """The N-Quads of a file of the user's own RDF."""


class Arrivals(msgspec.Struct, array_like=True, gc=False):
    """What a batch of input gave: the records that could be read, and a problem for each of the rest."""

    records: list[tuple[Packed, Contribution]]
    problems: list[Problem]


decode_record_ledger = msgspec.msgpack.Decoder(RecordLedger).decode
decode_arrivals = msgspec.msgpack.Decoder(Arrivals).decode
decode_stored = msgspec.msgpack.Decoder(list[tuple[int, Contribution | None]]).decode


def contribution(record: RecordId, stamp: str, body: bytes) -> Contribution:
    """Run a record's loader, and encode what it gives."""
    if record.source == own_rdf.SOURCE:
        return Contribution([], [], [], encode(RecordLedger([], [])), body)
    if record.source == staff.SOURCE:  # which `update/staff.py` reads from the archive
        return Contribution([], [], [], encode(RecordLedger([], [])))
    loaded = load_record(record, stamp, body)
    encoded = set()
    for description in loaded.descriptions:
        encoded.add(encode_description(description, description.keys[0]))
        encoded.update(encode_mention(thing, thing.keys[0]) for thing in nested_things(description))
    claims = list(loaded.claims)
    ledger = RecordLedger([(one.key, one.digest) for one in encoded], claims)
    return Contribution(list(encoded), claims, loaded.findings, encode(ledger))


def describe_items(items: list[Item]) -> bytes:
    """Return the `Arrivals` of some items as msgpack, which crosses to the parent faster than a pickle."""
    return encode(arrivals_of(items))


def arrivals_of(items: list[Item]) -> Arrivals:
    """Recognise each item as a record, and load it."""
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
    """Encode each archived record's number with its contribution, or with None if it has been removed."""
    return encode(
        [
            (one.number, contribution(one.record, one.stamp, one.body) if one.packed else None)
            for one in records
        ]
    )
