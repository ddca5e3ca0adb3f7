"""A field's annotation is all that merging and updating need to know of it."""

from typing import Annotated

from scholargraph.model.descriptions import OWN, Organization, Part, Person, Strings, Work
from scholargraph.model.fields import LINK, Merge
from scholargraph.model.links import linked_keys, things_in
from scholargraph.resolve.fields import gather, gathering_fields


class Seat(Part, frozen=True):
    holder: Person


class Thesis(Work, frozen=True):
    school: Organization | None = None
    jury: tuple[Seat, ...] = ()
    replaces: Annotated[Strings, Merge.UNION, LINK] = ()


def test_new_fields_are_links_and_mentions_by_their_declaration():
    school, examiner = Organization(("ror:1", "openalex:I1"), "x"), Person(("orcid:1",), "x")
    jury = (Seat(examiner), Seat(Person((), "x", name="No Id")))
    thesis = Thesis(("doi:1",), "x", school=school, jury=jury, replaces=("doi:2",))
    assert linked_keys(thesis) == {"ror:1", "openalex:I1", "orcid:1", "doi:2"}
    assert things_in(thesis) == [school, examiner]


def test_a_new_field_merges_by_its_declaration():
    (field,) = (one for one in gathering_fields(Thesis) if one.name == "replaces")
    said = [
        Thesis(("doi:1",), source, OWN, replaces=keys)
        for source, keys in (("x", ("a", "b")), ("y", ("b", "c")))
    ]
    assert gather(field, said) == ("a", "b", "c")
