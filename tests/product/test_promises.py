"""What programs and queries rely on. A line in tests/pinned/surface.txt is never changed or removed."""

import inspect
import re

import click
from rdflib import RDF, Graph

import scholargraph
from scholargraph import ScholarGraph
from scholargraph.cli import app
from scholargraph.ontology import ONTOLOGY
from scholargraph.rdf.namespaces import INFERRED, PREFIXES
from scholargraph.server.app import HANDLERS

import reference
from support import ROOT

PINNED = ROOT / "tests" / "pinned"


def arguments(name, function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        default = "" if one.default is one.empty else f" = {one.default!r}"
        position = f" at {place}" if one.kind is one.POSITIONAL_OR_KEYWORD else ""
        if one.name != "self":
            yield f"argument {name}({'*' * (one.kind is one.VAR_POSITIONAL)}{one.name}{default}){position}"


def python_names():
    for name in scholargraph.__all__:
        bases = [base.__name__ for base in getattr(scholargraph, name).__bases__ if base is not object]
        yield f"name {name} {' '.join(bases)}".strip()
    yield from arguments("ScholarGraph", ScholarGraph.__init__)
    for kind in (ScholarGraph, *reference.RESULTS):
        for name, _, _ in reference.members(kind):
            yield f"member {kind.__name__}.{name}"
            if inspect.isfunction(method := getattr(kind, name, None)):
                yield from arguments(f"{kind.__name__}.{name}", method)
    yield from (
        f"keyword {kind.__name__}.{name}" for kind in reference.OPTIONS for name in kind.__annotations__
    )


def command_line():
    for name, command in app.commands.items():
        yield f"command {name}"
        for one in command.params:
            for flag in one.opts + one.secondary_opts if isinstance(one, click.Option) else [one.metavar]:
                yield f"flag {name} {flag}"
            yield from (f"choice {name} {one.opts[0]} {value}" for value in getattr(one.type, "choices", ()))
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    yield from (
        f"variable {name}"
        for name in re.findall(r'"((?:SCHOLARGRAPH|OPENALEX|CROSSREF|DATACITE|ROR)_[A-Z_]+)"', source)
    )


def graph_names(graph):
    yield from (f"route {path}" for path in HANDLERS)
    yield from (f"prefix {prefix} {iri}" for prefix, iri in PREFIXES.items())
    yield f"graph {INFERRED}"
    for term in Graph().parse(ONTOLOGY).subjects(RDF.type):
        if term.startswith(PREFIXES["kg"]):
            yield f"term kg:{term.removeprefix(PREFIXES['kg'])}"
    yield from (f"total {name}" for name in graph.status().totals)
    known = {
        "work": "W2979588510",
        "person": "0000-0003-3160-589X",
        "organization": "02egmk993",
        "venue": "1094-3420",
    }
    known |= {
        "subject": "https://openalex.org/fields/17",
        "thing": known["work"],
        "text": "nek",
        "integer": 2020,
    }
    for query in graph.queries():
        yield from (f"parameter {query.name} {one.name}: {one.type}" for one in query.parameters.values())
        needed = {
            one.name: known.get(one.type) or one.choices[0]
            for one in query.parameters.values()
            if one.is_required
        }
        yield from (f"column {query.name} {column}" for column in graph.query(query.name, needed).columns)


def surface(graph):
    return sorted({*python_names(), *command_line(), *graph_names(graph)})


def test_nothing_that_was_promised_has_gone_and_nothing_is_added_by_accident(examples):
    pinned, found = set((PINNED / "surface.txt").read_text().splitlines()), set(surface(examples))
    assert sorted(pinned - found) == [], "these were promised, so bring them back"
    assert sorted(found - pinned) == [], "if these are meant to last, add them to tests/pinned/surface.txt"


def test_the_examples_give_the_pinned_triples(examples):
    """So that no IRI, term or literal changes unnoticed."""
    assert examples.lines() == (PINNED / "examples.nt").read_bytes().split(b"\n")[:-1]
