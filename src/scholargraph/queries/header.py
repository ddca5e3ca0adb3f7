"""What a query's opening comments say: its question, its parameters and its chart."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scholargraph.errors import UsageError

THINGS = ("work", "person", "organization", "venue", "subject", "thing")
"""The types whose values are identifiers."""
_TYPES = ("integer", "decimal", "boolean", "text", "iri", *THINGS)
_CHARTS = {"table": (0,), "bars": (2,), "columns": (2,), "network": (2, 3)}
_PARAMETER = re.compile(r"param\s+(\w+)\s*:\s*(list of )?([^=,]+?)\s*(?:=\s*(.*)|(,\s*optional))?")


class Parameter(NamedTuple):
    name: str
    type: str
    default: str | None = None
    is_required: bool = False
    is_list: bool = False
    choices: tuple[str, ...] = ()
    """If there are any, the type is "choice"."""

    def __str__(self) -> str:
        kind = " | ".join(self.choices) or "list of " * self.is_list + self.type
        given = f" = {self.default}" if self.default is not None else ", optional" * (not self.is_required)
        return f"{self.name}: {kind}{given}"


SELECTION = {
    one.name: one
    for one in (
        Parameter("institution", "organization"),
        Parameter("person", "person"),
        Parameter("funder", "organization"),
        Parameter("venue", "venue"),
        Parameter("topic", "subject"),
        Parameter("search", "text"),
        Parameter("from", "integer"),
        Parameter("to", "integer"),
        Parameter("include", "choice", "outputs", choices=("outputs", "all")),
    )
}
"""The parameters that choose which works a query covers."""


class Query(NamedTuple):
    name: str
    question: str
    notes: str
    group: str
    parameters: dict[str, Parameter]
    chart: tuple[str, ...]
    """Its kind, then the variables that it draws."""
    text: str


def described(query: Query) -> dict[str, object]:
    """For a listing in JSON."""
    parameters = [one._asdict() for one in query.parameters.values()]
    return {"name": query.name, "question": query.question, "notes": query.notes, "parameters": parameters}


def read_header(name: str, text: str) -> Query:
    """Any SPARQL is a query: with no header, it has no question and no parameters."""
    prose: list[str] = []
    parameters: dict[str, Parameter] = {}
    group, chart = "Your own", ("table",)
    for line in _comments(text):
        if line.startswith("param selection:"):
            parameters = parameters | _selection(name, line) | parameters
        elif re.match(r"param\s+\w+\s*:", line):
            parameter = _parameter(name, line)
            parameters[parameter.name] = parameter
        elif line.startswith("group:"):
            group = line.removeprefix("group:").strip()
        elif re.match(rf"chart:\s*({'|'.join(_CHARTS)})\b", line):
            chart = tuple(line.removeprefix("chart:").replace("?", "").split())  # type: ignore[assignment]
            if len(chart) - 1 not in _CHARTS.get(chart[0], ()):
                raise UsageError(
                    f"{name}: {line!r} is not a chart. Write table, bars LABEL VALUE, columns X VALUE or "
                    "network FROM TO [WEIGHT]."
                )
        elif line:
            prose.append(line)
    return Query(name, "".join(prose[:1]), " ".join(prose[1:]), group, parameters, chart, text)


def _comments(text: str) -> Iterator[str]:
    """Those before the query proper, among which may stand PREFIX and BASE lines."""
    for line in map(str.strip, text.split("\n")):
        if line.startswith("#"):
            yield line.lstrip("#").strip()
        elif line and not re.fullmatch(r"(?i)(PREFIX\s+\S*:|BASE)\s*<[^>]*>", line):
            return


def _selection(name: str, line: str) -> dict[str, Parameter]:
    names = re.findall(r"\w+", line.partition(":")[2])
    if unknown := set(names) - SELECTION.keys():
        raise UsageError(
            f"{name}: works cannot be selected by {min(unknown)}. List any of {', '.join(SELECTION)}."
        )
    return {one: SELECTION[one] for one in names}


def _parameter(name: str, line: str) -> Parameter:
    match = _PARAMETER.fullmatch(line)
    if not match or not (match[3] in _TYPES or "|" in match[3]):
        raise UsageError(
            f"{name}: {line!r} does not declare a parameter. Write `param NAME: TYPE`, then `= DEFAULT` or "
            f"`, optional` if you like. The types: {', '.join(_TYPES)}, or choices such as a | b."
        )
    choices = tuple(one.strip() for one in match[3].split("|")) if "|" in match[3] else ()
    is_required = match[4] is None and not match[5]
    return Parameter(
        match[1], "choice" if choices else match[3], match[4], is_required, bool(match[2]), choices
    )
