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
