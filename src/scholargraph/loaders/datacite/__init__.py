"""DataCite: the records of datasets, software, theses, preprints and more."""

from scholargraph.loaders.datacite import recognition, works
from scholargraph.loaders.source import CC0, Attribution, Role, Source

_CREDIT = Attribution("DataCite", "https://datacite.org/", "CC0.", CC0)

SOURCE = Source(
    name=recognition.SOURCE,
    title="DataCite",
    role=Role.REGISTRAR,
    rank=35,
    recognise=recognition.recognise,
    explain=recognition.explain,
    loaders={"work": works.load_work},
    credit=_CREDIT,
)
COPIES = Source(
    name=recognition.COPIES,
    title="DataCite's copy",
    role=Role.COPY,
    rank=90,
    loaders={"work": works.load_work},
    credit=_CREDIT,
)
"""The thin copies that DataCite makes of other agencies' records, when one of its own links to them."""
