"""The graph is a function of its inputs, whatever they are and however they arrived.

Hypothesis draws the records and the steps themselves, so a failure shrinks to a few calls. Since it
favours plain values, each test also counts what its examples met with, and fails if that was too little.
"""

import copy
import gzip
import io
import json
import random
import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from scholargraph import InputError, NotFoundError

import generate
from support import DOI, EXAMPLES, Scratch, crossref
from tangle import (
    AFFILIATIONS,
    DOIS,
    IDENTIFIERS,
    NUMBERS,
    ORGANISATIONS,
    REFERENCES,
    RORS,
    crowd,
    distinct,
    picked,
    records,
)

CSVS = ("1.csv", "1.csv", "1.csv", "2.csv")
OWN = [
    f"<{DOI}{doi}> {said} ."
    for doi in DOIS
    for said in (
        '<http://www.w3.org/2000/01/rdf-schema#label> "Ours"@en',
        "a <https://w3id.org/scholargraph/ontology#Publication>",
        f"<http://purl.org/spar/cito/cites> <{DOI}a>",
    )
]


def try_examples(check, rounds, strategy):
    """Ten examples a round. After its first ten, Hypothesis mostly varies those, and each costs a store."""
    costly = settings(max_examples=10, report_multiple_bugs=False, phases=[Phase.generate, Phase.shrink])
    outcomes = {}

    def check_once(example):
        """The shrinker reaches the same example in many ways."""
        if (key := repr(example)) not in outcomes:
            try:
                outcomes[key] = check(example)
            except Exception as error:
                outcomes[key] = error, error.__traceback__
        if outcomes[key]:
            error, traceback = outcomes[key]
            raise error.with_traceback(traceback)

    for number in range(rounds):
        seed(number)(costly(given(strategy)(check_once)))()


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, Scratch(Path(folder) / "store") as graph:
        yield graph


class Step:
    """A call of one of Session's methods, which prints as that call."""

    def __init__(self, name, *arguments):
        self.name, self.arguments = name, arguments

    def __repr__(self):
        return f"{self.name}({', '.join(map(repr, self.arguments))})"


class Session:
    """What a user can do to a store. `met` names the things of interest that came of it."""

    def __init__(self, graph):
        self.graph, self.met = graph, set()
        self.is_linking = self.is_reasoning = False

    def add(self, *some):
        self.graph.add(*some)

    def merge_log(self, old, new, year):
        self.graph.load(self.graph.file(f"merge_date,id,merge_into_id\n{year}-01-01,{old},{new}"))

    def deletion_log(self, id, year):
        self.graph.load(self.graph.file(f"work_id,deleted_date\n{id},{year}-01-01"))

    def own_rdf(self, name, *lines):
        self.graph.load(self.graph.file("\n".join(lines), name))

    def remove(self, identifier, source):
        with suppress(NotFoundError):
            self.graph.remove(identifier, source=source)
            self.met.add("a removal")

    def remove_rdf(self, name):
        with suppress(NotFoundError):
            self.graph.remove(self.graph.path.parent / name)

    def correct(self, name, *rows):
        with suppress(InputError):  # the rows may contradict each other, or those in force
            self.graph.fix(*rows, name=name)
        if self.graph.corrections():
            self.met.add("a correction")

    def withdraw(self, name):
        with suppress(InputError):  # none came from that file
            self.graph.correct(self.graph.path.parent / name, withdraw=True)
            self.met.add("a withdrawal")

    def link(self, on, join=None):
        self.graph.link(off=not on, join=join)
        self.is_linking = on

    def reason(self, on):
        if self.is_reasoning and not on:  # that rebuilds, which would hide what went wrong before
            self.assert_equals_rebuild()
        self.graph.reason(off=not on)
        self.is_reasoning = on

    def derived(self):
        """What `lines` leaves out: the inferences, and the counts of the texts that were matched or not."""
        output, texts = io.BytesIO(), []
        if self.is_reasoning:
            self.graph.export(output, "nq", infer=True)
            self.met.add("inferences")
        if self.is_linking:
            report = self.graph.link()
            texts = [report.affiliations, report.funders, report.references]
            if any(kind.matched for kind in texts):
                self.met.add("a match")
        return sorted(output.getvalue().splitlines()), texts

    def assert_equals_rebuild(self):
        if self.graph.status().totals["in_both_sources"]:
            self.met.add("a work in both sources")
        before = self.derived()
        self.graph.assert_equals_rebuild()
        assert before == self.derived()


def correction(pick):
    first, second = distinct(pick, pick(IDENTIFIERS), 2)
    return pick(
        [
            lambda: f"exclude,{first}",
            lambda: f"same,{first},,{second}",
            lambda: f"different,{first},,{second}",
            lambda: f"set,{first},name,Z",
            lambda: f"set,{pick(IDENTIFIERS[0])},author.1,A1",
            lambda: ",".join(map(pick, (("add", "remove"), IDENTIFIERS[0], ("funder", "institution"), RORS))),
            lambda: f"affiliation,{pick(AFFILIATIONS)},,{pick(['', RORS[0], 'I1'])}",
            lambda: pick(
                [
                    f"funder,{pick(ORGANISATIONS)},,{pick(['', '10.13039/1'])}",
                    f"reference,{pick(REFERENCES)},,{pick(['', '10.5555/b'])}",
                ]
            ),
        ]
    )()


def correcting(pick):
    return Step("correct", pick(CSVS), *(correction(pick) for _ in range(pick((0, 1, 1, 2, 2, 3)))))


def other_step(year, pick):
    def merge_log():
        letter = pick("WWAS")
        return Step("merge_log", *(f"{letter}{n}" for n in distinct(pick, NUMBERS, 2)), year)

    def remove():
        return Step(
            "remove", pick(pick(IDENTIFIERS[:1] + IDENTIFIERS)), pick([None, None, "crossref", "openalex"])
        )

    ttls = ("1.ttl", "1.ttl", "2.ttl")
    return pick(
        [
            *[remove] * 6,
            *[merge_log] * 3,
            *[partial(correcting, pick)] * 4,
            *[lambda: Step("withdraw", pick(CSVS))] * 2,
            lambda: Step("deletion_log", f"W{pick(NUMBERS)}", year),
            *[lambda: Step("own_rdf", pick(ttls), *distinct(pick, OWN, pick((1, 2, 3))))] * 2,
            lambda: Step("remove_rdf", pick(ttls)),
            lambda: Step("link", *pick(((False,), (True,), (True, "all"), (True, "none")))),
            lambda: Step("reason", pick((False, True))),
        ]
    )()


def loads(year):
    return crowd([records(year, year - 1, year - 2)] * 4).map(lambda some: Step("add", *some))


@st.composite
def histories(draw, length):
    """A first load; perhaps linking, reasoning and corrections; then a step a year, half of them loads."""
    modes = [Step("link", True, draw(st.sampled_from(("none", "all"))))] * draw(st.sampled_from((0, 1, 1)))
    modes += [Step("reason", True)] * draw(st.sampled_from((0, 0, 0, 0, 1)))
    modes += draw(st.lists(picked(correcting), max_size=1))
    later = [loads(year) | picked(partial(other_step, year)) for year in range(2001, 2001 + length)]
    steps = draw(crowd(later))
    first = draw(crowd([records(2000)] * 10)) or [crossref("a")]  # without a record there is no store
    return [Step("add", *first), *modes, *steps]


@pytest.mark.parametrize(("rounds", "length"), [(2, 8), (5, 12)], ids=["short", "long"])
@pytest.mark.slow
def test_updates_give_what_a_rebuild_gives(rounds, length, caplog):
    met = Counter()

    def check(steps):
        caplog.clear()
        with scratch() as graph:
            session = Session(graph)
            for step in steps:
                getattr(session, step.name)(*step.arguments)
            session.assert_equals_rebuild()
        assert caplog.messages == [], "a repair on the way is a rebuild, and leaves nothing to compare"
        met.update(session.met)

    try_examples(check, rounds, histories(length))
    assert met["a work in both sources"] >= 2 * rounds
    rarer = {"a withdrawal", "inferences"} if rounds > 2 else set()
    assert set(met) >= {"a removal", "a correction", "a match", *rarer}


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.slow
def test_order_repetition_and_batching_change_nothing(rounds):
    joined = []
    # A record, with the load and the place in it of each time that it comes again.
    arrival = st.tuples(st.integers(1, 4), st.integers(1, 20))
    arrivals = st.tuples(records(2000, 2001), st.lists(arrival, min_size=1, max_size=2))

    def check(example):
        is_linking, some = example
        again = sorted(((*at, one) for one, times in some for at in times), key=lambda found: found[:2])
        batches = [[one for load, _, one in again if load == number] for number in range(1, 5)]
        with scratch() as first, scratch() as second:
            first.add(*(one for one, _ in some))
            for number, batch in enumerate(filter(None, batches)):
                second.add(*batch)
                if is_linking and not number:
                    first.link(join="all")
                    second.link(join="all")
            assert first.lines() == second.lines()
            totals = first.status().totals
            assert totals == second.status().totals
        joined.append(totals["in_both_sources"] > 0)

    try_examples(check, rounds, st.tuples(st.booleans(), crowd([arrivals] * 23).filter(bool)))
    assert sum(joined) >= len(joined) / 3


@pytest.mark.slow
def test_worker_count_changes_nothing_and_an_update_stays_small(tmp_path):
    with Scratch(tmp_path / "one", workers=1) as one, Scratch(tmp_path / "three", workers=3) as three:
        path = one.file("\n".join(map(json.dumps, generate.records(range(900)))))
        assert one.load(path).ok
        full = three.load(path)
        assert one.lines() == three.lines()
        assert full.totals["in_both_sources"] == 450
        assert three.add(*generate.records([40], version=1)).entities < 20 < full.entities
        three.assert_equals_rebuild()


ODD_VALUES = [
    None,
    [],
    {},
    [[]],
    [None],
    True,
    -1,
    1.5,
    10**30,
    float("inf"),
    "",
    " ",
    "nan",
    {"a": {"b": 1}},
    ["x", 1],
]
ODD_TEXT = [
    '"',
    "\\",
    "\n",
    "\x00",
    "\x1b",
    "\x85",
    "\ud800",
    "\uffff",
    "> .",
    "%",
    " ",
    "<i>",
    "&#xD800;",
    "&#1;",
    "\u2028",
    "|",
    "²",
    "\U000e0001",
]


def places(value, path=()):
    for key in value if isinstance(value, dict) else range(min(len(value), 3)):
        yield (*path, key), value[key]
        if isinstance(value[key], dict | list) and len(value[key]) < 60:
            yield from places(value[key], (*path, key))


def edit(found, pick):
    path, value = pick(found)
    action = pick(["delete"] + ["insert" if isinstance(value, str) else "replace"] * 3 + ["replace"] * 3)
    if action == "insert":
        at = pick(range(len(value) + 1))
        return Step("put", path, value[:at] + pick(ODD_TEXT) + value[at:])
    return Step("put", path, pick(ODD_VALUES)) if action == "replace" else Step("delete", path)


class Original:
    """A record's JSON, which prints as its identifier."""

    def __init__(self, text):
        self.text = text

    def __repr__(self):
        record = json.loads(self.text)
        record = record.get("message", record)
        return f"<{record.get('DOI') or record.get('id')}>"


def mutated(text, edits):
    record = json.loads(text)
    # The deepest go first, so that no edit takes away another's place.
    for one in sorted(edits, key=lambda one: len(one.arguments[0]), reverse=True):
        (*path, key), *value = one.arguments
        holder = record
        for part in path:
            holder = holder[part]
        if value:
            holder[key] = copy.deepcopy(value[0])
        elif isinstance(holder, dict):
            holder.pop(key, None)
        else:
            holder[key] = None
    return record


def check_mutations(originals, rounds):
    """`originals` has a list of records for each place in the file."""
    kept = []

    @cache
    def mutants(place, number):
        original = Original(originals[place][number])
        edits = picked(partial(edit, list(places(json.loads(original.text)))))
        return st.tuples(st.just(original), crowd([edits] * 3) | crowd([edits] * 30))

    some = [
        st.sampled_from(range(len(texts))).flatmap(partial(mutants, n)) for n, texts in enumerate(originals)
    ]

    def check(drawn):
        with scratch() as graph:
            report = graph.add(*(mutated(one.text, edits) for one, edits in drawn), crossref("last"))
            assert not [problem for problem in report.problems if "could not be read" in problem]
            triples = list(parse(b"\n".join(graph.lines()), RdfFormat.N_QUADS))
            assert len(triples) == report.totals["triples"]
            assert DOI + "last" in {triple.subject.value for triple in triples}
            graph.export(xml := graph.path.parent / "graph.rdf")
            assert ElementTree.parse(xml).getroot().tag.endswith("RDF")
            assert len(list(parse(path=xml))) == len(triples)
            kept.append(sum(graph.status().records.values()) - 1)

    try_examples(check, rounds, crowd(some))
    assert sum(kept) > 3 * rounds * len(originals)


def renumbered(path, number):
    """A store keeps one version of a record, so mutants that shared an id would mostly go unread."""
    text = path.read_text()
    record = json.loads(text)
    record = record.get("message", record)
    for name in {"DOI", "doi", "id"} & record.keys():
        text = json.dumps(json.loads(text), ensure_ascii=False).replace(
            record[name], f"{record[name]}{number}"
        )
    return text


@pytest.mark.slow
def test_mutated_examples_never_crash_a_load_or_break_the_export():
    paths = sorted(EXAMPLES.glob("*.json"))
    check_mutations([[renumbered(path, place) for path in paths] for place in range(20)], rounds=1)


@pytest.fixture(scope="module")
def real_records(data):
    paths = sorted([*(data / "corpus").iterdir(), *(data / "ror").iterdir()])
    rng, found = random.Random(1), []
    for path in paths:
        lines = gzip.decompress(path.read_bytes()).splitlines()
        found += rng.choices(lines, k=200 if path.name.endswith("works.jsonl.gz") else 20)
    return found


@pytest.mark.slow
def test_mutated_real_records_never_crash_a_load_or_break_the_export(real_records):
    check_mutations([real_records[place::30] for place in range(30)], rounds=5)
