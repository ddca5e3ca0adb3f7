"""From pieces of input to descriptions and claims, keeping the newest version of each record."""

from collections import Counter
from contextlib import closing

import msgspec

from scholargraph.archive.records import Archive, Packed
from scholargraph.cluster.described import claim_rows, described_rows
from scholargraph.cluster.input_files import items_in
from scholargraph.cluster.output import Output, Written
from scholargraph.cluster.places import Place
from scholargraph.cluster.tables import Rows, pairs, rows
from scholargraph.transform.encoding import encode
from scholargraph.transform.records import Contribution, arrivals_of
from scholargraph.transform.report import add_problem

_decode = msgspec.msgpack.Decoder(tuple[Packed, Contribution]).decode


def describe(pieces: list[Place]) -> tuple[Rows, Written]:
    """Load the records in some pieces of input, as rows keyed by the record's name.

    A record's other versions and its deletion share that name, so a shuffle brings them together.
    """
    found, written = [], Written()
    for piece in pieces:
        arrivals = arrivals_of(items_in(piece))
        found += [(one[0].record.name, encode(one)) for one in arrivals.records]
        for problem in arrivals.problems:
            add_problem(written.report, problem)
    return rows(found), written


def keep_newest(records: Rows, number: int, *, output: Output) -> tuple[Rows, Rows, Written]:
    """Keep the newest version of each record, and return their descriptions and claims as rows.

    A temporary archive for the partition decides which is newest, as the store's would.
    """
    kept: dict[int, tuple[str, Contribution]] = {}
    written = Written()
    with closing(Archive(None, write=True)) as archive:
        for _, encoded in sorted(pairs(records)):
            packed, contribution = _decode(encoded)
            outcome, row, deleted = archive.put(packed)
            written.report.read[f"{packed.record.source} {packed.record.kind}"] += 1
            if outcome in ("new", "updated"):
                kept[row] = packed.origin, contribution
            for other in deleted:
                del kept[other]
    findings = [
        msgspec.structs.replace(finding, origin=origin)
        for origin, one in kept.values()
        for finding in one.findings
    ]
    output.write_findings(f"records-{number:05}", findings, written)
    described = Counter(encoded for _, one in kept.values() for encoded in one.descriptions)
    return described_rows(described), claim_rows(c for _, one in kept.values() for c in one.claims), written
