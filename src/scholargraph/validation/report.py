"""The outcome of validating a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pyoxigraph import RdfFormat, parse, serialize

from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.rdf.terms import lines, node, string
from scholargraph.validation.checker import Breach
from scholargraph.validation.values import lexical


class ValidationResult(NamedTuple):
    severity: str
    """"violation", "warning" or "info"."""
    focus: str
    path: str
    value: str
    constraint: str
    message: str


@dataclass(frozen=True, repr=False)
class ValidationReport:
    """What SHACL found."""

    engine: str
    _breaches: list[Breach]

    @classmethod
    def of(cls, engine: str, breaches: Iterable[Breach]) -> "ValidationReport":
        return cls(
            engine, sorted(breaches, key=lambda b: (not b.is_violation, b.message, b.focus, b.value or ""))
        )

    @property
    def conforms(self) -> bool:
        """Whether there is no violation. Warnings do not count here, though they do for sh:conforms."""
        return not any(breach.is_violation for breach in self._breaches)

    @property
    def results(self) -> list[ValidationResult]:
        """Violations first."""
        return [
            ValidationResult(
                compact(breach.severity).removeprefix("sh:").lower(),
                lexical(breach.focus),
                compact(breach.path or ""),
                lexical(breach.value) if breach.value else "",
                compact(breach.component).removesuffix("ConstraintComponent"),
                breach.message,
            )
            for breach in self._breaches
        ]

    def serialize(self, format: RdfFormat) -> bytes:
        """A standard sh:ValidationReport."""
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
                    "sh:resultMessage": breach.message and string(breach.message),
                }
            )
            for number, breach in enumerate(self._breaches, 1)
        }
        conforms = f'"{str(not results).lower()}"^^{TERMS["xsd:boolean"]}'
        report = node(
            {"rdf:type": TERMS["sh:ValidationReport"], "sh:conforms": conforms}, {"sh:result": results}
        )
        triples = parse("".join(lines({"_:report": report, **results})), RdfFormat.N_TRIPLES)
        return serialize(triples, format=format, prefixes=PREFIXES) or b""

    def __repr__(self) -> str:
        violations = sum(breach.is_violation for breach in self._breaches)
        return (
            f"<ValidationReport: {violations} violations, {len(self._breaches) - violations} other results>"
        )
