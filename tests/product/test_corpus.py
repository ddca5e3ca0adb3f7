"""The real records. Expected counts are worked out here from the JSON, without the product's code."""

import gzip
import json
import random
import re
import shutil
from collections import defaultdict
from urllib.parse import unquote

import pytest
from counts import counts_on, wrong_counts
from pyoxigraph import parse
from worked_out import WorkedOut, agree

from dask_cluster import Cluster, assert_as_loaded
from support import Scratch, Server, run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("corpus")]

NOT_PUBLICATIONS = {
    "journal",
    "book-series",
    "proceedings-series",
    "report-series",
    "standard-series",
    "grant",
}
DELETED_WORK = "https://openalex.org/W4285719527"


def lines_of(path):
    return gzip.decompress(path.read_bytes()).splitlines()


@pytest.fixture(scope="module")
def corpus(data, tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("corpus") / "store") as graph:
        graph.done = run("load", data / "corpus", "--store", graph.path)
        yield graph


@pytest.fixture(scope="module")
def exported(corpus):
    """A file of its N-Triples."""
    corpus.export(path := corpus.path.parent / "graph.nt")
    return path


@pytest.fixture(scope="module")
def quads(corpus):
    """Its N-Quads, sorted."""
    return corpus.lines()


@pytest.fixture(scope="module")
def works(data):
    """Each work's records, best first, under its DOI or else its OpenAlex id; and each id's work."""
    by_work, names = defaultdict(list), {}
    for file in ("crossref-works", "openalex-works", "crossref-works-csl", "openalex-works-select"):
        records = map(json.loads, lines_of(data / "corpus" / f"{file}.jsonl.gz"))
        for record in sorted(records, key=lambda one: one.get("updated_date", ""), reverse=True):
            doi = (record.get("DOI") or record.get("doi") or record.get("ids", {}).get("doi") or "").lower()
            name = "https://doi.org/" + doi.removeprefix("https://doi.org/") if doi else record["id"]
            by_work[names.setdefault(record["id"], name) if "id" in record else name].append(record)
    kept = {name: found for name, found in by_work.items() if found[0].get("type") not in NOT_PUBLICATIONS}
    del kept[names[DELETED_WORK]]
    return kept, names


def test_every_record_loads_and_none_is_held_back(corpus, data):
    assert corpus.done.returncode == 0, corpus.done.stderr
    total = sum(len(lines_of(path)) for path in (data / "corpus").iterdir())
    assert f"Read {total:,} records" in corpus.done.stderr
    assert corpus.findings("held back") == []


def test_the_works_are_those_of_the_json(corpus, works):
    assert {unquote(iri) for iri in corpus.values("?x a kg:Publication")} == set(works[0])


def test_each_work_has_the_authorships_of_its_best_list(corpus, works):
    expected = {}
    for name, records in works[0].items():
        lists = [found for record in records if (found := record.get("author") or record.get("authorships"))]
        if lists:
            expected[name] = len(lists[0])
    rows = corpus.rows("SELECT ?w (COUNT(*) AS ?n) { ?w kg:authorship ?a } GROUP BY ?w")
    assert {unquote(work): count for work, count in rows} == expected


def test_the_citations_are_those_of_the_json(corpus, works):
    def cleaned(doi):
        return re.sub("[‐‑‒–—−]", "-", "".join(doi.split())).rstrip(".").lower()

    expected = set()
    for name, records in works[0].items():
        for record in records:
            dois = [cleaned(one["DOI"]) for one in record.get("reference", ()) if one.get("DOI")]
            cited = ["https://doi.org/" + unquote(doi) for doi in dois if re.match(r"10\.[\d.]+/.", doi)]
            cited += [works[1].get(id, id) for id in record.get("referenced_works", ()) if id != DELETED_WORK]
            expected.update((name, target) for target in cited if target != name)
    # A cited DOI that belongs to a journal or a funder is an alias of that node.
    edges = corpus.rows(
        "SELECT ?w ?c ?alias { ?w cito:cites|kg:unresolvedReference ?c "
        'OPTIONAL { ?c owl:sameAs ?alias FILTER(CONTAINS(STR(?alias), "doi.org")) } }'
    )
    assert {(unquote(w), unquote(unquote(alias or c))) for w, c, alias in edges} == expected
    assert (
        corpus.count("?w kg:unresolvedReference ?c FILTER NOT EXISTS { ?w kg:source 'crossref', 'openalex' }")
        == 0
    )
    counted = defaultdict(int)
    for _, target in expected:
        counted[target] += 1
    stated = corpus.rows("SELECT ?w ?n { ?w kg:localCitationCount ?n }")
    assert {unquote(work): count for work, count in stated} == {name: counted[name] for name in works[0]}


def test_a_strict_parser_reads_the_export_and_pyshacl_agrees_on_a_twentieth_of_the_works(
    corpus, exported, tmp_path
):
    """On all of them pySHACL takes six minutes, which benchmarks/reason.py spends."""
    assert sum(1 for _ in parse(path=exported)) == corpus.status().totals["triples"]
    stored = corpus.validate()
    assert stored.conforms
    assert len(stored.results) == corpus.status().findings["warning"]
    some = "SELECT ?work { ?work a kg:Publication FILTER(MD5(STR(?work)) < '0d') }"
    corpus.export(tmp_path / "part.nt", query=some)
    reference = corpus.validate(tmp_path / "part.nt", engine="pyshacl")
    assert len(reference.results) > 100
    assert sorted(reference.results) == sorted(corpus.validate(tmp_path / "part.nt").results)


def test_every_named_query_has_an_answer(corpus):
    person, paper = "0000-0001-6187-6610", "10.7717/peerj.4375"
    values = {
        "person": person,
        "other": "0000-0003-1613-5981",
        "institution": "03vek6s52",
        "venue": "2167-8359",
        "institutions": ["03vek6s52", "05n911h24"],
        "work": paper,
        "works": paper,
        "id": paper,
        "text": "open",
        "citing_year": 2019,
    }
    needed = {
        one.name: [name for name, p in one.parameters.items() if p.is_required] for one in corpus.queries()
    }
    empty = [
        name for name, names in needed.items() if not corpus.query(name, {one: values[one] for one in names})
    ]
    assert empty == ["matches", "retraction-exposure", "units"]  # linking is off, and there is no staff table
    assert not corpus.query(
        "ASK { ?retracted kg:retracted true . ?work cito:cites ?retracted ; a kg:ResearchOutput }"
    )


def test_the_questions_on_which_virtuoso_differs_agree_with_plain_python(corpus, exported):
    worked_out = WorkedOut(parse(path=exported))
    largest = "SELECT ?x {{ ?w {} ?x }} GROUP BY ?x ORDER BY DESC(COUNT(*)) ?x LIMIT 8"
    limited = ("top-institutions", "top-funders", "fractional-counts", "subject-pairs", "author-metrics")
    institutions = [iri for (iri,) in corpus.rows(largest.format("kg:institution"))]
    questions = [("peer-comparison", "institutions", iri, {}) for iri in institutions]
    questions += [
        (name, "institution", iri, {"limit": "all"} if name in limited else {})
        for iri in institutions
        for name in (*limited, "collaboration", "collaborative-works", "impact", "corresponding-apcs")
    ]
    questions += [
        ("two-year-mean", "venue", iri, {}) for (iri,) in corpus.rows(largest.format("frbr:partOf"))
    ]
    answered = set()
    for name, parameter, iri, more in questions:
        expected = getattr(worked_out, name.replace("-", "_"))(iri)
        for engine in ("auto", "oxigraph", "columns"):
            rows = corpus.query(name, {parameter: iri, **more}, engine=engine)
            assert agree(rows, expected, 2 if name in ("two-year-mean", "impact") else 3), (name, iri, engine)
        answered |= {name} if expected else set()
    assert len(answered) == 11


def test_the_indicators_answer_for_an_institution_on_either_engine(corpus):
    """A path that Oxigraph follows from every node would take hours here, and no time on a small graph."""
    for name in ("author-metrics", "collaboration", "impact", "partner-countries", "corresponding-apcs"):
        first, second = (
            list(corpus.query(name, {"institution": "006jb1a24"}, engine=engine, timeout=60))
            for engine in ("oxigraph", "columns")
        )
        assert first
        assert first == second, name


def test_counts_on_the_pages_lead_to_as_many_works(corpus):
    """A seeded dozen from each page. tests/server/test_works.py follows every link on a small store."""
    paths = ["", "quality", "works?country=DE&country=FR&access=open", "ror/03vek6s52", "search?q=Harvard"]
    paths += [
        "orcid/0000-0001-6187-6610",
        "describe?iri=2167-8359",
        "queries/collaboration?institution=03vek6s52",
    ]
    with Server(corpus.path) as site:
        for path in paths:
            counts = sorted(counts_on(site, path))
            assert counts, path
            assert wrong_counts(site, random.Random(1).sample(counts, min(12, len(counts)))) == []


# These come last: they use every core, which the other workers may have left by then.
def test_order_and_batching_change_nothing(corpus, data, tmp_path):
    forwards = Scratch(shutil.copytree(corpus.path, tmp_path / "forwards"))
    forwards.load(data / "older-versions")

    paths = [*(data / "corpus").iterdir(), *(data / "older-versions").iterdir()]
    lines = [line for path in sorted(paths) for line in lines_of(path)]
    random.Random(1).shuffle(lines)
    shuffled = Scratch(tmp_path / "shuffled", workers=3)
    for start, end in ((0, -1000), (-1000, -10), (-10, None)):
        assert shuffled.load(shuffled.file(b"\n".join(lines[start:end]))).ok

    is_equal = forwards.lines() == shuffled.lines()  # pytest would take minutes to show a difference
    assert is_equal


@pytest.mark.parametrize("kill_at", [None, "Merging works"])
def test_a_cluster_writes_the_same_triples_even_if_a_worker_dies(corpus, quads, data, tmp_path, kill_at):
    with Cluster(tmp_path) as cluster:
        cluster.convert(data / "corpus", output=tmp_path / "out", kill_at=kill_at)
        assert cluster.living() == (1 if kill_at else 2)
    assert_as_loaded(tmp_path / "out", corpus, quads)
