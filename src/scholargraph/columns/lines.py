"""SQL that reads and writes lines of N-Quads, and takes those of a change log apart."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from scholargraph.columns.kinds import DATATYPES, STORED_FORMS, Kind, scaled_digits
from scholargraph.columns.nodes import BLANK


def read_lines(longest_line: int) -> str:
    """Write SQL for the `line` and the `step` of each quad in the files of the parameter $files.

    A step is the number of the line's file, and is negative for a removal.
    """
    return f"""
        SELECT line,
            (file_index::INTEGER + 1) * CASE WHEN suffix(filename, 'removed') THEN -1 ELSE 1 END AS step
        FROM read_csv(
            $files, columns = {{line: 'VARCHAR'}}, delim = E'\\x01', quote = '', escape = '',
            new_line = '\\n', header = false, auto_detect = false, hive_partitioning = false,
            compression = 'zstd', max_line_size = {longest_line}, buffer_size = {2 * longest_line}
        )
    """


def write_lines(connection: DuckDBPyConnection, sql: str, path: Path, parameters: dict[str, object]) -> None:
    """Run a statement of one column, and write each of its values to a file as a line, unquoted."""
    options = r"FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER E'\x01', NEW_LINE '\n'"
    connection.execute(f"COPY ({sql}) TO $path ({options})", {**parameters, "path": str(path)})


def node_text(written: str) -> str:
    """Write SQL for the dictionary's text of a node that is written as in N-Quads."""
    return f"CASE WHEN prefix({written}, '_') THEN '{BLANK}' || {written}[3:] ELSE {written}[2:-2] END"


def written_node(text: str) -> str:
    """Write SQL that undoes `node_text`. The default graph is the empty text in both forms."""
    return f"""CASE WHEN {text} = '' THEN '' WHEN prefix({text}, '{BLANK}') THEN '_:' || {text}[2:]
        ELSE '<' || {text} || '>' END"""


def nodes_of(lines: str) -> str:
    """Write SQL that adds to each line its `g`, `s` and `p` as written, and its object if that is a `node`.

    The word before the full stop is the graph, unless it ends the object.
    """
    return f"""
        SELECT step, line, words[1] AS s, words[2] AS p,
            CASE WHEN NOT (prefix(words[3], '"') OR prefix(words[3], '<<')) THEN words[3] END AS node,
            CASE WHEN len(words) = 4 OR contains(words[-2], '"') OR words[-2] = ')>>' THEN ''
                ELSE words[-2] END AS g,
            prefix(words[3], '"') AS is_literal
        FROM (SELECT *, string_split(line, ' ') AS words FROM ({lines}))
    """


def terms_of(lines: str) -> str:
    """Write SQL for each line's `step` and nodes, its object's `kind`, and as `o` the text of a literal.

    `kinds.classify` does the same for a query's literals.
    """
    scaled = scaled_digits("text")
    fits = {
        Kind.INTEGER: "AND TRY_CAST(text AS BIGINT) IS NOT NULL",
        Kind.DECIMAL: f"AND TRY_CAST({scaled} AS HUGEINT) IS NOT NULL",
    }
    typed = "\n".join(
        f"WHEN mark = '^^<{DATATYPES[kind]}>' THEN CASE WHEN regexp_full_match(text, '{form}') "
        f"{fits.get(kind, '')} THEN {kind} ELSE {Kind.OTHER} END"
        for kind, form in STORED_FORMS.items()
    )
    return f"""
        WITH ends AS (  -- After a literal's last quote come its datatype or language, the graph and a stop.
            SELECT *, node IS NULL AND NOT is_literal AS is_triple,
                CASE WHEN is_literal THEN split_part(line, '"', -1) END AS tail
            FROM ({nodes_of(lines)})
        ),
        pieces AS (
            SELECT step, g, s, p, node, is_literal, is_triple, split_part(tail, ' ', 1) AS mark,
                CASE WHEN is_triple THEN line
                     WHEN NOT is_literal THEN NULL
                     WHEN NOT contains(line, '\\') THEN split_part(line, '"', 2)
                     ELSE replace(line[length(s) + length(p) + 3 : -length(tail) - 1], chr(9), '\\t') ->> '$'
                END AS text
            FROM ends
        ),
        classified AS (
            SELECT *,
                CASE WHEN is_triple THEN {Kind.UNSUPPORTED}
                     WHEN NOT is_literal THEN {Kind.NODE}
                     WHEN mark = '' THEN {Kind.STRING}
                     WHEN prefix(mark, '@')
                         THEN CASE WHEN contains(mark, '--') THEN {Kind.UNSUPPORTED} ELSE {Kind.TAGGED} END
                     {typed}
                     ELSE {Kind.OTHER}
                END::TINYINT AS kind
            FROM pieces
        )
        SELECT step, g, s, p, node, kind,
            CASE kind WHEN {Kind.STRING} THEN text
                      WHEN {Kind.TAGGED} THEN mark[2:] || ' ' || text
                      WHEN {Kind.DECIMAL} THEN CAST(CAST({scaled} AS HUGEINT) AS VARCHAR)
                      WHEN {Kind.OTHER} THEN mark[4:-2] || ' ' || text
                      WHEN {Kind.UNSUPPORTED} THEN concat(mark, ' ', text)
                      ELSE text
            END AS o
        FROM classified
    """
