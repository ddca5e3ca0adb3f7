"""Measuring where a few known nodes lead, by asking Oxigraph.

Averages say little of one person or one institution: its units, works and co-authors may be ten or ten
thousand. So from a query's constants the planner follows some real links, each in about a millisecond.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from scholargraph.algebra.tree import Alternatives, Constant, Inverse, Path, Repeated, Steps
from scholargraph.columns.statistics import DEFAULT_GRAPH, Degrees, Statistics
from scholargraph.planning.graphs import GraphSet

_MOST_VALUES = 200  # values in a sample, all of which are looked for among the statistics' heavy values
_MOST_FOLLOWED = 24  # values of a sample whose links are followed in the store
_MOST_COUNTED = 3000  # triples that are counted in one step
_MOST_LEVELS = 6  # steps along a path with * or +
_MOST_QUESTIONS = 60  # queries to the store for one plan, after which the planner goes by the averages


class Sampler:
    """Makes the samples for one query."""

    def __init__(self, store: Store, statistics: Statistics) -> None:
        self._store, self._statistics = store, statistics
        self._of_constants: dict[tuple[GraphSet, tuple[Constant, ...]], Sample] = {}
        self._questions = 0

    def of(self, constants: Sequence[Constant], graphs: GraphSet) -> "Sample":
        """Return the sample of these constants. It is made once, so that no path is followed twice."""
        values = tuple(constants[:_MOST_VALUES])
        if (graphs, values) not in self._of_constants:
            self._of_constants[graphs, values] = Sample(self, graphs, lambda: values)
        return self._of_constants[graphs, values]

    def count(self, subject: Constant | None, object: Constant | None) -> int | None:
        """Count the triples, in any graph, that have these ends; or return None if they are many."""
        if isinstance(subject, Literal):
            return 0
        found = sum(1 for _ in islice(self._store.quads_for_pattern(subject, None, object), _MOST_VALUES))
        return found if found < _MOST_VALUES else None

    def is_in_default_graph(self, iri: NamedNode) -> bool:
        """Say whether an IRI is a subject or an object in the store's default graph."""
        quads, ends = self._store.quads_for_pattern, [(iri, None), (None, iri)]
        return any(next(quads(subject, None, object, DefaultGraph()), None) for subject, object in ends)

    def degrees(self, graphs: GraphSet, predicate: NamedNode, *, forward: bool) -> list[Degrees]:
        """Return the statistics of the end from which a predicate is followed, for each of its parts."""
        parts = graphs.parts(self._statistics, [predicate.value])
        return [part.subjects if forward else part.objects for part in parts]

    @property
    def may_ask(self) -> bool:
        """Whether this plan may still put a query to the store."""
        return self._questions < _MOST_QUESTIONS

    def ask(self, graphs: GraphSet, query: str) -> list[Any]:
        """Return the first column of a query's answer."""
        self._questions += 1
        rows: Any = self._store.query(query, use_default_graph_as_union=graphs.names != (DEFAULT_GRAPH,))
        return [row[0] for row in rows]


class Reach(NamedTuple):
    """Where a path leads from the nodes of a sample."""

    each: float
    """The mean number of nodes to which it leads from one."""
    sample: "Sample"


class Sample:
    """Some of the values that a variable has. They are fetched when they are first needed."""

    def __init__(self, sampler: Sampler, graphs: GraphSet, fetch: Callable[[], Sequence[Constant]]) -> None:
        self._sampler, self._graphs, self._fetch = sampler, graphs, fetch
        self._reaches: dict[tuple[str, bool], Reach | None] = {}
        """Where each path has led, by its repr: as tuples, paths of different types could be equal."""

    @cached_property
    def values(self) -> Sequence[Constant]:
        return self._fetch()

    def along(self, path: Path, *, forward: bool) -> Reach | None:
        """Follow a path from its start or from its end, or return None if nothing can be said of it."""
        key = (repr(path), forward)
        if key not in self._reaches:
            self._reaches[key] = self._followed(path, forward=forward)
        return self._reaches[key]

    def _followed(self, path: Path, *, forward: bool) -> Reach | None:
        match path:
            case NamedNode():
                return self._step(path, forward=forward)
            case Inverse(inner):
                return self.along(inner, forward=not forward)
            case Steps(steps):
                levels = self._levels(steps if forward else steps[::-1], forward=forward)
                return levels[-1] if levels else None
            case Alternatives(choices):
                reaches = [self.along(choice, forward=forward) for choice in choices]
                return None if None in reaches else self._united([one for one in reaches if one])
            case Repeated(inner, times):
                levels = self._levels([inner] * (1 if times == "?" else _MOST_LEVELS), forward=forward)
                if levels is None or (times != "?" and levels[-1].each > levels[0].each / 10):
                    return None  # it shows no sign of ending
                return self._united(levels if times == "+" else [Reach(1, self), *levels])
        return None

    def _levels(self, steps: Sequence[Path], *, forward: bool) -> list[Reach] | None:
        """Follow some steps in turn, and list the reach after each. The list ends where no node goes on."""
        levels: list[Reach] = []
        so_far = Reach(1, self)
        for step in steps:
            if (reach := so_far.sample.along(step, forward=forward)) is None:
                return None
            if not reach.sample.values:
                return [*levels, Reach(0, reach.sample)]
            so_far = Reach(so_far.each * reach.each, reach.sample)
            levels.append(so_far)
        return levels

    def _united(self, reaches: list[Reach]) -> Reach:
        """Add up several reaches. The new sample draws on each in proportion to its share."""
        total = sum(reach.each for reach in reaches)

        def fetch() -> list[Constant]:
            # The size of the sample that has the fewest values for its share sets that of the whole.
            kept = [
                (one.each / total, one.sample.values) for one in reaches if one.each and one.sample.values
            ]
            size = min([_MOST_VALUES, *(max(len(values) / share, _MOST_FOLLOWED) for share, values in kept)])
            return [value for share, values in kept for value in values[: max(1, round(share * size))]]

        return Reach(total, Sample(self._sampler, self._graphs, fetch))

    def _step(self, predicate: NamedNode, *, forward: bool) -> Reach | None:
        """Follow one predicate.

        The statistics give the rows of the heavy values. A few of the others are followed in the store, and
        their count is scaled up.
        """
        if not self._sampler.may_ask or not self.values:
            return None
        columns = self._sampler.degrees(self._graphs, predicate, forward=forward)
        listed = [sum(column.heaviest.get(value.value, 0) for column in columns) for value in self.values]
        heavy = [value for value, rows in zip(self.values, listed, strict=True) if rows]
        light = [value for value, rows in zip(self.values, listed, strict=True) if not rows]
        followed = light[:: 1 + len(light) // (_MOST_FOLLOWED + 1)]
        triple = f"?near {predicate} ?far" if forward else f"?far {predicate} ?near"
        light_rows = self._count(followed, triple) if followed else 0
        if light_rows == _MOST_COUNTED:
            light_rows = max(light_rows, sum(column.most_of_others for column in columns))
        if len(followed) < len(light):  # those that were passed over may have some
            light_rows = max(light_rows, 0.5) * len(light) / len(followed)
        starts = heavy[:_MOST_FOLLOWED] if sum(listed) > light_rows else followed
        ends = Sample(
            self._sampler, self._graphs, lambda: self._ends(starts, triple) if light_rows or heavy else []
        )
        return Reach((sum(listed) + light_rows) / len(self.values), ends)

    def _count(self, starts: Sequence[Constant], triple: str) -> float:
        """Count the matches of a triple whose ?near is one of `starts`, up to a limit."""
        found = f"SELECT * {{ {_listed(starts)} LATERAL {{ {triple} }} }} LIMIT {_MOST_COUNTED}"
        return int(self._sampler.ask(self._graphs, f"SELECT (COUNT(*) AS ?n) {{ {found} }}")[0].value)

    def _ends(self, starts: Sequence[Constant], triple: str) -> list[Constant]:
        """Fetch some values of a triple's ?far, with an equal limit for each of the `starts`."""
        from_each = f"SELECT ?near ?far {{ {triple} }} LIMIT {_MOST_VALUES // len(starts) + 1}"
        ends = self._sampler.ask(
            self._graphs, f"SELECT ?far {{ {_listed(starts)} LATERAL {{ {from_each} }} }}"
        )
        return [end for end in ends if isinstance(end, NamedNode | Literal)]


def _listed(values: Sequence[Constant]) -> str:
    return f"VALUES ?near {{ {' '.join(map(str, values))} }}"
