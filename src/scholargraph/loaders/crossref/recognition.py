"""Telling Crossref's records from other JSON."""

from scholargraph.cleaning import dates
from scholargraph.errors import InputError
from scholargraph.loaders.crossref.works import CSL_TYPES
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.source import Recognised
from scholargraph.model import keys
from scholargraph.model.records import FULL, RecordId


def recognise(raw: RawRecord) -> Recognised | None:
    """Say which Crossref record a JSON object is, or return None if it is not one."""
    if "DOI" in raw.names:
        if is_csl(raw):
            return recognised_work(raw, "crossref", "csl")
        return recognised_work(raw, "crossref", FULL if is_whole(raw) else raw.projection())
    is_funder = "name" in raw.names and raw.names & {"alt-names", "tokens", "uri"}
    if is_funder and (key := keys.funder_id(raw.text("id"))):
        # Only the single-record route gives the hierarchy; a list entry must not replace that.
        form = FULL if "hierarchy" in raw.names else "list"
        return Recognised(RecordId("crossref", "funder", keys.value(key), form))
    if "primary-name" in raw.names and (key := keys.member(raw.text("id"))):
        return Recognised(RecordId("crossref", "member", keys.value(key)), _last_checked(raw))
    if raw.names >= {"ISSN", "title", "publisher"} and "type" not in raw.names:
        return Recognised(RecordId("crossref", "journal", _journal_id(raw)), _last_checked(raw))
    return None


def is_whole(work: RawRecord) -> bool:
    """Say whether a work has one of the two fields that `select=` cannot ask for."""
    return bool(work.names & {"source", "reference-count"})


def is_csl(work: RawRecord) -> bool:
    """Say whether a work is in CSL-JSON, which has its own types, and text where Crossref has lists."""
    container = work.get("container-title")
    if work.text("type") in CSL_TYPES or isinstance(container, str):
        return True
    return isinstance(work.get("title"), str) and not isinstance(container, list)


def recognised_work(raw: RawRecord, source: str, form: str) -> Recognised:
    """Identify a work by its DOI. Raises InputError if that is not valid."""
    key = keys.doi(raw.text("DOI"))
    if key is None:
        raise InputError(f"a Crossref work whose DOI, {raw.get('DOI')!a:.80}, is not valid. Correct the DOI")
    stamp = dates.stamp(raw.get("indexed", "date-time")) or dates.stamp(raw.get("indexed", "timestamp"))
    return Recognised(RecordId(source, "work", keys.value(key), form), stamp)


def _last_checked(raw: RawRecord) -> str:
    return dates.stamp(raw.get("last-status-check-time"))


def _journal_id(raw: RawRecord) -> str:
    listed = raw.get("ISSN")
    issns = [keys.issn(str(one)) for one in listed] if isinstance(listed, list) else []
    if least := min(filter(None, issns), default=None):
        return keys.value(least)
    return keys.named("title", raw.text("title"), raw.text("publisher"))


def explain(raw: RawRecord) -> str | None:
    """Say what is wrong with an unrecognised object, if it seems to come from Crossref."""
    if raw.text("status") in ("failed", "error"):
        said = raw.get("message")
        if isinstance(said, list) and said:
            said = said[0]
        if isinstance(said, dict):
            said = said.get("message")
        return f"an error response from Crossref ({said!a:.160}), not records. Repeat the request"
    if raw.names & {"container-title", "issued", "is-referenced-by-count"}:
        return 'a Crossref or CSL record without a "DOI". Add DOI to `select=` and fetch it again'
    return None
