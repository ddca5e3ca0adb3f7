"""Text that a source left unlinked, and what it was matched to."""

from typing import NamedTuple

from scholargraph.model import keys

AFFILIATION, FUNDER, REFERENCE = "affiliation", "funder", "reference"
CORRECTION = "correction"
"""The method of a match that the user made. It is not marked as a match in the graph."""


def text_key(kind: str, text: str) -> str:
    """Make the key by which a correction knows a text, whatever its case, accents and punctuation."""
    return keys.named("funder", text) if kind == FUNDER else keys.of_text(text)


class Match(NamedTuple):
    """One thing that a text may mean, with how that was found and how sure it is."""

    target: str
    """The canonical key of what the text means."""
    method: str
    score: float


class MatchResult(NamedTuple):
    """What matching one text gave."""

    matches: tuple[Match, ...] = ()
    doubtful: tuple[Match, ...] = ()
    """Candidates that were not good enough, or not the only ones, best first."""
