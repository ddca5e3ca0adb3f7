"""SQL that takes the lines of a change log apart."""

from scholargraph.columns.kinds import DATATYPES, SHAPES, Kind, scaled_digits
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


def _node(term: str) -> str:
    """Write SQL for a node's text in the dictionary. Nothing, for the default graph, stays nothing."""
    return f"CASE WHEN prefix({term}, '_') THEN '{BLANK}' || {term}[3:] ELSE {term}[2:-2] END"


def terms_of(lines: str) -> str:
    """Write SQL for the `step`, `g`, `s`, `p`, `kind` and `o` of each line, all but two as text.

    `kinds.classify` does the same for a query's literals.
    """
    scaled = scaled_digits("text")
    fits = {
        Kind.INTEGER: "AND TRY_CAST(text AS BIGINT) IS NOT NULL",
        Kind.DECIMAL: f"AND TRY_CAST({scaled} AS HUGEINT) IS NOT NULL",
    }
    typed = "\n".join(
        f"WHEN mark = '^^<{DATATYPES[kind]}>' THEN CASE WHEN regexp_full_match(text, '{shape}') "
        f"{fits.get(kind, '')} THEN {kind} ELSE {Kind.OTHER} END"
        for kind, shape in SHAPES.items()
    )
    return f"""
        WITH split AS (
            SELECT step, line, split_part(line, ' ', 1) AS s, split_part(line, ' ', 2) AS p,
                split_part(line, ' ', 3) AS third
            FROM ({lines})
        ),
        ends AS (  -- After a literal's last quote come its datatype or language, the graph and a full stop.
            SELECT *, prefix(third, '"') AS is_literal, prefix(third, '<<') AS is_triple,
                CASE WHEN is_literal THEN split_part(line, '"', -1) END AS tail
            FROM split
        ),
        pieces AS (
            SELECT step, s, p, third, is_literal, is_triple, split_part(tail, ' ', 1) AS mark,
                CASE WHEN is_literal THEN split_part(tail, ' ', 2)
                     WHEN is_triple THEN split_part(split_part(line, ')>>', -1), ' ', 2)
                     ELSE split_part(line, ' ', 4) END AS g,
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
        SELECT step, CASE WHEN g = '.' THEN '' ELSE {_node("g")} END AS g, {_node("s")} AS s,
            p[2:-2] AS p, kind,
            CASE kind WHEN {Kind.NODE} THEN {_node("third")}
                      WHEN {Kind.STRING} THEN text
                      WHEN {Kind.TAGGED} THEN mark[2:] || ' ' || text
                      WHEN {Kind.DECIMAL} THEN CAST(CAST({scaled} AS HUGEINT) AS VARCHAR)
                      WHEN {Kind.OTHER} THEN mark[4:-2] || ' ' || text
                      WHEN {Kind.UNSUPPORTED} THEN concat(mark, ' ', text)
                      ELSE text
            END AS o
        FROM classified
    """
