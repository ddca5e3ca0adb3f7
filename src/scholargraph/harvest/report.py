"""What a harvest did, or would do."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Listed(NamedTuple):
    """How many works a service announced for one of the selection's lists, and how many it sent."""

    service: str
    announced: int
    received: int


@dataclass
class Outcome:
    """What one run of a harvest did. Works are named by DOI, or else by OpenAlex id."""

    number: int
    label: str
    is_first: bool
    was_resumed: bool
    is_complete: bool = False
    works: int = 0
    listed: list[Listed] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    merged: dict[str, str] = field(default_factory=dict)
    """Each retired id, with the one that took its place."""
    gone: list[str] = field(default_factory=list)
    """The works that are no longer in the selection. They stay in the store."""
    not_found: list[str] = field(default_factory=list)
    """Identifiers that were asked for, and that no service has."""
    lacking: dict[str, list[str]] = field(default_factory=dict)
    """For each service, what else it was asked for and does not have."""
    retracted: list[str] = field(default_factory=list)
    """The selection's retracted works, whenever that happened. Works that expansion added are left out."""
    concerns: list[str] = field(default_factory=list)
    """The selection's works that have an expression of concern and are not retracted.

    Works that expansion added are left out.
    """
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    references_resolved: int = 0
    """For how many cited OpenAlex ids this run asked for the DOI."""
    references_left: int = 0
    """How many are left for a later run."""


@dataclass(frozen=True)
class Estimate:
    """What a harvest would take. Aliases, truncated author lists and retries add a few requests."""

    works: int
    announced: dict[str, int]
    requests: dict[str, int]
    credits: int
    """How many credits of OpenAlex's daily budget the harvest would use."""
    credits_left: int | None
    credits_a_day: int | None
    notes: list[str]
