"""Countries, as addresses name them."""

from functools import cache

import pycountry

from scholargraph.linking.words import words_of

_OTHER_NAMES = {
    "US": "USA, U.S.A., U.S., United States of America",
    "GB": "UK, U.K., England, Scotland, Wales, Northern Ireland, Great Britain",
    "CN": "PR China, P.R. China, PRC, Peoples R China",
    "KR": "Korea, Republic of Korea, South Korea",
    "RU": "Russia",
    "TR": "Turkey",
    "IR": "Iran",
    "TW": "Taiwan, ROC, Republic of China",
    "NL": "Nederland, Holland",
    "DE": "Deutschland, Allemagne, Alemania",
    "ES": "España, Espagne",
    "IT": "Italia, Italie",
    "BR": "Brasil",
    "CH": "Schweiz, Suisse, Svizzera",
    "AT": "Österreich",
    "BE": "Belgique, België",
    "PL": "Polska",
    "SE": "Sverige",
    "NO": "Norge",
    "DK": "Danmark",
    "AE": "UAE",
    "SA": "KSA",
    "CI": "Ivory Coast",
    "MO": "Macau",
    "PS": "Palestine",
    "MA": "Maroc",
}
# An address in one of these territories often ends with the country that it maps to.
WITHIN = {
    "HK": "CN",
    "MO": "CN",
    "TW": "CN",
    "PR": "US",
    "GU": "US",
    "RE": "FR",
    "GP": "FR",
    "MQ": "FR",
    "GF": "FR",
    "NC": "FR",
}


@cache
def countries() -> dict[tuple[str, ...], str]:
    """Return the code of each country, by the words of each of its names."""
    names = {
        words_of(name): country.alpha_2
        for country in pycountry.countries
        for name in (country.name, getattr(country, "official_name", ""), getattr(country, "common_name", ""))
        if name
    }
    names |= {words_of(name): code for code, listed in _OTHER_NAMES.items() for name in listed.split(", ")}
    # The first two are more often American states, and the last is all that normalising leaves of "U.S.".
    for ambiguous in (("georgia",), ("jersey",), ("u",)):
        names.pop(ambiguous, None)
    return names
