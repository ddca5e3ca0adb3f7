"""Estimating a pattern's solutions from the statistics."""

from collections.abc import Callable, Mapping, Sequence
from math import sqrt
from typing import TypeAlias

from pyoxigraph import NamedNode, Variable

from scholargraph.algebra.paths import can_be_empty, spelt_out
from scholargraph.algebra.scope import is_grouped, mentioned
from scholargraph.algebra.tree import (
    Alternatives,
    AnyBut,
    Bind,
    Constant,
    Filter,
    Graph,
    Join,
    Lateral,
    LeftJoin,
    Minus,
    Path,
    PathPattern,
    Pattern,
    Repeated,
    Select,
    Service,
    Term,
    Triple,
    Union,
    Values,
    join,
)
from scholargraph.algebra.walking import descendants
from scholargraph.columns.kinds import Kind
from scholargraph.columns.statistics import Degrees, Part, Statistics
from scholargraph.planning.estimates import (
    ONE_ROW,
    Estimate,
    Link,
    Spread,
    are_connected,
    joined,
    left_joined,
    united,
)
from scholargraph.planning.graphs import Graphs, GraphSet
from scholargraph.planning.samples import Sample, Sampler

Allowed: TypeAlias = Mapping[Variable, Sequence[Constant]]
"""For each variable that a short VALUES binds, its only values. They narrow the triples beside it."""

_MOST_ALLOWED = 32  # rows of a VALUES that counts as short
_WORTH_COUNTING = 30  # rows, above which a constant's triples are counted rather than guessed
_FROM_A_SERVICE = 1000  # rows


def allowed_by(parts: Sequence[Pattern]) -> Allowed:
    """Find the variables that a short VALUES among these joined patterns always binds."""
    return {
        variable: [*dict.fromkeys(term for term in column if term is not None)]
        for part in parts
        if isinstance(part, Values) and len(part.rows) <= _MOST_ALLOWED
        for variable, column in zip(part.variables, zip(*part.rows, strict=True), strict=False)
        if None not in column
    }


class Estimator:
    """Estimates patterns in one active graph.

    Without a `sampler`, a constant that the statistics do not list is taken to have as many triples as it
    could.
    """

    def __init__(
        self,
        statistics: Statistics,
        graphs: Graphs,
        fresh_variable: Callable[[], Variable],
        sampler: Sampler | None = None,
        active: GraphSet | None = None,
    ) -> None:
        self.statistics, self.graphs, self.fresh_variable = statistics, graphs, fresh_variable
        self.active = graphs.default if active is None else active
        self.sampler = sampler
        self._known: dict[int, tuple[Pattern, Estimate]] = {}

    def within(self, name: NamedNode | Variable) -> "Estimator":
        """Return the estimator for what stands inside GRAPH."""
        active = self.graphs.named.chosen_by(name)
        return Estimator(self.statistics, self.graphs, self.fresh_variable, self.sampler, active)

    def parts(self, triple: Triple, allowed: Allowed) -> list[Part]:
        """List the parts of the columns that a triple's predicate may be in."""
        predicates = constants_for(triple.predicate, allowed)
        names = (
            None if predicates is None else [one.value for one in predicates if isinstance(one, NamedNode)]
        )
        return self.active.parts(self.statistics, names)

    def may_be_node(self, variable: Variable, pattern: Pattern) -> bool:
        """Say whether a triple or a path in a pattern is likely to bind a variable to an IRI."""
        if any(variable in (path.subject, path.object) for path in descendants(pattern, PathPattern)):
            return True
        return any(
            triple.subject == variable
            or (triple.object == variable and any(part.kind == Kind.NODE for part in self.parts(triple, {})))
            for triple in descendants(pattern, Triple)
        )

    def of(self, pattern: Pattern, allowed: Allowed | None = None) -> Estimate:
        """Estimate a pattern's solutions. A triple is narrowed to the values that are `allowed`."""
        if allowed and isinstance(pattern, Triple):
            return self._measured(pattern, allowed, self._triple(pattern, allowed))
        if id(pattern) not in self._known:
            # The pattern is kept too, since otherwise another object could be given its id.
            self._known[id(pattern)] = pattern, self._estimate(pattern)
        return self._known[id(pattern)][1]

    def _estimate(self, pattern: Pattern) -> Estimate:
        match pattern:
            case Triple():
                return self._measured(pattern, {}, self._triple(pattern, {}))
            case PathPattern(subject, path, object):
                return self._measured(pattern, {}, self._path(subject, path, object))
            case Join(parts):
                allowed = allowed_by(parts)
                return _join_of([self.of(part, allowed) for part in parts])
            case Union(branches):
                return united([self.of(branch) for branch in branches])
            case LeftJoin(left, right):
                return left_joined(self.of(left), self.of(right))
            case Lateral(left, right):
                return joined(self.of(left), self.of(right))
            case Minus(inner):
                return self.of(inner)
            case Filter(inner):
                return self.of(inner).filtered()
            case Bind(inner, variable):
                return self.of(inner).adding([variable])
            case Values(variables, rows):
                samples = {
                    one: self._sample([row[place] for row in rows]) for place, one in enumerate(variables)
                }
                return Estimate(len(rows), {one: Spread(len(rows), 0, samples[one]) for one in variables})
            case Graph(name, inner):
                return self.within(name).of(inner)
            case Service(_, inner):
                return Estimate(_FROM_A_SERVICE, {}).adding(mentioned(inner))
            case Select():
                return after_modifiers(pattern, self.of(pattern.pattern))

    def _sample(self, terms: Sequence[Constant | None]) -> Sample | None:
        known = [term for term in terms if term is not None]
        return self.sampler.of(known, self.active) if self.sampler else None

    def _measured(self, pattern: Triple | PathPattern, allowed: Allowed, estimate: Estimate) -> Estimate:
        """Correct an estimate by following the pattern in the store, if just one of its ends is known.

        If neither is, the estimate gets a link, so that a join can follow it later from the other side's
        sample.
        """
        start, path, end = pattern
        if isinstance(path, Variable) or start == end:
            return estimate
        starts, ends = constants_for(start, allowed), constants_for(end, allowed)
        if isinstance(start, Variable) and isinstance(end, Variable) and starts is None and ends is None:
            return estimate._replace(link=Link(start, path, end))
        if starts is not None and ends is not None:
            return estimate
        known, far = (ends, start) if starts is None else (starts, end)
        if not known:
            return estimate
        sample = self._sample(known)
        reach = sample.along(path, forward=starts is not None) if sample else None
        if reach is None:
            return estimate
        assert isinstance(far, Variable)
        rows = reach.each * len(known)
        spreads = dict.fromkeys(estimate.spreads, Spread(min(rows, len(known)), 0, sample))
        return Estimate(rows, {**spreads, far: Spread(rows, 0, reach.sample)})

    def _triple(self, triple: Triple, allowed: Allowed) -> Estimate:
        """Estimate a triple from the statistics of its predicate's parts."""
        subjects, objects = constants_for(triple.subject, allowed), constants_for(triple.object, allowed)
        parts = self.parts(triple, allowed)
        rows = float(sum(part.rows for part in parts))
        by_subject, by_object = [part.subjects for part in parts], [part.objects for part in parts]
        spreads = {
            term: spread
            for term, spread in (
                (triple.predicate, Spread(len({part.predicate for part in parts}))),
                (triple.subject, _spread(rows, by_subject, self.statistics.nodes)),
                (triple.object, _spread(rows, by_object, rows)),
            )
            if isinstance(term, Variable)
        }
        predicate = triple.predicate if isinstance(triple.predicate, NamedNode) else None
        kept = rows
        if subjects is not None:
            kept = min(kept, sum(self._rows_with((one, predicate, None), by_subject) for one in subjects))
        if objects is not None:
            kept = min(kept, sum(self._rows_with((None, predicate, one), by_object) for one in objects))
        if subjects is not None and objects is not None and predicate:
            kept = min(kept, len(subjects) * len(objects))
        if subjects is None and objects is None:
            return Estimate(rows, spreads)
        # With one end fixed, each row has another value at the other end.
        narrowed = {}
        for variable, spread in spreads.items():
            distinct = len(allowed[variable]) if variable in allowed else spread.distinct
            narrowed[variable] = Spread(min(kept, distinct))
        return Estimate(kept, narrowed)

    def _rows_with(
        self, triple: tuple[Constant | None, NamedNode | None, Constant | None], columns: list[Degrees]
    ) -> int:
        """Estimate the rows that have the subject or the object that is given."""
        subject, predicate, object = triple
        text = (subject or object).value  # type: ignore[union-attr]  # one of them is given
        listed = sum(column.heaviest.get(text, 0) for column in columns)
        at_most = sum(column.most_of_others for column in columns if text not in column.heaviest)
        if at_most > _WORTH_COUNTING and self.sampler and not listed and predicate is None:
            counted = self.sampler.count(subject, object)
            return at_most if counted is None else counted
        return listed or at_most

    def _path(self, subject: Term, path: Alternatives | Repeated | AnyBut, object: Term) -> Estimate:
        if isinstance(path, AnyBut):
            by_any_predicate = self._triple(Triple(subject, self.fresh_variable(), object), {})
            return by_any_predicate.only(mentioned((subject, object)))
        if isinstance(path, Alternatives):
            return united([self._steps(subject, choice, object) for choice in path.choices])
        found = self._steps(subject, path.path, object)
        if path.times != "?":
            found = found._replace(rows=found.rows * self.growth(path.path))
        if not can_be_empty(path):
            return found
        if isinstance(subject, Variable) and isinstance(object, Variable):
            return found._replace(is_reflexive=True)
        return Estimate(found.rows + 1, dict.fromkeys(found.spreads, Spread(found.rows + 1)))

    def _steps(self, subject: Term, path: Path, object: Term) -> Estimate:
        """Estimate a path as the join of its steps, without the variables between them."""
        whole = self.of(join(*spelt_out(subject, path, object, self.fresh_variable)))
        return whole.only(mentioned((subject, object)))

    def growth(self, path: Path) -> float:
        """Estimate by what factor repeating a path multiplies its pairs, if it goes three levels deep."""
        start, end = self.fresh_variable(), self.fresh_variable()
        edges = self._steps(start, path, end)
        degree = edges.rows / max(1, *(spread.distinct for spread in edges.spreads.values()))
        return 1 + degree + degree**2


def constants_for(term: Term, allowed: Allowed) -> Sequence[Constant] | None:
    """List the only values that a term can have, or return None if it can have any."""
    return allowed.get(term) if isinstance(term, Variable) else [term]


def _spread(rows: float, columns: list[Degrees], most_distinct: float) -> Spread:
    distinct = min(sum(column.distinct for column in columns), most_distinct)
    squares = sum(column.squares for column in columns)
    return Spread(distinct, sqrt(max(0, squares * distinct / rows**2 - 1)) if rows else 0)


def _join_of(estimates: list[Estimate]) -> Estimate:
    """Estimate a join of many, taking next whichever keeps it smallest."""
    total, unjoined = ONE_ROW, list(estimates)
    while unjoined:
        connected = [one for one in unjoined if are_connected(one, total)]
        choices = connected or [one for one in unjoined if not one.is_reflexive] or unjoined
        best = min(choices, key=lambda one: joined(total, one).rows)
        unjoined.remove(best)
        total = best if total is ONE_ROW else joined(total, best)
    return total


def after_modifiers(select: Select, solutions: Estimate) -> Estimate:
    """Estimate a SELECT from the solutions of its pattern."""
    if is_grouped(select):
        keys = [key.variable for key in select.group_by]
        solutions = solutions.adding(keys).distinct(keys)
    if select.having is not None:
        solutions = solutions.filtered()
    columns = [column.variable for column in select.columns]
    solutions = solutions.adding(columns)
    solutions = solutions.distinct(columns) if select.duplicates else solutions.only(columns)
    return solutions if select.limit is None else solutions.with_rows(min(solutions.rows, select.limit))
