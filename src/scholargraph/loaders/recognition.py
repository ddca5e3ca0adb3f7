"""Telling from its content which record a JSON object is, or what it is instead."""

from scholargraph.errors import InputError
from scholargraph.loaders import registry
from scholargraph.loaders.raw_record import RawRecord, not_loaded
from scholargraph.loaders.source import Recognised


def recognise(body: bytes) -> Recognised:
    """Ask each source whether some JSON is its record. Raises InputError if none says so."""
    raw = RawRecord(body)
    for source in registry.SOURCES:
        if recognised := source.recognise(raw):
            return recognised
    explanations = (source.explain(raw) for source in registry.SOURCES)
    unknown = not_loaded(f"a JSON object with the fields {sorted(raw.names)[:6]!a:.160}")
    raise InputError(_known_stranger(raw) or next(filter(None, explanations), unknown))


def _known_stranger(raw: RawRecord) -> str | None:
    """Say what an object is, if it is something that people often bring and no source reads."""
    if "@context" in raw.names:
        return "JSON-LD whose @context comes too late to be seen. Give the file the ending .jsonld"
    if "errors" in raw.names:
        return f"an error response ({raw.get('errors')!a:.160}), not records. Repeat the request"
    if raw.names & {"orcid-identifier", "last-modified-date", "expanded-result"}:
        return not_loaded("an ORCID record") + "; both services can select works by ORCID iD"
    return None
