"""Reading a person's name from the cells of a staff table, without titles, degrees or remarks."""

import re

_TITLES = re.compile(
    r"(?i)^(?:(?:(?:assoc|associate|asst|assistant|emeritus|emerita|(?:jun|univ)\.?-?prof|prof|professor|"
    r"priv\.?-?doz|(?:dr|dipl)(?:\.?-\w+)?|dra|mr|mrs|ms|mx|miss|sir|dame|rev)\.? |"
    r"(?:apl|em|habil|h\. ?c|ing|ir|jur|med|mult|nat|oec|phil|pol|rer|sc|techn)\. ?|PD (?=Dr))+)"
)
_REMARK = re.compile(r" ?\([^)]*\)")
_DEGREES = re.compile(r"(?i)(?:,? (?:ph\.? ?d|m\.d|m\.?sc|jr|sr|ii|iii)\.?|, md)+$")
_EMAIL = re.compile(r" ?<?\S+@\S+")
_INITIALS = re.compile(r"(?:[A-Z]\.?){1,2}|(?:[A-Z]\.){3}")


def given_and_family(first_name: str, surname: str, whole: str) -> tuple[str, str]:
    """Return the given names and the surname: from their own cells if both are filled, else from `whole`."""
    given = _TITLES.sub("", _REMARK.sub("", first_name))
    family = _REMARK.sub("", surname)
    if whole and not (given and family):
        return _split(_REMARK.sub("", whole))
    return given, family


def _split(whole: str) -> tuple[str, str]:
    """Split a whole name into the given names and the surname."""
    whole = _DEGREES.sub("", _TITLES.sub("", _EMAIL.sub("", whole)))
    family, comma, given = whole.partition(",")
    if comma:
        return _TITLES.sub("", given.strip()), family.strip()
    words = whole.split() or [""]
    first, last = words[0], words[-1]
    if len(words) > 1 and not whole.isupper():
        if _INITIALS.fullmatch(last) and not first.isupper():  # as in "Moe AB"
            return last, " ".join(words[:-1])
        if len(first) > 2 and first.isupper() and "." not in first:  # as in "MOE Ann"
            given_words = [word for word in words if not word.isupper() or len(word.strip(".")) == 1]
            return " ".join(given_words), " ".join(word for word in words if word not in given_words)
    return " ".join(words[:-1]), last
