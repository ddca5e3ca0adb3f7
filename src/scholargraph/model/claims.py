"""Claims: what records say about which keys name the same thing. `resolve.identity` weighs them."""

from typing import NamedTuple

# These three say that the weaker key is an alias of the stronger. Where they disagree, the lowest decides.
OWN = 1  # the thing's own record says so
STATED = 2  # a record that mentions the thing says so
IMPLIED = 3  # two sources give the keys to one author or funder of one work, or OpenAlex to a cited work

# Each of these relates two keys in a way of its own. The index stores the numbers, so they must not change.
LISTED = 4  # a funder or publisher gives this ROR id, which may be its parent's; `label` is its name
TOGETHER = 5  # ISSNs or ISBNs that are listed together, or the keys of versions; they join transitively
MERGED = 6  # the first key was retired in favour of the second
REKEYED = 7  # the same award under its funder's canonical key
SAME = 8  # a correction joins them, under the second
DIFFERENT = 9  # a correction keeps them apart; the first keeps what they shared
ALIASED = 13  # Crossref answers for the first DOI with the record of the second
PARTNER = 15  # a Crossref member and an OpenAlex publisher share a work or an ISSN; each time is a vote
CITED = 17  # a reference gives a PubMed id and a DOI together, which is the weakest evidence

# These say something of one key, which is given as both `weak` and `strong`.
ISSN_L = 10  # this is its journal's linking ISSN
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
