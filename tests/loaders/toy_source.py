"""A source that the product does not know. test_new_source.py installs it as `loaders/toy/__init__.py`."""

from scholargraph.loaders.reading import present
from scholargraph.loaders.schemas import Schema, decode
from scholargraph.loaders.source import Attribution, Recognised, Role, Source
from scholargraph.model import keys
from scholargraph.model.descriptions import Authorship, Person, Work
from scholargraph.model.records import RecordId


class Writer(Schema):
    name: str
    orcid: str | None = None
    address: str | None = None


class Card(Schema):
    heading: str | None = None
    year: int | None = None
    blurb: str | None = None
    cited: int | None = None
    writers: list[Writer] | None = None
    sources: list[str] | None = None


def recognise(raw):
    key = keys.doi(raw.text("toy-card"))
    return key and Recognised(RecordId("toy", "work", keys.value(key)))


def load_card(body, reading):
    card = decode(body, Card, reading)
    authors = [
        Authorship(
            Person(present(reading.key("orcid", one.orcid, keys.orcid, "ORCID iD")), "toy", name=one.name),
            one.name,
            affiliations=present(one.address),
        )
        for one in card.writers or ()
    ]
    work = Work(
        ("doi:" + reading.record.id,),
        **reading.own,
        title=reading.text("heading", card.heading),
        issued=None if card.year is None else reading.date("year", [card.year]),
        abstract=reading.text("blurb", card.blurb),
        cited_by=card.cited,
        authors=tuple(authors),
        cites=reading.keys("sources", card.sources, keys.doi, "DOI"),
    )
    return [work]


SOURCE = Source(
    name="toy",
    title="Toybox",
    role=Role.USER_FILE,
    rank=90,
    recognise=recognise,
    loaders={"work": load_card},
    credit=Attribution("Toybox", "https://toybox.example/", "Free to play with."),
)
