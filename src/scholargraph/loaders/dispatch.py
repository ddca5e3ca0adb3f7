"""Giving a record to the loader that its source has for its kind."""

from scholargraph.loaders import registry
from scholargraph.loaders.reading import Loaded, Reading
from scholargraph.model import keys
from scholargraph.model.descriptions import Description
from scholargraph.model.records import DELETED, RecordId


def load_record(record: RecordId, stamp: str, body: bytes) -> Loaded:
    """Turn one record into descriptions, claims and findings. It is a pure function of the record."""
    reading = Reading(record, stamp)
    described: list[Description] = []
    if record.form == DELETED:
        pass  # the archive has already let go of the deleted record
    elif record.name in keys.PLACEHOLDERS and record.kind != "merge":
        reading.note("dropped", "id", record.id, "the record of a placeholder, which stands for nothing")
    else:
        described = registry.BY_NAME[record.source].loaders[record.kind](body, reading)
    return Loaded(described, reading.claims, list(dict.fromkeys(reading.findings)))
