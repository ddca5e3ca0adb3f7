"""The command that prints one entity with the source of each value."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scholargraph.cli.options import (
    opened,
    report_format_option,
    store_option,
)
from scholargraph.cli.output import (
    print_report,
    printable,
)
from scholargraph.cli.summaries import source_title

if TYPE_CHECKING:
    from scholargraph.snapshots.provenance import Trace


@click.command()
@click.argument("identifier", metavar="ID")
@store_option
@report_format_option
def show(identifier: str, store: Path | None, format: str) -> None:
    """Print one entity with the source of each value.

    ID: A DOI, ORCID iD, ROR id, OpenAlex id, ISSN or IRI.
    """
    with opened(store) as graph:
        trace = graph.show(identifier)
    if format == "json":
        print_report(trace)
    else:
        print(printable("\n".join(_lines(trace))))


def _lines(trace: "Trace") -> Iterator[str]:
    yield trace.label or "(no label)"
    yield f"{trace.iri}, {trace.state}"
    # With one record from a source, the source's name is enough.
    source_of = {record.name: record.name.partition(":")[0] for record in trace.records}
    records_of = Counter(source_of.values())
    short = {name: source for name, source in source_of.items() if records_of[source] == 1}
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
            + ", ".join(f"{source_title(source)} says {value!r}" for source, value in conflict.values.items())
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
