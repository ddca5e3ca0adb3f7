"""Which units a work is credited to, and why."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.model import keys
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import Nodes, decimal, iri, lines, node
from scholargraph.staff.dates import first_day, last_day
from scholargraph.staff.roster import Membership, Roster

_SHARE_DIGITS = 12


class Reason(Enum):
    """Why a member's authorship counts for their unit, or does not. In each value, "it" is the work."""

    HERE = "their affiliation on it is the institution"
    UNSTATED = "it gives them no affiliation"
    TEXT_ONLY = "their affiliation on it is only text, which has not been matched to an institution"
    ELSEWHERE = "it gives them only other institutions"
    NOT_THEN = "it appeared outside that time"
    UNDATED = "it has no date"

    @property
    def credits(self) -> bool:
        """Whether the unit is credited with the work."""
        return self in (Reason.HERE, Reason.UNSTATED, Reason.TEXT_ONLY)


class Verdict(NamedTuple):
    """What one membership of one of a work's authors means for the work."""

    authorship: str
    membership: Membership
    reason: Reason


def verdicts(store: Store, roster: Roster, work: str) -> Iterator[Verdict]:
    """Yield a verdict for each membership of each of a work's authors."""
    if roster.authors.isdisjoint(stored.linked(store, work, "dcterms:creator")):
        return
    issued = stored.text(store, work, "dcterms:issued")
    if issued and not re.match("[0-9]{4}", issued):
        issued = None
    # An authorship's IRI ends in a number, so the shorter IRIs come first.
    for authorship in sorted(stored.linked(store, work, "kg:authorship"), key=lambda one: (len(one), one)):
        for person in sorted(roster.authors.intersection(stored.linked(store, authorship, "pro:isHeldBy"))):
            for membership in sorted(roster.of_person[person], key=lambda one: one.iri):
                reason = _by_date(membership, issued) or _by_place(store, membership, authorship)
                yield Verdict(authorship, membership, reason)


def _by_date(membership: Membership, issued: str | None) -> Reason | None:
    """Return the reason for which the dates rule a credit out, if they do."""
    start, end = membership.row.appointment.start, membership.row.appointment.end
    if not issued:
        return Reason.UNDATED if start or end else None
    is_before = start and last_day(issued) < first_day(start)
    is_after = end and first_day(issued) > last_day(end, membership.row.grace_months)
    return Reason.NOT_THEN if is_before or is_after else None


def _by_place(store: Store, membership: Membership, authorship: str) -> Reason:
    """Return the reason that an authorship's affiliations give for a credit, or against one."""
    places, employer = stored.linked(store, authorship, "pro:relatesToOrganization"), membership.employer
    if not places:
        return Reason.TEXT_ONLY if stored.text(store, authorship, "kg:affiliationText") else Reason.UNSTATED
    is_elsewhere = employer.inside.isdisjoint(places) and employer.above.isdisjoint(places)
    return Reason.ELSEWHERE if is_elsewhere else Reason.HERE


def credit_lines(store: Store, roster: Roster, work: str) -> set[str]:
    """Write a work's credits as N-Triples.

    Each listed author has an equal share of the work, which is split equally among their units.
    """
    # For each authorship, this has the membership through which each unit earns a credit.
    earned: defaultdict[str, dict[str, Membership]] = defaultdict(dict)
    for authorship, membership, reason in verdicts(store, roster, work):
        if reason.credits:
            earned[authorship].setdefault(membership.units[-1], membership)
    if not earned:
        return set()
    authors = len(stored.linked(store, work, "kg:authorship"))
    nodes: Nodes = {}
    for authorship, by_unit in earned.items():
        # An author who is in a unit and in its parent too earns a share only for the lower one.
        parents = {parent for one in by_unit.values() for parent in one.units[:-1]}
        lowest = [one for unit, one in by_unit.items() if unit not in parents]
        for membership in lowest:
            name = keys.digest(f"{work} {authorship} {membership.units[-1]}")
            nodes[iri(f"{roster.base_iri}id/credit/{name}")] = node(
                {
                    "rdf:type": TERMS["kg:Credit"],
                    "kg:creditedUnit": iri(membership.units[-1]),
                    "kg:creditedAuthorship": iri(authorship),
                    "kg:throughMembership": iri(membership.iri),
                    "kg:share": decimal(1 / (authors * len(lowest)), _SHARE_DIGITS),
                }
            )
    units = {unit for by_unit in earned.values() for one in by_unit.values() for unit in one.units}
    nodes[iri(work)] = node({}, {"kg:credit": list(nodes), "kg:creditedTo": list(map(iri, units))})
    return set(lines(nodes))
