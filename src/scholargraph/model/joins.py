"""The kinds of entity that `link --with` can join, and the record of one join."""

from typing import NamedTuple

ORGANIZATIONS, VENUES, WORKS, PEOPLE = KINDS = ("organizations", "venues", "works", "people")


class Join(NamedTuple):
    """An organisation, venue or work that is taken to be another."""

    follower: str
    leader: str
    """The key under which the two are one."""
    name: str
    """The follower's name or title."""
    method: str
    score: float
