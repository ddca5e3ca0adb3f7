"""`remove`: taking records, files and ontologies out of a store."""

from collections.abc import Sequence

from scholargraph.archive.records import Archive
from scholargraph.errors import NotFoundError
from scholargraph.formats.items import file_in
from scholargraph.index.merge_inputs import own_records
from scholargraph.loaders import registry
from scholargraph.loaders.corrections import rows as corrections
from scholargraph.transform import own_rdf
from scholargraph.transform.settings import ontologies, set_ontologies
from scholargraph.update.transaction import Update


def remove_entities(update: Update, identifiers: Sequence[str], source: str | None) -> None:
    """Remove the entities' own records, or what came from files. What other records say of them stays."""
    numbers: set[int] = set()
    by_file = _entries_by_file(update.archive)
    for identifier in identifiers:
        if files := own_rdf.matching(update.archive, identifier):
            numbers.update(one.number for one in files)
            continue
        if entries := by_file.get(own_rdf.file_name(identifier)):
            numbers.update(entries)
            continue
        if _forget_ontology(update.archive, identifier):
            update.report.outcomes["removed"] += 1
            continue
        key = update.lookup.canonical_key(identifier)
        records = own_records(update.index, update.archive, key) if key else []
        found = [
            one.number
            for one in records
            if source in (None, one.record.source) and one.record.source != corrections.SOURCE
        ]
        if not found:
            whose = f"{source} record" if source else "record of its own"
            raise NotFoundError(
                f"{identifier} has no {whose} in the store, so nothing was removed. To hide something that "
                "other records mention, exclude it with a correction."
            )
        numbers.update(found)
    update.remove(sorted(numbers))


def _entries_by_file(archive: Archive) -> dict[str, list[int]]:
    """List the entries that came from each bibliography or export, by its full path."""
    found: dict[str, list[int]] = {}
    for source in filter(registry.only_fills_gaps, registry.BY_NAME):
        for number, origin in archive.origins(source):
            found.setdefault(file_in(origin), []).append(number)
    return found


def _forget_ontology(archive: Archive, path: str) -> bool:
    """Forget the ontology with this path, and say whether there was one."""
    known = ontologies(archive) or {}
    if known.pop(own_rdf.file_name(path), None) is None:
        return False
    set_ontologies(archive, known)
    return True
