"""Crossref: its works, funders, journals and members."""

from scholargraph.loaders.crossref import recognition, relations, things, works
from scholargraph.loaders.source import Attribution, Role, Source

SOURCE = Source(
    name="crossref",
    title="Crossref",
    role=Role.REGISTRAR,
    rank=30,
    recognise=recognition.recognise,
    explain=recognition.explain,
    loaders={
        "work": works.load_work,
        "funder": things.load_funder,
        "journal": things.load_journal,
        "member": things.load_member,
        "merge": things.load_alias,
    },
    references=relations.printed_references,
    credit=Attribution(
        "Crossref",
        "https://www.crossref.org/",
        "Bibliographic facts and references are free to reuse. Abstracts may be under their "
        "publishers' or authors' copyright.",
    ),
)
