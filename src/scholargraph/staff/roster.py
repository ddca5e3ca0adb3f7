"""The staff of every institution as the graph has them: units and memberships, in W3C's ORG vocabulary."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.cleaning.text import fold
from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.iris import iri_of
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import Nodes, date, integer, iri, lines, node, string
from scholargraph.reachability import reachable
from scholargraph.staff.people import Member, Row
from scholargraph.staff.units import Path, unit_iri

_PARENT = "org:transitiveSubOrganizationOf"


class Employer(NamedTuple):
    """An institution that has a staff table."""

    iri: str
    inside: frozenset[str]
    """The institution and its sub-units, as works name them."""
    above: frozenset[str]
    """The institution and its parents. An author who names only one of these has not written elsewhere."""

    @classmethod
    def of(cls, store: Store, institution: str) -> "Employer":
        """Read an institution's sub-units and parents from the graph."""
        inside = reachable(institution, lambda one: stored.linking(store, _PARENT, one))
        above = reachable(institution, lambda one: stored.linked(store, one, _PARENT))
        return cls(institution, frozenset(inside), frozenset(above))


class Membership(NamedTuple):
    """One appointment of one author, or of a person who was not found among the authors."""

    iri: str
    person: str
    units: tuple[str, ...]
    """The IRIs of the unit's parents from the top down, and then its own."""
    employer: Employer
    member: Member
    row: Row


class Roster:
    """Every membership, with the units that they are in."""

    def __init__(self, staff: dict[Employer, list[Member]], base_iri: str) -> None:
        self.staff, self.base_iri = staff, base_iri
        self.of_person: defaultdict[str, list[Membership]] = defaultdict(list)
        for employer, members in staff.items():
            for member in members:
                for one in self._memberships(employer, member):
                    self.of_person[one.person].append(one)
        self.authors = {one for members in staff.values() for member in members for one in member.authors}

    def _memberships(self, employer: Employer, member: Member) -> Iterator[Membership]:
        for person in member.authors or [self._unfound(employer, member)]:
            for row in member.rows:
                units = _unit_iris(employer.iri, row.appointment.units, self.base_iri)
                facts = (person, units[-1], row.appointment.start, row.appointment.end, row.grace_months)
                name = f"{self.base_iri}id/membership/{keys.digest(' '.join(map(str, facts)))}"
                yield Membership(name, person, units, employer, member, row)

    def _unfound(self, employer: Employer, member: Member) -> str:
        """Make the IRI of a member who is not among the authors, from an identifier or else their name."""
        public = [key for key in member.ids if key.startswith(("orcid:", "openalex:"))]
        if public:
            return iri_of(min(public, key=keys.strength), self.base_iri)
        return f"{self.base_iri}id/staff/{keys.digest(f'{employer.iri} {fold(member.name)}')}"

    def lines(self) -> set[str]:
        """Write the units and the memberships as N-Triples.

        Nothing here can also come from a record, so neither side can delete a triple of the other's.
        """
        memberships = [one for listed in self.of_person.values() for one in listed]
        nodes = _unit_nodes(memberships)
        for one in sorted(memberships, key=lambda one: (one.member.name, one.member.outcome)):
            nodes |= _membership_nodes(one)
        for person, listed in self.of_person.items():
            is_minted = person.startswith(f"{self.base_iri}id/staff/")
            nodes[iri(person)] = node(
                {
                    "rdf:type": TERMS["foaf:Agent"] if is_minted else None,
                    "rdfs:label": string(listed[0].member.name) if is_minted else None,
                },
                {"org:memberOf": [iri(one.units[-1]) for one in listed]},
            )
        return set(lines(nodes))


@lru_cache(maxsize=4096)
def _unit_iris(institution: str, path: Path, base_iri: str) -> tuple[str, ...]:
    """Return the IRIs of a unit's parents from the top down, and then its own."""
    return tuple(unit_iri(institution, path[:depth], base_iri) for depth in range(1, len(path) + 1))


def _unit_nodes(memberships: list[Membership]) -> Nodes:
    """Make the nodes of the units. Of a name's spellings, one in mixed case is preferred as the label."""
    spellings: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for one in memberships:
        parents = (one.employer.iri, *one.units)
        for unit, parent, name in zip(one.units, parents, one.row.appointment.units, strict=False):
            spellings[unit, parent].add(name)
    return {
        iri(unit): node(
            {
                "rdf:type": TERMS["org:OrganizationalUnit"],
                "rdfs:label": string(min(names, key=lambda name: (name.isupper() or name.islower(), name))),
                "org:unitOf": iri(parent),
                "org:subOrganizationOf": iri(parent),
            }
        )
        for (unit, parent), names in spellings.items()
    }


def _membership_nodes(membership: Membership) -> Nodes:
    """Make the node of a membership, and that of its period if it has a date."""
    start, end = membership.row.appointment.start, membership.row.appointment.end
    member, period = membership.member, iri(f"{membership.iri}/period")
    nodes = {
        iri(membership.iri): node(
            {
                "rdf:type": TERMS["org:Membership"],
                "org:member": iri(membership.person),
                "org:organization": iri(membership.units[-1]),
                "org:memberDuring": period if start or end else None,
                "kg:memberName": string(member.name) if member.name else None,
                "kg:countedAs": iri(min(member.authors)) if len(member.authors) > 1 else None,
                "kg:foundBy": string(member.outcome) if member.authors else None,
                "kg:graceMonths": integer(membership.row.grace_months) if end else None,
            }
        )
    }
    if start or end:
        nodes[period] = node({"kg:startDate": start and date(start), "kg:endDate": end and date(end)})
    return nodes
