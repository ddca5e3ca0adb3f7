"""Reports, put into words."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from scholargraph.cli.output import say
from scholargraph.plurals import counted, singular

if TYPE_CHECKING:
    from scholargraph.transform.report import LoadReport

_TOTALS = ("authorships", "citations", "people", "organizations", "venues", "grants", "subjects", "matches")
_OUTCOMES = {"older": "older than the store's", "deleted": "already deleted by OpenAlex"}
_ACTIONS = ("held back", "dropped", "repaired", "warning", "noted")
_MOST_SHOWN = 20


def _spelt(name: str) -> str:
    """Respell a name for prose, which is British, whereas names follow FOAF's spelling."""
    return name.replace("organization", "organisation")


def source_title(source: str) -> str:
    """Return a source's name for people, or "" for the user's own RDF, which has none."""
    from scholargraph.loaders import registry  # slow to import

    return registry.BY_NAME[source].title if source in registry.BY_NAME else ""


def records_in_words(counts: Mapping[str, int]) -> str:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    names = []
    for name, count in ordered:
        source, kind = _spelt(name).split(" ", 1)
        title = "staff" if source == "staff" else source_title(source)
        names.append(counted(count, f"{title} {kind}".strip()))
    return ", ".join(names)


def totals_in_words(totals: Mapping[str, int]) -> str:
    publications = counted(totals.get("publications", 0), "publication")
    if merged := totals.get("in_several_sources"):
        sources = "both" if merged == totals.get("in_both_sources") else "several"
        publications += f" ({merged:,} merged from {sources} sources)"
    parts = [publications]
    for name in filter(totals.get, _TOTALS):
        which = " with an identifier" if name == "people" else ""
        parts.append(counted(totals[name], singular(_spelt(name))) + which)
    own = f", and {totals['own_triples']:,} of your own" if totals.get("own_triples") else ""
    inferred = f"; {totals['inferred']:,} inferred" if totals.get("inferred") else ""
    return f"{', '.join(parts)}; {counted(totals.get('triples', 0), 'triple')}{own}{inferred}"


def findings_in_words(counts: Mapping[str, int]) -> str:
    names = {"warning": "with a warning"}
    return ", ".join(
        f"{counts[action]:,} {names.get(action, action)}" for action in _ACTIONS if counts.get(action)
    )


def _say_input(report: "LoadReport") -> None:
    for problem in report.problems[: 5 * _MOST_SHOWN]:
        say(f"Not read: {problem}")
    if report.problem_count > 5 * _MOST_SHOWN:
        say(f"Not read: {report.problem_count - 5 * _MOST_SHOWN:,} more like these.")
    for found in report.held_back[:_MOST_SHOWN]:
        say(f"Held back: {found.entity}: {found.field} {found.value}: {found.reason}")
    for note in report.notes:
        say(f"Note: {note}")
    if report.read:
        files = f" from {counted(report.files, 'file')}" if report.files else ""
        say(f"Read {counted(sum(report.read.values()), 'record')}{files}: {records_in_words(report.read)}.")
    if report.outcomes:
        outcomes = (f"{count:,} {_OUTCOMES.get(name, name)}" for name, count in report.outcomes.items())
        say(f"Records: {', '.join(outcomes)}.")


def say_conversion(report: "LoadReport") -> None:
    """Print the summary of a conversion to standard error."""
    _say_input(report)
    if report.findings:
        say(f"Findings: {findings_in_words(report.findings)}. The folder findings lists them.")
    say(f"Graph: {totals_in_words(report.totals)}.")
    say(f"Wrote the parts and manifest.json in {report.seconds:.1f} s; {_held_back(report)}.")


def say_report(report: "LoadReport", *, strict: bool = False) -> None:
    """Print the summary of an update to standard error."""
    _say_input(report)
    if strict and not report.ok:
        say("The store was not changed, because of --strict.")
        return
    if not report.generation:
        return
    if report.findings:
        say(f"Findings: {findings_in_words(report.findings)}. `scholargraph findings` lists them.")
    say(f"Graph: {totals_in_words(report.totals)}.")
    if unresolved := report.totals.get("unresolved_references"):
        say(
            f"Not counted as citations: {counted(unresolved, 'OpenAlex id')} that may repeat a cited DOI. "
            "A harvest of the citing works resolves them."
        )
    if report.could_link:
        texts = (
            counted(report.totals.get(f"unlinked_{name}", 0), singular(name))
            for name in ("affiliations", "funders")
        )
        say(
            f"Known only as text: {' and '.join(texts)}. `scholargraph link` matches them to organisations, "
            "and `link --with all` also joins twins and people."
        )
    done = f"Published generation {report.generation}" if report.published else "Nothing changed"
    say(f"{done} in {report.seconds:.1f} s; {_held_back(report)}.")


def report_and_exit(report: "LoadReport", *, strict: bool = False) -> None:
    """Print the summary of an update, and exit with 1 unless the report is ok."""
    say_report(report, strict=strict)
    sys.exit(0 if report.ok else 1)


def _held_back(report: "LoadReport") -> str:
    held = report.totals.get("held_back", 0)
    return f"{held:,} held back" if held else "nothing held back"
