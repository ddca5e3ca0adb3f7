"""What a query's opening comments say: its question, its parameters and its chart."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.errors import UsageError
from scholargraph.model.types import OPEN_ROUTES, PLAIN_TYPES

THINGS = ("work", "person", "organization", "venue", "subject", "unit", "thing")
"""The types whose values are identifiers."""
MARK = "# selection"
"""The comment that marks a line of a query as the one that a selection replaces."""
_TYPES = ("integer", "decimal", "boolean", "text", "iri", *THINGS)
CHARTS = {"table": (0,), "bars": (2,), "columns": (2,), "network": (2, 3)}
"""How many variables each kind of chart draws."""
_PARAMETER = re.compile(r"param\s+(\w+)\s*:\s*(list of )?([^=,]+?)\s*(?:=\s*(.*)|(,\s*optional))?")


class Parameter(NamedTuple):
    """One parameter that a query declares."""

    name: str
    type: str
    default: str | None = None
    is_required: bool = False
    is_list: bool = False
    choices: tuple[str, ...] = ()
    """The values that are allowed. If there are any, the type is "choice"."""
    is_repeatable: bool = False
    """Whether it may be given several times, to select the works that fit any of the values."""

    def __str__(self) -> str:
        if self.choices:
            kind = " | ".join(self.choices)
        elif self.is_list:
            kind = f"list of {self.type}"
        else:
            kind = self.type
        if self.default is not None:
            return f"{self.name}: {kind} = {self.default}"
        if self.is_required:
            return f"{self.name}: {kind}"
        return f"{self.name}: {kind}, optional"


FILTERS = {
    one.name: one._replace(is_repeatable=True)
    for one in (
        Parameter("type", "choice", choices=tuple(dict.fromkeys(PLAIN_TYPES.values()))),
        Parameter("access", "choice", choices=("open", "closed", "unknown", *OPEN_ROUTES)),
        Parameter("partner", "organization"),
        Parameter("country", "text"),
        Parameter("publisher", "organization"),
        Parameter("unit", "unit"),
        Parameter("source", "text"),
        Parameter("also", "text"),
    )
}
"""The parameters that come with every selection, unless the query has a use of its own for the name."""
SELECTION = {
    one.name: one
    for one in (
        Parameter("institution", "organization", is_repeatable=True),
        Parameter("person", "person", is_repeatable=True),
        Parameter("funder", "organization", is_repeatable=True),
        Parameter("venue", "venue", is_repeatable=True),
        Parameter("topic", "subject", is_repeatable=True),
        Parameter("search", "text"),
        Parameter("from", "integer"),
        Parameter("to", "integer"),
        Parameter("include", "choice", "outputs", choices=("outputs", "all")),
        *FILTERS.values(),
    )
}
"""The parameters that choose which works a query covers."""
WHOLE_SELECTION = f"# param selection: {', '.join(SELECTION)}\n"
"""The header line of a query that takes every selection parameter."""


class Query(NamedTuple):
    """A query's text, with what its header declares."""

    name: str
    question: str
    notes: str
    group: str
    parameters: dict[str, Parameter]
    chart: tuple[str, ...]
    """The kind of chart, then the variables that it draws."""
    text: str
    selection: frozenset[str] = frozenset()
    """The names of the parameters that choose its works."""


def described(query: Query) -> dict[str, object]:
    """Return a query's name, question, notes and parameters, for a listing in JSON."""
    parameters = [one._asdict() for one in query.parameters.values()]
    return {"name": query.name, "question": query.question, "notes": query.notes, "parameters": parameters}


def read_header(name: str, text: str) -> Query:
    """Parse a query's opening comments.

    Any SPARQL is a query: with no header, it has no question and no parameters.
    """
    prose: list[str] = []
    parameters: dict[str, Parameter] = {}
    own: set[str] = set()
    group = "Your own"
    chart: tuple[str, ...] = ("table",)
    for line in _comments(text):
        if line.startswith("param selection:"):
            for parameter in _selection(name, line, text):
                parameters.setdefault(parameter.name, parameter)
        elif re.match(r"param\s+\w+\s*:", line):
            parameter = _parameter(name, line)
            parameters[parameter.name] = parameter
            own.add(parameter.name)
        elif line.startswith("group:"):
            group = line.removeprefix("group:").strip()
        elif re.match(rf"chart:\s*({'|'.join(CHARTS)})\b", line):
            chart = tuple(line.removeprefix("chart:").replace("?", "").split())
        elif line:
            prose.append(line)
    question = prose[0] if prose else ""
    notes = " ".join(prose[1:])
    # A parameter that the query declares itself under the name of a filter has the query's own meaning.
    selection = frozenset((parameters.keys() & SELECTION.keys()) - (own & FILTERS.keys()))
    return Query(name, question, notes, group, parameters, chart, text, selection)


def _comments(text: str) -> Iterator[str]:
    """Yield the comments before the query proper, among which may stand PREFIX and BASE lines."""
    for line in map(str.strip, text.split("\n")):
        if line.startswith("#"):
            yield line.lstrip("#").strip()
        elif line and not re.fullmatch(r"(?i)(PREFIX\s+\S*:|BASE)\s*<[^>]*>", line):
            return


def _selection(name: str, line: str, text: str) -> Iterator[Parameter]:
    """Yield the parameters that a `param selection:` line gives the query that has this text."""
    names = re.findall(r"\w+", line.partition(":")[2])
    if unknown := set(names) - SELECTION.keys():
        raise UsageError(
            f"{name}: works cannot be selected by {min(unknown)}. List any of {', '.join(SELECTION)}."
        )
    # A parameter that the query uses itself can have only one value, unless it stands in a VALUES block.
    used_alone = set(re.findall(r"\$(\w+)", re.sub(r"(?i)VALUES\s*\?\w+\s*\{\s*\$\w+\s*\}", "", text)))
    for one in names:
        yield SELECTION[one]._replace(is_repeatable=False) if one in used_alone else SELECTION[one]
    if MARK in text:
        yield from (one for one in FILTERS.values() if f"${one.name}" not in text)


def _parameter(name: str, line: str) -> Parameter:
    """Parse a line such as `param limit: integer = 20`. `name` is the query's, for the error."""
    match = _PARAMETER.fullmatch(line)
    if not match or not (match[3] in _TYPES or "|" in match[3]):
        raise UsageError(
            f"{name}: {line!r} does not declare a parameter. Write `param NAME: TYPE`, then `= DEFAULT` or "
            f"`, optional` if you like. The types: {', '.join(_TYPES)}, or choices such as a | b."
        )
    parameter_name, list_of, kind, default, optional = match.groups()
    choices = tuple(one.strip() for one in kind.split("|")) if "|" in kind else ()
    return Parameter(
        name=parameter_name,
        type="choice" if choices else kind,
        default=default,
        is_required=default is None and not optional,
        is_list=bool(list_of),
        choices=choices,
    )
