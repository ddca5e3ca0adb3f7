"""Telling DataCite's records from other JSON, with their wrapper or without it."""

from scholargraph.cleaning import dates
from scholargraph.errors import InputError
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.source import Recognised
from scholargraph.model import keys
from scholargraph.model.records import FULL, RecordId

SOURCE, COPIES = "datacite", "datacite-copy"
_OF_WHOLE_RECORDS = frozenset(("creators", "titles", "types", "publicationYear"))


def recognise(raw: RawRecord) -> Recognised | None:
    if "attributes" in raw.names and raw.text("type") == "dois":
        doi, raw = raw.text("id"), raw.member("attributes")
    elif "doi" in raw.names and ("creators" in raw.names or "titles" in raw.names):
        doi = ""
    else:
        return None
    if not (key := keys.doi(doi := raw.text("doi") or doi)):
        raise InputError(f"a DataCite record whose DOI, {doi!a:.80}, is not valid. Correct the DOI")
    if is_copy(raw):
        source, form = COPIES, "copy"
    else:
        source, form = SOURCE, FULL if raw.names >= _OF_WHOLE_RECORDS else raw.projection()
    return Recognised(RecordId(source, "work", keys.value(key), form), dates.stamp(raw.get("updated")))


def is_copy(attributes: RawRecord) -> bool:
    """Say whether a record is DataCite's thin copy of another agency's."""
    agency = attributes.text("agency").lower()
    return attributes.text("source") == "levriero" or agency not in ("", "datacite")


def explain(raw: RawRecord) -> str | None:
    if raw.names == {"status", "title"}:
        return (
            f"an error response from DataCite ({raw.text('title')!a:.160}), not records. Repeat the request"
        )
    if "attributes" in raw.names and raw.text("type"):
        return f"DataCite's {raw.text('type')!a:.40}, which are not works. Ask for /dois instead"
    return None
