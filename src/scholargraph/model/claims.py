"""Claims: what records say about which keys name the same thing. `resolve.identity` weighs them."""

from typing import NamedTuple

# A weaker key is an alias of a stronger one. The lowest grade present decides.
OWN = 1  # the thing's own record says so
STATED = 2  # a record that mentions the thing says so
IMPLIED = 3  # two sources give the keys to one author or funder of one work, or OpenAlex to a cited work

LISTED = 4  # a funder or publisher gives this ROR id, which may be its parent's; `label` is its name
TOGETHER = 5  # ISSNs or ISBNs that are listed together, or the keys of versions; they join transitively
MERGED = 6  # the first key was retired in favour of the second
REKEYED = 7  # the same award under its funder's canonical key
SAME = 8  # a correction joins them, under the second
DIFFERENT = 9  # a correction keeps them apart; the first keeps what they shared
ALIASED = 13  # Crossref answers for the first DOI with the record of the second
CITED = 17  # a reference gives a PubMed id and a DOI together, which is the weakest evidence
PARTNER = 15  # a Crossref member and an OpenAlex publisher have one work or ISSN; it matters how often

# Marks on one key, which stands at both ends.
ISSN_L = 10
REGISTERED = 11  # ROR's record is loaded; `label` holds its names, folded and joined by "|"
AWARD = 12  # an award key that is in use
NO_DOI = 14  # OpenAlex or PubMed has answered for this work's id, and gave no DOI
PUBLISHER = 16  # a record gives this ISSN a publisher; `label` has its key, a space and its name
DEPOSITED = 18  # the version with this key is loaded; the least `label` stands for its family


class Claim(NamedTuple):
    """A statement about two keys. Its grade, one of the constants above, says what is stated."""

    weak: str
    strong: str
    grade: int
    label: str = ""
