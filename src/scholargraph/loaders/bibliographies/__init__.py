"""The files that people export: from Scopus, from Web of Science, and from any reference manager.

An entry belongs to a database if it has that database's id, whatever its format.
"""

from scholargraph.loaders.bibliographies import files, records
from scholargraph.loaders.source import Attribution, Role, Source, TableFormat

_LICENSED = "Licensed data. Its licence may not allow you to publish it."

SOURCE = Source(
    name=records.SOURCE,
    title="bibliography",
    role=Role.USER_FILE,
    rank=80,
    recognise=records.recognise,
    files=files.FORMATS,
    table=TableFormat(files.is_header, files.column_name, files.table_records),
    loaders={"work": records.load_work},
)
SCOPUS = Source(
    name="scopus",
    title="Scopus",
    role=Role.USER_FILE,
    rank=70,
    loaders={"work": records.load_work},
    credit=Attribution("Scopus", "https://www.scopus.com/", _LICENSED, is_licensed=True),
)
WEB_OF_SCIENCE = Source(
    name="wos",
    title="Web of Science",
    role=Role.USER_FILE,
    rank=75,
    loaders={"work": records.load_work},
    references=records.printed_references,
    credit=Attribution("Web of Science", "https://www.webofscience.com/", _LICENSED, is_licensed=True),
)
