"""What every part of the compiler works with."""

from collections.abc import Callable, Hashable, Mapping, Set
from typing import NamedTuple

from pyoxigraph import Variable

from scholargraph.algebra.tree import Pattern
from scholargraph.columns.reader import Columns
from scholargraph.compiler.constants import Constants
from scholargraph.compiler.relations import Relation
from scholargraph.compiler.statement import Statement
from scholargraph.planning.estimator import Estimator
from scholargraph.planning.filters import Search


class Witnesses(NamedTuple):
    """The rows that show for which outer rows an EXISTS is true."""

    relation: Relation
    belong: Callable[[Relation], str]
    """Writes the condition that joins the witnesses to the outer rows.

    It is given `relation`, or a relation of its distinct rows.
    """


class Context(NamedTuple):
    """One query's statement and columns, with the graph that is active."""

    statement: Statement
    columns: Columns
    constants: Constants
    estimator: Estimator
    search: Search | None
    compile: "Callable[[Context, Pattern, Relation | None, Set[Variable] | None], Relation]"
    witnesses: "Callable[[Context, Relation, Pattern], Witnesses]"
    """These two are `patterns.solutions` and `exists.witnesses`. Importing them would make a cycle."""
    repeated: Mapping[int, Hashable]
    """The meaning of each sub-select that occurs more than once, by its identity."""
    shared: dict[Hashable, Relation]
    """The tables that have been made of those sub-selects so far, by their graph and meaning."""
    has_zero_length_paths: bool
    """Whether the query has a path with ? or *. Only those read a value's `found_in`."""
    graph_variable: Variable | None = None
    """The variable of the GRAPH that is being compiled, which each of its triples binds."""

    def solutions(
        self, pattern: Pattern, wanted: Relation | None = None, needed: Set[Variable] | None = None
    ) -> Relation:
        """Compile a pattern. Solutions that go with no row of `wanted` may be left out.

        If only some variables are `needed`, the others may be left out, and so may repeated solutions.
        """
        return self.compile(self, pattern, wanted, needed)

    def fresh_variable(self) -> Variable:
        return self.estimator.fresh_variable()
