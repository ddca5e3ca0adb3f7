"""What OpenAlex answered when a harvest asked only for the DOI of a cited work."""

import msgspec

from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Description, Work

KIND = "cited id"


class Answer(msgspec.Struct):
    """The archived answer for one id."""

    id: str
    doi: str | None
    is_listed: bool
    """Whether OpenAlex had the id at all. It leaves out those that were deleted or merged."""


decode_answer = msgspec.json.Decoder(Answer).decode


def load_answer(body: bytes, reading: Reading) -> list[Description]:
    """Claim that the id is an alias of its DOI, or that it has none. It makes no publication."""
    answer, key = decode_answer(body), "openalex:" + reading.record.id
    if doi := reading.key("doi", answer.doi, keys.doi, "DOI"):
        reading.alias(key, doi, claims.IMPLIED)  # so that any record of the work itself knows better
        return [Work((key,), **reading.aside)]
    if answer.is_listed:
        reading.mark(key, claims.NO_DOI)
    return []
