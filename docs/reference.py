"""Writes the reference parts of the docs from the code and the ontology. `make docs` runs it."""

import ast
import inspect
import re
import textwrap
from itertools import pairwise
from pathlib import Path

import click
from rdflib import RDF, RDFS, Graph, URIRef

import scholargraph
from scholargraph import ScholarGraph, keywords
from scholargraph.cli import app
from scholargraph.commands.check import CheckReport
from scholargraph.commands.harvest import Harvest, HarvestReport
from scholargraph.commands.link import Linked, LinkReport
from scholargraph.commands.reason import ReasoningReport
from scholargraph.commands.staff_report import StaffReport, Unmatched
from scholargraph.harvest.report import Estimate, Listed, Outcome
from scholargraph.model.findings import Finding
from scholargraph.ontology import ONTOLOGY
from scholargraph.queries.header import Parameter, Query
from scholargraph.rdf.namespaces import PREFIXES, compact
from scholargraph.reasoning.derivations import Derivation
from scholargraph.reasoning.reasoner import Inconsistency
from scholargraph.resolve.conflicts import Conflict
from scholargraph.search.results import Hit
from scholargraph.server.lifecycle import BackgroundServer
from scholargraph.snapshots.own_values import Value
from scholargraph.snapshots.provenance import Alias, Record, Trace
from scholargraph.snapshots.staff import Credit
from scholargraph.snapshots.status import Status
from scholargraph.sparql.results import Explanation
from scholargraph.validation.report import ValidationReport, ValidationResult
from scholargraph.writes.requests import UpdateReport

MARK = "<!-- `make docs` writes everything below this line. -->\n"
OPTIONS = (keywords.HarvestOptions, keywords.ExportOptions, keywords.ServeOptions)
RESULTS = (
    *(scholargraph.QueryResult, scholargraph.LoadReport, Finding, Status, Hit, Query, Parameter),
    *(Trace, Value, Alias, Conflict, Record, UpdateReport, ValidationReport, ValidationResult),
    *(HarvestReport, Outcome, Listed, Estimate, Harvest, LinkReport, Linked),
    *(ReasoningReport, Inconsistency, Derivation, CheckReport, BackgroundServer, Explanation),
    *(StaffReport, Unmatched, Credit),
)


def wrapped(text, indent=""):
    """Wrap each paragraph at the code's width. Line breaks inside a paragraph are not kept."""
    paragraphs = (" ".join(one.split()) for one in text.split("\n\n"))
    options = {"subsequent_indent": indent, "break_long_words": False, "break_on_hyphens": False}
    return "\n\n".join(textwrap.fill(one, 110, **options) for one in paragraphs)


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |\n"
        for row in lines
    )


def commands():
    for name, command in app.commands.items():
        arguments = [one.metavar for one in command.params if isinstance(one, click.Argument)]
        usage = " ".join(["scholargraph", name, *arguments])
        yield f"## {name}\n\n`{usage}`\n\n{wrapped(inspect.cleandoc(command.help))}\n"
        yield table(
            ("Option", "Meaning"),
            map(_option, (one for one in command.params if isinstance(one, click.Option))),
        )


def _option(option):
    names = ", ".join(
        f"`{' '.join(filter(None, (flag, option.metavar)))}`" for flag in option.opts + option.secondary_opts
    )
    default = " ".join(option.default) if isinstance(option.default, list) else option.default
    has_default = type(default) in (str, int, float)
    return (
        names,
        option.help + f" Default: `{default}`." * has_default + " Repeatable." * option.multiple,
    )


def terms():
    ontology = Graph().parse(ONTOLOGY)
    for title, text in re.findall(r"^# (.*)\n((?:(?!# ).*\n)*)", ONTOLOGY.read_text("utf-8"), re.M):
        named = (URIRef(PREFIXES["kg"] + name) for name in re.findall(r"^kg:(\w+) a ", text, re.M))
        yield f"## {title}\n"
        yield table(("Term", "Is", "Meaning"), (_term(ontology, term) for term in named))


def _term(ontology, term):
    def listed(property):
        return ", ".join(sorted(f"`{compact(str(one))}`" for one in ontology.objects(term, property)))

    kind = compact(str(ontology.value(term, RDF.type)))
    if kind.endswith("Property"):
        value = "an IRI" if kind == "owl:ObjectProperty" else "a literal"
        what = f"{listed(RDFS.domain) or 'any'} → {listed(RDFS.range) or value}"
    else:
        what = f"a kind of {above}" if (above := listed(RDFS.subClassOf)) else f"`{kind}`"
    return f"`{compact(str(term))}`", what, str(ontology.value(term, RDFS.comment))


def members(kind):
    """Each public field, property and method of a class: its name, its declaration and its docstring."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    started = [line for one in tree.body if getattr(one, "name", "") == "__init__" for line in one.body]
    statements = [*tree.body, *started, None]
    for one, following in pairwise(statements):
        said = (
            following.value.value
            if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            else ""
        )
        if isinstance(one, ast.FunctionDef):
            found = one.name, one.name + _signature(one), ast.get_docstring(one) or ""
        elif isinstance(one, ast.AnnAssign) and isinstance(one.target, ast.Name):
            found = one.target.id, f"{one.target.id}: {ast.unparse(one.annotation)}", said
        elif isinstance(one, ast.Assign) and isinstance(one.targets[0], ast.Attribute):
            found = one.targets[0].attr, one.targets[0].attr, said
        else:
            continue
        if not found[0].startswith("_"):
            yield found


def _signature(function):
    returned = ast.unparse(function.returns).strip("'")
    if function.decorator_list:  # a property
        return f": {returned}"
    listed = ast.unparse(function.args).removeprefix("self").removeprefix(", ")
    return f"({listed.replace('=', ' = ')}) -> {returned}"


def api():
    yield f"## ScholarGraph\n\n{inspect.getdoc(ScholarGraph)}\n"
    for name, declaration, text in members(ScholarGraph):
        if "(" in declaration:
            yield f"### {name}\n\n" + wrapped(f"`{declaration}`\n\n{text}") + "\n"
    yield "## Keywords\n\nEach is [the command's option](cli.md) of the same name.\n"
    yield table(
        ("Type", "Keywords"),
        ((f"`{one.__name__}`", ", ".join(f"`{name}`" for name in one.__annotations__)) for one in OPTIONS),
    )
    yield "## Results\n"
    for kind in RESULTS:
        (tree,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
        yield f"### {kind.__name__}\n" + (f"\n{text}\n" if (text := ast.get_docstring(tree)) else "")
        yield "".join(
            wrapped(" ".join(f"- `{declaration}`{': ' if said else ''}{said}".split()), "  ") + "\n"
            for _, declaration, said in members(kind)
        )


def pages():
    """Each page, with the text that it should have."""
    for name, parts in (("cli", commands), ("vocabulary", terms), ("python", api)):
        page = Path(__file__).with_name(f"{name}.md")
        yield page, "\n".join([page.read_text("utf-8").partition(MARK)[0] + MARK, *parts()])


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, "utf-8")
