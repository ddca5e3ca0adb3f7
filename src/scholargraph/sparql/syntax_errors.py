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
        if next((word for word in keywords(update) if word not in ("PREFIX", "BASE")), "") in _QUERIES:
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
    declared, parts, position, pending = {}, [], 0, list[Token]()
    for token in tokens(update):
        if token.kind == "word":
            pending = [token] if token.text.upper() in ("PREFIX", "BASE") else []
        elif pending and token.kind == "name":
            declared[token.text.partition(":")[0]] = "urn:x:"
        elif pending and token.kind == "iri":
            start = pending.pop().start
            parts += [update[position:start], re.sub(r"[^\n]", " ", update[start : token.end])]
            position = token.end
    return "".join([*parts, update[position:]]), declared


def syntax_message(said: str, query: str, base_iri: str | None) -> str:
    """Reword what Oxigraph `said` of a query, with the error's line, column and nearby text."""
    parse = partial(Store().query, prefixes=PREFIXES, base_iri=base_iri)
    return _reworded(said, query, base_iri, parse, 0, "query")


def _reworded(
    said: str, query: str, base_iri: str | None, parse: Callable[[str], object], put_first: int, noun: str
) -> str:
    """`put_first` is the number of characters that `parse` puts before the text."""
    if not _ERROR.match(said):
        return f"Syntax error: {said}"
    # The parser reads as many characters as a keyword has before it compares them, and reports where that
    # left it. With room at the end of each line, that is at least on the right line.
    lines = query.split("\n")
    try:
        # The last line fails whatever the rest does, so nothing is ever run.
        parse("".join(f"{line}{_PADDING}\n" for line in lines) + "^")
    except SyntaxError as error:
        said = str(error) if _ERROR.match(str(error)) else said
    line, column, expected = _ERROR.findall(said)[0]
    column = int(column) - put_first * (line == "1")
    wanted = re.findall(r"(?<![\"'\w])[A-Z][A-Z_0-9]+(?![\"'\w])", expected) if len(expected) < 80 else []
    if int(line) > len(lines):  # it ends too soon
        line, column = len(query.rstrip().split("\n")), len(query)
    text = lines[int(line) - 1]
    place = max(1, min(int(column) - max(map(len, wanted), default=0), len(text) + 1))
    if unknown := _undeclared(query):
        before = query[: unknown.start].split("\n")
        line, place, text = len(before), len(before[-1]) + 1, lines[len(before) - 1]
        prefix = unknown.text.partition(":")[0]
        having = next((name for name in BUILT_IN if prefix in built_in(name).prefixes()), None)
        expected = f"the prefix {prefix}: is not declared"
        if having:
            expected += f", except in the profile {having}"
    elif variable := _ungrouped(query, base_iri):
        fix = f"Add it to GROUP BY, or select SAMPLE({variable})"
        return f"Syntax error: {variable} is selected but not grouped. {fix}."
    elif wanted or len(expected) > 160 or "[" in expected:
        expected = f"the {noun} cannot go on like this"
    near = text[max(0, place - 60) : place + 30].strip()
    return f"Syntax error at line {line}, column {place}: {expected}" + (f", near: {near}" if near else "")


def is_update(query: str) -> bool:
    return next((word for word in keywords(query) if word not in ("PREFIX", "BASE")), "") in _UPDATES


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
