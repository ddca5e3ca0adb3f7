"""A rule as one join in SQL, over the tables of `tables.py`."""

from collections.abc import Sequence

from pyoxigraph import Variable

from scholargraph.reasoning.rules import Rule, Term, X, Y, Z
from scholargraph.reasoning.tables import Tables


def conclusions(tables: Tables, rule: Rule, premises: Sequence[str]) -> str:
    """Write SQL for a rule's head, once for each match. `premises` has the rows for each atom of its body."""
    bound: dict[Variable, tuple[str, str]] = {}
    conditions = ["true"]

    def value(term: Term) -> tuple[str, str]:
        return bound[term] if isinstance(term, Variable) else tables.constant(term)

    def are_same(one: tuple[str, str], other: tuple[str, str]) -> str:
        return f"{one[0]} = {other[0]} AND {one[1]} = {other[1]}"

    for place, atom in enumerate(rule.body):
        columns = (f"a{place}.s", "''"), (f"a{place}.p", "''"), (f"a{place}.n", f"a{place}.t")
        for term, column in zip(atom, columns, strict=True):
            if isinstance(term, Variable) and term not in bound:
                bound[term] = column
            else:
                conditions.append(are_same(column, value(term)))
    if rule.different:
        conditions.append(f"NOT ({are_same(*map(value, rule.different))})")
    subject, predicate, object = map(value, rule.conclusion)
    conditions += [f"{text} = ''" for _, text in (subject, *map(value, rule.resources))]
    conditions += [f"{predicate[0]} <> {tables.id(one)}" for one in rule.but]
    sources = ", ".join(f"{rows} AS a{place}" for place, rows in enumerate(premises))
    return f"""SELECT {subject[0]} AS s, {predicate[0]} AS p, {object[0]} AS n, {object[1]} AS t
        FROM {sources} WHERE {" AND ".join(conditions)}"""


def is_copy(rule: Rule) -> bool:
    """Say whether a rule makes one triple for each triple that it reads, and so none twice."""
    return len(rule.body) == 1 and all(
        term in rule.conclusion for term in rule.body[0] if isinstance(term, Variable)
    )


def is_transitivity(rule: Rule) -> bool:
    p = rule.conclusion[1]
    return rule.conclusion == (X, p, Z) and rule.body == ((X, p, Y), (Y, p, Z))


def is_symmetry(rule: Rule) -> bool:
    p = rule.conclusion[1]
    return rule.conclusion == (Y, p, X) and rule.body == ((X, p, Y),)
