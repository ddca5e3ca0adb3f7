"""The four example records, end to end."""

import datetime
import json

import pytest
import rdflib
from pyoxigraph import parse

import scholargraph

from support import EXAMPLES, ROOT

NEK = "<https://doi.org/10.1177/1094342019882246>"


def test_four_publications_have_their_authors_in_order(examples):
    assert examples.count("?w a kg:Publication") == 4
    assert examples.count("?w kg:authorship ?a") == 23
    for path in EXAMPLES.glob("crossref-*"):
        record = json.loads(path.read_text())["message"]
        rows = examples.rows(
            f'SELECT ?n ?name {{ ?w bibo:doi "{record["DOI"]}" ; kg:authorship ?a . '
            "?a kg:position ?n ; pro:isHeldBy/foaf:familyName ?name } ORDER BY ?n"
        )
        assert rows == list(enumerate((author["family"] for author in record["author"]), 1))


def test_a_title_includes_its_subtitle(examples):
    record = json.loads((EXAMPLES / "crossref-uhcl-darknet.json").read_text())["message"]
    title = examples.values("<https://doi.org/10.1145/3225058.3225107> dcterms:title ?x")
    assert title == [f"{record['title'][0]}: {record['subtitle'][0]}"]


def test_two_works_cite_one_that_is_not_loaded(examples):
    cited = "<https://doi.org/10.1145/2647868.2654889>"
    citing = examples.values(f"?w cito:cites {cited} ; bibo:doi ?x")
    assert {"10.1007/s42514-021-00072-x", "10.1145/3225058.3225107"} <= set(citing)
    assert examples.count(f"{cited} ?p ?o") == 0


def test_the_openalex_work_has_what_openalex_adds(examples):
    record = json.loads((EXAMPLES / "openalex-nek5000.json").read_text())
    (abstract,) = examples.values(f"{NEK} dcterms:abstract ?x")
    assert len(abstract.split()) == sum(map(len, record["abstract_inverted_index"].values()))
    assert examples.count(f"{NEK} kg:institution ?i") == 2
    scored = "?t kg:score ?s ; kg:term/skos:inScheme"
    assert examples.count(f"{NEK} kg:tagging ?t . {scored} kg:OpenAlexConcepts") == 16
    assert examples.count(f"{NEK} kg:tagging ?t . {scored} kg:OpenAlexTopics") == 3
    assert examples.values(f"{NEK} frapo:isFundedBy/frapo:hasGrantNumber ?x") == ["2017YFB0202303"]
    assert examples.values(f"{NEK} owl:sameAs ?x") == [record["id"]]
    assert examples.values(
        f"{NEK} fabio:hasPrimarySubjectTerm/skos:broader/skos:broader/skos:broader ?x"
    ) == [record["primary_topic"]["domain"]["id"]]


def test_every_field_of_the_examples_is_mapped_or_explained():
    documented = (ROOT / "docs" / "fields.md").read_text()
    for path in EXAMPLES.glob("*.json"):
        record = json.loads(path.read_text())
        assert [name for name in record.get("message", record) if f"`{name}`" not in documented] == []


@pytest.mark.parametrize("name", ["g.nt", "g.nq", "g.ttl", "g.trig", "g.jsonld", "g.rdf"])
def test_another_parser_reads_each_export_back(examples, tmp_path, name):
    examples.export(tmp_path / name)
    read = rdflib.Dataset(default_union=True).parse(tmp_path / name)
    assert (
        len(set(read.triples((None, None, None))))
        == examples.count("?s ?p ?o")
        == examples.status().totals["triples"]
    )
    assert sorted(f"{quad} .".encode() for quad in parse(path=tmp_path / name)) == examples.lines()


def test_rows_hold_python_values(examples):
    result = examples.query(
        f"SELECT * {{ {NEK} kg:year ?year ; dcterms:issued ?day ; kg:fwci ?fwci OPTIONAL {{ ?no ?no ?no }} }}"
    )
    record = json.loads((EXAMPLES / "openalex-nek5000.json").read_text())
    day = datetime.date.fromisoformat(record["publication_date"])
    assert list(result) == [{"year": 2019, "day": day, "fwci": round(record["fwci"], 4), "no": None}]
    assert examples.query("ASK { ?w a kg:Publication }")
    assert not examples.query("ASK { ?w kg:retracted true }")
    assert len(examples.query("CONSTRUCT WHERE { ?w a kg:Publication }")) == 4
    assert examples.rows("SELECT ?unbound {}") == [(None,)]


def test_a_named_query_takes_parameters_and_becomes_a_frame(examples):
    frame = examples.query("top-cited", params={"limit": 3}).to_pandas()
    assert list(frame["citations"]) == [10, 10, 4]
    assert examples.rows("works-per-year") == [(2018, 1), (2019, 1), (2021, 1), (2024, 1)]
    assert list(examples.query("SELECT ?a ?b { FILTER(false) }").to_pandas().columns) == ["a", "b"]
    with pytest.raises(scholargraph.UsageError, match="not a value for limit"):
        examples.query("top-cited", {"limit": "1 } #"})


def test_the_rdflib_graph_is_a_read_only_view(examples):
    view = examples.to_rdflib()
    publication = rdflib.URIRef("https://w3id.org/scholargraph/ontology#Publication")
    assert len(set(view.subjects(rdflib.RDF.type, publication))) == 4
    assert len(view.query("SELECT * { ?w kg:authorship ?a }")) == 23
    doi, text = rdflib.URIRef("http://purl.org/ontology/bibo/doi"), rdflib.Literal(NEK[17:-1])
    assert view.value(rdflib.URIRef(NEK[1:-1]), doi) == text
    assert list(view.query(f"SELECT ?doi {{ {NEK} bibo:doi ?doi }}")) == [(text,)]
    assert [value for _, _, value in view.query(f"CONSTRUCT WHERE {{ {NEK} bibo:doi ?doi }}")] == [text]
    with pytest.raises(scholargraph.UsageError, match="read-only"):
        view.add((publication, publication, publication))
