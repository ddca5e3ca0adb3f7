"""A snapshot's findings, with the file that each came from."""

import re
from collections.abc import Iterator
from typing import get_args

import msgspec

from scholargraph.archive.records import Archive
from scholargraph.errors import UsageError
from scholargraph.index.findings import Owner
from scholargraph.model.findings import Action, Finding
from scholargraph.snapshots.snapshot import Snapshot


def findings(snapshot: Snapshot, action: str | None) -> Iterator[Finding]:
    """Yield all the findings, or those with one action, the gravest first."""
    if action is not None and (action := re.sub("[-_]", " ", action.lower())) not in get_args(Action):
        raise UsageError(f"{action!r} is not an action. Choose one of {', '.join(get_args(Action))}.")
    index, archive = snapshot.with_archive()
    for owner, finding in index.findings.gravest_first(action):
        yield with_origin(archive, owner, finding)


def with_origin(archive: Archive, owner: Owner, finding: Finding) -> Finding:
    """Add to a finding the file and line of the record that is to blame, if one is."""
    if isinstance(owner, int):
        return msgspec.structs.replace(finding, origin=archive.origin(owner))
    records = archive.find(*finding.record.split(":", 1)) if finding.record else []
    return msgspec.structs.replace(finding, origin=records[0].origin) if records else finding
