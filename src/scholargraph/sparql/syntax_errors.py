"""Oxigraph's syntax errors, at their true place and in few words."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pyoxigraph import Store, Variable

from scholargraph.algebra.cursor import Unreadable
from scholargraph.algebra.parser import parse_query
from scholargraph.algebra.scope import is_grouped
from scholargraph.algebra.tokens import Token, keywords, tokens
from scholargraph.algebra.tree import Aggregate, Exists, Select
from scholargraph.algebra.walking import descendants
from scholargraph.profiles.definitions import BUILT_IN, built_in
from scholargraph.rdf.namespaces import PREFIXES

_ERROR = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)
_KEYWORD = re.compile(r"(?<![\"'\w])[A-Z][A-Z_0-9]+(?![\"'\w])")
_PADDING = " " * 32
_FAILING_OPERATION = "DROP GRAPH <urn:x:none> ; "
_QUERIES = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH")


def update_syntax_message(update: str, base_iri: str) -> str | None:
    """Say what is wrong with an update's syntax, if anything is. None of it is run."""

    def parse(text: str) -> None:
        # Oxigraph parses the whole, and then stops at the first operation, which fails.
        text, declared = _without_declarations(text)
        with suppress(RuntimeError):
            Store().update(_FAILING_OPERATION + text, prefixes=PREFIXES | declared, base_iri=base_iri)

    try:
        parse(update)
    except SyntaxError as error:
        if _first_keyword(update) in _QUERIES:
            return (
                "This is a query, not an update. Ask it with `scholargraph query`, or as the parameter query."
            )
        return _reworded(str(error), update, base_iri, parse, len(_FAILING_OPERATION), "update")
    except UnicodeError:
        return "The update is not valid Unicode. Save it as UTF-8."
    return None


def _without_declarations(update: str) -> tuple[str, dict[str, str]]:
    """Blank out each BASE and PREFIX, which Oxigraph allows only at the start, and return the prefixes.

    Any namespace will do for judging the syntax.
    """
    declared: dict[str, str] = {}
    parts, position = [], 0
    keyword: Token | None = None  # the start of the declaration that is being read
    for token in tokens(update):
        if token.kind == "word":
            keyword = token if token.text.upper() in ("PREFIX", "BASE") else None
        elif keyword and token.kind == "name":
            declared[token.text.partition(":")[0]] = "urn:x:"
        elif keyword and token.kind == "iri":
            blanks = re.sub(r"[^\n]", " ", update[keyword.start : token.end])
            parts += [update[position : keyword.start], blanks]
            position, keyword = token.end, None
    return "".join([*parts, update[position:]]), declared


def syntax_message(said: str, query: str, base_iri: str | None) -> str:
    """Reword what Oxigraph `said` of a query, with the error's line, column and nearby text."""
    parse = partial(Store().query, prefixes=PREFIXES, base_iri=base_iri)
    return _reworded(said, query, base_iri, parse, 0, "query")


def _reworded(
    said: str, query: str, base_iri: str | None, parse: Callable[[str], object], put_first: int, noun: str
) -> str:
    """Reword a syntax error in a query or an update, as `noun` says.

    `parse` gives a text to Oxigraph, with `put_first` characters of its own before it.
    """
    if not _ERROR.match(said):
        return f"Syntax error: {said}"
    if unknown := _undeclared(query):
        before = query[: unknown.start].split("\n")
        return _message(query, len(before), len(before[-1]) + 1, _undeclared_message(unknown))
    if variable := _ungrouped(query, base_iri):
        fix = f"Add it to GROUP BY, or select SAMPLE({variable})"
        return f"Syntax error: {variable} is selected but not grouped. {fix}."
    line, column, expected = _located(said, query, parse, put_first)
    keywords_wanted = _KEYWORD.findall(expected) if len(expected) < 80 else []
    if keywords_wanted or len(expected) > 160 or "[" in expected:
        expected = f"the {noun} cannot go on like this"
    # Oxigraph has read past the error by the length of the longest keyword that it tried.
    column -= max(map(len, keywords_wanted), default=0)
    return _message(query, line, column, expected)


def _located(said: str, query: str, parse: Callable[[str], object], put_first: int) -> tuple[int, int, str]:
    """Return the line and the column at which Oxigraph stops, and what it expected there."""
    # The parser reads as many characters as a keyword has before it compares them, and reports where that
    # left it. With room at the end of each line, that is at least on the right line.
    lines = query.split("\n")
    try:
        # The last line fails whatever the rest does, so nothing is ever run.
        parse("".join(f"{line}{_PADDING}\n" for line in lines) + "^")
    except SyntaxError as error:
        if _ERROR.match(str(error)):
            said = str(error)
    line, column, expected = _ERROR.findall(said)[0]
    line, column = int(line), int(column)
    if line > len(lines):  # the text ends too soon
        return len(query.rstrip().split("\n")), len(query), expected
    if line == 1:
        column -= put_first
    return line, column, expected


def _message(query: str, line: int, column: int, problem: str) -> str:
    """Write the message for a problem at a place, with the text around it."""
    text = query.split("\n")[line - 1]
    column = max(1, min(column, len(text) + 1))
    message = f"Syntax error at line {line}, column {column}: {problem}"
    near = text[max(0, column - 60) : column + 30].strip()
    return f"{message}, near: {near}" if near else message


def _undeclared_message(name: Token) -> str:
    prefix = name.text.partition(":")[0]
    message = f"the prefix {prefix}: is not declared"
    for profile in BUILT_IN:
        if prefix in built_in(profile).prefixes():
            return f"{message}, except in the profile {profile}"
    return message


def is_update(query: str) -> bool:
    """Say whether a text begins as an update does."""
    return _first_keyword(query) in _UPDATES


def _first_keyword(text: str) -> str:
    """Return the first keyword after the declarations, or the empty text."""
    return next((word for word in keywords(text) if word not in ("PREFIX", "BASE")), "")


def _undeclared(query: str) -> Token | None:
    """Find the first name whose prefix has not been declared."""
    declared, is_declaring = {*PREFIXES, "_"}, False
    for token in tokens(query):
        prefix = token.text.partition(":")[0]
        if token.kind == "name" and is_declaring:
            declared.add(prefix)
        elif token.kind == "name" and prefix not in declared:
            return token
        is_declaring = token.text.upper() == "PREFIX"
    return None


def _ungrouped(query: str, base_iri: str | None) -> Variable | None:
    """Find a variable that a SELECT with aggregates uses, although it is not in GROUP BY."""
    with suppress(Unreadable):
        for select in filter(is_grouped, descendants(parse_query(query, PREFIXES, base_iri), Select)):
            known = {key.variable for key in select.group_by}
            for expression, variable in select.columns:
                if missing := set(descendants(expression, Variable, (Aggregate, Exists))) - known:
                    return min(missing, key=str)
                known.add(variable)
    return None
