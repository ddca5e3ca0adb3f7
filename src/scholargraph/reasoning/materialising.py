"""Making every inference, by running the rules as CONSTRUCT queries until nothing is new."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pyoxigraph import DefaultGraph, Quad, RdfFormat, Variable, parse

from scholargraph.model.progress import Progress
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.reasoning.rules import HIDDEN, SAME_AS, Atom, Relation, Rule, is_hidden, relation, where
from scholargraph.reasoning.sizes import Sizes
from scholargraph.store.datasets import REASONERS
from scholargraph.store.draft import Draft

_INFERRED, _WORKING = REASONERS
_CHUNK_BYTES = 1 << 22
_BLANK = re.compile(rb"^_:|> _:", re.MULTILINE)


def placed(triple: Atom) -> Quad:
    return Quad(*triple, _WORKING if any(map(is_hidden, triple)) else _INFERRED)


def materialise(reasoner: Reasoner, draft: Draft, progress: Progress) -> int:
    """Into a draft that has no inferences. Returns how many there are now."""
    facts = [placed(fact) for fact in reasoner.facts if Quad(*fact) not in draft.store]
    draft.add_quads(facts)
    run = _Run(reasoner.rules, draft)
    for _ in run.to_fixpoint():
        progress("Reasoning", run.output.inferred, None)
    draft.drain()
    return run.output.inferred + sum(fact.graph_name == _INFERRED for fact in facts)


class _Run:
    def __init__(self, rules: list[Rule], draft: Draft) -> None:
        self._draft, self._sizes = draft, Sizes(draft.store)
        self.output = _Output(draft)
        self._due: defaultdict[Relation, dict[Rule, None]] = defaultdict(dict)
        self._readers: defaultdict[Relation, list[Rule]] = defaultdict(list)
        self._loading: set[Relation] = set()
        self._rules = rules
        for rule in rules:
            self._schedule(rule)
            for atom in rule.body:
                self._readers[relation(atom)].append(rule)

    def to_fixpoint(self) -> Iterator[None]:
        order = self._order()
        while self._due:
            for head in order:
                while due := self._due.pop(head, None):
                    for rules in [[rule] for rule in due] if head is None else [list(due)]:
                        if self._apply(head, rules):
                            for rule in (
                                self._rules if head is None else (*self._readers[head], *self._readers[None])
                            ):
                                self._schedule(rule)
                            yield

    def _schedule(self, rule: Rule) -> None:
        assert rule.head
        self._due[relation(rule.head)][rule] = None

    def _order(self) -> list[Relation]:
        """Each relation after those that it is made from, as far as cycles allow, and by depth: what one
        query makes can then be loading while the next ones run."""
        sources = {
            head: sorted({relation(a) for rule in rules for a in rule.body}, key=str)
            for head, rules in self._due.items()
        }
        depth: dict[Relation, int] = {None: 0}
        for start in sorted(sources, key=str):
            path = [] if start in depth else [start]
            while path:
                depth.setdefault(path[-1], 0)
                if unseen := [one for one in sources.get(path[-1], ()) if one not in depth]:
                    path.append(unseen[0])
                else:
                    done = path.pop()
                    depth[done] = 1 + max((depth[one] for one in sources.get(done, ())), default=0)
        return sorted(sources, key=lambda head: (head is None, depth[head], str(head)))

    def _apply(self, head: Relation, rules: list[Rule]) -> bool:
        """Add what these rules give for one relation, and say whether any of it was new."""
        read = {head, *(relation(atom) for rule in rules for atom in rule.body)}
        if self._loading & read or (None in read | self._loading and self._loading):
            self._draft.drain()
            self._loading.clear()
        branches = [_branch(rule, body) for rule in rules if (body := self._sizes.ordered(rule.body))]
        if not branches:
            return False
        if head is None:
            made, variables = "?S ?P ?O", "?S ?P ?O"
            unknown = f"FILTER NOT EXISTS {{ {made} }} FILTER(?P != {SAME_AS} || ?S != ?O)"
        else:
            made, variables = f"?S {head[0]} {head[1] or '?O'}", "?S" if head[1] else "?S ?O"
            # One scan of the relation is far cheaper than a look-up for each conclusion.
            unknown = f"MINUS {{ {made} }}" if self._sizes.count(head, 1) else ""
        # A triple for a triple can make no duplicates, and remembering them is most of the memory.
        is_copy = len(rules) == 1 and len(rules[0].body) == 1 and head and not head[1]
        triples: Any = self._draft.store.query(
            f"CONSTRUCT {{ {made} }} {{ {{ SELECT {'' if is_copy else 'DISTINCT'} {variables} "
            f"{{ {' UNION '.join(branches)} }} }} {unknown} }}",
            default_graph=[DefaultGraph(), *REASONERS],
        )
        triples.serialize(self.output, RdfFormat.N_TRIPLES)
        if has_grown := self.output.finish():
            self._loading.add(head)
            self._sizes.forget(head)
        return has_grown


def _branch(rule: Rule, body: list[Atom]) -> str:
    """The rule's body, with its conclusion's terms as ?S, ?P and ?O."""
    assert rule.head
    bound = ""
    names: dict[Variable, str] = {}
    for term, name in zip(rule.head, ("?S", "?P", "?O"), strict=True):
        if isinstance(term, Variable) and term not in names:
            names[term] = name
        elif (
            relation(rule.head) is None
            or name == "?S"
            or (name == "?O" and not (relation(rule.head) or (0, 0))[1])
        ):
            bound += f" BIND({names.get(term, term)} AS {name})"

    def renamed(term: Any) -> Any:
        return Variable(names[term][1:]) if term in names else term

    different = rule.different and (renamed(rule.different[0]), renamed(rule.different[1]))
    conditions = rule._replace(different=different, resources=tuple(map(renamed, rule.resources)))
    text = where(conditions, [(renamed(s), renamed(p), renamed(o)) for s, p, o in body])
    return f"{{ {text}{bound} }}"


class _Output:
    """Takes a query's N-Triples as they are written, and adds them to the graph where they belong."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._pending = bytearray()
        self._has_any = False
        self.inferred = 0

    def write(self, data: bytes) -> int:
        self._pending += data
        if len(self._pending) >= _CHUNK_BYTES:
            self._send()
        return len(data)

    def flush(self) -> None:
        """`finish` sends what is left."""

    def finish(self) -> bool:
        """Whether the query gave anything."""
        self._send()
        has_any, self._has_any = self._has_any, False
        return has_any

    def _send(self) -> None:
        end = self._pending.rfind(b"\n") + 1
        lines = bytes(self._pending[:end])
        del self._pending[:end]
        self._has_any |= bool(lines)
        # Loading text would give blank nodes new labels.
        if (b"_:" in lines and _BLANK.search(lines)) or HIDDEN.encode() in lines:
            quads = [
                placed((t.subject, t.predicate, t.object))
                for t in parse(lines, RdfFormat.N_TRIPLES, lenient=True)
            ]
            self._draft.add_quads(quads)
            self.inferred += sum(quad.graph_name == _INFERRED for quad in quads)
        else:
            self._draft.add(lines.replace(b" .\n", f" {_INFERRED} .\n".encode()))
            self.inferred += lines.count(b"\n")
