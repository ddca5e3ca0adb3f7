"""Well-known licences, each with the one IRI that stands for all its spellings."""

import re
from functools import lru_cache
from typing import NamedTuple


class KnownLicense(NamedTuple):
    """A licence's IRI and its short name."""

    iri: str
    name: str


_LISTED = {
    "https://creativecommons.org/publicdomain/zero/1.0/": "CC0 1.0",
    "https://creativecommons.org/publicdomain/mark/1.0/": "Public Domain Mark 1.0",
    "https://opensource.org/licenses/MIT": "MIT License",
    "https://www.apache.org/licenses/LICENSE-2.0": "Apache License 2.0",
    "https://www.gnu.org/licenses/gpl-3.0": "GNU General Public License 3.0",
    "https://www.nationalarchives.gov.uk/doc/open-government-licence/version/3/": "OGL 3.0",
    "https://www.elsevier.com/open-access/userlicense/1.0/": "Elsevier user licence",
    "https://www.elsevier.com/tdm/userlicense/1.0/": "Elsevier text-mining licence",
    "https://onlinelibrary.wiley.com/termsAndConditions": "Wiley terms and conditions",
    "https://www.springer.com/tdm": "Springer text-mining licence",
    "https://link.aps.org/licenses/aps-default-license": "APS default licence",
    "https://link.aps.org/licenses/aps-default-accepted-manuscript-license": "APS manuscript licence",
    "https://iopscience.iop.org/page/copyright": "IOP copyright terms",
    "https://iopscience.iop.org/info/page/text-and-data-mining": "IOP text-mining licence",
    "https://journals.sagepub.com/page/policies/text-and-data-mining-license": "Sage text-mining licence",
    "https://www.acm.org/publications/policies/copyright_policy#Background": "ACM copyright policy",
}
# The scheme, "www", and the deed or legal code in any language are no part of which licence it is.
_SPELLING = re.compile(r"https?://(?:www\.)?(.+?)(?:/(?:legalcode|deed)(?:\.[\w-]+)*|\.html|\.txt)?[/.]*")
# A version that was ported to a country's law is a licence of its own.
_CREATIVE_COMMONS = re.compile(
    r"creativecommons\.org/licenses/(by(?:-nc)?(?:-nd|-sa)?|by-nd-nc)/([1-4]\.[015])(/[a-z]{2,3}|/scotland)?"
)


def _plain(url: str) -> str:
    """Reduce a licence's address to the part that all its spellings share."""
    found = _SPELLING.fullmatch(re.split("[?#]", url.lower())[0])
    return found[1].replace("opensource.org/license/", "opensource.org/licenses/") if found else url


_BY_SPELLING = {_plain(iri): KnownLicense(iri, name) for iri, name in _LISTED.items()}


@lru_cache(maxsize=1024)
def known_license(url: str) -> KnownLicense | None:
    """Say which well-known licence an address means, or return None if it is none of them."""
    plain = _plain(url)
    if found := _CREATIVE_COMMONS.fullmatch(plain):
        name = " ".join(part.strip("/").upper() for part in found.groups() if part)
        return KnownLicense(f"https://{plain}/", f"CC {name}")
    return _BY_SPELLING.get(plain)


def license_iri(url: str) -> str:
    """Return the IRI that the graph has for the licence at this address."""
    known = known_license(url)
    return known.iri if known else url
