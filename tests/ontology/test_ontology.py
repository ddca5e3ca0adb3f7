"""Our terms are declared, and the graph is consistent with the published ontologies."""

import re

import pytest
from owl_oracle import closed
from rdflib import OWL, RDF, RDFS, XSD, Graph, Literal, Namespace, URIRef

from scholargraph.model.types import SERIAL_TYPES, WORK_TYPES
from scholargraph.ontology import ONTOLOGY, SHAPES
from scholargraph.rdf.namespaces import PREFIXES

from generate import records
from support import (
    CASES,
    EXAMPLES,
    OA,
    ORCIDS,
    ROOT,
    ROR,
    Scratch,
    authorship,
    crossref,
    datacite,
    entity,
    openalex,
    person,
    pubmed_xml,
    ror,
)

KG = Namespace(PREFIXES["kg"])
RELATIONS = (
    "is-preprint-of is-version-of is-review-of is-supplement-to is-translation-of is-part-of is-comment-on "
    "is-reply-to is-identical-to"
)


def other_sources():
    """The shapes that DataCite, PubMed and the user's files add."""
    links = ("IsVersionOf", "IsSupplementTo", "IsPartOf", "HasPart", "Reviews", "Documents", "References")
    helper = {"name": "Li, Wei", "contributorType": "DataCurator"}
    hosted = {"name": "Fen Archive", "publisherIdentifier": ROR + "02mhbdp94"}
    yield datacite(
        "data", related=[(link, "book") for link in links], contributors=[helper], publisher=hosted
    )
    yield {"pubmed_xml": pubmed_xml(7, "pubmed", references=[(8, None)])}
    yield {"pubmed_medline": "PMID- 9\nTI  - Peat.\nMH  - Soil\nCIN - J Ex. PMID: 7\n"}
    row = {"title": "Peat", "eid": "2-s2.0-85000000001", "author_full_names": "Moe, Ann (55000000001)"}
    yield {
        "entry_format": "scopus-csv",
        "fields": row | {"author_keywords": "bogs", "index_keywords": "fens"},
    }
    yield {"entry_format": "wos-table", "fields": {"ti": "Moss", "c1": "Fjell", "ut": "WOS:000000000000001"}}
    for kind in ("inproceedings", "incollection", "book", "proceedings", "software", "misc"):
        fields = {"@type": kind, "title": kind, "booktitle": f"In {kind}", "series": "Mires", "pages": "1--2"}
        yield {"entry_format": "bibtex", "fields": fields}


def rich_records():
    """One work of each type with every field, and one of each other kind of record."""
    day = {"date-parts": [[2020, 2]]}
    fields = {
        "volume": "1",
        "issue": "2",
        "page": "3-4",
        "article_number": "e5",
        "publisher": "Fen Press",
        "language": "en",
        "editor": [person("Ed Itor", suffix="Jr.")],
        "license": [
            {"URL": "https://creativecommons.org/licenses/by/4.0", "start": {"date-parts": [[2030, 1, 1]]}}
        ],
        "translator": [person("Tran Slator")],
        "chair": [{"name": "The Chairs"}],
        "accepted": day,
        "published_print": day,
        "original_title": ["Torf"],
        "container_title": ["Container"],
        "event": {"name": "Bogs 2020", "acronym": "B", "location": "Fjell", "start": day, "end": day},
        "funder": [{"name": "Fen Trust", "award": ["1"]}],
    }
    for kind in [*WORK_TYPES, *SERIAL_TYPES]:
        yield crossref(kind, type=kind, **fields)
    yield from other_sources()
    yield crossref(
        "links", relation={name: [{"id-type": "doi", "id": "10.5555/book"}] for name in RELATIONS.split()}
    )
    yield crossref(
        "notice",
        update_to=[
            {"DOI": "10.5555/book", "type": kind}
            for kind in ("retraction", "erratum", "expression_of_concern", "addendum")
        ],
    )
    project = {
        "lead-investigator": [person("Ann Moe")],
        "award-amount": {"amount": 5.5, "currency": "EUR"},
        "award-start": day,
    }
    yield crossref("grant", type="grant", award="7", project=[project], funder=[{"DOI": "10.13039/1"}])
    for number, kind in enumerate(
        ("journal", "conference", "book series", "repository", "ebook platform", "other"), 1
    ):
        source = {"id": f"{OA}S{number}", "display_name": kind, "type": kind, "is_in_doaj": True}
        location = {
            "source": source,
            "version": "acceptedVersion",
            "license": "cc-by",
            "is_oa": True,
            "pdf_url": "https://r.example/a",
        }
        yield openalex(
            number,
            primary_location={"source": source},
            locations=[location],
            apc_list={"value_usd": 1},
            apc_paid={"value_usd": 1},
        )
    yield openalex(
        9,
        "journal-article",
        publication_date="1999-05-05",
        mesh=[{"descriptor_ui": "D1", "descriptor_name": "Peat"}],
    )
    yield entity(
        "A1",
        "Ann Moe",
        orcid=ORCIDS[0],
        last_known_institutions=[{"id": OA + "I1"}],
        display_name_alternatives=["A. Moe"],
    )
    yield entity(
        "I1", "Fjell", ror=ROR + "02mhbdp94", geo={"city": "Fjell"}, homepage_url="https://shared.example/"
    )
    yield openalex(10, is_authors_truncated=True)
    yield entity("C1", "Peat", description="soil", level=1, ancestors=[{"id": OA + "C2", "level": 0}])
    successor = {"type": "successor", "id": ROR + "02mhbdp94"}
    links = [{"type": "website", "value": "https://shared.example/"}]
    yield ror(
        "00k4n6c32", "Fen Agency", ["1", "2"], "1", status="inactive", relationships=[successor], links=links
    )


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    with Scratch(tmp_path_factory.mktemp("sample") / "store") as graph:
        assert graph.load(EXAMPLES, *CASES.glob("26-*")).ok
        assert graph.add(*rich_records()).ok
        yield graph


@pytest.fixture(scope="module")
def published(data):
    vocabularies = Graph()
    for path in (data / "vocabularies").iterdir():
        if path.suffix in (".ttl", ".nt"):
            vocabularies.parse(path)
    return vocabularies


def emitted_terms(graph):
    return set(map(URIRef, graph.values("{ ?s ?x ?o } UNION { ?s a|skos:inScheme ?x }")))


def test_our_terms_are_documented_and_all_in_use(sample, staffed, graph):
    ours = Graph().parse(ONTOLOGY)
    declared = {term for term in ours.subjects(RDF.type) if term.startswith(KG)}
    assert [
        term for term in declared if not (ours.value(term, RDFS.label) and ours.value(term, RDFS.comment))
    ] == []
    graph.add(
        *records(range(3)),
        {**openalex(1), "sustainable_development_goals": [{"id": "https://metadata.un.org/sdg/3"}]},
    )
    graph.add(crossref("m", funder=[{"name": "Fen Agency"}]), ror("00k4n6c32", "Fen Agency", ["1"]))
    graph.add(
        crossref(
            "n", update_to=[{"DOI": "10.5555/m", "type": "retraction", "updated": {"date-parts": [[2022]]}}]
        )
    )
    graph.add({"DOI": "10.5555/csl", "type": "article-journal", "title": "Peat", "is-referenced-by-count": 2})
    graph.link()
    graph.add(*(openalex(n, authorships=[authorship("Cy Ost", n)]) for n in (2, 3)))
    graph.staff(graph.file("Name,OpenAlex id,Unit\nCy Ost,A2; A3,Music"), "00k4n6c32")
    used = {term for one in (sample, staffed, graph) for term in emitted_terms(one) if term.startswith(KG)}
    assert used == declared - {KG.Tagging, KG.YearlyCitations}


def test_every_term_in_the_code_and_the_shapes_exists(sample, published):
    known = {*published.subjects(), *Graph().parse(ONTOLOGY).subjects()}
    source = "".join(
        path.read_text()
        for name in ("rdf", "model", "loaders")
        for path in (ROOT / "src/scholargraph" / name).rglob("*.py")
    )
    written = re.findall(rf'"({"|".join(PREFIXES)}):(\w+)"', source) + re.findall(
        rf"\b({'|'.join(PREFIXES)}):(\w+)", SHAPES.read_text()
    )
    terms = emitted_terms(sample) | {URIRef(PREFIXES[prefix] + name) for prefix, name in written}
    standard = tuple(PREFIXES[prefix] for prefix in ("rdf", "rdfs", "owl", "xsd", "sh"))
    assert len(terms) > 150
    assert sorted(term for term in terms - known if not str(term).startswith(standard)) == []


def owl_problems(data, published):
    """What OWL 2 RL finds wrong. owlrl's own error list misses the last three kinds."""
    closure = closed(data + published + Graph().parse(ONTOLOGY))
    nodes = set(data.all_nodes())
    problems = [
        str(error)
        for error in closure.objects(None, URIRef("http://www.daml.org/2002/03/agents/agent-ont#error"))
    ]
    intended = {(a, b) for a in data.subjects(OWL.sameAs) for b in (a, *data.objects(a, OWL.sameAs))}
    intended = {(a, b) for hub, a in intended for other, b in intended if hub == other}
    problems += [
        f"{a} = {b}"
        for a, b in closure.subject_objects(OWL.sameAs)
        if a != b and a in nodes and (a, b) not in intended
    ]
    for _, predicate, value in data:
        above = {predicate, *closure.objects(predicate, RDFS.subPropertyOf)}
        wrong_kind = OWL.ObjectProperty if isinstance(value, Literal) else OWL.DatatypeProperty
        if (predicate, RDF.type, wrong_kind) in published and (
            predicate,
            RDF.type,
            ({OWL.ObjectProperty, OWL.DatatypeProperty} - {wrong_kind}).pop(),
        ) not in published:
            problems.append(f"{predicate} is an {wrong_kind}")
        ranges = {
            kind for one in above for kind in closure.objects(one, RDFS.range) if kind.startswith(str(XSD))
        }
        datatype = getattr(value, "datatype", None) or XSD.string
        fits = {datatype, *([XSD.decimal] if datatype == XSD.integer else [])}
        problems += [f"{predicate} has range {kind}, not {datatype}" for kind in ranges - fits]
    return sorted(set(problems))


@pytest.mark.slow
def test_the_graph_is_consistent_under_owl_2_rl_but_for_planted_traps(sample, published, tmp_path):
    sample.export(tmp_path / "graph.nt")
    traps = """
        <urn:trap:1> a foaf:Organization ; foaf:name "trap" .
        <urn:trap:2> frapo:isAwardedBy <urn:trap:3>, <urn:trap:4> .
        <urn:trap:5> dcterms:dateAccepted "2020-01-01"^^xsd:date .
    """
    prefixes = "".join(f"@prefix {prefix}: <{namespace}> ." for prefix, namespace in PREFIXES.items())
    problems = owl_problems(Graph().parse(tmp_path / "graph.nt").parse(data=prefixes + traps), published)
    planted = ("urn:trap:1", "urn:trap:3", "dateAccepted")
    assert [problem for problem in problems if not any(trap in problem for trap in planted)] == []
    assert all(any(trap in problem for problem in problems) for trap in planted)
