"""Has a release write a whole store, and keeps it here with that release's answers.

    PYTHONPATH=RELEASE/src:tests:benchmarks python tests/released/make_whole.py NAME

writes NAME.tar.xz and NAME.json.xz, which tests/store/test_released.py finds. Never write a name again.
`1-whole` is from commit 2880c74. The records are invented, and the services are the stand-in.
"""

import io
import json
import lzma
import os
import shutil
import sys
import tarfile
import threading
from pathlib import Path

from stand_in import KEY, StandIn
from support import DOI, HEAD, OA, ROR, Scratch, cites, crossref, json_lines, openalex, person, ror
from world import RECORDS

HERE = Path(__file__).parent
INPUTS = Path("/tmp/records")  # a store remembers where its files were
BASE, ISSN, UNIVERSITY = "https://graph.example/", "1476-4687", ROR + "02mhbdp94"
TITLE = "Carbon storage in northern raised bogs"

LINKABLE = [
    ror("02mhbdp94", "University of Fjellvik"),
    ror("00k4n6c32", "Bogland Research Council", ["7"]),
    crossref("cited", title=[TITLE]),
    crossref(
        "citing",
        author=[person("Ann Moe", affiliation=[{"name": "Dept. of Botany, Univ. Fjellvik"}])],
        funder=[{"name": "Bogland Research Council", "award": ["17-1"]}],
        reference=[{"key": "k", "unstructured": f"Varnholt I (2021) {TITLE}"}],
    ),
    crossref("faulty", ISSN=["1234-5678"], author=[person("Bo Quenby", "https://orcid.org/0000-0000")]),
    crossref("unwanted"),
]
BY_DOI = [crossref("h1", reference=cites("a")), crossref("h2")]
# More than a page, so that a harvest can stop with a cursor in hand.
JOURNAL = [
    openalex(
        number,
        display_name="Field note",
        authorships=[],
        primary_location={"source": {"id": OA + "S9", "display_name": "Fen Notes", "issn": [ISSN]}},
    )
    for number in range(1000, 1103)
]
OWN = f"""
<{DOI}a> :shelf [ rdfs:label "Reading room" ] .
<{OA}A1> :memberOf :botany .
:loans {{ <{DOI}b> :lentTo [ rdfs:label "A visitor"@en ] }}
"""
ONTOLOGY = """
:creditedTo owl:propertyChainAxiom ( dcterms:creator :memberOf ) .
[ owl:onProperty :creditedTo ; owl:hasValue :botany ] rdfs:subClassOf :Botanical .
"""
CORRECTIONS = [
    "set,10.5555/d,title,A corrected title,as printed",
    "exclude,10.5555/unwanted,,,not ours",
    f"affiliation,Univ. of Uvik,,{UNIVERSITY},",
]


def exported(graph, **options):
    output = io.BytesIO()
    graph.export(output, "nq", **options)
    return sorted(output.getvalue().decode().splitlines())


def fields(value, names):
    """By name, since a later release may add some."""
    return [getattr(value, name) for name in names.split()]


def _link(report):
    kinds = fields(report, "affiliations funders references")
    return [report.is_on, report.registered, *(fields(kind, "texts matched uncertain") for kind in kinds)]


def _show(trace):
    return [*fields(trace, "iri label state"), *map(len, fields(trace, "aliases conflicts records"))]


QUESTIONS = {
    "triples": exported,
    "with inferences": lambda graph: exported(graph, infer=True),
    "findings": lambda graph: sorted(
        fields(one, "action field value record entity origin") for one in graph.findings()
    ),
    "totals": lambda graph: graph.status().totals,
    "status": lambda graph: fields(graph.status(), "base_iri omit records findings"),
    "corrections": lambda graph: graph.corrections(),
    "harvests": lambda graph: [
        fields(one, "number label completed is_unfinished") for one in graph.harvests()
    ],
    "search": lambda graph: sorted(fields(hit, "iri label kind") for hit in graph.search("fjellvik")),
    "show": lambda graph: _show(graph.show("W5")),
    "by identifier": lambda graph: [
        [row["year"], row["works"]] for row in graph.query("works-per-year", {"institution": "I1"})
    ],
    "link": lambda graph: _link(graph.link()),
    "reason": lambda graph: fields(graph.reason(), "is_on ontologies unapplied inconsistencies"),
}


def answer(graph, question):
    return json.loads(json.dumps(QUESTIONS[question](graph)))


def write_store(graph, services):
    graph.load(graph.file(json_lines(RECORDS), "world.jsonl"), base_iri=BASE)
    graph.load(graph.file(HEAD + OWN, "own.trig"))
    graph.link()
    graph.reason(graph.file(HEAD + ONTOLOGY, "units.ttl"))
    graph.load(graph.file(json_lines(LINKABLE), "linkable.jsonl"))
    services.add(*BY_DOI, *JOURNAL)
    assert graph.harvest(doi=[one["DOI"] for one in BY_DOI], source="crossref").ok
    services.credits = 1
    assert not graph.harvest(issn=ISSN, source="openalex").ok
    reader = graph.to_rdflib()  # which keeps its generation from being deleted
    graph.fix(*CORRECTIONS)
    assert len(reader) > 0
    assert len(os.listdir(graph.path / "generations")) > 1


def anonymous(member):
    if Path(member.name).name.startswith("LOG"):  # RocksDB's diary, which describes the machine
        return None
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main(name):
    INPUTS.mkdir()
    try:
        with StandIn() as services, Scratch(INPUTS / "store") as graph:
            threading.Thread(target=services.serve_forever, daemon=True).start()
            for variable in ("CROSSREF_PLUS_TOKEN", "CROSSREF_MAILTO", "ROR_CLIENT_ID"):
                os.environ.pop(variable, None)
            for service in ("crossref", "openalex", "ror"):
                os.environ[f"SCHOLARGRAPH_{service.upper()}_URL"] = f"{services.url}/{service}"
            os.environ["OPENALEX_API_KEY"] = KEY
            write_store(graph, services)
            services.shutdown()
            with tarfile.open(HERE / f"{name}.tar.xz", "x:xz", preset=9) as packed:
                packed.add(graph.path, "store", filter=anonymous)
            answers = {question: answer(graph, question) for question in QUESTIONS}
        with lzma.open(HERE / f"{name}.json.xz", "xt") as file:
            json.dump(answers, file, indent=1)
    finally:
        shutil.rmtree(INPUTS)


if __name__ == "__main__":
    main(sys.argv[1])
