"""URLs as legal IRIs."""

import re
from urllib.parse import quote

from pyoxigraph import NamedNode

_WEB = re.compile(r"((?:https?|ftp)://[^/?#\s]+)([^#]*)(?:#(.*))?", re.IGNORECASE | re.DOTALL)
_LEGAL = r"A-Za-z0-9._~!$&'()*+,;=:@/\u00a1-\ud7ff\uf900-\ufdcf\ufdf0-\uffef-"
_ILLEGAL_IN_PATH = re.compile(f"[^{_LEGAL}]")
_ILLEGAL_IN_URL = re.compile(f"%(?![0-9A-Fa-f]{{2}})|[^%?{_LEGAL}]")


def escape_path(text: str) -> str:
    """Escape any text so that it can be part of an IRI's path. Old DOIs contain <, >, [, # and %."""
    return _ILLEGAL_IN_PATH.sub(_escape, text)


def web_iri(raw: str) -> str | None:
    """An http, https or ftp URL, escaped where an IRI needs it; None for anything else."""
    text = raw.strip()
    match = _WEB.fullmatch(text)
    if not match:
        return None
    if is_iri(text):
        return text
    host, rest, fragment = match.groups()
    text = host + _ILLEGAL_IN_URL.sub(_escape, rest)
    if fragment is not None:
        text += "#" + _ILLEGAL_IN_URL.sub(_escape, fragment)
    return text if is_iri(text) else None


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def _escape(match: re.Match[str]) -> str:
    return quote(match[0], safe="", errors="replace")
