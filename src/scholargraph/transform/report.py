"""What a change to the store did."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from scholargraph.model.findings import Finding

MOST_LISTED = 1000
_TOTALS = (
    "publications",
    "in_both_sources",
    "in_several_sources",
    "authorships",
    "citations",
    "unresolved_references",
    "conflicts",
    "matches",
    "people",
    "organizations",
    "venues",
    "grants",
    "subjects",
    "conferences",
    "unlinked_affiliations",
    "unlinked_funders",
    "held_back",
    "triples",
    "own_triples",
    "inferred",
)


@dataclass
class LoadReport:
    """The outcome of `load`, `remove`, `correct`, `rebuild` or `convert`."""

    files: int = 0
    read: dict[str, int] = field(default_factory=Counter)
    """Records read, by source and kind, such as "crossref work"."""
    outcomes: dict[str, int] = field(default_factory=Counter)
    """Records by what became of them: new, updated, unchanged, older, deleted or removed."""
    problems: list[str] = field(default_factory=list)
    """Input that could not be read: the first thousand messages."""
    problem_count: int = 0
    findings: dict[str, int] = field(default_factory=Counter)
    """Findings on what this change touched, by action: dropped, repaired, noted, warning or held back."""
    held_back: list[Finding] = field(default_factory=list)
    """The violations that keep entities out of the graph: the first thousand."""
    notes: list[str] = field(default_factory=list)
    entities: int = 0
    """How many entities were merged again."""
    totals: dict[str, int] = field(default_factory=lambda: all_totals({}))
    """The whole graph afterwards: publications, authorships, citations, triples and so on."""
    published: bool = False
    """Whether a generation was published. None is if nothing changed, or if `strict` refused the change."""
    could_link: bool = False
    """Whether it brought affiliations or funders as text alone, while linking is off."""
    generation: int = 0
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        """Whether all input was read and nothing was held back."""
        return not self.problem_count and not self.held_back


def add_problem(report: LoadReport, problem: object) -> None:
    report.problem_count += 1
    if len(report.problems) < MOST_LISTED:
        report.problems.append(str(problem))


def all_totals(totals: Mapping[str, int]) -> dict[str, int]:
    """Give every total a value, zero included, so that a script can ask for any."""
    return {name: totals.get(name, 0) for name in _TOTALS}
