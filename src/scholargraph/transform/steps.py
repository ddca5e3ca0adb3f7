"""The order of the steps from claims to merged entities.

`update/` carries the steps out on the index, and `cluster/` as shuffles. Each has its own types for
what passes from one step to the next.
"""

from typing import Protocol, TypeVar

Claims = TypeVar("Claims")
Identity = TypeVar("Identity")
Works = TypeVar("Works")


class Steps(Protocol[Claims, Identity, Works]):
    """One way of carrying out each step."""

    def resolve(self, claims: Claims, earlier: Identity, /) -> Identity:
        """Weigh new claims together with the earlier ones, so that each key has its canonical key."""

    def imply_claims(self, identity: Identity, /) -> Claims:
        """Find the claims that two records of one work make together."""

    def rekey_awards(self, identity: Identity, /) -> Claims:
        """Claim that each grant has a key under its funder's canonical key."""

    def merge_works(self, identity: Identity, /) -> Works:
        """Build the works, and count what they mention."""

    def merge_things(self, identity: Identity, works: Works, /) -> None:
        """Build the people, organisations and the rest, from their records and the works' mentions."""


def make_entities(steps: Steps[Claims, Identity, Works], stated: Claims, identity: Identity) -> None:
    """Run every step, starting from the claims that records state."""
    identity = steps.resolve(stated, identity)
    # Which records share a work is now known, and no later claim can change that.
    identity = steps.resolve(steps.imply_claims(identity), identity)
    merge_entities(steps, identity)


def merge_entities(steps: Steps[Claims, Identity, Works], identity: Identity) -> None:
    """Run the steps that depend on who the funders are, which matching their names can change."""
    identity = steps.resolve(steps.rekey_awards(identity), identity)
    works = steps.merge_works(identity)
    steps.merge_things(identity, works)
