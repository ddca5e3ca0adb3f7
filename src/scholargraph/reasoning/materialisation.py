"""Making every inference, by running the rules on the columns until nothing is new.

The time grows with what is inferred. A rule is joined again only with the rows that are new to it, a
transitive property is followed one stated link at a time, and things that are the same are handled as groups.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from scholargraph.columns.connection import WRITERS_MEMORY, attach_columns, connect
from scholargraph.columns.statistics import Statistics
from scholargraph.errors import InputError
from scholargraph.progress import Progress
from scholargraph.reachability import reachable
from scholargraph.reasoning import equality
from scholargraph.reasoning.rule_sql import conclusions, is_copy, is_symmetry, is_transitivity
from scholargraph.reasoning.rules import EQUAL, SAME_AS, Atom, Relation, Rule, relation
from scholargraph.reasoning.tables import Tables

_MATCHES_PER_INFERENCE = 40  # that one rule may have, for each inference that the limit allows
_EQUAL: Relation = (EQUAL, None)


class TooManyInferences(InputError):
    """An axiom gives more than a store may have."""

    def __init__(self, axiom: str, most: float) -> None:
        super().__init__(
            f"The inferences would pass this store's limit of {most:,.0f}, through this axiom: {axiom}. "
            "The store was not changed. Narrow or remove the axiom, or ask it as a query."
        )


def materialise(
    rules: list[Rule],
    facts: Iterable[Atom],
    columns: Path,
    statistics: Statistics,
    scratch: Path,
    most: float,
    progress: Progress,
) -> tuple[Path, Path]:
    """Write all that follows from the default graph of some columns, as files of N-Quads in `scratch`.

    Returns those of the inferred and the working graph. Raises TooManyInferences beyond `most`.
    """
    with connect(scratch, WRITERS_MEMORY) as connection:
        connection.execute("RESET disabled_optimizers")
        attach_columns(connection, columns, has_changes=bool(statistics.changes))
        tables = Tables(connection, statistics, list(facts), rules)
        for done, _ in enumerate(_Run(rules, tables, most).to_fixpoint()):
            progress("Reasoning", done, None)
        return tables.write(scratch)


class _Run:
    """One evaluation of the rules to a fixpoint."""

    def __init__(self, rules: list[Rule], tables: Tables, most: float) -> None:
        self._tables, self._most = tables, most
        self._rules = [rule for rule in rules if rule not in equality.WITHIN_GROUPS]
        self._symmetric = {_head(rule) for rule in rules if is_symmetry(rule)}
        self._last_run: dict[Rule, int] = {}
        """The last step whose rows each rule has been applied to."""
        self._closing_steps: defaultdict[Relation, list[int]] = defaultdict(lambda: [0])
        """The steps at which each transitive property was closed. The 0 keeps SQL's list from being empty."""
        self._same: defaultdict[int, list[int]] = defaultdict(list)
        """The ids of the nodes that each node has been found equal to."""
        self._last_grouping = 0
        self._equating = "owl:sameAs"
        """The axiom that last found things to be the same."""

    def to_fixpoint(self) -> Iterator[None]:
        """Run the rules that are due, shallowest relations first, and yield after each."""
        depth = _depths(self._rules)
        levels: defaultdict[float, list[Rule]] = defaultdict(list)
        for rule in sorted(self._rules, key=lambda rule: depth[_head(rule)]):
            levels[depth[_head(rule)]].append(rule)
        last_size = None
        while last_size != self._tables.size:
            last_size = self._tables.size
            for rules in levels.values():
                while due := [rule for rule in rules if self._is_due(rule)]:
                    for rule in due:
                        with self._within_limit(rule.axiom):
                            self._apply(rule)
                        yield
            if self._tables.last_growth(_EQUAL) and self._tables.last_growth(None) > self._last_grouping:
                with self._within_limit(self._equating):
                    self._share_within_groups()

    def _is_due(self, rule: Rule) -> bool:
        """Say whether a rule has new rows to read, and none of its relations is empty."""
        relations = [relation(atom) for atom in rule.body]
        last = self._last_run.get(rule, -1)
        return any(self._tables.last_growth(one) > last for one in relations) and all(
            map(self._tables.has_rows, relations)
        )

    @contextmanager
    def _within_limit(self, axiom: str) -> Iterator[None]:
        """Raise TooManyInferences, blaming this axiom, if the block passes the limit."""
        try:
            yield
        except _BeyondLimit:
            raise TooManyInferences(axiom, self._most) from None
        except duckdb.OutOfMemoryException as error:
            raise OSError(f"no room to apply the axiom {axiom}") from error
        if self._tables.size > self._most:
            raise TooManyInferences(axiom, self._most)

    def _apply(self, rule: Rule) -> None:
        """Add what a rule concludes from the rows that are new since it last ran."""
        tables, head, last = self._tables, _head(rule), self._last_run.get(rule)
        self._last_run[rule] = tables.step
        if is_transitivity(rule):
            self._close(rule)
            self._last_run[rule] = tables.step
            return
        relations = [relation(atom) for atom in rule.body]
        whole = [tables.rows(one) for one in relations]
        choices = [whole]
        if last is not None:
            choices = [
                [*whole[:place], tables.inferred(one, f"step > {last}"), *whole[place + 1 :]]
                for place, one in enumerate(relations)
                if tables.last_growth(one) > last
            ]
        found = " UNION ALL ".join(conclusions(tables, rule, premises) for premises in choices)
        # Only a join that concludes a property, and not a class, can give more rows than it reads.
        if len(rule.body) > 1 and head and not head[1]:
            self._look_ahead(found)
        before = tables.size
        tables.add(found if is_copy(rule) else f"SELECT DISTINCT * FROM ({found})", head)
        if head == _EQUAL and tables.size > before and rule not in equality.RULES:
            self._equating = rule.axiom

    def _look_ahead(self, rows: str) -> None:
        """Refuse a join that is far beyond the limit, by counting it, which needs no memory."""
        if self._most < math.inf:
            most_matches = int(_MATCHES_PER_INFERENCE * self._most)
            [(matches, different)] = self._tables.fetch(
                f"""SELECT count(*), approx_count_distinct(hash(s, p, n, t))
                FROM (FROM ({rows}) LIMIT {most_matches})"""
            )
            if matches == most_matches or different > 2 * self._most:
                raise _BeyondLimit

    def _close(self, rule: Rule) -> None:
        """Close a transitive property, over the links that did not come from closing it."""
        tables, head = self._tables, _head(rule)
        others = tables.inferred(head, f"step NOT IN ({', '.join(map(str, self._closing_steps[head]))})")
        links = f"FROM {tables.asserted(head)} UNION ALL FROM {others}"
        if head in self._symmetric:  # or symmetry would give a new link for each pair
            links = f"FROM ({links}) UNION SELECT n, p, s, t FROM ({links}) WHERE t = ''"
        tables.fetch(f"CREATE OR REPLACE TEMP TABLE hops AS {links}")
        self._look_ahead(conclusions(tables, rule, ["hops", "hops"]))
        limit = f"LIMIT {int(self._most) + 1} + (SELECT count(*) FROM hops)" if self._most < math.inf else ""
        tables.add(
            f"""WITH RECURSIVE reached AS (
                FROM hops UNION
                SELECT reached.s, hops.p, hops.n, hops.t FROM reached JOIN hops ON hops.s = reached.n
            ) FROM reached {limit}""",
            head,
        )
        self._closing_steps[head].append(tables.step)

    def _share_within_groups(self) -> None:
        """Make each pair in a group equal, and say of each member whatever is said of any."""
        tables, groups = self._tables, self._groups()
        if sum(len(group) * (len(group) - 1) for group in groups) > self._most:
            raise _BeyondLimit
        tables.load("listed", ("node", "first"), ((node, min(group)) for group in groups for node in group))
        tables.fetch(
            """CREATE OR REPLACE TEMP TABLE members AS
            SELECT node::BIGINT AS node, first::BIGINT AS first FROM listed"""
        )
        tables.add(
            f"""SELECT one.node AS s, {tables.id(EQUAL)}::BIGINT AS p, other.node AS n, '' AS t
            FROM members AS one JOIN members AS other USING (first) WHERE one.node <> other.node""",
            _EQUAL,
        )
        hidden = ", ".join(str(tables.id(one)) for one in equality.HIDDEN_PROPERTIES)
        tables.fetch(
            f"""CREATE OR REPLACE TEMP TABLE of_groups AS
            SELECT DISTINCT * FROM ({_replaced(tables.rows(None), "node", "first")})
            WHERE p NOT IN ({hidden})"""
        )
        shared = f"""FROM ({_replaced("of_groups", "first", "node")})
            WHERE p NOT IN (FROM blank_nodes) AND NOT (p = {tables.id(SAME_AS)} AND s = n)"""
        self._look_ahead(shared)
        tables.add(shared, None)
        self._last_grouping = tables.step

    def _groups(self) -> list[set[int]]:
        """Return the groups of nodes that are equal, with those that were found since the last call."""
        new = self._tables.inferred(_EQUAL, f"step > {self._last_grouping}")
        for one, other in self._tables.fetch(f"SELECT s, n FROM {new}"):
            self._same[one].append(other)
            self._same[other].append(one)
        groups: list[set[int]] = []
        seen: set[int] = set()
        for node in list(self._same):
            if node not in seen:
                groups.append(reachable(node, self._same.__getitem__))
                seen |= groups[-1]
        return groups


class _BeyondLimit(Exception):
    """The rule at hand would pass the limit."""


def _replaced(rows: str, old: str, new: str) -> str:
    """Write SQL for the rows that name a member, with one column of `members` in place of the other."""
    columns = ", ".join(f"coalesce(of_{place}.{new}, {place}) AS {place}" for place in "spn")
    joins = " ".join(f"LEFT JOIN members AS of_{place} ON of_{place}.{old} = {place}" for place in "spn")
    is_named = "coalesce(of_s.node, of_p.node, of_n.node) IS NOT NULL"
    return f"SELECT {columns}, t FROM {rows} AS given {joins} WHERE {is_named}"


def _head(rule: Rule) -> Relation:
    return relation(rule.conclusion)


def _depths(rules: list[Rule]) -> dict[Relation, float]:
    """Rank each relation after those that it is made from, as far as cycles allow. Aliases come first."""
    sources: defaultdict[Relation, list[Relation]] = defaultdict(list)
    for rule in rules:
        sources[_head(rule)] += map(relation, rule.body)
    depth: dict[Relation, float] = {None: -1}
    for start in sorted(sources, key=str):
        path = [] if start in depth else [start]
        while path:
            depth.setdefault(path[-1], 0)
            if unseen := [one for one in sources.get(path[-1], ()) if one not in depth]:
                path.append(unseen[0])
            else:
                done = path.pop()
                depth[done] = 1 + max((depth[one] for one in sources.get(done, ())), default=0)
    return depth
