"""RDF and OWL files as other tools save them."""

import pytest

from scholargraph import InputError

from support import CASES, crossref

DOCUMENT = """<?xml version="1.0" encoding="{}"?>{}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">
<rdf:Description rdf:about="urn:x:{}"><x:name>{}</x:name></rdf:Description></rdf:RDF>"""


def test_55_56_rdf_xml_in_any_encoding_and_with_entities(graph):
    names = {
        "US-ASCII": "a&#233;",
        "windows-1252": "€uro",
        "Shift_JIS": "図書館",
        "UTF-16": "Ærø",
        "UTF-8": "a&#13;b",
    }
    files = [graph.file(DOCUMENT.format(name, "", name, text).encode(name)) for name, text in names.items()]
    assert graph.load(files, CASES.glob("5[56]-*")).ok
    assert graph.values("?s <urn:x:name> ?x") == sorted(["aé", "€uro", "図書館", "Ærø", "a\rb"])
    assert graph.values("?s rdfs:label ?x") == ["Bibliothèque", "Map room"]


def test_an_entity_reads_no_file_and_cannot_explode(graph):
    secret = graph.file("s3cret")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    for entities, use in (
        (f'<!ENTITY e SYSTEM "{secret.as_uri()}">', "&e;"),
        (f'<!ENTITY e0 "ha">{nested}', "&e10;"),
    ):
        report = graph.load(
            graph.file(DOCUMENT.format("UTF-8", f"<!DOCTYPE rdf:RDF [{entities}]>", "a", use))
        )
        assert "not valid RDF" in report.problems[0]


def test_57_owl_that_is_not_rdf_is_named(graph):
    graph.add(crossref("a"))
    for file, name in (
        (CASES / "57-owl-syntaxes.owl", "OWL/XML"),
        (graph.file("Prefix(:=<urn:x:>)\nOntology(<urn:x:>)"), "the functional syntax"),
        (graph.file("Prefix: : <urn:x:>\nOntology: <urn:x:>"), "the Manchester syntax"),
    ):
        with pytest.raises(InputError, match=f"OWL in {name}.*Save it as Turtle or RDF/XML"):
            graph.reason(file)
        assert name in graph.load(file).problems[0]
