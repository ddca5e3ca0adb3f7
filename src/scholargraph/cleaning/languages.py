"""ISO 639-1 language codes."""

import re
from functools import lru_cache

# BibLaTeX's names, and others that are not ISO's.
_BABEL = {"american": "en", "british": "en", "ngerman": "de", "greek": "el", "malay": "ms"}
_CODES = frozenset(
    "aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de "
    "dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id "
    "ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu "
    "lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu "
    "rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn to tr "
    "ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu".split()
)


def language_code(raw: str) -> str | None:
    """The two-letter code in a language tag, or None if it has none.

    Any region is dropped: OpenAlex writes "zh-cn".
    """
    code = raw.strip().lower().replace("_", "-").partition("-")[0]
    return code if code in _CODES else None


@lru_cache(maxsize=256)
def first_language_code(raw: str) -> str | None:
    """The two-letter code of the first language in a text such as "en-GB", "ger" or "English; French"."""
    first = re.split("[;,.]", raw)[0].strip()
    if code := language_code(first) or _BABEL.get(first.lower()):
        return code
    import pycountry  # slow to import

    found = pycountry.languages.get(name=first) or pycountry.languages.get(alpha_3=first)
    return getattr(found or pycountry.languages.get(bibliographic=first), "alpha_2", None)
