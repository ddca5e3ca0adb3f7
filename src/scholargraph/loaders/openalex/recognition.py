"""Telling OpenAlex's records from other JSON."""

from scholargraph.cleaning import dates
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.source import Recognised
from scholargraph.model import keys
from scholargraph.model.records import FULL, RecordId

_KINDS = {
    "W": "work",
    "A": "author",
    "I": "institution",
    "F": "funder",
    "P": "publisher",
    "S": "source",
    "C": "concept",
    "T": "topic",
    "G": "award",
    "subfields": "subfield",
    "fields": "field",
    "domains": "domain",
    "keywords": "keyword",
}
# A record without one of these was cut down by `select=`.
_FULL_WORK = {
    "updated_date",
    "ids",
    "display_name",
    "publication_year",
    "authorships",
    "referenced_works",
}
_FULL_OTHER = {"updated_date", "display_name", "created_date"}
_WORK_FIELDS = {
    "display_name",
    "publication_year",
    "publication_date",
    "authorships",
    "open_access",
    "cited_by_count",
    "primary_location",
    "referenced_works",
    "abstract_inverted_index",
    "topics",
    "concepts",
    "is_retracted",
    "locations",
    "primary_topic",
    "fwci",
    "biblio",
    "funders",
    "awards",
    "grants",
    "counts_by_year",
}
_PLAIN_FIELDS = {"doi", "title", "type", "language", "ids"}


def recognise(raw: RawRecord) -> Recognised | None:
    """Say which OpenAlex record a JSON object is, or return None if it is not one."""
    id = _id(raw)
    has_work_fields = bool(raw.names & _WORK_FIELDS)
    if (key := keys.openalex(id)) and ("openalex" in id or has_work_fields):
        return _identified(raw, keys.value(key))
    if not id and (has_work_fields or raw.names <= _PLAIN_FIELDS) and (key := keys.doi(raw.text("doi"))):
        return Recognised(RecordId("openalex", "work", keys.value(key), raw.projection()))
    return None


def _id(raw: RawRecord) -> str:
    return raw.text("id") or raw.text("ids", "openalex")


def _identified(raw: RawRecord, id: str) -> Recognised:
    kind = _KINDS[id.partition("/")[0].lower() if "/" in id else id[0]]
    if kind == "work":
        is_whole = raw.names >= _FULL_WORK
    else:
        is_whole = raw.names >= _FULL_OTHER or raw.names >= {"updated_date", "ids", "works_count"}
    form = FULL if is_whole else raw.projection()
    return Recognised(RecordId("openalex", kind, id, form), dates.stamp(raw.get("updated_date")))


def explain(raw: RawRecord) -> str | None:
    """Say what is wrong with an unrecognised object, if it seems to come from OpenAlex."""
    if "error" in raw.names:
        said = f"{raw.text('error')} {raw.text('message')}".strip()
        return f"an error response from OpenAlex ({said!a:.160}), not records. Repeat the request"
    if raw.names & _WORK_FIELDS:
        return 'an OpenAlex record without a valid "id". Add id to `select=` and fetch it again'
    return None
