"""Which loader reads which record. A loader is a pure function of the record."""

from collections.abc import Callable

from scholargraph.loaders.corrections import rows as corrections
from scholargraph.loaders.crossref import things as crossref
from scholargraph.loaders.crossref import works as crossref_works
from scholargraph.loaders.openalex import rows as openalex_table
from scholargraph.loaders.openalex import things as openalex
from scholargraph.loaders.openalex import works as openalex_works
from scholargraph.loaders.reading import Loaded, Reading
from scholargraph.loaders.ror import organizations as ror
from scholargraph.model import keys
from scholargraph.model.descriptions import Description
from scholargraph.model.records import DELETED, RecordId

_LOADERS: dict[tuple[str, str], Callable[[bytes, Reading], list[Description]]] = {
    ("crossref", "work"): crossref_works.load_work,
    ("csl", "work"): crossref_works.load_work,
    ("crossref", "funder"): crossref.load_funder,
    ("crossref", "journal"): crossref.load_journal,
    ("crossref", "member"): crossref.load_member,
    ("crossref", "merge"): crossref.load_alias,
    ("openalex", "work"): openalex_works.load_work,
    ("openalex", "author"): openalex.load_author,
    ("openalex", "institution"): openalex.load_institution,
    ("openalex", "funder"): openalex.load_funder,
    ("openalex", "publisher"): openalex.load_publisher,
    ("openalex", "source"): openalex.load_source,
    ("openalex", "award"): openalex.load_award,
    ("openalex", "merge"): openalex.load_merge,
    **{
        ("openalex", kind): openalex.load_subject
        for kind in ("concept", "topic", "subfield", "field", "domain", "keyword")
    },
    ("ror", "organization"): ror.load_organization,
    (corrections.SOURCE, corrections.KIND): corrections.load_correction,
}


def load_record(record: RecordId, stamp: str, body: bytes) -> Loaded:
    reading = Reading(record, stamp)
    described: list[Description] = []
    if record.form == DELETED:
        pass  # the archive has already let go of the deleted record
    elif record.name in keys.PLACEHOLDERS and record.kind != "merge":
        reading.note("dropped", "id", record.id, "the record of a placeholder, which stands for nothing")
    elif record.form == "csv":
        described = openalex_table.load_row(body, reading)
    else:
        described = _LOADERS[record.source, record.kind](body, reading)
    return Loaded(described, reading.claims, list(dict.fromkeys(reading.findings)))
