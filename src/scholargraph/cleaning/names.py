"""What can be told about an author's name from its form."""

import re

GENERATION = re.compile(r",? (Jr\.?|Sr\.?|II|III|IV|2nd|3rd|[4-9]th)$")
# Four capitals with no full stops are rather a family name, as in "Wei WANG".
_INITIALS_LAST = re.compile(r"(.*[a-zß-ÿ].*?) ((?:[^\W\d_]\.?[ -]?){1,3}|(?:[^\W\d_]\.[ -]?){4,6})")
_GROUP = re.compile(
    r"(?i) (?:team|group|consortium|collaboration|committee|investigators|network|initiative)\b"
)
_BODY = re.compile(
    r"(?i)\b(?:universit|institut|laborator|librar|museum|observator|cent(?:er|re)s?\b|department|agency|"
    r"ministry|survey|society|council|foundation|project|office|service|organi[sz]ation|association|commission|"
    r"contributors|developers|gmbh|inc\b)"
)


def is_body(name: str) -> bool:
    """Say whether a name is an organisation's. A person named Service or Center is written with a comma."""
    return bool(_BODY.search(name)) and not re.fullmatch(r"\S+, [^,]+", name) and not split_initials(name)


def is_group(name: str) -> bool:
    return bool(_GROUP.search(name))


def split_initials(name: str) -> tuple[str, str] | None:
    """Split a name in PubMed's style, such as "Brownell KA" or "van Dijk J.-P.", into its two parts."""
    found = None if "," in name else _INITIALS_LAST.fullmatch(name)
    return (found[1], found[2]) if found and found[2].isupper() else None
