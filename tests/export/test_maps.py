"""The networks of institutions and subjects, fractional links, overlays and the labels of cited works."""

import io
import json

import networkx
import pytest

from scholargraph import UsageError
from scholargraph.export.cited_works import agreed
from scholargraph.loaders.source import Reference

from support import DOI, OA, crossref, openalex, run
from world import iri, short


def graphml(graph, network, **options):
    notes = graph.export(output := io.BytesIO(), "graphml", network=network, **options)
    return networkx.parse_graphml(output.getvalue().decode()), " ".join(notes)


def links(network):
    return {" ".join(sorted(map(short, ends))): weight for *ends, weight in network.edges(data="weight")}


# From the table in world.py.
@pytest.mark.parametrize(
    ("kind", "counting", "expected"),
    [
        ("institutions", "full", dict.fromkeys(("D U", "D P", "P U", "L Q", "L P", "P Q"), 1)),
        ("institutions", "fractional", dict.fromkeys(("D U", "D P", "P U", "L Q", "L P", "P Q"), 0.5)),
        ("countries", "full", {"DE NO": 2}),
        ("topics", "full", {"T1 T2": 2}),
        ("coauthorship", "fractional", {"Ann Bo": 1.5, "Ann Cy": 0.5, "Bo Cy": 0.5, "Cy Di": 1}),
        (
            "co-citation",
            "fractional",
            {"a r": 4 / 3} | dict.fromkeys(("a p", "a b", "b p", "p r", "b r"), 1 / 3),
        ),
        ("coupling", "fractional", {"b c": 2, "c d": 1}),
    ],
)
def test_the_links(world, kind, counting, expected):
    assert links(graphml(world, kind, counting=counting)[0]) == pytest.approx(expected)


def test_a_fraction_does_not_grow_when_other_nodes_are_cut(graph, world):
    assert links(graphml(world, "coauthorship", counting="fractional", max_nodes=2)[0]) == {"Ann Bo": 1.5}
    graph.add(*(crossref(name, reference=[{"DOI": "10.5555/x"}]) for name in "abc"))
    assert list(links(graphml(graph, "coupling", counting="fractional", max_nodes=2)[0]).values()) == [0.5]


def test_the_overlays_have_their_bases(world):
    network, notes = graphml(world, "countries")
    assert network.nodes["NO"] == {
        "label": "Norway",
        "documents": 2,
        "mean_year": 2019.5,
        "works_with_year": 2,
        "mean_citations": 6,
        "works_with_citations": 2,
    }
    assert "Works with no known countries: 1 of 6." in notes
    world.export(output := io.BytesIO(), "vosviewer")
    items = {item["label"]: item for item in json.loads(output.getvalue())["network"]["items"]}
    assert items["Ann Moe"]["scores"] == {"Avg. pub. year": 2020, "Avg. citations": 4}
    assert items["Eli Ost"]["scores"] == {"Avg. pub. year": 2017}
    assert items["Eli Ost"]["weights"]["Documents with a citation count"] == 0
    assert graphml(world, "citation")[0].nodes[iri("a")]["citation_count"] == 10


def test_keywords_are_one_whatever_their_case(graph):
    words = ["Peat", "bogs"], ["Peat", "Bogs", "https://x"], ["peat", "bogs"]
    graph.add(*(openalex(n, keywords=some) for n, some in enumerate(words, 1)))
    network, _ = graphml(graph, "keywords")
    assert dict(network.nodes(data="label")) == {"peat": "Peat", "bogs": "bogs", "https://x": "https://x"}
    assert links(network)["bogs peat"] == 3


def test_a_cited_work_is_labelled_from_the_references_to_it(graph, tmp_path):
    parts = {"DOI": "10.5555/X", "author": "JP Moe", "year": "1996", "article-title": "Peat <i>bogs</i>"}
    text = {"DOI": "10.5555/y", "unstructured": "Lie B, Ost C (2004) Fens. Mires 3:1990–1999"}
    graph.add(
        crossref("a", reference=[parts, text, {"DOI": "10.5555/z"}]),
        crossref("b", reference=[parts]),
        crossref("c", reference=[parts | {"author": "Mo", "year": "1997"}]),
        openalex(1, referenced_works=[OA + "W9"]),
    )
    network, notes = graphml(graph, "co-citation")
    assert dict(network.nodes(data="label")) == {
        DOI + "x": "Moe (1996)",
        DOI + "y": "Lie (2004)",
        DOI + "z": "10.5555/z",
        OA + "W9": "W9",
    }
    assert network.nodes[DOI + "x"]["title"] == "Peat bogs"
    assert "4 of 4, with 2 labelled from references and 2 by a bare identifier" in notes
    assert "--expand references" in notes


def test_the_way_to_fetch_the_rest_works(graph, services, tmp_path):
    citing, cited = crossref("a", reference=[{"DOI": "10.5555/z"}]), crossref("z")
    services.add(citing, cited)
    graph.add(citing)
    graph.export(tmp_path / "works.csv")
    options = "--expand", "references", "--source", "crossref", "--store", graph.path
    assert run("harvest", "--from-file", tmp_path / "works.csv", *options).returncode == 0
    assert dict(graphml(graph, "co-citation")[0].nodes(data="label")) == {DOI + "z": "Varnholt (2021)"}


def test_works_of_one_author_and_year_get_letters(graph):
    graph.add(crossref("a"), crossref("b"))
    labels = dict(graphml(graph, "citation")[0].nodes(data="label"))
    assert labels == {DOI + "a": "Varnholt (2021a)", DOI + "b": "Varnholt (2021b)"}


@pytest.mark.parametrize(
    ("text", "author", "year"),
    [
        ("J. P. Moe, K. Lie, Phys. Rev. 77, 1865 (1996).", "Moe", 1996),
        ("12. van der Moe AB et al. Bogs. Mires. 2004;3:1990-9. doi:10.5555/2001", "van der Moe", 2004),
        ("Peat Study Group. Fens from 1990 to 2010. Mires 2012", "Peat Study Group", None),
    ],
)
def test_a_whole_reference_gives_a_year_only_if_it_is_clear(text, author, year):
    assert agreed([Reference("doi:10.5555/x", None, None, None, text)])[:2] == (author, year)


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("graphml", {"network": "citation", "counting": "fractional"}, "no fractional counting"),
        ("graphml", {"counting": "half"}, "Choose full or fractional"),
        ("csv", {"counting": "fractional"}, "is for networks"),
    ],
)
def test_a_wrong_way_of_counting_is_refused(world, format, options, message):
    with pytest.raises(UsageError, match=message):
        world.export(io.BytesIO(), format, **options)


def exported(graph):
    """Three works from Scopus and one from Web of Science, which cite the same things in their own ways."""
    price = "Price D.J., Networks of scientific papers, Science, 149, 3683, pp. 510-515, (1965)"
    bones = "Moe A., Bone and locomotion in large birds, Part {}, PeerJ, 6, (2018)".format
    cited = [
        [price, bones("I"), "Bush V., As we may think, Atlantic, 176, pp. 101-108, (1945)"],
        ["Price DJ, Et al., Networks of papers, Sci., 149, pp. 510-5, (1965)", bones("II")],
        [
            bones("I").replace("PeerJ, 6", "Peer J., 6, 2"),
            "Bush V., Another, Atlantic, 176, pp. 9-12, (1945)",
        ],
    ]
    rows = [
        f'Moe A.,Work {n},2020,Mires,10.5555/s{n},2-s2.0-8500000000{n},Peat,"{"; ".join(its)}"\n'
        for n, its in enumerate(cited)
    ]
    scopus = "Authors,Title,Year,Source title,DOI,EID,Index Keywords,References\n" + "".join(rows)
    wos = (
        "FN Clarivate\nVR 1.0\nPT J\nAU Li, B\nTI Work 3\nSO MIRES\nPY 2021\nDI 10.5555/w\n"
        "CR Price DJD, 1965, SCIENCE, V149, P510, DOI 10.5555/price\n"
        "   BUSH V, 1945, ATLANTIC MON, V176, P101\n"
        "UT WOS:000000000000001\nER\n\nEF\n"
    )
    graph.load(graph.file(scopus, "scopus.csv"), graph.file(wos, "wos.txt"))


def test_the_references_of_exports_are_compared_by_their_texts(graph):
    exported(graph)
    network, notes = graphml(graph, "coupling")
    found = {
        "".join(sorted(one.removeprefix(DOI) for one in ends)): n for *ends, n in network.edges(data="weight")
    }
    assert found == {"s0s1": 1, "s0s2": 1, "s0w": 2, "s1w": 1}
    assert "compared by their texts: 8." in notes
    network, _ = graphml(graph, "co-citation")
    cited = {one["label"]: one["citations"] for _, one in network.nodes(data=True)}
    assert sorted(cited.values()) == [1, 1, 2, 2, 3]
    assert network.nodes[DOI + "price"]["citations"] == 3


def test_texts_that_another_source_may_repeat_are_counted_as_left_out(graph):
    listed = [{"DOI": "10.5555/x"}, {"unstructured": "Bush V. As we may think. 1945"}]
    graph.add(*(crossref(name, reference=listed) for name in "ab"))
    network, notes = graphml(graph, "coupling")
    assert list(links(network).values()) == [1]
    assert "no identifier that were left out: 2." in notes
    assert [(row["shared"], row["lower_bound"]) for row in graph.query("coupled", {"work": "10.5555/a"})] == [
        (1, True)
    ]


def test_a_databases_own_keywords_have_their_own_map_and_its_counts_are_not_promised(graph):
    exported(graph)
    assert "(3) are in --network index-keywords" in graphml(graph, "keywords")[1]
    assert list(graphml(graph, "index-keywords")[0].nodes(data="documents")) == [("peat", 3)]
    assert "may be another source's count" in " ".join(graph.query("works", {"source": "wos"}).notes)
