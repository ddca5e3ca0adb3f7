"""The dictionary of IRIs and blank nodes, whose ids sort as their texts do.

The base file numbers its nodes from 0 in order. A node that has been added since has a negative id, made from
that of the base node before it. So an update renumbers nothing in the base, and `place` still sorts by
arithmetic.
"""

from scholargraph.columns.statistics import Statistics

BLANK = "#"
"""What a blank node's text begins with. It sorts before `BOUNDARY`, and every IRI sorts after."""
BOUNDARY = "$"
"""A text that is in every dictionary, between the blank nodes and the IRIs."""
DEFAULT_GRAPH_ID = 0
"""The id of the empty text, which is in every dictionary."""
PLACES_BETWEEN = 1 << 24
"""How many added nodes there is room for between two of the base."""
FENCE_EVERY = 64
"""The table `fences` has one node in this many, so that finding a text reads few others."""
BASE_AND_ADDED = "(FROM base.nodes UNION ALL FROM changes.nodes)"
"""SQL for the nodes of both files."""


def dictionary(statistics: Statistics) -> str:
    """Write SQL for the table of every node's `id` and `text`."""
    return BASE_AND_ADDED if statistics.added_nodes else "base.nodes"


def place(id: str) -> str:
    """Write SQL for a number by which base and added nodes sort together."""
    return f"(CASE WHEN {id} >= 0 THEN {id} * {PLACES_BETWEEN} ELSE -{id} END)"


def nearest_in_base(texts: str) -> str:
    """Write SQL that finds each row's `text` in the base, or else the base node just before it.

    The result has the `text`, that node's `id`, and whether the text itself `is_found`.
    """
    return f"""
        SELECT wanted.text, max(node.id) AS id, bool_or(node.text = wanted.text) AS is_found
        FROM base.nodes AS node JOIN (
            SELECT one.text, fence.id + unnest(range({FENCE_EVERY})) AS id
            FROM ({texts}) AS one ASOF JOIN base.fences AS fence ON one.text >= fence.text
        ) AS wanted ON node.id = wanted.id
        WHERE node.text <= wanted.text
        GROUP BY wanted.text
    """
