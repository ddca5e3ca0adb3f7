"""Whole stores that earlier releases wrote, beside what those releases said of them.

released/make_whole.py made each, and lists the questions. Never write one again.
"""

import json
import lzma
import re
import tarfile
from functools import cache

import pytest
from pyoxigraph import RdfFormat, parse

from released.make_whole import BASE, HERE, INPUTS, JOURNAL, QUESTIONS, TITLE, UNIVERSITY, answer
from stand_in import offset_of
from support import DOI, OA, Scratch, authorship, crossref, openalex, run

KG = "https://w3id.org/scholargraph/ontology#"
NAMES = sorted({"1-whole", *(path.name.removesuffix(".tar.xz") for path in HERE.glob("*.tar.xz"))})
WHY = re.compile("version|release")


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def old(name, tmp_path):
    """The store, as its release left it."""
    with tarfile.open(HERE / f"{name}.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)
        packed.extractall(tmp_path)
    with Scratch(tmp_path / "store") as graph:
        yield graph


@cache
def answers(name):
    return json.loads(lzma.decompress((HERE / f"{name}.json.xz").read_bytes()))


def added_since(before, lines):
    """The lines that later releases may add: conflicts' sides, reference counts and new terms' axioms."""
    quads = list(parse("\n".join(lines), RdfFormat.N_QUADS))
    sides = {
        quad.object
        for quad in quads
        if quad.predicate.value == KG + "sourceValue"
        and quad.subject.value.startswith(BASE + "id/conflict/")
        and quad.object.value.startswith(BASE)
    }
    terms = set(re.findall(f"<({KG}\\w+)>", "".join(before)))
    return {
        line
        for line, quad in zip(lines, quads, strict=True)
        if (quad.predicate.value == KG + "sourceValue" and quad.object in sides)
        or (quad.subject in sides and quad.predicate.value in (KG + "statedBy", KG + "statedValue"))
        or quad.predicate.value == KG + "referenceCount"
        or (quad.subject.value.startswith(KG) and quad.subject.value not in terms)
    } - set(before)


def assert_answers_as_before(graph, name, *questions):
    for question in questions:
        found, expected = answer(graph, question), answers(name)[question]
        assert expected, question
        if question in ("triples", "with inferences"):
            added = added_since(expected, found)
            found = [line for line in found if line not in added]
        elif question == "totals":
            asserted, in_all = (
                len(added_since(answers(name)[export], answer(graph, export)))
                for export in ("triples", "with inferences")
            )
            found = {total: found[total] for total in expected}
            found["triples"] -= asserted
            found["inferred"] -= in_all - asserted
        elif question == "corrections":
            found = [{column: row[column] for column in expected[0]} for row in found]
        assert found == expected, question


def generation(graph):
    return (graph.path / "CURRENT").read_text()


def test_a_plain_query_answers_from_the_old_generation_as_it_is(old, name, caplog):
    def files():
        return {path: path.read_bytes() for path in old.path.glob("generations/**/*") if path.is_file()}

    before = generation(old), files()
    assert len(list(old.path.glob("generations/*"))) > 1
    assert old.count("?s ?p ?o") + old.count("GRAPH ?g { ?s ?p ?o }") == len(answers(name)["triples"])
    assert old.values(f"<{DOI}d> dcterms:title ?x") == ["A corrected title"]
    assert old.values("?x kg:conflict [ kg:crossrefValue '2021' ; kg:openalexValue '2022' ]") == [DOI + "e"]
    assert old.values("GRAPH <urn:x:loans> { ?w <urn:x:lentTo>/rdfs:label ?x }") == ["A visitor"]
    assert old.values("?m kg:matchedTo ?x") == [DOI + "cited", "https://ror.org/00k4n6c32", UNIVERSITY]
    botanical = old.query("SELECT ?w { ?w a <urn:x:Botanical> } ORDER BY ?w", infer=True)
    assert [row["w"] for row in botanical] == [DOI + work for work in "abep"]  # Ann's
    assert ((generation(old), files()), caplog.messages) == (before, [])


def test_it_is_rebuilt_once_and_then_answers_as_its_release_did(old, name, caplog):
    assert set(answers(name)) <= set(QUESTIONS)
    before = generation(old)
    old.status()
    (note,) = caplog.messages
    assert WHY.search(note)
    assert "damage" not in note
    rebuilt = generation(old)
    assert rebuilt != before
    assert_answers_as_before(old, name, *answers(name))
    assert (generation(old), caplog.messages) == (rebuilt, [note])
    assert old.check().ok


def test_a_sync_resumes_and_a_further_load_is_linked_and_reasoned_over(old, services):
    services.add(*JOURNAL, crossref("h1", 2099, title=["Revised"]), crossref("h2"))
    assert old.count("?w dcterms:title 'Field note'") == 100
    assert old.sync().ok
    cursors = [
        one.query["cursor"] for one in services.asked if "cursor" in one.query and one.service == "openalex"
    ]
    assert list(map(offset_of, cursors)) == [100]
    assert old.count("?w dcterms:title 'Field note'") == len(JOURNAL)
    assert old.values(f"<{DOI}h1> dcterms:title ?x") == ["Revised"]
    assert [one.is_unfinished for one in old.harvests()] == [False, False]

    ann = authorship("Ann Moe", 1, raw_affiliation_strings=["University of Fjellvik, Norway"])
    citing = crossref("later", reference=[{"key": "k", "unstructured": f"Varnholt, I.: {TITLE} (2021)"}])
    assert old.add(openalex(77, authorships=[ann]), citing, crossref("unwanted", 2099)).ok
    assert old.values(f"<{OA}W77> kg:institution ?x") == [UNIVERSITY]
    assert old.values(f"?x cito:cites <{DOI}cited>") == [DOI + "citing", DOI + "later"]
    assert old.query(f"ASK {{ <{OA}W77> a <urn:x:Botanical> }}", infer=True)
    assert old.count(f"<{DOI}unwanted> ?p ?o") == 0


@pytest.mark.slow
@pytest.mark.parametrize("first", QUESTIONS)
def test_any_question_may_come_first(old, name, first):
    assert_answers_as_before(old, name, *{first} & set(answers(name)), "with inferences")


@pytest.mark.slow
def test_a_load_may_come_first(old, name):
    assert old.add(crossref("later")).ok
    assert old.values(f"<{DOI}later> dcterms:title ?x") == ["Study later"]
    old.remove(DOI + "later")
    assert_answers_as_before(old, name, *answers(name))
    old.assert_equals_rebuild()


def test_check_finds_no_damage_in_it(old):
    report = old.check()
    assert (report.ok, report.archive, report.generation, report.index) == (True, None, None, None)


@pytest.mark.slow
def test_its_backup_is_whole(old, name, tmp_path):
    assert old.backup(tmp_path / "copy") == []
    with Scratch(tmp_path / "copy") as copy:
        assert_answers_as_before(copy, name, *answers(name))


@pytest.mark.slow
def test_what_came_from_files_can_be_taken_back_without_them(old):
    assert not INPUTS.exists()
    old.correct(INPUTS / "corrections.csv", withdraw=True)
    old.remove(INPUTS / "own.trig", INPUTS / "units.ttl")
    assert old.values(f"VALUES ?w {{ <{DOI}d> <{DOI}unwanted> }} ?w dcterms:title ?x") == [
        "Study d",
        "Study unwanted",
    ]
    assert (old.corrections(), old.status().totals["own_triples"], old.reason().ontologies) == ([], 0, [])


@pytest.mark.slow
def test_the_command_line_says_why_it_rebuilds_and_keeps_that_out_of_its_output(old):
    first, second = (run("status", "--format", "json", "--store", old.path) for _ in range(2))
    assert (first.returncode, json.loads(first.stdout)["base_iri"]) == (0, BASE)
    assert WHY.search(first.stderr)
    assert (second.returncode, second.stderr) == (0, "")
