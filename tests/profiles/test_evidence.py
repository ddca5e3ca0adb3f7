"""Each profile beside its community's ontology or shapes, and beside the records that it was made from."""

import gzip
import io
import json
import re
from collections import Counter
from itertools import islice

import pyoxigraph as ox
import pyshacl
import pytest
from rdflib import Graph

from scholargraph.profiles.definitions import BUILT_IN, built_in
from scholargraph.rdf.namespaces import PREFIXES

from support import DOI, ORCIDS, Scratch, cites, crossref, person
from world import RECORDS, STAFF, iri

JOURNAL = {"container_title": ["Fen"], "ISSN": ["1094-3420"], "publisher": "Fen Press", "member": "7"}
ODD_DOI = "10.5555/(sici)19:1<65::aid>3.0.co;2-#"
MORE = [
    crossref(
        "x",
        volume="12",
        issue="3",
        page="101-112",
        author=[
            person("Zoe Ash", ORCIDS[0]),
            {"name": "The Fen Group"},
            person("Al Birch"),
            person("Mo Cole"),
        ],
        reference=[*cites("y", "unloaded"), {"key": "1", "DOI": ODD_DOI}],
        **JOURNAL,
    ),
    crossref("y", volume="12", issue="4", page="7", author=[person("Z. Ash", ORCIDS[0])], **JOURNAL),
    crossref("w", volume="13", issued={"date-parts": [[2022, 5]]}, reference=cites("y"), **JOURNAL),
    crossref(
        "v",
        type="edited-book",
        author=[],
        editor=[person("Yan Oak"), person("Bea Elm")],
        ISBN=["9780306406157"],
    ),
    crossref(
        "u",
        type="book-chapter",
        container_title=["Bogs"],
        issue="2",
        event={"name": "BogCon", "start": {"date-parts": [[2020, 2, 3]]}},
    ),
    crossref(
        "grant",
        type="grant",
        award="G-1",
        project=[
            {
                "project-title": [{"title": "Mires"}],
                "lead-investigator": [person("Zoe Ash", ORCIDS[0])],
                "award-start": {"date-parts": [[2019, 1, 2]]},
                "award-amount": {"amount": 5000, "currency": "EUR"},
                "funding": [
                    {"funder": {"name": "Fen Trust", "id": [{"id": "10.13039/501", "id-type": "DOI"}]}}
                ],
            }
        ],
    ),
]
DECLARED = PREFIXES | {name: space for one in BUILT_IN for name, space in built_in(one).prefixes().items()}


class Exports(dict):
    """A graph's export in each profile, alone in a store of Oxigraph's own."""

    def __init__(self, graph):
        self.graph = graph

    def __missing__(self, name):
        self.graph.export(output := io.BytesIO(), "nt", profile=name)
        self[name] = ox.Store()
        self[name].load(output.getvalue(), ox.RdfFormat.N_TRIPLES)
        return self[name]

    def text(self, name):
        return self[name].dump(format=ox.RdfFormat.N_QUADS)

    def rows(self, name, query):
        return [
            tuple(term and term.value for term in row) for row in self[name].query(query, prefixes=DECLARED)
        ]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("small") / "store") as graph:
        assert graph.add(*RECORDS, *MORE).ok
        graph.staff(graph.file(STAFF, "staff.csv"), iri("U"))
        yield Exports(graph)


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    """The small graph's records, and every 200th real Crossref work and every 100th of OpenAlex's."""
    with Scratch(tmp_path_factory.mktemp("real") / "store") as graph:
        records = [*RECORDS, *MORE]
        for name, step in (("crossref-works", 200), ("openalex-works", 100)):
            with gzip.open(data / "corpus" / f"{name}.jsonl.gz") as lines:
                records += map(json.loads, islice(lines, 0, None, step))
        graph.add(*records)
        graph.staff(graph.file(STAFF, "staff.csv"), iri("U"))
        yield Exports(graph)


def assert_bibliography_is_our_export(exports):
    def letters(*names):
        """A name's letters, since BIBO has it whole and CSL in parts."""
        return sorted(re.findall(r"\w", "".join(names)))

    exports.graph.export(output := io.BytesIO(), "csl-json")
    items = json.loads(output.getvalue())
    for item in items:

        def values(path, work=item["id"]):
            return [value for (value,) in exports.rows("bibo", f"SELECT ?x {{ <{work}> {path} ?x }}")]

        for name, path in {
            "title": "dcterms:title",
            "container-title": "dcterms:isPartOf/dcterms:title",
            "volume": "bibo:volume",
            "issue": "bibo:issue",
            "number": "bibo:number",
            "publisher": "dcterms:publisher/rdfs:label",
            "DOI": "bibo:doi",
            "PMID": "bibo:pmid",
            "abstract": "bibo:abstract",
            "note": "skos:note",
            "ISSN": "dcterms:isPartOf?/bibo:issn",
        }.items():
            assert item.get(name) == min(values(path), default=None), (item["id"], name)
        assert item.get("page") == min(values("bibo:pages") or values("bibo:pageEnd"), default=None)
        dates = [[int(part) for part in date.split("-")] for date in values("dcterms:date")]
        assert item.get("issued", {}).get("date-parts", []) == dates
        for role in ("author", "editor"):
            names, cells = [], values(f"bibo:{role}List")
            while cells and cells != [PREFIXES["rdf"] + "nil"]:
                names += map(letters, values("rdfs:label", *cells))
                cells = values("rdf:rest", *cells)
            assert names == [letters(*name.values()) for name in item.get(role, [])], item["id"]
    return len(items)


def test_a_bibliography_made_from_bibo_is_our_own(small):
    assert assert_bibliography_is_our_export(small) == 13
    classes = small.rows("bibo", f"SELECT ?class {{ <{DOI}u> a ?class }}")
    assert {name.rpartition("/")[2] for (name,) in classes} == {
        "Chapter",
        "BookSection",
        "DocumentPart",
        "Document",
    }


def identified(thing, scheme, value):
    id = f"datacite:usesIdentifierScheme datacite:{scheme} ; literal:hasLiteralValue {value}"
    return f"{thing} datacite:hasIdentifier [ {id} ] ."


def role(kind):
    return f"?work pro:isDocumentContextFor ?role . ?role pro:withRole pro:{kind} ; pro:isHeldBy ?agent ."


def in_order(kind):
    ranked = "?before oco:hasNext* ?role } GROUP BY ?name ORDER BY COUNT(?before)"
    return f"{role(kind)} ?agent foaf:name ?name . {ranked}"


X, Y = identified("?work", "doi", '"10.5555/x"'), identified("?work", "doi", '"10.5555/y"')
TYPICAL = [
    (
        f"SELECT ?title ?date {{ {X} ?work dcterms:title ?title ; prism:publicationDate ?date }}",
        [("Study x", "2021-03-04")],
    ),
    (
        f"SELECT ?name {{ {X} {in_order('author')}",
        [("Zoe Ash",), ("The Fen Group",), ("Al Birch",), ("Mo Cole",)],
    ),
    (f"SELECT ?name {{ ?work a fabio:Book . {in_order('editor')}", [("Yan Oak",), ("Bea Elm",)]),
    (
        (
            f"SELECT ?name ?id {{ {X} {role('publisher')} ?agent foaf:name ?name . "
            f"{identified('?agent', 'crossref', '?id')} }}"
        ),
        [("Fen Press", "7")],
    ),
    (
        (
            f"SELECT ?first ?last {{ {X} ?work frbr:embodiment [ prism:startingPage ?first ; "
            f"prism:endingPage ?last ] }}"
        ),
        [("101", "112")],
    ),
    (
        f"""SELECT ?issue ?volume ?journal {{ {X} ?work frbr:partOf [ a fabio:JournalIssue ;
            fabio:hasSequenceIdentifier ?issue ;
        frbr:partOf [ fabio:hasSequenceIdentifier ?volume ; frbr:partOf [ a fabio:Journal ;
        dcterms:title ?journal ] ] ] }}""",
        [("3", "12", "Fen")],
    ),
    (
        f"""SELECT ?doi {{ {identified("?venue", "issn", '"1094-3420"')} ?work frbr:partOf+ ?venue ;
            a fabio:JournalArticle ;
        prism:doi ?doi }} ORDER BY ?doi""",
        [("10.5555/w",), ("10.5555/x",), ("10.5555/y",)],
    ),
    (
        (
            f"SELECT ?doi {{ {X} ?work cito:cites ?cited . {identified('?cited', 'doi', '?doi')} }} "
            f"ORDER BY ?doi"
        ),
        [(ODD_DOI,), ("10.5555/unloaded",), ("10.5555/y",)],
    ),
    (
        f"""SELECT ?citing ?date {{ {Y} [] a cito:Citation ; cito:hasCitedEntity ?work ;
            cito:hasCitingEntity ?citing ;
        cito:hasCitationCreationDate ?date }} ORDER BY ?citing""",
        [(DOI + "w", "2022-05"), (DOI + "x", "2021-03-04")],
    ),
    (
        (
            f"SELECT ?work {{ {identified('?agent', 'orcid', repr(ORCIDS[0][-19:]))} "
            f"{role('author')} }} ORDER BY ?work"
        ),
        [(DOI + "x",), (DOI + "y",)],
    ),
]


@pytest.mark.parametrize(("query", "expected"), TYPICAL, ids=range(len(TYPICAL)))
def test_typical_queries_for_opencitations(small, query, expected):
    assert small.rows("opencitations", query) == expected


def test_what_a_vivo_site_imports(small):
    def rows(query):
        return [
            tuple(value and value.rpartition("#")[2] for value in row) for row in small.rows("vivo", query)
        ]

    assert rows(
        f"""SELECT ?name ?family {{ <{DOI}x> vivo:relatedBy ?a . ?a a vivo:Authorship ; vivo:rank ?rank ;
            vivo:relates ?who .
        ?who rdfs:label ?name FILTER(?who != <{DOI}x>)
        OPTIONAL {{ ?who obo:ARG_2000028/vcard:hasName/vcard:familyName ?family }}
        }} ORDER BY ?rank"""
    ) == [("Zoe Ash", "Ash"), ("The Fen Group", None), ("Al Birch", "Birch"), ("Mo Cole", "Cole")]
    date = "[ vivo:dateTime ?moment ; vivo:dateTimePrecision ?precision ]"
    assert [
        rows(f"SELECT ?moment ?precision {{ <{DOI}{name}> vivo:dateTimeValue {date} }}") for name in "xwr"
    ] == [
        [("2021-03-04T00:00:00", "yearMonthDayPrecision")],
        [("2022-05-01T00:00:00", "yearMonthPrecision")],
        [("2017-01-01T00:00:00", "yearPrecision")],
    ]
    assert rows(
        """SELECT ?work ?funder { ?grant vivo:sponsorAwardId "AB-12" ;
        vivo:supportedInformationResource ?work ;
        vivo:assignedBy [ a vivo:FundingOrganization ; rdfs:label ?funder ] }"""
    ) == [(DOI + "a", "Funder F1")]
    assert rows(
        f"""SELECT ?who ?amount ?moment {{ ?grant vivo:totalAwardAmount ?amount ;
            vivo:relates [ obo:RO_0000052 ?who ] ;
        vivo:dateTimeInterval/vivo:start {date} }}"""
    ) == [(ORCIDS[0], "5000 EUR", "2019-01-02T00:00:00")]
    assert rows(
        f"""SELECT ?unit ?faculty ?moment {{ ?position a vivo:Position ; vivo:relates <{iri("Ann")}>,
        [ rdfs:label ?unit ; obo:BFO_0000050/rdfs:label ?faculty ] ; vivo:dateTimeInterval/vivo:end
        {date} }}"""
    ) == [("Soil", "Earth", "2019-12-31T00:00:00")]


def inconsistencies(tmp_path, triples, ontologies):
    """Those that our reasoner finds, other than one that is planted. Other tests set it beside owlrl."""
    planted = f"<urn:x:both> a <{PREFIXES['foaf']}Person>, <{PREFIXES['foaf']}Organization> .".encode()
    with Scratch(tmp_path / "reasoned") as graph:
        graph.load(graph.file(triples + planted, "export.ttl"))
        found = graph.reason(*ontologies).inconsistencies
    theirs = [one for one in found if "urn:x:both" not in str(one)]
    assert len(theirs) < len(found)
    return theirs


@pytest.mark.slow
@pytest.mark.xdist_group("real profiles")
class TestOnRealRecords:
    def test_bibo(self, real, data, tmp_path):
        assert assert_bibliography_is_our_export(real) > 120
        published = [path for path in (data / "vocabularies").iterdir() if path.suffix != ".md"]
        assert inconsistencies(tmp_path, real.text("bibo"), published) == []

    def test_opencitations(self, real, data):
        shapes = Graph().parse(data / "profiles" / "opencitations-shapes.ttl")
        planted = f"<{DOI}x> <{PREFIXES['frbr']}partOf> <urn:x:nothing> .\n".encode()
        text = pyshacl.validate(Graph().parse(data=real.text("opencitations") + planted), shacl_graph=shapes)[
            2
        ]
        assert Counter(re.findall("Value Node: (.*)", text)) == {"<urn:x:nothing>": 1}, text[:3000]
        assert "Results (1)" in text

    def test_vivo(self, real, data, tmp_path):
        ontology = data / "profiles" / "vivo.owl"
        defined = {quad.subject.value for quad in ox.parse(path=ontology, format=ox.RdfFormat.RDF_XML)}
        used = {
            term for (term,) in real.rows("vivo", "SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s a ?t } }")
        }
        named = {
            term for term in built_in("vivo").terms() if term.startswith((DECLARED["vivo"], DECLARED["obo"]))
        }
        # The precisions are individuals that a VIVO site has, and that its ontology's file does not.
        assert {term.partition("#")[2] for term in (used | named) - defined} == {
            "type",
            *("yearPrecision", "yearMonthPrecision", "yearMonthDayPrecision"),
        }
        assert (
            inconsistencies(tmp_path, real.text("vivo"), [ontology, data / "vocabularies" / "foaf.nt"]) == []
        )
