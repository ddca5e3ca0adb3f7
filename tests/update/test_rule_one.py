"""The graph is a function of its inputs, whatever they are and however they arrived."""

import copy
import gzip
import json
import random
import tempfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from scholargraph import InputError, NotFoundError

from generate import records
from support import (
    EXAMPLES,
    ROR,
    Scratch,
)
from tangle import DOIS, IDENTIFIERS, NUMBERS, RORS, random_record

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def random_corrections(rng):
    rows = []
    for _ in range(rng.randint(0, 3)):
        first, second = rng.sample(rng.choice(IDENTIFIERS), 2)
        work = rng.choice(IDENTIFIERS[0])
        choices = [
            f"same,{first},,{second}",
            f"different,{first},,{second}",
            f"exclude,{first}",
            f"set,{first},name,Z",
        ]
        rows.append(
            rng.choice(
                [
                    *choices,
                    f"affiliation,Fjell,,{ROR}{RORS[0]}",
                    "affiliation,Fjell,,I1",
                    f"set,{work},author.1,A1",
                ]
            )
        )
    return rows


def random_step(graph, rng, year):
    step = rng.random()
    if step < 0.6:
        graph.add(*(random_record(rng, year - rng.randint(0, 2)) for _ in range(rng.randint(1, 5))))
    elif step < 0.7:
        letter, (first, second) = rng.choice("WWAS"), rng.sample(NUMBERS, 2)
        graph.load(graph.file(f"merge_date,id,merge_into_id\n{year}-01-01,{letter}{first},{letter}{second}"))
    elif step < 0.73:
        graph.load(graph.file(f"work_id,deleted_date\nW{rng.choice(NUMBERS)},{year}-01-01"))
    elif step < 0.78:
        own = [
            f"<https://doi.org/10.5555/{doi}> {said} ."
            for doi in DOIS
            for said in ("a <https://w3id.org/scholargraph/ontology#Publication>", f'<{LABEL}> "Ours"@en')
        ]
        graph.load(graph.file("\n".join(rng.sample(own, 2)), f"own-{rng.randint(1, 2)}.ttl"))
    elif step < 0.88:
        with suppress(NotFoundError):
            graph.remove(
                rng.choice(rng.choice(IDENTIFIERS)), source=rng.choice([None, "crossref", "openalex"])
            )
    else:
        with suppress(InputError):  # the rows may contradict each other
            graph.fix(*random_corrections(rng))


def check_sequence(rng, steps):
    with tempfile.TemporaryDirectory() as folder, Scratch(Path(folder) / "store") as graph:
        graph.add(*(random_record(rng, 2000) for _ in range(8)))
        for year in range(2001, 2001 + steps):
            random_step(graph, rng, year)
        graph.assert_equals_rebuild()


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 12))
def test_updates_give_what_a_rebuild_gives(seed, steps):
    check_sequence(random.Random(seed), steps)


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_order_repetition_and_batching_change_nothing(seed):
    rng = random.Random(seed)
    some = [random_record(rng, rng.choice((2000, 2001))) for _ in range(20)]
    with (
        tempfile.TemporaryDirectory() as folder,
        Scratch(Path(folder) / "a") as first,
        Scratch(Path(folder) / "b") as second,
    ):
        first.add(*some)
        again = rng.sample(some, 20) + rng.sample(some, 4)
        for start in range(0, 24, 6):
            second.add(*again[start : start + 6])
        assert first.lines() == second.lines()


@pytest.mark.slow
def test_worker_count_changes_nothing_and_an_update_stays_small(tmp_path):
    with Scratch(tmp_path / "one", workers=1) as one, Scratch(tmp_path / "three", workers=3) as three:
        path = one.file("\n".join(map(json.dumps, records(range(900)))))
        assert one.load(path).ok
        full = three.load(path)
        assert one.lines() == three.lines()
        assert full.totals["in_both_sources"] == 450
        assert three.add(*records([40], version=1)).entities < 20 < full.entities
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


def mutate(record, rng):
    places = []

    def collect(value):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            places.append((value, key))
            if isinstance(value[key], dict | list) and len(value[key]) < 60:
                collect(value[key])

    collect(record)
    for holder, key in rng.sample(places, min(len(places), rng.choice((3, 30)))):
        action = rng.random()
        if isinstance(holder, dict) and key not in holder:
            continue
        if action < 0.15 and isinstance(holder, dict):
            del holder[key]
        elif action < 0.6 and isinstance(holder[key], str):
            at = rng.randint(0, len(holder[key]))
            holder[key] = holder[key][:at] + rng.choice(ODD_TEXT) + holder[key][at:]
        else:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return record


def check_mutations(originals, seed):
    rng = random.Random(seed)
    mutants = [mutate(json.loads(text), rng) for text in rng.choices(originals, k=60)]
    with tempfile.TemporaryDirectory() as folder, Scratch(Path(folder) / "store") as graph:
        report = graph.add(*mutants)
        assert sum(report.read.values()) > 20
        assert not [problem for problem in report.problems if "could not be read" in problem]
        lines = graph.lines()
        assert len(list(parse(b"\n".join(lines), RdfFormat.N_QUADS))) == report.totals["triples"]
        graph.export(Path(folder) / "graph.rdf")
        assert ElementTree.parse(Path(folder) / "graph.rdf").getroot().tag.endswith("RDF")


@settings(max_examples=8)
@given(st.integers(0, 2**32))
def test_mutated_examples_never_crash_a_load_or_break_the_export(seed):
    check_mutations([path.read_text() for path in sorted(EXAMPLES.glob("*.json"))], seed)


@pytest.fixture(scope="module")
def real_records(data):
    paths = sorted([*(data / "corpus").iterdir(), *(data / "ror").iterdir()])
    rng, found = random.Random(1), []
    for path in paths:
        lines = gzip.decompress(path.read_bytes()).splitlines()
        found += rng.choices(lines, k=200 if path.name.endswith("works.jsonl.gz") else 20)
    return found


@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
@pytest.mark.slow
def test_mutated_real_records_never_crash_a_load_or_break_the_export(real_records, seed):
    check_mutations(real_records, seed)
