"""What the harvested works lead to: their references, and the things that they mention."""

from collections import Counter
from collections.abc import Iterator

from scholargraph.archive.harvests import HarvestLedger
from scholargraph.archive.records import Archive
from scholargraph.harvest.selection import RELATED
from scholargraph.loaders.dispatch import load_record
from scholargraph.model import keys
from scholargraph.model.descriptions import Work
from scholargraph.model.links import linked_keys


def works(archive: Archive, ledger: HarvestLedger, service: str, depth: int | None) -> Iterator[Work]:
    """Yield the description of each work that a service gave at this depth, or at any if it is None."""
    for key in ledger.records(service, depth):
        for stored in archive.find(service, keys.value(key)):
            if stored.record.kind == "work":
                described = load_record(stored.record, stored.stamp, stored.body).descriptions
                yield from (one for one in described[:1] if isinstance(one, Work))


def references(archive: Archive, ledger: HarvestLedger, service: str, depth: int) -> list[str]:
    """List the keys that the works at this depth cite, the most cited first, so that a cap keeps those."""
    counts = Counter(key for work in works(archive, ledger, service, depth) for key in work.cites)
    return sorted(counts, key=lambda key: (-counts[key], key))


def mentioned(archive: Archive, ledger: HarvestLedger, service: str, kinds: tuple[str, ...]) -> set[str]:
    """Return the keys of the things of these kinds that the harvested works mention, such as funders."""
    if service == "crossref":
        if "funders" not in kinds:
            return set()
        return {
            key
            for work in works(archive, ledger, service, None)
            for funder in work.funders
            for key in funder.keys
            if key.startswith(keys.FUNDER_ID)
        }
    if service != "openalex":
        return set()
    prefixes = tuple("openalex:" + RELATED[kind] for kind in kinds)
    return {
        key
        for work in works(archive, ledger, service, None)
        for key in (*linked_keys(work), *(tagging.term.keys[0] for tagging in work.taggings))
        if key.startswith(prefixes)
    }
