"""One work as a line in a list."""

from collections.abc import Iterable
from typing import NamedTuple

from scholargraph.model.types import plain_type
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import compact
from scholargraph.server.pages.links import Linker, Shown

_FIRST_AUTHORS = 3


class WorkRow(NamedTuple):
    """What tells a work from the others in a list. A number that is not known is None."""

    work: Shown
    authors: list[str]
    author_count: int
    is_cut: bool
    """Whether the source lists only some of the authors."""
    venue: Shown | None
    year: int | None
    type: str | None
    access: str | None
    citations: int | None
    fwci: float | None

    def as_json(self) -> dict[str, object]:
        return {
            "work": self.work.iri,
            "title": self.work.text,
            "year": self.year,
            "type": self.type,
            "venue": self.venue and self.venue.iri,
            "access": self.access,
            "citations": self.citations,
            "fwci": self.fwci,
            "warning": self.work.warning or None,
        }


def in_byline_order(authorships: Iterable[str]) -> list[str]:
    """Sort the IRIs of one work's authorships by the position in which each ends."""
    return sorted(authorships, key=lambda iri: (len(iri), iri))


def work_row(linker: Linker, iri: str) -> WorkRow:
    """Read what a list shows of a work."""
    store = linker.store

    def whole(property: str) -> int | None:
        return None if (number := stored.number(store, iri, property)) is None else int(number)

    places = in_byline_order(stored.linked(store, iri, "kg:authorship"))
    names = (
        stored.text(store, place, "kg:bylineName")
        or min(map(linker.name, stored.linked(store, place, "pro:isHeldBy")), default="(no name)")
        for place in places[:_FIRST_AUTHORS]
    )
    venue = min(stored.linked(store, iri, "frbr:partOf"), default=None)
    return WorkRow(
        work=linker.thing(iri),
        authors=list(names),
        author_count=len(places),
        is_cut=stored.has(store, iri, "kg:authorsIncomplete"),
        venue=linker.thing(venue) if venue else None,
        year=whole("kg:year"),
        type=plain_type(map(compact, stored.linked(store, iri, "rdf:type"))),
        access=stored.text(store, iri, "kg:oaStatus"),
        citations=whole("kg:citedByCount"),
        fwci=stored.number(store, iri, "kg:fwci"),
    )
