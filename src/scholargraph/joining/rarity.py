"""How rare the features of one block's signatures are, counted within that block."""

from collections import Counter
from math import log

from scholargraph.joining.names import commonness
from scholargraph.joining.signatures import Signature
from scholargraph.linking.words import COMMON

_COUNTRIES = "usa united states america uk kingdom china pr republic korea japan india germany france brazil"
VAGUE = COMMON | frozenset(_COUNTRIES.split())
"""The words that many addresses share."""


class Rarity:
    """How common the surname, co-authors, venues and words of one block's signatures are.

    A word that many signatures have weighs only a little less, since it may be one prolific author's.
    """

    def __init__(self, block: list[Signature]) -> None:
        self.commonness = commonness(block[0].name.surname)
        self.crowd = log(len(block))
        """The logarithm of the number of signatures."""
        coauthors = {(other.surname, other.short) for one in block for other in one.coauthors}
        self.bearers = Counter(surname for surname, _ in coauthors)
        """With how many initials each co-author's surname occurs."""
        self.venues = Counter(one.venue for one in block)
        titles = Counter(word for one in block for word in one.title)
        self.title = {word: round(100 / count**0.3) for word, count in titles.items()}
        addresses = Counter(word for one in block for word in one.address)
        self.address = {
            word: round((50 if word in VAGUE else 100) / count**0.15) for word, count in addresses.items()
        }
