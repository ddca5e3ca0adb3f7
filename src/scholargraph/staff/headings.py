"""Telling from its heading what each column of a staff table holds."""

import re
from collections.abc import Mapping

from scholargraph.cleaning.text import fold
from scholargraph.errors import UsageError
from scholargraph.keywords import Several

# The usual headings for each role, best first.
_USUAL = {
    "surname": "surname, last name, family name",
    "first-name": "first name, first names, given name, given names, forename, forenames, christian name, "
    "first, initials",
    "name": "name, full name, display name, employee name, staff name, researcher name, author name, "
    "person name, staff member, researcher, author, person, employee, faculty member",
    "orcid": "orcid, orcid id, orcid identifier, orcid number, orcid url",
    "openalex": "openalex, openalex id, openalex author id, openalex author, openalex ids",
    "parent": "parent, parent unit, parent department, parent organisation, parent organization, part of",
    "start": "start date, start, started, from, date from, from date, valid from, since, joined, "
    "date joined, join date, joining date, date of joining, hire date, date hired, date of hire, hired, "
    "begin, begin date, start year, starting date, date started, employed from, employment start, "
    "employment start date, contract start, contract start date, appointment date, appointment start, "
    "appointment start date, start of contract, start of employment, "
    "date of appointment, commencement date, entry date",
    "end": "end date, end, ended, to, until, date to, to date, valid to, valid until, left, date left, "
    "leave date, leaving date, date of leaving, termination date, end year, ending date, date ended, "
    "employed to, employed until, employment end, employment end date, contract end, contract end date, "
    "appointment end, appointment end date, end of contract, end of employment, "
    "exit date, departure date, finish date",
}
_LEVELS = (
    "faculty",
    "college",
    "division",
    "school",
    "department, dept, academic department, home department",
    "institute",
    "centre, center, research centre, research center",
    "unit, organisational unit, organizational unit, organisation unit, organization unit, org unit, "
    "academic unit, research unit",
    "section",
    "research group, team",
    "laboratory, lab",
)
"""The headings of units, from the highest level down. Each may be followed by "name"."""
# A remark that marks a column of codes, as in "Department (code)".
_CODE = re.compile(r"(?i)[(\[]\s*(?:code|id|key|no|nr|number)\b")
# Other names that the user may give a role.
_SYNONYMS = {
    "department": "unit",
    "faculty": "parent",
    "family": "surname",
    "last-name": "surname",
    "given": "first-name",
}
ROLES = (*_USUAL, "unit")

Columns = dict[str, list[str]]
"""The headings that fill each role. Only "unit" and "parent" can have several, from the highest down."""


def chosen_columns(given: Mapping[str, Several]) -> Columns:
    """Check the roles for which the user has named columns, and return the headings by role."""
    chosen: Columns = {}
    for name, headings in given.items():
        role = re.sub("[ _]", "-", name.strip().lower())
        role = _SYNONYMS.get(role, role)
        if role not in ROLES:
            raise UsageError(f"{name!r} is not a role of a column. Choose from {', '.join(ROLES)}.")
        chosen.setdefault(role, []).extend([headings] if isinstance(headings, str) else headings)
        if role not in ("unit", "parent") and len(chosen[role]) > 1:
            raise UsageError(f"Name only one column for {role}.")
    return chosen


def columns_among(headings: list[str], chosen: Columns) -> Columns:
    """Give the headings their roles: as the user chose, and else as they are usually meant."""
    found = {
        role: [heading for wanted in named for heading in _called(headings, [wanted])[:1]]
        for role, named in chosen.items()
    }
    free = [one for one in headings if not any(one in taken for taken in found.values())]
    for role, usual in _USUAL.items():
        found.setdefault(role, _called(free, usual.split(", "))[:1])
    levels = []
    for level in _LEVELS:
        names = [name + ending for name in level.split(", ") for ending in (" name", "")]
        levels += _called(free, names)[:1]
    if "unit" not in chosen:
        found["unit"] = levels
    elif len(chosen["unit"]) == 1 and not found["parent"]:
        found["parent"] = _called(levels, ["faculty", "faculty name"])
    # Beside one part of a name, a column that is headed just "Name" holds the other part.
    has_one_part = bool(found["surname"]) != bool(found["first-name"])
    if has_one_part and "name" not in chosen and _called(found["name"], ["name"]):
        found["first-name" if found["surname"] else "surname"] = found.pop("name")
    return {role: listed for role, listed in found.items() if listed}


def is_header(headings: list[str], chosen: Columns) -> bool:
    """Say whether these headings tell who a row is about, and their unit."""
    found = columns_among(headings, chosen)
    return "unit" in found and not found.keys().isdisjoint(("name", "surname", "orcid", "openalex"))


def _called(headings: list[str], names: list[str]) -> list[str]:
    """Select the headings that have one of these names, in the order of the names.

    A column of codes comes after its namesakes. If there is only one name, a heading spelt just so comes
    first.
    """
    codes_last = sorted(filter(None, headings), key=lambda one: bool(_CODE.search(one)))
    found = [one for name in names for one in codes_last if _comparable(one) == _comparable(name)]
    return sorted(found, key=lambda one: one not in names) if len(names) == 1 else found


def _comparable(heading: str) -> str:
    """Reduce a heading to its letters, without a remark in brackets: "First name(s)" is "firstname"."""
    return fold(re.sub(r"(?<=.)[(\[].*", "", heading, flags=re.DOTALL)).replace(" ", "")
