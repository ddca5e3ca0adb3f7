"""Our parser against Oxigraph's: what it reads and writes out again must mean the same."""

from collections import Counter
from random import Random

import pytest
from both_engines import comparable, plain
from pyoxigraph import NamedNode, Store, Variable
from random_sparql import PROLOGUE, Queries, random_quads

from scholargraph.algebra.cursor import Unreadable
from scholargraph.algebra.parser import parse_query
from scholargraph.algebra.scope import certain, in_scope
from scholargraph.algebra.tokens import keywords, tokens
from scholargraph.algebra.tree import Triple
from scholargraph.algebra.writer import write_query

NOISE = [
    *"{}().;,<>=!?*+-/|^[]#\n'\"_:@",
    "",
    "",
    "",
    "a",
    "true",
    "1",
    ".5",
    "NOT",
    "AS",
    "DISTINCT",
    "\\u0061",
]


def mutated(random, query):
    """Drop the space between some tokens, and put one or two others in the place of one."""
    pieces = [
        token.text + random.choice(["", " ", " ", " ", " ", " "]) for token in tokens(query[len(PROLOGUE) :])
    ]
    if random.random() < 0.6:
        pieces[random.randrange(len(pieces))] = "".join(
            random.choices(NOISE + pieces, k=random.choice([1, 2]))
        )
    return PROLOGUE + "".join(pieces)


def try_seed(seed, count):
    random, store, outcomes = Random(seed), Store(), Counter()
    store.extend(random_quads(random, 30))
    for _ in range(count):
        text = mutated(random, Queries(random).query()[0])
        try:
            tree = parse_query(text, {})
        except Unreadable:
            tree = None
        try:
            wanted = comparable(plain(store.query(text)))
        except (SyntaxError, RuntimeError):
            outcomes["invalid"] += 1
            continue
        if tree is None or (tree.form == "SELECT" and not tree.select.columns):
            outcomes["left to Oxigraph"] += 1
        elif "LIMIT" not in text and "OFFSET" not in text:
            assert comparable(plain(store.query(write_query(tree)))) == wanted, text
            outcomes["same"] += 1
    return outcomes


@pytest.mark.parametrize("seed", [0, 1])
def test_a_mutated_query_means_what_it_means_to_oxigraph(seed):
    outcomes = try_seed(seed, 800)
    assert outcomes["same"] > 150
    assert outcomes["left to Oxigraph"] < outcomes["same"]


def test_a_path_of_steps_becomes_triples():
    pattern = parse_query("SELECT ?a { ?a :p/^:q ?b }", {"": "urn:"}).select.pattern
    first, second = pattern.parts
    assert first == Triple(Variable("a"), NamedNode("urn:p"), first.object)
    assert second == Triple(Variable("b"), NamedNode("urn:q"), first.object)


def test_which_variables_are_certain():
    text = (
        "ASK { ?a ?b 1 OPTIONAL { ?a ?c 2 } { ?d ?e 3 } UNION { ?d ?f 4 } MINUS { ?g ?h 5 } BIND(1 AS ?i) }"
    )
    pattern = parse_query(text, {}).select.pattern
    assert certain(pattern) == set(map(Variable, "abd"))
    assert in_scope(pattern) == set(map(Variable, "abcdefi"))


def test_keywords_are_not_found_in_strings_names_or_comments():
    assert list(keywords('select ?from { <from> from:from "from" """\nfrom""" } # from')) == ["SELECT"]
