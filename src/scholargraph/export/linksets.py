"""owl:sameAs links to SemOpenAlex, whose IRIs follow from OpenAlex ids."""

from collections.abc import Iterator

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store, Triple

from scholargraph.rdf.namespaces import named

_SEMOPENALEX = {
    "W": "work",
    "A": "author",
    "I": "institution",
    "S": "source",
    "F": "funder",
    "P": "publisher",
    "T": "topic",
    "C": "concept",
}


def semopenalex_links(store: Store) -> Iterator[Triple]:
    """Yield an owl:sameAs triple for each entity that has an OpenAlex id of a kind that SemOpenAlex has."""
    same_as = named("owl:sameAs")
    for subject, _, id, _ in store.quads_for_pattern(None, named("kg:openalexId"), None, DefaultGraph()):
        if isinstance(id, Literal) and id.value[1:].isdigit() and (kind := _SEMOPENALEX.get(id.value[0])):
            yield Triple(subject, same_as, NamedNode(f"https://semopenalex.org/{kind}/{id.value}"))
