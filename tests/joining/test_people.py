"""Joining authors who have no identifier, by `link --with people` and by corrections."""

import random
from collections import defaultdict
from contextlib import suppress

import pytest

from scholargraph import InputError

from support import DOI, OA, ORCIDS, Server, authorship, cites, crossref, openalex, person

JOURNAL = {"container_title": ["Bogs"], "ISSN": ["0028-0836"]}


def by(name, *authors, **fields):
    return crossref(name, author=[person(one) if isinstance(one, str) else one for one in authors], **fields)


def first_authors(graph):
    """Who stands first in each work, by the work's name."""
    pattern = "?work kg:authorship [ kg:position 1 ; pro:isHeldBy ?person ]"
    return {work.removeprefix(DOI): who for work, who in graph.rows(f"SELECT ?work ?person {{ {pattern} }}")}


def people(graph):
    """The names of the works of each first author."""
    works = defaultdict(str)
    for work, who in sorted(first_authors(graph).items()):
        works[who] += work
    return sorted(works.values())


def at(name, text):
    return person(name, affiliation=[{"name": text}])


@pytest.mark.parametrize(
    ("first", "second", "method"),
    [
        (by("a", "Ann Moe", "Bo Quenby"), by("b", "A. Moe", "Bo Quenby"), "co-authors"),
        (
            by("a", at("Ann Moe", "Peat Unit, Fjell")),
            by("b", at("Ann Moe", "Fjell, Peat Unit")),
            "affiliation",
        ),
        (by("a", "Ann Moe", **JOURNAL), by("b", "Ann Moe", **JOURNAL), "venue"),
        (by("a", "Ann Moe"), by("b", "Ann Moe", reference=cites("a")), "citations"),
        (
            by("a", "Ann Moe", title=["Sphagnum in raised bogs"]),
            by("b", "Ann Moe", title=["Raised bogs"]),
            "title words",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_evidence_joins(graph, first, second, method):
    graph.add(first, second)
    graph.link()
    assert people(graph) == ["a", "b"]
    graph.link(join="people")
    assert people(graph) == ["ab"]
    assert graph.values("?a kg:position 1 ; kg:match/kg:matchMethod ?x") == [method] * 2


@pytest.mark.parametrize(
    "works",
    [
        [by("a", "Xanthippe Q. Varnholt"), by("b", "Xanthippe Q. Varnholt")],
        [by("a", "Ann Moe", "Bo Quenby"), by("b", "Alf Moe", "Bo Quenby")],
        [by("a", "Ann B. Moe", "Bo Quenby"), by("b", "Ann C. Moe", "Bo Quenby")],
        [by("a", "Y. Wang", "J. Li"), by("b", "Y. Wang", "J. Li")],
        [by("a", "John Smith", **JOURNAL), by("b", "John Smith", **JOURNAL)],
        [by(name, person("Ann Moe", orcid), "Bo Quenby") for name, orcid in zip("ab", ORCIDS, strict=False)],
    ],
    ids=["name alone", "first names", "middle names", "common initials", "common name", "two iDs"],
)
def test_what_does_not_join(graph, works):
    graph.add(*works)
    graph.link(join="people")
    assert people(graph) == ["a", "b"]


def test_two_authors_of_one_work_never_join(graph):
    graph.add(
        by("a", "Ann Moe", "Ann Moe", "Bo Quenby"),
        by("b", "Ann Moe", "Bo Quenby"),
        by("c", person("Cy Ost", ORCIDS[0]), "Bo Quenby"),
        by("d", person("Cy Ost-Lie", ORCIDS[0]), "Cy Ost", "Bo Quenby"),
    )
    graph.link(join="people")
    counts = graph.rows("SELECT ?w (COUNT(*) AS ?n) { ?w dcterms:creator ?p } GROUP BY ?w ORDER BY ?w")
    assert [count for _, count in counts] == [3, 2, 2, 3]


def test_an_id_on_the_wrong_author_draws_nobody(graph):
    graph.add(
        by("a", person("Ann Moe", ORCIDS[0]), "Bo Quenby"),
        by("b", "Ann Moe", "Bo Quenby"),
        by("c", "Ann Moe", "Bo Quenby"),
    )
    graph.link(join="people")
    assert people(graph) == ["abc"]
    graph.add(*(by(name, person("Cy Ost", ORCIDS[0])) for name in "de"))
    assert people(graph) == ["ade", "bc"]
    graph.assert_equals_rebuild()


def test_initials_do_not_bridge_two_first_names(graph):
    graph.add(
        *(
            by(name, author, "Bo Quenby")
            for name, author in zip("abc", ("Ann Moe", "A. Moe", "Alf Moe"), strict=True)
        )
    )
    graph.link(join="people")
    assert people(graph) in (["ab", "c"], ["a", "bc"])


def test_an_author_joins_an_identified_person_and_the_earlier_iri_resolves(graph):
    graph.add(by("a", "A. Moe", "Bo Quenby"), by("b", "A. Moe", "Bo Quenby"), by("z", "Cy Ost"))
    earlier, before = first_authors(graph), graph.lines()
    assert graph.link(join="people").joined == {"people": 4}
    shared = first_authors(graph)["a"]
    assert graph.values(f"<{shared}> owl:sameAs ?x") == sorted([earlier["a"], earlier["b"]])
    assert [(row["name"], row["works"]) for row in graph.query("top-authors", {"limit": 2})] == [
        ("A. Moe", 2),
        ("Bo Quenby", 2),
    ]
    graph.add(by("c", person("Ann Moe", ORCIDS[0]), "Bo Quenby"))
    assert {first_authors(graph)[name] for name in "abc"} == {ORCIDS[0]}
    assert graph.values(f"<{ORCIDS[0]}> rdfs:label ?x") == ["Ann Moe"]
    for iri in (shared, earlier["b"]):
        assert graph.show(iri).iri == ORCIDS[0]
        assert len(list(graph.query("works", {"person": iri}))) == 3
    assert {one.sources for one in graph.show("10.5555/a").values if one.value == ORCIDS[0]} == {("link",)}
    assert graph.validate(engine="pyshacl").conforms
    with Server(graph.path) as server:
        paths = (earlier[name].removeprefix("http://localhost:7878/") for name in "az")
        assert [server.http.get(path, headers={"accept": "text/turtle"}).status_code for path in paths] == [
            303,
            200,
        ]
    graph.assert_equals_rebuild()
    graph.remove("10.5555/c")
    graph.link(off=True)
    assert graph.lines() == before


def test_corrections_override_matches(graph):
    graph.add(*(by(name, "Ann Moe", "Bo Quenby") for name in "abcd"))
    own = first_authors(graph)
    graph.link(join="people")
    graph.fix("set,10.5555/d,author.1,", f"different,{own['a']},,{own['b']}")
    assert people(graph) in (["ac", "b", "d"], ["a", "bc", "d"])
    graph.assert_equals_rebuild()
    graph.fix()
    assert people(graph) == ["abcd"]


def test_a_correction_joins_authors_who_have_no_id(graph):
    graph.add(*(by(name, "Ann Moe") for name in "abc"), by("d", person("Ann Lie", ORCIDS[0])))
    own, before = first_authors(graph), graph.lines()
    rows = [f"same,{own['a']},,{own['b']}", f"same,{own['b']},,{own['c']}"]
    assert graph.fix(*rows).notes == []
    assert people(graph) == ["abc", "d"]
    assert graph.show(own["a"]).label == "Ann Moe"
    assert graph.count("?a kg:match ?m") == 0
    graph.fix(*rows, f"same,{first_authors(graph)['a']},,{ORCIDS[0]}")
    assert set(first_authors(graph).values()) == {ORCIDS[0]}
    graph.assert_equals_rebuild()
    graph.fix()
    assert graph.lines() == before
    for wrong in (own["a"][:-1] + "9", "http://localhost:7878/id/person/" + "0" * 20 + "/1"):
        with pytest.raises(InputError, match=r"line 2: .* author with that IRI"):
            graph.fix(f"same,{wrong},,{own['b']}")


def test_an_author_may_have_any_iri_but_a_mistyped_id(graph):
    graph.add(by("a", "Ann Moe"), by("b", "A. Moe"), by("c", "Ann Moe"))
    ours = "https://staff.example.org/people/17"
    graph.fix(
        f"set,10.5555/a,author.1,{ours}",
        f"set,10.5555/b,author.1,<{ours}>",
        f"same,{first_authors(graph)['c']},,{ours}",
    )
    assert set(first_authors(graph).values()) == {ours}
    assert len(list(graph.query("works", {"person": ours}))) == 3
    for wrong in (ORCIDS[0][:-1] + "0", "Ann Moe", "https://example.org/a b", "https://example.org/{a}"):
        with pytest.raises(InputError, match="is not an identifier"):
            graph.fix(f"set,10.5555/a,author.1,{wrong}")


def test_an_update_touches_only_its_own_names(graph):
    graph.add(*(by(f"w{n}", "Ann Moe" + "abcdefghij"[n // 2], **JOURNAL) for n in range(2, 20)))
    graph.link(join="people")
    assert graph.add(by("new", "Ann Moeb", **JOURNAL)).entities <= 6
    assert graph.rows("SELECT (COUNT(*) AS ?n) { ?w dcterms:creator/rdfs:label 'Ann Moeb' }") == [(3,)]


def random_work(rng, year):
    """A work from few enough parts that it has twins and shares people, publishers, funders and venues."""
    names = rng.sample(
        ["Ann Moe", "A. Moe", "Alf Moe", "Bo Quenby", "B. Quenby", "Wei Wang"], rng.choice((1, 1, 2, 3))
    )
    if is_twin := rng.random() < 0.5:
        names = ["Ann Moe"]
    title = (
        "Carbon storage in northern raised bogs"
        if is_twin
        else rng.choice(["X", "Methane in fens", "Methane of fens"])
    )
    funder = rng.choice(["Tarn Bog Foundation", "The Tarn Bog Foundation (TBF)", "Tarn Bog Foundation Ltd"])
    publisher, venue = (
        rng.choice(["Fjord Press", "Fjord Press BV"]),
        rng.choice(["Bogs and Fens Quarterly", "Bogs"]),
    )
    if rng.random() < 0.5:
        return by(
            rng.choice("abcdef"),
            *(person(name, rng.choice([None] * 6 + ORCIDS[:2])) for name in names),
            year=year,
            title=[title],
            publisher=publisher,
            member=rng.choice([None, "1", "1", "2"]),
            container_title=[venue],
            ISSN=rng.choice([[], [], ["0028-0836"], ["0036-8733"]]),
            funder=[{"name": funder, "award": ["7"], "DOI": rng.choice([None, None, "10.13039/1"])}],
            reference=[
                *cites(*rng.sample("abcdef", 1)),
                {"key": "k", "unstructured": f"Moe A (2021) {title}"},
            ],
        )
    source = {
        "id": OA + "S1",
        "display_name": venue,
        "host_organization": OA + "P1",
        "host_organization_name": publisher,
    }
    return openalex(
        rng.randint(1, 6),
        rng.choice([None, None, None, *"ab"]),
        year,
        display_name=title,
        authorships=[authorship(name, rng.choice([None, None, None, 1])) for name in names],
        primary_location={"source": rng.choice([None, source])},
        funders=[{"id": OA + "F1", "display_name": funder}] * rng.randint(0, 1),
        referenced_works=[f"{OA}W{n}" for n in rng.sample(range(1, 7), 2)],
    )


def random_correction(rng, graph):
    kind = rng.choice(["foaf:Person", "foaf:Person", "foaf:Organization", "kg:Venue", "kg:Publication"])
    things, work = (
        graph.values(f"?x a {kind}") * 2 or ["", ""],
        rng.choice(graph.values("?x a kg:Publication")),
    )
    first, second = rng.sample(things, 2)
    edit = f"{rng.choice(['add', 'remove'])},{work},funder,{rng.choice(['10.13039/1', 'F1'])}"
    return rng.choice([f"same,{first},,{second}", f"different,{first},,{second}", f"exclude,{work}", edit])


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 8))])
def test_joins_after_updates_are_those_of_a_rebuild(graph, seed):
    rng, joined = random.Random(seed), set()
    graph.add(*(random_work(rng, 2000) for _ in range(8)))
    graph.link(join="all")
    for year in range(2001, 2013):
        step = rng.random()
        if step < 0.6:
            graph.add(*(random_work(rng, year) for _ in range(2)))
        elif step < 0.75:
            graph.remove(rng.choice(graph.values("?x a kg:Publication")))
        else:
            with suppress(InputError):  # it may name one thing twice
                graph.fix(random_correction(rng, graph), name=rng.choice("12"))
        joined.update(graph.values("?m kg:matchMethod ?x"))
        if year % 4 == 0:
            graph.assert_equals_rebuild()
    assert len(joined) >= 3
