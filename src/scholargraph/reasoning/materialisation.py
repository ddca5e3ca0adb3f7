"""Making every inference, by running the rules as CONSTRUCT queries until nothing is new."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from pyoxigraph import DefaultGraph, Quad, QueryTriples, RdfFormat, Variable, parse

from scholargraph.processes import release_memory
from scholargraph.progress import Progress
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import (
    HIDDEN,
    SAME_AS,
    Atom,
    Relation,
    Rule,
    Term,
    X,
    Y,
    is_hidden,
    relation,
    where,
)
from scholargraph.reasoning.sizes import Sizes
from scholargraph.sparql.datasets import REASONERS
from scholargraph.store.draft import Draft

_INFERRED, _WORKING = REASONERS
_CHUNK_BYTES = 1 << 21
_THREADS = 2
_BLANK = re.compile(rb"^_:|> _:", re.MULTILINE)


def placed(triple: Atom) -> Quad:
    """An inferred triple as a quad: in the working graph if it has a hidden name, else the inferred."""
    return Quad(*triple, _WORKING if any(map(is_hidden, triple)) else _INFERRED)


def materialise(reasoner: Reasoner, draft: Draft, progress: Progress) -> int:
    """Add every inference to a draft that has none, and return how many there are."""
    facts = [placed(fact) for fact in reasoner.facts if Quad(*fact) not in draft.store]
    draft.add_quads(facts)
    with TemporaryDirectory(dir=draft.path.parent) as scratch, ThreadPoolExecutor(_THREADS) as threads:
        run = _Run(reasoner.rules, draft, Path(scratch), threads)
        for done, _ in enumerate(run.to_fixpoint()):
            progress("Reasoning", done, None)
    return run.inferred + sum(fact.graph_name == _INFERRED for fact in facts)


class _Run:
    """One evaluation of the rules to a fixpoint.

    What a query makes waits in a file until another needs it. Each load leaves Oxigraph more files to look
    through, so loading as the queries ran made the time grow faster than the graph.
    """

    def __init__(self, rules: list[Rule], draft: Draft, scratch: Path, threads: ThreadPoolExecutor) -> None:
        self._rules, self._draft, self._threads = rules, draft, threads
        self._sizes = Sizes(draft.store)
        self._files = (scratch / f"{number}.nt" for number in count())
        self._waiting: dict[Relation, Path] = {}
        self._due: defaultdict[Relation, dict[Rule, None]] = defaultdict(dict)
        self._readers: defaultdict[Relation, list[Rule]] = defaultdict(list)
        self._memory_lock = Lock()
        self.inferred = 0
        for rule in rules:
            for atom in rule.body:
                self._readers[relation(atom)].append(rule)

    def to_fixpoint(self) -> Iterator[None]:
        """Run the rules that are due, shallowest relations first, and yield after each query."""
        depth = _depths(self._rules)
        self._schedule(self._rules)
        while self._due:
            least = min(depth[head] for head in self._due)
            batch = {
                head: list(self._due.pop(head)) for head in sorted(self._due, key=str) if depth[head] == least
            }
            premises = {relation(atom) for rules in batch.values() for rule in rules for atom in rule.body}
            self._load(premises.union(batch))
            queries = [self._query(head, rules) for head, rules in batch.items()]
            files = self._threads.map(self._run, queries, self._files)
            for (head, rules), file in zip(batch.items(), files, strict=True):
                if file.stat().st_size:
                    self._waiting[head] = file
                    readers = self._rules if head is None else (*self._readers[head], *self._readers[None])
                    self._schedule(rule for rule in readers if not _undoes(rule, rules))
                yield
        self._load({None})

    def _schedule(self, rules: Iterable[Rule]) -> None:
        """Mark these rules as due. One that lacks a premise is left until that relation grows."""
        for rule in rules:
            relations = map(relation, rule.body)
            if None in self._waiting or all(
                one in self._waiting or self._sizes.count(one, 1) for one in relations
            ):
                self._due[_head(rule)][rule] = None

    def _load(self, needed: set[Relation]) -> None:
        """Load the waiting files of these relations into the draft. None stands for all of them."""
        for head in [one for one in self._waiting if one in needed or one is None or None in needed]:
            with (path := self._waiting.pop(head)).open("rb") as file:
                while lines := file.read(_CHUNK_BYTES) + file.readline():
                    self._add(lines)
            path.unlink()
            self._sizes.forget(head)
        self._draft.drain()

    def _add(self, lines: bytes) -> None:
        # Loading text would give blank nodes new labels.
        if (b"_:" in lines and _BLANK.search(lines)) or HIDDEN.encode() in lines:
            triples = parse(lines, RdfFormat.N_TRIPLES, lenient=True)
            quads = [placed((one.subject, one.predicate, one.object)) for one in triples]
            self._draft.add_quads(quads)
            self.inferred += sum(quad.graph_name == _INFERRED for quad in quads)
        else:
            self._draft.add(lines.replace(b" .\n", f" {_INFERRED} .\n".encode()), lines.count(b"\n"))
            self.inferred += lines.count(b"\n")

    def _query(self, head: Relation, rules: list[Rule]) -> str:
        """A CONSTRUCT query for the new triples that these rules give for one relation."""
        branches = [_branch(rule, body) for rule in rules if (body := self._sizes.ordered(rule.body))]
        if head is None:
            made = variables = "?S ?P ?O"
            unknown = f"FILTER NOT EXISTS {{ {made} }} FILTER(?P != {SAME_AS} || ?S != ?O)"
        else:
            predicate, kind = head
            made = f"?S {predicate} {kind or '?O'}"
            variables = "?S" if kind else "?S ?O"
            # One scan of the relation is far cheaper than a look-up for each conclusion.
            unknown = f"MINUS {{ {made} }}" if self._sizes.count(head, 1) else ""
        # A copying rule can make no duplicates, and DISTINCT takes most of the memory.
        distinct = "" if len(rules) == 1 and _is_copy(rules[0]) else "DISTINCT"
        found = " UNION ".join(branches) or "FILTER(false)"
        return f"CONSTRUCT {{ {made} }} {{ {{ SELECT {distinct} {variables} {{ {found} }} }} {unknown} }}"

    def _run(self, query: str, file: Path) -> Path:
        # Such a query holds a whole relation in memory, so they take turns.
        is_large = " DISTINCT " in query or " MINUS " in query
        with self._memory_lock if is_large else nullcontext():
            triples = self._draft.store.query(query, default_graph=[DefaultGraph(), *REASONERS])
            assert isinstance(triples, QueryTriples)
            triples.serialize(file, RdfFormat.N_TRIPLES)
            del triples
            release_memory()
        return file


def _head(rule: Rule) -> Relation:
    assert rule.head
    return relation(rule.head)


def _is_copy(rule: Rule) -> bool:
    """Whether it makes one triple for each of another property, as a sub-property or an inverse does."""
    if rule.head is None:
        return False
    ends = [{atom[0], atom[2]} for atom in (*rule.body, rule.head)]
    return ends == [{X, Y}, {X, Y}] and _head(rule) is not None


def _undoes(rule: Rule, applied: list[Rule]) -> bool:
    """Whether it could only turn what the one applied rule has made back into its premises."""
    if len(applied) > 1 or not (_is_copy(rule) and _is_copy(applied[0])):
        return False
    source, target, keeps_direction = _copying(applied[0])
    return _copying(rule) == (target, source, keeps_direction)


def _copying(rule: Rule) -> tuple[Term, Term, bool]:
    """The properties that a copying rule reads and writes, and whether it keeps the subject as subject."""
    assert rule.head
    premise = rule.body[0]
    return premise[1], rule.head[1], rule.head[0] == premise[0]


def _depths(rules: list[Rule]) -> dict[Relation, float]:
    """Rank each relation after those that it is made from, as far as cycles allow. Equality comes last."""
    sources: defaultdict[Relation, list[Relation]] = defaultdict(list)
    for rule in rules:
        sources[_head(rule)] += map(relation, rule.body)
    depth: dict[Relation, float] = {None: 0}
    for start in sorted(sources, key=str):
        path = [] if start in depth else [start]
        while path:
            depth.setdefault(path[-1], 0)
            if unseen := [one for one in sources.get(path[-1], ()) if one not in depth]:
                path.append(unseen[0])
            else:
                done = path.pop()
                depth[done] = 1 + max((depth[one] for one in sources.get(done, ())), default=0)
    return depth | {None: math.inf}


def _branch(rule: Rule, body: list[Atom]) -> str:
    """The rule's body, with its conclusion's terms as ?S, ?P and ?O."""
    assert rule.head
    head = relation(rule.head)
    # The query itself spells out a relation's property, and its class if it has one.
    if head is None:
        selected = ["?S", "?P", "?O"]
    elif head[1]:
        selected = ["?S"]
    else:
        selected = ["?S", "?O"]
    bound = ""
    names: dict[Variable, str] = {}
    for term, name in zip(rule.head, ("?S", "?P", "?O"), strict=True):
        if isinstance(term, Variable) and term not in names:
            names[term] = name
        elif name in selected:
            bound += f" BIND({names.get(term, term)} AS {name})"

    def renamed(term: Any) -> Any:
        return Variable(names[term][1:]) if term in names else term

    different = None
    if rule.different:
        different = (renamed(rule.different[0]), renamed(rule.different[1]))
    conditions = rule._replace(different=different, resources=tuple(map(renamed, rule.resources)))
    text = where(conditions, [(renamed(s), renamed(p), renamed(o)) for s, p, o in body])
    return f"{{ {text}{bound} }}"
