"""Reports, put into words."""

import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from scholargraph.cli.output import printable, say

if TYPE_CHECKING:
    from scholargraph.snapshots.provenance import Trace
    from scholargraph.snapshots.status import Status
    from scholargraph.transform.report import LoadReport

_TOTALS = ("authorships", "citations", "people", "organizations", "venues", "grants", "subjects", "matches")
_SINGULARS = {"people": "person", "matches": "match"}
_OUTCOMES = {"older": "older than the store's", "deleted": "already deleted by OpenAlex"}
_ACTIONS = ("held back", "dropped", "repaired", "warning", "noted")
_MOST_SHOWN = 20


def counted(number: int, plural: str) -> str:
    """Return a number with its noun, which is made singular for 1."""
    singular = _SINGULARS.get(plural, plural.removesuffix("s"))
    return f"{number:,} {singular if number == 1 else plural}"


def _spelt(name: str) -> str:
    """Respell a name for prose, which is British, whereas names follow FOAF's spelling."""
    return name.replace("organization", "organisation")


def _title(source: str) -> str:
    """Return a source's name for people, or "" for the user's own RDF, which has none."""
    from scholargraph.loaders import registry  # slow to import

    return registry.BY_NAME[source].title if source in registry.BY_NAME else ""


def _records(counts: Mapping[str, int]) -> str:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    names = []
    for name, count in ordered:
        source, kind = _spelt(name).split(" ", 1)
        title = "staff" if source == "staff" else _title(source)
        names.append(counted(count, f"{title} {kind}s".strip()))
    return ", ".join(names)


def _graph(totals: Mapping[str, int]) -> str:
    publications = counted(totals.get("publications", 0), "publications")
    if merged := totals.get("in_several_sources"):
        sources = "both" if merged == totals.get("in_both_sources") else "several"
        publications += f" ({merged:,} merged from {sources} sources)"
    parts = [publications]
    parts += [counted(totals[name], _spelt(name)) for name in _TOTALS if totals.get(name)]
    own = f", and {totals['own_triples']:,} of your own" if totals.get("own_triples") else ""
    inferred = f"; {totals['inferred']:,} inferred" if totals.get("inferred") else ""
    return f"{', '.join(parts)}; {counted(totals.get('triples', 0), 'triples')}{own}{inferred}"


def _findings(counts: Mapping[str, int]) -> str:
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
        files = f" from {counted(report.files, 'files')}" if report.files else ""
        say(f"Read {counted(sum(report.read.values()), 'records')}{files}: {_records(report.read)}.")
    if report.outcomes:
        outcomes = (f"{count:,} {_OUTCOMES.get(name, name)}" for name, count in report.outcomes.items())
        say(f"Records: {', '.join(outcomes)}.")


def say_conversion(report: "LoadReport") -> None:
    """Print the summary of a conversion to standard error."""
    _say_input(report)
    if report.findings:
        say(f"Findings: {_findings(report.findings)}. The folder findings lists them.")
    say(f"Graph: {_graph(report.totals)}.")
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
        say(f"Findings: {_findings(report.findings)}. `scholargraph findings` lists them.")
    say(f"Graph: {_graph(report.totals)}.")
    if unresolved := report.totals.get("unresolved_references"):
        say(
            f"Not counted as citations: {counted(unresolved, 'OpenAlex ids')} that may repeat a cited DOI. "
            "A harvest of the citing works resolves them."
        )
    if report.could_link:
        texts = (
            counted(report.totals.get(f"unlinked_{name}", 0), name) for name in ("affiliations", "funders")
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


def status_lines(status: "Status") -> Iterator[str]:
    """Yield the lines that `status` prints."""
    yield f"Store       {status.path} (format {status.format}, {status.bytes / 1e6:,.1f} MB)"
    yield f"Generation  {status.generation}, published {status.published_at}"
    yield f"Base IRI    {status.base_iri}"
    if status.omit:
        yield f"Omitted     {', '.join(status.omit)}"
    yield f"Records     {_records(status.records) or 'none'}"
    yield f"Graph       {_graph(status.totals)}"
    yield f"Conflicts   {status.totals.get('conflicts', 0):,}"
    yield f"Findings    {_findings(status.findings) or 'none'}"


def trace_lines(trace: "Trace") -> Iterator[str]:
    """Yield the lines that `show` prints."""
    yield trace.label or "(no label)"
    yield f"{trace.iri}, {trace.state}"
    # With one record from a source, the source's name is enough.
    sources = [record.name.partition(":")[0] for record in {r.name: r for r in trace.records}.values()]
    short = {
        r.name: r.name.partition(":")[0]
        for r in trace.records
        if sources.count(r.name.partition(":")[0]) == 1
    }
    width = max((len(value.property) for value in trace.values), default=0)
    node = None
    for value in trace.values:
        if value.node != node:
            node = value.node
            yield f"\n{node or 'Values'}"
        yield (
            f"  {value.property:{width}}  {value.value}  "
            f"[{', '.join(short.get(s, s) for s in value.sources)}]"
        )
    sections = {
        "Aliases": [f"{alias.id}  [{alias.evidence}]" for alias in trace.aliases],
        "Units": [
            f"{'Credited to' if one.is_credited else 'Not credited to'} {one.unit}: {one.reason}."
            for one in trace.credits
        ],
        "Conflicts": [
            f"{conflict.field}: "
            + ", ".join(f"{_title(source)} says {value!r}" for source, value in conflict.values.items())
            for conflict in trace.conflicts
        ],
        "Findings": [
            f"{f.action}: {f.field} {f.value}: {f.reason}".replace(" :", ":") for f in trace.findings
        ],
        "Records": [
            f"{r.name} ({r.form}{', ' + r.timestamp[:10] if r.timestamp else ''}) from {r.origin}"
            for r in trace.records
        ],
    }
    for title, lines in sections.items():
        if lines:
            yield f"\n{title}"
            yield from (f"  {printable(line)}".replace("\n", " ") for line in lines)
