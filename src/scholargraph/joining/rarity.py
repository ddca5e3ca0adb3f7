"""How rare the features of one block's signatures are, counted within that block."""

from collections import Counter
from math import log

from scholargraph.joining.names import commonness
from scholargraph.joining.signatures import Signature
from scholargraph.linking.words import COMMON

R = dict(ta=0.3, aa=0.3, common=0.5)
_COUNTRIES = "usa united states america uk kingdom china pr republic korea japan india germany france brazil"
VAGUE = COMMON | frozenset(_COUNTRIES.split())
"""The words that many addresses share."""


class Rarity:
    """The counts of one block."""

    def __init__(self, block: list[Signature]) -> None:
        self.commonness = commonness(block[0].name.surname)
        self.crowd = log(len(block))
        self.bearers = Counter(
            name.partition(" ")[0] for name in {other.short for one in block for other in one.coauthors}
        )
        """With how many initials each co-author's surname occurs."""
        self.venues = Counter(one.venue for one in block)
        titles = Counter(word for one in block for word in one.title)
        self.title = {word: round(100 / count ** R["ta"]) for word, count in titles.items()}
        addresses = Counter(word for one in block for word in one.address)
        self.address = {
            word: round(100 * (R["common"] if word in VAGUE else 1) / count ** R["aa"])
            for word, count in addresses.items()
        }
