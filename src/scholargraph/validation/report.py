"""The report of validating a graph."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from pyoxigraph import serialize

from scholargraph.rdf.formats import rdf_format
from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.rdf.terms import node, string
from scholargraph.validation.checker import Breach
from scholargraph.validation.shape_graph import ShapeGraph, quads_of
from scholargraph.validation.values import lexical


class ValidationResult(NamedTuple):
    """One place where the graph breaks a shape."""

    severity: str
    """One of "violation", "warning" and "info"."""
    focus: str
    path: str
    value: str
    constraint: str
    message: str
    shape: str
    doi: str
    """The DOI of the work that the focus is, or belongs to."""


class ValidationReport:
    """What SHACL found."""

    def __init__(
        self,
        engine: str,
        breaches: Iterable[Breach],
        shapes: ShapeGraph,
        doi_of: Callable[[str], str],
        seconds: dict[str, float],
    ) -> None:
        self.engine = engine
        """The engine that ran the checks: "compiled", "pyshacl" or "both"."""
        self.seconds = seconds
        """How long pySHACL took over each shape that it had to check."""
        self.notes = shapes.notes
        name, path, doi = cache(shapes.name), cache(shapes.path_text), cache(doi_of)
        self._shapes = shapes
        self._breaches = sorted(
            breaches,
            key=lambda one: (not one.is_violation, name(one.shape), one.message, one.focus, one.value or ""),
        )
        self.results = [
            ValidationResult(
                compact(breach.severity).removeprefix("sh:").lower(),
                lexical(breach.focus),
                path(breach.path) if breach.path else "",
                lexical(breach.value) if breach.value else "",
                compact(breach.component).removesuffix("ConstraintComponent"),
                breach.message,
                name(breach.shape),
                doi(breach.focus),
            )
            for breach in self._breaches
        ]
        """Every result, with violations first and each shape's together."""
        self.conforms = not any(breach.is_violation for breach in self._breaches)
        """Whether there is no violation. Warnings do not count here, though they do for sh:conforms."""

    def serialize(self, format: str = "ttl") -> bytes:
        """Write the report as a standard sh:ValidationReport, in an RDF format."""
        results = {
            f"_:result{number}": node(
                {
                    "rdf:type": TERMS["sh:ValidationResult"],
                    "sh:resultSeverity": breach.severity,
                    "sh:focusNode": breach.focus,
                    "sh:resultPath": breach.path,
                    "sh:value": breach.value,
                    "sh:sourceConstraintComponent": breach.component,
                    "sh:sourceShape": breach.shape,
                    "sh:resultMessage": string(breach.message) if breach.message else None,
                }
            )
            for number, breach in enumerate(self._breaches, 1)
        }
        conforms = f'"{str(not results).lower()}"^^{TERMS["xsd:boolean"]}'
        report = node(
            {"rdf:type": TERMS["sh:ValidationReport"], "sh:conforms": conforms}, {"sh:result": results}
        )
        paths = {one.path for one in self._breaches if one.path}
        parts = {id: found for path in paths for id, found in self._shapes.blank_part(path).items()}
        triples = quads_of({"_:report": report, **results, **parts})
        return serialize(triples, format=rdf_format(format), prefixes=PREFIXES) or b""

    def __repr__(self) -> str:
        violations = sum(breach.is_violation for breach in self._breaches)
        return (
            f"<ValidationReport: {violations} violations, {len(self._breaches) - violations} other results>"
        )
