"""Removing JATS, HTML and MathML from titles and abstracts without gluing or splitting words.

An XML or HTML parser cannot do this job: the fragments are not well formed, "pH < 5" and
"List<T>" are text, and some publishers escape their tags once or twice.
"""

import html
import re

_INLINE = frozenset(
    "a b bold em emph font i inf it italic monospace named-content sc scp small span strong "
    "styled-content sub sup tt u underline uri ext-link xref inline-formula inline-graphic alternatives "
    "tex-math ovl overline roman strike sans-serif math formula tex".split()
)
_BLOCK = frozenset(
    "abstract br break caption dd disp-formula disp-quote div dt fig fn h1 h2 h3 h4 h5 h6 hr label li "
    "list list-item ol p sec table table-wrap tbody td th thead title tr ul".split()
)
_TAG = re.compile(r"""<(/?)([A-Za-z][\w.-]*:)?([A-Za-z][\w-]*)(?:\s+[\w:.-]+\s*=[^<>]*)?\s*(/?)>""")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_COMMENT = re.compile(r"<!--[^<>]*-->|<\?[^<>]*\?>|<!\[CDATA\[|\]\]>")
_HEADING = re.compile(r"\s*<(?:\w+:)?title>\s*(?:abstract|summary)[\s.:]*</(?:\w+:)?title>", re.IGNORECASE)
_MATH = re.compile(r"<((?:\w+:)?math)\b[^<>]*>((?:(?!<\1\b).)*?)</\1>", re.DOTALL)
_TEX_TWIN = re.compile(r"<((?:\w+:)?(?:annotation|tex-math))\b[^<>]*>(?:<!\[CDATA\[)?[^<]*</\1>")
_ITALIC = re.compile(r"<((?:\w+:)?(?:i|italic|em|scp|sc))>([^<>]+)</\1>")
_SPACED_ITALIC = re.compile(r"\s<(?:\w+:)?(?:i|italic|em|scp|sc)>|</(?:\w+:)?(?:i|italic|em|scp|sc)>\s")
# "AT<sub>1</sub>Receptor" and "Ost<sup>−/−</sup>mice" have lost a space; "H<sub>2</sub>Se" has not.
_GLUED_TO_SCRIPT = re.compile(
    r"</(?:\w+:)?su[bp]>(?=[A-Z]?[a-z]{4}|[A-Z][a-z]{3}|(?:and|for|in|of|on|to|by)\b)"
)
_SMALL_WORD = re.compile(r"(?:\b(?:of|in|on|the|and|or|with|from|for|by|to|an|against|between)|[,;:])$", re.I)
# Indented XML puts a line break around each inline element, also where no space belongs.
_INDENT = re.compile(
    r"(?<=[(\[/‐-])\n[ \t]+(?=<)|(?<=>)\n[ \t]+(?=[)\],.;:/‐-])|\n[ \t]+(?=<(?:\w+:)?su[bp]>)"
    r"|(?<=/)\s+(?=<(?:\w+:)?scp>)|(?<=sub>)\n[ \t]+(?=[A-Z](?![A-Za-z]))"
)


def strip_markup(text: str) -> str:
    """Remove tags and decode character entities, including tags that were escaped once or twice."""
    text = _strip_tags(text, escaped=False)
    for _ in range(2):  # 10.1001/2012.jama.11292 and others are escaped twice
        if "&" not in text:
            break
        text = _strip_tags(_ENTITY.sub(_character, text), escaped=True)
    return text


def _character(entity: re.Match[str]) -> str:
    """Decode one character entity, or leave it as it is if it is unknown."""
    # html.unescape would also read the "&not" at the start of an unknown "&notation;".
    character = html.unescape(entity[0])
    return entity[0] if len(character) > 1 and character.endswith(";") else character


def _strip_tags(text: str, *, escaped: bool) -> str:
    """Remove the tags from text. `escaped` says that they were entities a moment ago."""
    if "<" not in text:
        return text
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    if "math" in text and _MATH.search(text):
        text = _MATH.sub(_formula, _TEX_TWIN.sub("", text))
    text = _COMMENT.sub("", text)
    if "\n" in text:
        text = _INDENT.sub("", text)
    if not _SPACED_ITALIC.search(text):
        text = _ITALIC.sub(_space_italic, text)
    text = _GLUED_TO_SCRIPT.sub(r"\g<0> ", text)
    closed = {match[3].lower() for match in _TAG.finditer(text) if match[1]}

    def replace(tag: re.Match[str]) -> str:
        name = tag[3].lower()
        known = tag[3] in _INLINE or tag[3] in _BLOCK or name == "br"
        # "The &lt;title&gt; element" is about a tag; a pair of escaped tags is markup.
        if not (name in closed or tag[2] or tag[4] or name == "br" or (known and not escaped)):
            return tag[0]
        if name == "subtitle":
            return " " if tag[1] else ": "
        return " " if name in _BLOCK else ""

    return _TAG.sub(replace, text)


def _formula(math: re.Match[str]) -> str:
    """A MathML formula's text, with a space on each side where it touches a word."""
    body = "".join(part.strip() for part in re.split(r"<[^<>]*>", math[2]))
    before, after = _neighbours(math)
    if re.search(r"[a-z]{2}$", before):
        body = " " + body
    if re.match(r"[A-Za-z]{3}", after):
        body += " "
    return body


def _space_italic(italic: re.Match[str]) -> str:
    """Put back the spaces that a deposit lost: "Cultured with<i>Plasmodium falciparum</i>".

    "<i>p</i>H" and "<i>un</i>able" have lost none.
    """
    body = italic[2]
    before, after = _neighbours(italic)
    wordlike = " " in body or bool(re.match(r"[A-Z][a-z.]", body))
    between_words = bool(re.search(r"[a-z]{4}$", before) and re.match(r"[a-z]{4}", after))
    space_before = bool(_SMALL_WORD.search(before)) or between_words or (wordlike and before[-1:].isalpha())
    space_after = bool(re.match(r"[A-Z][a-z]", after)) or (
        bool(re.match(r"[A-Za-z]{2}", after)) and (space_before or " " in body or len(body) > 5)
    )
    if space_before:
        body = " " + body
    if space_after:
        body += " "
    return body


def _neighbours(match: re.Match[str]) -> tuple[str, str]:
    """The few characters before a match, and the few after it."""
    text = match.string
    start, end = match.start(), match.end()
    return text[max(0, start - 9) : start], text[end : end + 4]
