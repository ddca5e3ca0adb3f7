"""Giving a query's parameters their values. Each becomes one RDF term, so no value can change the query."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal

from pyoxigraph import Literal, NamedNode

from scholargraph.algebra.tokens import tokens
from scholargraph.errors import UsageError
from scholargraph.queries.conditions import CONDITIONS
from scholargraph.queries.header import MARK, SELECTION, THINGS, Parameter, Query
from scholargraph.queries.selection import BETWEEN_TERMS, in_one_spelling, selection_lines
from scholargraph.rdf.namespaces import PREFIXES

Identify = Callable[[str, Parameter], str]
"""A function that takes an identifier or a name, with the parameter that it is for, and returns an IRI."""

# A DOI may hold a comma, so one separates only where the next identifier begins.
_SEPARATOR = re.compile(r"[,;]?\s+|,(?=10\.[0-9]+/|[a-z]+:|[A-Z][0-9]+\b|0\w{8}\b|[0-9]{4}-)")
EVERY_ROW = str(2**31 - 1)  # the highest LIMIT that other engines take
BOOLEANS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}
"""The words that a boolean parameter takes, each with its SPARQL term."""
_DECLARATIONS = re.compile(r"^#+ *(param\s+\w+\s*:|group:).*\n", re.MULTILINE)


def bind(query: Query, params: Mapping[str, object], identify: Identify) -> str:
    """Put the parameters' values into a query, and return plain SPARQL."""
    return with_terms(query, terms_of(query, params, identify))


def terms_of(query: Query, params: Mapping[str, object], identify: Identify) -> dict[str, list[str]]:
    """Check the parameters' values, and write them and the defaults as SPARQL terms."""
    params = _with_year(query, params)
    if unknown := params.keys() - query.parameters.keys():
        raise UsageError(
            f"{query.name} has no parameter {min(unknown)}. It has: {', '.join(query.parameters) or 'none'}."
        )
    if query.parameters:
        _refuse_unused(query)
    terms: dict[str, list[str]] = {}
    for name, parameter in query.parameters.items():
        values = _values(parameter, params.get(name)) or _values(parameter, parameter.default)
        if name in query.selection:
            values = in_one_spelling(name, values)
        if values:
            if name == "also" and name in query.selection:
                written = [_condition(value, identify) for value in values]
            else:
                written = [_term(parameter, value, identify) for value in values]
            terms[name] = list(dict.fromkeys(written))
        elif parameter.is_required:
            raise UsageError(f"{query.name} needs the parameter {parameter}.")
    first_year, last_year = (" ".join(terms.get(name, ())) for name in ("from", "to"))
    if first_year.isdigit() and last_year.isdigit() and int(first_year) > int(last_year):
        raise UsageError(f"The year from, {first_year}, is after the year to, {last_year}.")
    return terms


def plain_values(terms: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Turn SPARQL terms back into values that a user could give, with each thing named by its IRI."""

    def plain(term: str) -> str:
        if BETWEEN_TERMS in term:
            name, *parts = term.split(BETWEEN_TERMS)
            return f"{name}:{' '.join(map(plain, parts))}"
        return str(json.loads(term)) if term[0] == '"' else term.strip("<>")

    return {name: list(map(plain, listed)) for name, listed in terms.items()}


def with_terms(query: Query, terms: Mapping[str, list[str]]) -> str:
    """Put terms into a query. A line that uses an optional parameter which has no value is left out."""
    if not query.parameters:
        return query.text
    unset = {f"${name}" for name in query.parameters.keys() - terms.keys()}
    text = _DECLARATIONS.sub("", query.text)
    text = _without_lines(text, [token.start for token in tokens(text) if token.text in unset])
    selection = selection_lines({name: terms[name] for name in terms.keys() & query.selection})
    replacements = {f"${name}": " ".join(listed) for name, listed in terms.items()}
    for token in reversed([token for token in tokens(text) if token.text in replacements]):
        text = text[: token.start] + replacements[token.text] + text[token.end :]
    return _with_selection(text, selection) if selection else text


def _with_year(query: Query, params: Mapping[str, object]) -> Mapping[str, object]:
    """Replace a `year` parameter with the `from` and `to` that it stands for."""
    if "year" not in params or "year" in query.parameters or not query.parameters.keys() >= {"from", "to"}:
        return params
    if params.keys() & {"from", "to"}:
        raise UsageError("Give year, or from and to, but not both.")
    if len(_values(Parameter("year", "text", is_repeatable=True), params["year"])) > 1:
        raise UsageError("The parameter year takes one value. For several years, give from and to.")
    others = {name: value for name, value in params.items() if name != "year"}
    return others | dict.fromkeys(("from", "to"), params["year"])


def _refuse_unused(query: Query) -> None:
    """Raise UsageError if the query declares a parameter that it does not use.

    A value that changed nothing would give a wrong answer that looks right.
    """
    used = {token.text[1:] for token in tokens(query.text) if token.text.startswith("$")}
    if any(_marks(query.text)):
        used.update(query.selection)
    for name in sorted(query.parameters.keys() - used):
        if name in query.selection:
            fix = f"End the line that finds the works with `{MARK}`"
        else:
            fix = f"Write ${name} in it"
        raise UsageError(f"{query.name} declares the parameter {name} but does not use it. {fix}.")


def _values(parameter: Parameter, given: object) -> list[str]:
    """List the values that were given for a parameter, as text. Empty text, as a form sends, is no value."""
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [str(one) for one in listed if one is not None and str(one).strip()]
    if parameter.is_list and parameter.type != "text":
        return [part for one in values for part in _items(parameter, one)]
    if len(values) > 1 and not (parameter.is_list or parameter.is_repeatable):
        raise UsageError(f"The parameter {parameter.name} takes one value, not {len(values)}.")
    return values


def _items(parameter: Parameter, text: str) -> list[str]:
    """Split a list at its spaces and commas; or, if it holds a name, only at its semicolons."""
    separator = _SEPARATOR if parameter.type in (*THINGS, "iri") else re.compile(r"[,;\s]+")
    items = [part for part in separator.split(text.strip()) if part]
    has_name = not all(re.search("[0-9:]", item) for item in items)  # an identifier has a digit or a colon
    if parameter.type in THINGS and has_name:
        return [name.strip() for name in re.split(r";\s", text) if name.strip()]
    return items


def _term(parameter: Parameter, value: str, identify: Identify) -> str:
    """Write one value as a SPARQL term. Raises UsageError if it is not of the parameter's type."""
    least_integer = 0 if parameter.name == "limit" else -(2**63)
    if parameter.type in THINGS:
        return str(NamedNode(identify(value, parameter)))
    try:
        match parameter.type:
            case "integer" if parameter.name == "limit" and value.strip().lower() == "all":
                return EVERY_ROW
            case "integer" if least_integer <= int(value) < 2**63:
                return str(int(value))
            case "decimal" if abs(Decimal(value)) < 10**18 and Decimal(value).adjusted() > -19:
                return f"{Decimal(value):f}"
            case "boolean":
                return BOOLEANS[value.strip().lower()]
            case "text":
                return str(Literal(value))
            case "iri":
                return _iri(value.strip())
            case "choice" if value in parameter.choices:
                return _iri(value) if ":" in value else str(Literal(value))
    except (ValueError, KeyError, ArithmeticError):
        pass
    hint = " Give a number of rows from 0 up, or all." if parameter.name == "limit" else ""
    raise UsageError(f"{value!r} is not a value for {parameter}.{hint}")


def _condition(given: str, identify: Identify) -> str:
    """Check one value of `also`, and write it as the condition's name and its terms."""
    name, _, text = (part.strip() for part in given.partition(":"))
    if name not in CONDITIONS or not text:
        raise UsageError(
            f"{given!r} is not a value for also. Give a condition, a colon and a value, such as lacks:orcid. "
            f"The conditions: {', '.join(CONDITIONS)}."
        )
    condition = CONDITIONS[name]
    values = text.split() if condition.others else [text]
    first = in_one_spelling(condition.takes.name, values[:1])
    if len(first) > 1:
        raise UsageError(f"The condition {name} takes one value. Give also once for each that must hold.")
    others = [_term(SELECTION["institution"], one, identify) for one in values[1:]]
    return BETWEEN_TERMS.join([name, _term(condition.takes, first[0], identify), *others])


def _iri(value: str) -> str:
    """Write a prefixed name or a whole IRI as a SPARQL term."""
    prefix, _, local = value.partition(":")
    return str(NamedNode(PREFIXES[prefix] + local if prefix in PREFIXES else value.strip("<>")))


def _line_around(text: str, position: int) -> tuple[int, int]:
    """Return the start and the end of the line that holds this position, with its line break."""
    start = text.rfind("\n", 0, position) + 1
    line_break = text.find("\n", position)
    end = len(text) if line_break == -1 else line_break + 1
    return start, end


def _without_lines(text: str, positions: list[int]) -> str:
    """Remove each line that holds one of these positions."""
    for start, end in sorted({_line_around(text, position) for position in positions}, reverse=True):
        text = text[:start] + text[end:]
    return text


def _with_selection(text: str, selection: list[str]) -> str:
    """Remove each line marked `# selection`, and put the selection at the start of that line's group."""
    for group, mark in reversed(list(_marks(text))):
        start, end = _line_around(text, mark)
        line = text[start:end]
        indent = "\n" + " " * (len(line) - len(line.lstrip()))
        text = text[:group] + indent + indent.join(selection) + text[group:start] + text[end:]
    return text


def _marks(text: str) -> Iterator[tuple[int, int]]:
    """Yield, for each line marked `# selection`, the positions of its group's start and of its mark."""
    groups: list[int] = []
    last_mark = 0
    for token in tokens(text):
        if token.text == "{":
            groups.append(token.end)
        elif token.text == "}":
            del groups[-1:]
        elif token.text.rstrip() == MARK and groups:
            if groups[-1] < last_mark or groups[-1] > _line_around(text, token.start)[0]:
                raise UsageError(f"`{MARK}` must end a line of its own, and be the first in its group.")
            last_mark = token.start
            yield groups[-1], last_mark
