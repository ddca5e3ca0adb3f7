"""Archiving a fetched record, and noting in the ledger what else to fetch because of it."""

import json
from typing import Any, NamedTuple

import msgspec

from scholargraph.archive import harvests
from scholargraph.archive.harvests import HarvestLedger
from scholargraph.archive.records import Archive, pack
from scholargraph.errors import InputError
from scholargraph.formats.json_records import is_too_deep
from scholargraph.harvest.selection import REGISTRARS, Selection
from scholargraph.loaders.openalex.works import LIST_CUT
from scholargraph.loaders.recognition import recognise
from scholargraph.model import keys
from scholargraph.model.records import RecordId


class Fetched(NamedTuple):
    """A record as a service sent it, with its parsed fields and the key that the ledger knows it by."""

    record: RecordId
    stamp: str
    body: bytes
    fields: dict[str, Any]
    key: str
    doi: str | None

    @property
    def work(self) -> str:
        """The key of the record's work: its DOI if it has one, on which all services agree."""
        return self.doi or self.key


def read(body: bytes) -> Fetched:
    """Parse and recognise a response's body. Raises InputError if it is not a record."""
    try:
        if is_too_deep(body):
            raise RecursionError
        record, stamp = recognise(body)
        fields = json.loads(body.decode())
    except (ValueError, RecursionError) as error:
        raise InputError("a record that is not valid JSON, or is nested too deeply") from error
    if isinstance(fields.get("attributes"), dict):  # DataCite's wrapper
        fields = fields["attributes"]
    is_openalex = record.source == "openalex"
    key = ("openalex:" if is_openalex else "doi:") + record.id
    if record.kind != "work":
        doi = None
    elif is_openalex:
        doi = keys.doi(str(fields.get("doi")))
    else:
        doi = key
    return Fetched(record, stamp, body, fields, key, doi)


class Intake:
    """Writes one harvest's fetched records to the archive, and updates the ledger to match."""

    def __init__(self, archive: Archive, ledger: HarvestLedger, selection: Selection) -> None:
        self._archive, self._ledger, self._services = archive, ledger, selection.services
        self._origin = f"harvest {ledger.harvest.number}"
        self.records = 0

    def take(
        self, service: str, fetched: Fetched, depth: int, *, is_listed: bool = False, is_single: bool = False
    ) -> None:
        """Archive a record and mark it as found. If it has a DOI, ask the other services for it too.

        `is_listed` says that it came in a list of the selection itself, and `is_single` that it came from a
        request of its own, which never has a truncated author list.
        """
        ledger = self._ledger
        outcome, _, _ = self._archive.put(pack(fetched.record, fetched.stamp, self._origin, fetched.body))
        self.records += 1
        if fetched.record.kind != "work":
            ledger.mark(service, fetched.key, harvests.FOUND, depth)
            return
        if not ledger.has_work(fetched.work) and ledger.state(service, fetched.key) != harvests.STALE:
            ledger.note("new", fetched.work)
        elif outcome in ("new", "updated"):
            ledger.note("changed", fetched.work)
        # The whole record has the same timestamp and says more. So if a truncated one is "older", the
        # archive already has the whole one.
        is_truncated = (
            service == "openalex"
            and not is_single
            and outcome != "older"
            and _may_be_truncated(fetched.fields)
        )
        ledger.mark(
            service,
            fetched.key,
            harvests.ALONE if is_truncated else harvests.FOUND,
            depth,
            fetched.work,
            listed=is_listed,
        )
        if not fetched.doi:
            return
        if service == "openalex":
            ledger.mark(service, fetched.doi, harvests.FOUND, depth)
        is_registered = any(ledger.state(name, fetched.doi) == harvests.FOUND for name in REGISTRARS)
        for other in self._services:
            if _may_have(other, service, fetched.fields) and not (is_registered and other in REGISTRARS):
                ledger.want(other, [fetched.doi], depth)

    def alias(self, service: str, asked: str, found: Fetched, depth: int) -> None:
        """Archive a merge record, because the service answered for one id with the record of another."""
        body = msgspec.json.encode({"id": keys.value(asked), "merge_into_id": found.record.id})
        outcome, _, _ = self._archive.put(
            pack(RecordId(service, "merge", keys.value(asked)), "", self._origin, body), replace=True
        )
        if outcome != "unchanged":
            self._ledger.note("merged", f"{keys.value(asked)}\n{found.record.id}")
        self._ledger.drop(service, asked)
        self._ledger.mark(service, asked, harvests.FOUND, depth)


def _may_have(other: str, service: str, work: dict[str, Any]) -> bool:
    """Say whether the service `other` may have a work that `service` has sent.

    A DOI has only one registrar, and OpenAlex often says which.
    """
    if service != "openalex":
        return other == "openalex"
    indexes = work.get("indexed_in")
    registrars = [name for name in REGISTRARS if isinstance(indexes, list) and name in indexes]
    return other in (registrars or REGISTRARS)


def _may_be_truncated(work: dict[str, Any]) -> bool:
    """Say whether OpenAlex may have cut a work's list of authors short, as it does in lists."""
    authorships = work.get("authorships")
    return bool(work.get("is_authors_truncated")) or (
        isinstance(authorships, list) and len(authorships) == LIST_CUT
    )
