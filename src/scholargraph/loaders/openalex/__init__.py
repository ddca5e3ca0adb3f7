"""OpenAlex: its records of every kind, in the shapes that they have had since 2022."""

from scholargraph.loaders.openalex import cited_ids, recognition, rows, tables, things, works
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.source import CC0, Attribution, Role, Source, TableFormat
from scholargraph.model.descriptions import Description

_SUBJECTS = ("concept", "topic", "subfield", "field", "domain", "keyword")


def _load_work(body: bytes, reading: Reading) -> list[Description]:
    load = rows.load_row if reading.record.form == "csv" else works.load_work
    return load(body, reading)


SOURCE = Source(
    name="openalex",
    title="OpenAlex",
    role=Role.AGGREGATOR,
    rank=60,
    # Its record of an institution names an organisation better than Crossref does, and its record of a
    # funder better than its record of a publisher.
    ranks_by_id={"I": 20, "F": 50},
    recognise=recognition.recognise,
    explain=recognition.explain,
    table=TableFormat(tables.is_header, tables.column_name, tables.table_records, has_common_headings=True),
    loaders={
        "work": _load_work,
        "author": things.load_author,
        "institution": things.load_institution,
        "funder": things.load_funder,
        "publisher": things.load_publisher,
        "source": things.load_source,
        "award": things.load_award,
        "merge": things.load_merge,
        cited_ids.KIND: cited_ids.load_answer,
        **dict.fromkeys(_SUBJECTS, things.load_subject),
    },
    credit=Attribution(
        "OpenAlex",
        "https://openalex.org/",
        "CC0. Abstracts are rebuilt from its word index, and may be under copyright.",
        CC0,
    ),
)
