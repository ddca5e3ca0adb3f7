"""Telling from its content which record a JSON object is, or what it is instead."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from scholargraph.cleaning import dates
from scholargraph.errors import InputError
from scholargraph.loaders.crossref.works import CSL_TYPES
from scholargraph.model import keys
from scholargraph.model.records import FULL, RecordId

_OPENALEX_KINDS = {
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
_FULL_OPENALEX_WORK = {
    "updated_date",
    "ids",
    "display_name",
    "publication_year",
    "authorships",
    "referenced_works",
}
_FULL_OPENALEX_OTHER = {"updated_date", "display_name", "created_date"}
_OPENALEX_WORK_FIELDS = {
    *("display_name", "publication_year", "publication_date", "authorships", "open_access", "cited_by_count"),
    *(
        "primary_location",
        "referenced_works",
        "abstract_inverted_index",
        "topics",
        "concepts",
        "is_retracted",
    ),
    *("locations", "primary_topic", "fwci", "biblio", "funders", "awards", "grants", "counts_by_year"),
}
_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw])


class _Fields:
    """A JSON object whose members are parsed only when asked for."""

    def __init__(self, body: bytes) -> None:
        self._members: Mapping[str, Any]
        try:
            self._members = _top_level.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError):
            self._members = json.loads(body)
        if not isinstance(self._members, dict):
            raise InputError(_unknown("a JSON value that is not an object"))
        self.names = self._members.keys()

    def get(self, *path: str) -> Any:
        value = self._members.get(path[0])
        if isinstance(value, msgspec.Raw):
            try:
                value = msgspec.json.decode(value)
            except msgspec.DecodeError:  # a number out of range
                value = json.loads(bytes(value))
        for name in path[1:]:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        value = self.get(*path)
        return str(value).encode(errors="replace").decode() if isinstance(value, str | int) else ""

    def projection(self) -> str:
        """Projections with different fields are kept side by side, since each may fill other gaps."""
        return "select:" + keys.digest(ascii(sorted(self.names - {"score", "relevance_score"})))[:8]


def recognise(body: bytes) -> tuple[RecordId, str]:
    """The record's id and its source's timestamp. Raises InputError if it is no record that we read."""
    fields = _Fields(body)
    if "DOI" in fields.names:
        return _crossref_work(fields)
    id = fields.text("id") or fields.text("ids", "openalex")
    if (key := keys.openalex(id)) and ("openalex" in id or fields.names & _OPENALEX_WORK_FIELDS):
        return _openalex(fields, keys.value(key))
    if "ror.org" in id and (key := keys.ror(id)):
        stamp = dates.stamp(fields.get("admin", "last_modified", "date"))
        return RecordId("ror", "organization", keys.value(key)), stamp
    if (
        fields.names & {"alt-names", "tokens", "uri"}
        and "name" in fields.names
        and (key := keys.funder_id(id))
    ):
        # Only the single-record route gives the hierarchy; a list entry must not replace that.
        form = FULL if "hierarchy" in fields.names else "list"
        return RecordId("crossref", "funder", keys.value(key), form), ""
    checked = dates.stamp(fields.get("last-status-check-time"))
    if "primary-name" in fields.names and (key := keys.member(id)):
        return RecordId("crossref", "member", keys.value(key)), checked
    if fields.names >= {"ISSN", "title", "publisher"} and "type" not in fields.names:
        return RecordId("crossref", "journal", _journal_id(fields)), checked
    is_work = fields.names & _OPENALEX_WORK_FIELDS or fields.names <= {
        "doi",
        "title",
        "type",
        "language",
        "ids",
    }
    if is_work and not id and (key := keys.doi(fields.text("doi"))):
        return RecordId("openalex", "work", keys.value(key), fields.projection()), ""
    raise InputError(_explain(fields))


def _crossref_work(fields: _Fields) -> tuple[RecordId, str]:
    key = keys.doi(fields.text("DOI"))
    if key is None:
        raise InputError(
            f"a Crossref work whose DOI, {fields.get('DOI')!a:.80}, is not valid. Correct the DOI"
        )
    moment = fields.get("indexed", "timestamp")
    stamp = dates.stamp(fields.get("indexed", "date-time")) or dates.stamp(moment)
    # `select=` cannot ask for these two, so a record with either is whole.
    is_whole = bool(fields.names & {"source", "reference-count"})
    is_csl = fields.text("type") in CSL_TYPES or (
        isinstance(fields.get("title"), str) and not isinstance(fields.get("container-title"), list)
    )
    if is_csl or isinstance(fields.get("container-title"), str):
        # doi.org also serves CSL-JSON for DOIs that other agencies register.
        source = "crossref" if is_whole or "member" in fields.names else "csl"
        return RecordId(source, "work", keys.value(key), "csl"), stamp
    return RecordId("crossref", "work", keys.value(key), FULL if is_whole else fields.projection()), stamp


def _openalex(fields: _Fields, id: str) -> tuple[RecordId, str]:
    kind = _OPENALEX_KINDS[id.partition("/")[0].lower() if "/" in id else id[0]]
    is_whole = fields.names >= (_FULL_OPENALEX_WORK if kind == "work" else _FULL_OPENALEX_OTHER)
    if kind != "work" and fields.names >= {"updated_date", "ids", "works_count"}:
        is_whole = True
    form = FULL if is_whole else fields.projection()
    return RecordId("openalex", kind, id, form), dates.stamp(fields.get("updated_date"))


def _journal_id(fields: _Fields) -> str:
    listed = fields.get("ISSN")
    issns = [key for raw in listed if (key := keys.issn(str(raw)))] if isinstance(listed, list) else []
    return (
        keys.value(min(issns))
        if issns
        else keys.named("title", fields.text("title"), fields.text("publisher"))
    )


def _explain(fields: _Fields) -> str:
    names = fields.names
    if fields.text("status") in ("failed", "error"):
        said = fields.get("message")
        said = said[0] if isinstance(said, list) and said else said
        said = said.get("message") if isinstance(said, dict) else said
        return f"an error response from Crossref ({said!a:.160}), not records. Repeat the request"
    if "@context" in names:
        return "JSON-LD whose @context comes too late to be seen. Give the file the ending .jsonld"
    if "error" in names:
        said = f"{fields.text('error')} {fields.text('message')}".strip()
        return f"an error response from OpenAlex ({said!a:.160}), not records. Repeat the request"
    if "errors" in names:
        return f"an error response ({fields.get('errors')!a:.160}), not records. Repeat the request"
    data = fields.get("data")
    first = data[0] if isinstance(data, list) and data else data
    is_datacite = isinstance(first, dict) and first.get("type") == "dois"
    if is_datacite or fields.text("type") == "dois" or names >= {"doi", "creators"}:
        return _unknown("DataCite metadata") + "; OpenAlex has records for most DataCite DOIs"
    if names & {"orcid-identifier", "last-modified-date", "expanded-result"}:
        return _unknown("an ORCID record") + "; both services can select works by ORCID iD"
    if names & _OPENALEX_WORK_FIELDS:
        return 'an OpenAlex record without a valid "id". Add id to `select=` and fetch it again'
    if names & {"container-title", "issued", "is-referenced-by-count"}:
        return 'a Crossref or CSL record without a "DOI". Add DOI to `select=` and fetch it again'
    return _unknown(f"a JSON object with the fields {sorted(names)[:6]!a:.160}")


def _unknown(what: str) -> str:
    return f"{what}, which scholargraph does not load. It reads Crossref, OpenAlex and ROR records"
