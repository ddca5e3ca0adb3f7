"""An entry as a record of the archive: which one it is, and what it says."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import msgspec

from scholargraph.cleaning import dates
from scholargraph.errors import InputError
from scholargraph.loaders.bibliographies import bibtex, csl, endnote, ris, scopus, web_of_science, zotero
from scholargraph.loaders.entries.entry import Entry
from scholargraph.loaders.entries.identifiers import Identifiers, fingerprint, identifiers
from scholargraph.loaders.entries.names import drop_placeholder_names
from scholargraph.loaders.entries.works import cited_key, describe_entry
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.source import Recognised, Reference
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description
from scholargraph.model.records import RecordId

SOURCE = "bibliography"
_TEXT_READERS: dict[str, Callable[[str], Entry]] = {
    "ris": ris.read_entry,
    "wos-tagged": web_of_science.read_tagged,
    "endnote-tagged": endnote.read_tagged,
    "endnote-xml": endnote.read_xml,
}
_FIELD_READERS: dict[str, Callable[[dict[str, str]], Entry]] = {
    "bibtex": bibtex.read_entry,
    "scopus-csv": scopus.read_row,
    "wos-table": web_of_science.read_row,
    "zotero-csv": zotero.read_row,
}


class Kept(msgspec.Struct, omit_defaults=True):
    """How the archive keeps an entry that did not come as JSON: its text, or else its fields."""

    entry_format: str
    text: str = ""
    fields: dict[str, str] = {}


@lru_cache(maxsize=1)  # each is read to recognise it, and at once again to load it
def read_entry(body: bytes) -> tuple[str, Entry]:
    """Return the format of an archived entry, and its values. Raises InputError."""
    value = json.loads(body)
    try:
        kept = msgspec.convert(value, Kept) if "entry_format" in value else None
    except msgspec.ValidationError as error:
        raise InputError(f"not an entry as scholargraph keeps one ({error}). Load its own file") from None
    if kept is None:
        format, entry = "csl", csl.read_item(value)
    elif (format := kept.entry_format) in _TEXT_READERS:
        entry = _TEXT_READERS[format](kept.text)
    elif format in _FIELD_READERS:
        entry = _FIELD_READERS[format](kept.fields)
    else:
        raise InputError(f"an entry in the unknown format {format!a:.40}. Load its own file")
    drop_placeholder_names(entry)
    return format, entry


def recognise(raw: RawRecord) -> Recognised | None:
    if "entry_format" not in raw.names and not csl.is_item_without_doi(raw):
        return None
    format, entry = read_entry(raw.body)
    ids = identifiers(entry)
    key = _key(entry, ids)
    says_something = entry.title or entry.links or entry.notes or (entry.authors and entry.container)
    if key.startswith("entry:") and not says_something:
        raise InputError("an entry with no title and no identifier, so it was left out. Give it a title")
    if ids.database:
        record = RecordId(keys.scheme(key), "work", keys.value(key), format)
    else:  # Two entries may have one DOI or one title, rightly or not, and the archive must keep both.
        form = f"{format}:{keys.digest(json.dumps(json.loads(raw.body), sort_keys=True))[:10]}"
        record = RecordId(entry.database or SOURCE, "work", key.removeprefix("doi:"), form)
    return Recognised(record, dates.stamp(entry.exported))


def _key(entry: Entry, ids: Identifiers) -> str:
    return ids.database or ids.doi or ids.exported or ids.pmid or fingerprint(entry)


def printed_references(body: bytes, reading: Reading) -> Iterator[Reference]:
    """Yield what an entry prints about each work that it cites by DOI."""
    for cited in read_entry(body)[1].references:
        if key := cited_key(cited, reading):
            text = re.sub(r",? DOI .*", "", cited.text or "")
            yield Reference(key, None, None, None, reading.text("reference", text))


def load_work(body: bytes, reading: Reading) -> list[Description]:
    _, entry = read_entry(body)
    ids = identifiers(entry)
    reading.alias(ids.database, ids.doi or ids.pmid)
    reading.alias(ids.pmid, ids.doi, claims.IMPLIED)  # which any service's word outranks
    return [describe_entry(entry, ids, _key(entry, ids), reading)]
