"""SQL that takes a change log to the two tables of triples that each file of columns has.

The tables `numbered` and `written` have the graph `g`, predicate `p`, subject `s`, and the `kind` and
value `o` of the object. They are sorted, so that one predicate can be read alone.
"""

from pathlib import Path
from typing import NamedTuple

from scholargraph.columns.files import Job
from scholargraph.columns.kinds import NUMBERED, Kind
from scholargraph.columns.lines import read_lines, terms_of

_IS_NUMBERED = f"kind IN ({', '.join(map(str, NUMBERED))})"
NODES = (
    f"SELECT DISTINCT unnest([g, s, p, CASE WHEN kind = {Kind.NODE} THEN o ELSE '' END]) AS text FROM {{}}"
)
"""SQL for the `text` of each node in the table of terms that is put in its braces."""


class Table(NamedTuple):
    """One of a file's two tables of triples."""

    name: str
    value: str
    """The column of `encoded` that has its objects."""
    condition: str
    order: str

    def triples(self) -> str:
        """Write SQL for its triples in `encoded`, each once, with whether its last step added it."""
        return f"""
            SELECT g, p, kind, s, {self.value} AS o, max(step) > -min(step) AS is_present
            FROM encoded WHERE {self.condition} GROUP BY g, p, kind, s, {self.value}
        """


TABLES = (
    # By object first, so that one class or one institution is read alone.
    Table("numbered", "number", _IS_NUMBERED, "g, p, kind, o, s"),
    Table("written", "text", f"NOT {_IS_NUMBERED}", "g, p, kind, s"),
)


def logged_terms(job: Job) -> tuple[str, dict[str, object]]:
    """Return SQL for the log's terms, and its parameters."""
    if not job.log:
        return f"({terms_of('SELECT NULL::VARCHAR AS line, 0 AS step LIMIT 0')})", {}
    return f"({terms_of(read_lines(job.longest_line))})", {"files": list(map(_as_pattern, job.log))}


def _as_pattern(path: Path) -> str:
    """Escape a path, since DuckDB takes it for a pattern."""
    return "".join(f"[{letter}]" if letter in "*?[" else letter for letter in str(path.absolute()))


def encoded_terms(terms: str, nodes: str) -> str:
    """Write SQL that replaces each node with its id, and gives each object as a `number` or as `text`."""
    return f"""
        SELECT step, graph.id AS g, predicate.id AS p, kind, subject.id AS s,
            CASE WHEN kind = {Kind.INTEGER} THEN o::BIGINT ELSE object.id END AS number,
            CASE WHEN NOT {_IS_NUMBERED} THEN o END AS text
        FROM {terms} AS terms
        JOIN {nodes} AS graph ON graph.text = g
        JOIN {nodes} AS predicate ON predicate.text = p
        JOIN {nodes} AS subject ON subject.text = s
        LEFT JOIN {nodes} AS object ON object.text = CASE WHEN kind = {Kind.NODE} THEN o END
    """
