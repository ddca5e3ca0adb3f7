"""Keeping SERVICE to the endpoints that an operator allows.

Oxigraph has no switch for SERVICE, and no pattern finds the keyword reliably: ``trueSERVICE<…>``
runs. So its own parser decides. A copy of the query has every "service" misspelt; if that copy
no longer parses, the keyword was in use. No copy that is tried can call out.
"""

import re

from pyoxigraph import Store

from scholargraph.errors import QueryError
from scholargraph.rdf.namespaces import PREFIXES

_WORD = re.compile("(servic)e", re.IGNORECASE)
_CALL = re.compile(r"SERVICE\s*(SILENT)?\s*<([^<>\s]*)>", re.IGNORECASE)
_ANY_CALL = re.compile(r"SERVICE\s*(SILENT)?\s*[<?$]", re.IGNORECASE)
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U0000([0-9A-Fa-f]{4})")
_MOST_CALLS = 32


class ServiceRefused(QueryError):
    """A query could call an endpoint that the operator has not allowed."""


def guard_services(query: str, allowed: dict[str, str], base_iri: str | None) -> str:
    """Return the query with each allowed endpoint replaced by its relay.

    Raises ServiceRefused if it could call any other.
    """
    if "\\" in query:
        query = _ESCAPE.sub(_unescaped_letter, query)
    if "service" not in query.lower():
        return query

    def error_with(replacements: dict[re.Match[str], str]) -> SyntaxError | None:
        """Parse a copy that has these calls replaced, and every other "service" misspelt."""
        return _parse_error(_misspelt(_rewritten(query, replacements)), base_iri)

    calls = [call for call in _CALL.finditer(query) if call[2] in allowed][:_MOST_CALLS]
    # GRAPH has the same grammar as SERVICE, and calls nobody.
    harmless = dict.fromkeys(calls, " GRAPH <urn:x:> ")
    error = error_with(harmless)
    if error is None:
        # What looks like a call may be inside a string or a comment, where even a stray bracket parses.
        real = [call for call in calls if error_with({**harmless, call: " ) "})]
        if not error_with({call: harmless[call] for call in real}):
            relayed = {call: f" SERVICE {call[1] or ''} <{allowed[call[2]]}> " for call in real}
            return _rewritten(query, relayed)
    elif _parse_error(without_services(query), base_iri) and not _ANY_CALL.search(query):
        raise error  # the query is invalid in any case, and misspelling has not moved the error's position
    if not allowed:
        raise ServiceRefused(
            "SERVICE is not allowed on this endpoint. Its operator can name endpoints with --allow-service."
        )
    raise ServiceRefused(
        f"SERVICE may call only {', '.join(f'<{iri}>' for iri in allowed)}, written out just so, in a "
        "query that is otherwise valid."
    )


def _unescaped_letter(escape: re.Match[str]) -> str:
    """Decode an escape that stands for a letter of "service", as the grammar allows in keywords."""
    character = chr(int(escape[1] or escape[2], 16))
    before = escape.string[: escape.start()]
    is_escape = (len(before) - len(before.rstrip("\\"))) % 2 == 0
    return character if is_escape and character in "servicSERVIC" else escape[0]


def _misspelt(text: str) -> str:
    """Change the last letter of every "service", which keeps the text's length and its case."""
    return _WORD.sub(lambda word: word[1] + ("q" if word[0][-1] == "e" else "Q"), text)


def without_services(query: str) -> str:
    """Return a query that has the same syntax, and cannot call out."""
    return _misspelt(re.sub(r"(?i)service(\s*silent)?", "GRAPH", query))


def _rewritten(query: str, replacements: dict[re.Match[str], str]) -> str:
    parts, position = [], 0
    for call, replacement in replacements.items():
        parts += [query[position : call.start()], replacement]
        position = call.end()
    return "".join([*parts, query[position:]])


def _parse_error(query: str, base_iri: str | None) -> SyntaxError | None:
    try:
        Store().query(query, prefixes=PREFIXES, base_iri=base_iri)
    except SyntaxError as error:
        return error
    except RuntimeError:
        pass  # it parsed; running the real query will report the rest
    return None
