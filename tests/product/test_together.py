"""Linking, reasoning, corrections, the user's RDF and updates at once, under a running server."""

from support import DOI, ORCIDS, ROR, Server, cites, crossref, person, ror
from world import RECORDS, iri

FJELL = ROR + "02mhbdp94"
STAFF = f"<{ORCIDS[0]}> <urn:x:memberOf> <urn:x:botany> . <urn:x:botany> a <urn:x:Unit> ."
ONTOLOGY = """
@prefix owl: <http://www.w3.org/2002/07/owl#> .
<urn:x:creditedTo> owl:propertyChainAxiom ( <http://purl.org/dc/terms/creator> <urn:x:memberOf> ) .
"""
ANN = person("Ann Moe", ORCIDS[0], affiliation=[{"name": "Dept. of Botany, University of Fjellvik"}])


def test_the_server_follows_each_change_and_ends_as_a_rebuild_would(graph):
    graph.add(*RECORDS, crossref("x", author=[ANN]))
    with Server(graph.path) as server:

        def served(pattern):
            asked = {"query": f"SELECT ?x {{ {pattern} }} ORDER BY ?x", "infer": "true"}
            return server.http.get("sparql", params=asked, headers={"accept": "text/csv"}).text.split()[1:]

        def whole():
            return sorted(
                server.http.get("store?default&infer=true", headers={"accept": "text/plain"}).text.split("\n")
            )

        credited, placed = "?x <urn:x:creditedTo> <urn:x:botany>", f"?x kg:institution <{FJELL}>"
        graph.link()
        graph.reason(graph.file(ONTOLOGY, "ontology.ttl"))
        graph.load(graph.file(STAFF, "staff.ttl"))
        assert (served(credited), served(placed)) == ([DOI + "x"], [])

        graph.add(
            ror("02mhbdp94", "University of Fjellvik"), crossref("y", author=[ANN], reference=cites("x"))
        )
        assert served(credited) == served(placed) == [DOI + "x", DOI + "y"]
        assert served(f"<{DOI}x> cito:isCitedBy ?x") == [DOI + "y"]

        graph.fix(f"same,{iri('Ann')},,{ORCIDS[0]}", "exclude,10.5555/y")
        assert served(credited) == [DOI + name for name in "abepx"]
        assert served(f"<{DOI}x> cito:isCitedBy ?x") == []

        graph.add(crossref("x", 2026, title=["Sphagnum revised"], author=[person("Bo Quenby")]))
        graph.remove("10.5555/p")
        assert (served(credited), served(placed)) == ([DOI + name for name in "abe"], [])
        assert served('?x a kg:Publication FILTER(kg:matches(?x, "sphagnum revised"))') == [DOI + "x"]

        before = whole()
        assert len(before) > graph.status().totals["inferred"] > 100
        graph.assert_equals_rebuild()
        assert server.http.get("health").json()["generation"] == graph.status().generation
        assert whole() == before
