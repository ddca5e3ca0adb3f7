"""PubMed: its XML with deletions, its MEDLINE text, and its website's CSV."""

from scholargraph.formats.tables import plain_name
from scholargraph.loaders.pubmed import files, records
from scholargraph.loaders.source import Attribution, Role, Source, TableFormat

SOURCE = Source(
    name=records.SOURCE,
    title="PubMed",
    role=Role.INDEX,
    rank=55,
    recognise=records.recognise,
    files=files.FORMATS,
    table=TableFormat(files.is_header, plain_name, files.table_records),
    loaders={"work": records.load_work},
    credit=Attribution(
        "PubMed",
        "https://pubmed.ncbi.nlm.nih.gov/",
        "Courtesy of the U.S. National Library of Medicine. These records may not be its latest. Abstracts "
        "may be under copyright.",
    ),
)
