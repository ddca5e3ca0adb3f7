"""Links to other graphs, which follow from the identifiers that the records give."""

from collections.abc import Iterator
from itertools import islice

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


def wikidata_links(store: Store) -> Iterator[Triple]:
    """Yield an owl:sameAs triple for each entity that a source gives a Wikidata item.

    Where several share an item, each gets skos:closeMatch instead, or they would all be one thing.
    """
    wikidata = named("kg:wikidata")
    for subject, _, item, _ in store.quads_for_pattern(None, wikidata, None, DefaultGraph()):
        with_item = store.quads_for_pattern(None, wikidata, item, DefaultGraph())
        is_shared = len(list(islice(with_item, 2))) > 1
        yield Triple(subject, named("skos:closeMatch" if is_shared else "owl:sameAs"), item)


LINKSETS = {"semopenalex": semopenalex_links, "wikidata": wikidata_links}
