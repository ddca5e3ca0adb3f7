"""Functions whose right values are known without Oxigraph, and those in which DuckDB has other habits."""

import math
import sys
import unicodedata
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import random_sparql
from both_engines import XSD, Declined, Engines, comparable
from pyoxigraph import Literal, NamedNode, Quad

VALUE = NamedNode("urn:value")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with Engines(tmp_path_factory.mktemp("empty"), []) as engines:
        yield engines


def random_number(random):
    digits = str(random.choice([0, 1, 3, -7, 25, random.randint(-(10**6), 10**6)]))
    return digits + random.choice(["", ".5", ".125", ".333333333333333333", ".000001"])


@pytest.mark.parametrize("engine", ["auto", "columns"])
@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("?a * ?b", lambda a, b: a * b),
        ("?a / ?b", lambda a, b: a / b),
        ("(?a / ?b) * 0.5", lambda a, b: a / b / 2),
        ("?a - ?b * 0.75", lambda a, b: a - b * Fraction(3, 4)),
        ("ROUND(?a * 1.01)", lambda a, b: math.floor(a * Fraction(101, 100) + Fraction(1, 2))),
        ("FLOOR(?a) + CEIL(?b)", lambda a, b: math.floor(a) + math.ceil(b)),
    ],
)
def test_arithmetic_is_that_of_fractions(empty, engine, expression, oracle):
    random = Random(expression)
    rows = " ".join(f"({random_number(random)} {random_number(random)})" for _ in range(300))
    _, found = empty.ask(f"SELECT ?a ?b ({expression} AS ?x) {{ VALUES (?a ?b) {{ {rows} }} }}", engine)
    assert len(found) == 300
    for a, b, x in found:
        if "/ ?b" in expression and not Fraction(b.value):
            assert x is None
        else:
            assert abs(Fraction(x.value) - oracle(Fraction(a.value), Fraction(b.value))) < Fraction(2, 10**18)


@pytest.mark.parametrize("engine", ["auto", "columns"])
def test_a_share_of_a_mean(empty, engine):
    _, [(share,)] = empty.ask("SELECT (AVG(?n) * 0.75 AS ?x) { VALUES ?n { 1 1 2 } }", engine)
    assert float(share.value) == pytest.approx(1, abs=1e-15)


@pytest.mark.parametrize(
    ("arguments", "part"),
    [("0, 3", "12"), ("-3, 5", "1"), ("5, -3", ""), ("0", "12345"), ("2, 3", "234"), ("9", "")],
)
def test_a_substring_is_the_characters_at_those_places_that_exist(empty, arguments, part):
    query = f"SELECT (SUBSTR(?text, {arguments}) AS ?x) {{ VALUES ?text {{ '12345' }} }}"
    assert empty.ask(query, "columns")[1] == [(Literal(part),)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "expression",
    [
        *(f"{name}(?a)" for name in random_sparql.ONE_ARGUMENT.split()),
        *(f"{name}(?a, ?b)" for name in random_sparql.TWO_ARGUMENTS),
        *(f"?a {sign} ?b" for sign in (*random_sparql.COMPARISONS, *"+-*/", "&&", "||")),
        'SUBSTR("ab😀de"@en, ?a, ?b)',
        "?a IN (?b, 2)",
        "IF(?a, ?b, ?a)",
    ],
)
def test_a_function_agrees_with_oxigraph_on_every_pair_of_sample_values(empty, expression):
    others = [*random_sparql.IRIS, *random_sparql.OTHERS, "UNDEF"]
    families = [
        random_sparql.NUMBERS,
        random_sparql.STRINGS,
        random_sparql.DATES,
        random_sparql.TIMES,
        others,
    ]
    compared = 0
    for firsts, seconds in product(families, families if "?b" in expression else [["1"]]):
        values = f"VALUES ?a {{ {' '.join(firsts)} }} VALUES ?b {{ {' '.join(seconds)} }}"
        query = f"{random_sparql.PROLOGUE} SELECT ?a ?b ({expression} AS ?x) {{ {values} }}"
        with suppress(Declined):
            ours, theirs = (
                comparable(one)[1] for one in (empty.ask(query, "columns"), empty.repaired(query))
            )
            assert (ours - theirs, theirs - ours) == ({}, {})
            compared += 1
    assert compared >= (15 if "?b" in expression else 3)


def test_doubles_are_written_as_oxigraph_writes_them(empty):
    random = Random(1)
    numbers = " ".join(f"{random.uniform(-9, 9)}e{random.randint(-30, 30)}" for _ in range(300))
    # Many of these lie halfway between their two shortest spellings.
    numbers += "".join(
        f" {random.getrandbits(random.randint(2, 50)) / 2 ** (n % 30):.30e}" for n in range(1500)
    )
    query = f"SELECT ?x (STR(?x * 3) AS ?text) {{ VALUES ?x {{ {numbers} 1e16 1e15 1e-5 0e0 }} }}"
    assert sorted(map(str, empty.ask(query, "columns")[1])) == sorted(
        map(str, empty.ask(query, "oxigraph")[1])
    )


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    """Every letter that has a case, and a sample of all other characters, of those that Python knows."""
    known = [
        one for one in map(chr, range(sys.maxunicode)) if unicodedata.category(one) not in ("Cn", "Cs", "Co")
    ]
    chosen = [
        one
        for place, one in enumerate(known)
        if one.lower() != one.upper() or ord(one) < 0x400 or place % 97 == 0
    ]
    texts = [*chosen, "ΟΔΟΣ ΟΔΟΣ. Σ ΑΣΣ Α'Σ ΑΣ'Α", "İstanbul", "x-ray", "éray ray_"]
    quads = [Quad(NamedNode("urn:s"), VALUE, Literal(text)) for text in texts]
    with Engines(tmp_path_factory.mktemp("letters"), quads) as engines:
        yield engines


@pytest.mark.parametrize(
    "expression",
    [
        "LCASE(?t)",
        "STRLEN(?t)",
        "ENCODE_FOR_URI(?t)",
        r'REGEX(?t, "^\\w$")',
        r'REGEX(?t, "\\s|\\d")',
        r'REGEX(?t, "[^\\w.-]")',
        r'REGEX(?t, "\\bray\\b")',
        r'REGEX(?t, "\\brays?\\b")',
        r'REGEX(?t, "\\b(x|ray)\\b")',
        r'REGEX(?t, "\\b\\w{3}\\s+r?\\w+\\b")',
        r'REGEX(?t, "\\b\\d\\b")',
        r'REGEX(?t, "[^\\x00-\\x7F]")',
        r'REGEX(?t, "[\\u4e00-\\u9fff]|\\u00e9")',
        'REGEX(?t, "[a-zß-ÿ]|σ", "i")',
        'REPLACE(?t, ".", "<$0>")',
    ],
)
def test_text_in_any_script_is_treated_as_oxigraph_treats_it(letters, expression):
    query = f"SELECT ?t ({expression} AS ?x) {{ ?s <urn:value> ?t }}"
    ours, theirs = (set(letters.ask(query, engine)[1]) for engine in ("columns", "oxigraph"))
    assert ours - theirs == set()
    assert len(ours) == len(theirs) > 3000


def test_capitals_are_pythons_or_else_declined(letters):
    pattern = '?s <urn:value> ?t FILTER(?t < "\u0149" || (?t > "\u0587" && ?t < "\u1e96") || ?t = "\ufb01")'
    _, rows = letters.ask(f"SELECT ?t (UCASE(?t) AS ?x) {{ {pattern} }}", "columns")
    assert [text for text, capitals in rows if capitals.value != text.value.upper()] == []
    with pytest.raises(Declined, match="UCASE"):
        letters.ask("SELECT (UCASE(?t) AS ?x) { ?s <urn:value> ?t }", "columns")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("DESCRIBE <urn:s>", "DESCRIBE"),
        (r'ASK { ?s ?p ?t FILTER(REGEX(?t, "[a-z&&[^b]]")) }', "regular expression"),
        (f"ASK {{ VALUES ?x {{ '2020-01-01Z'^^<{XSD}date> }} BIND(YEAR(?x) AS ?y) FILTER(?y > 1) }}", "date"),
        (f"SELECT ?x {{ VALUES ?x {{ '2195286.75'^^<{XSD}float> }} }}", "float"),
        ("SELECT ?x { VALUES ?x { 10 9 '9a' } } ORDER BY ?x", "no order"),
        (f"SELECT (?x + ?x AS ?y) {{ VALUES ?x {{ 'P1D'^^<{XSD}duration> }} }}", "duration"),
    ],
)
def test_what_is_declined_says_why_and_goes_to_oxigraph(letters, query, reason):
    with pytest.raises(Declined, match=reason):
        letters.ask(query, "columns")
    assert comparable(letters.ask(query, "auto")) == comparable(letters.ask(query, "oxigraph"))


def test_no_text_of_a_query_is_in_its_sql(letters):
    query = """SELECT ?leak1 (GROUP_CONCAT(?leak2; SEPARATOR = "leak'3") AS ?leak4) {
        ?leak1 <urn:leak5>|<urn:value> ?leak2
        VALUES ?leak6 { "leak7"@leak "8"^^<urn:leak9> <urn:leak10> 987654 }
        FILTER(REGEX(?leak2, "leak11") || STRLANG(?leak2, "leak") = "leak12" || STRLEN(?leak2) < 987654)
        FILTER(STRSTARTS(STR(?leak1), "leak13"))
        FILTER(STRDT(?leak2, <urn:leak14>) != REPLACE(?leak2, "a", "leak15"))
    } GROUP BY ?leak1"""
    statement, _, values = letters.ask(query, "columns", explain=True).body.decode().partition("-- $")
    assert "leak" not in statement
    assert "987654" not in statement
    assert "leak11" in values
