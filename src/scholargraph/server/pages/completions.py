"""The terms that the editor completes: those that occur in the graph, most used first, and then ours."""

import asyncio
from collections import Counter
from functools import cache

from pyoxigraph import NamedNode, parse

from scholargraph.ontology import BUILT_IN, ONTOLOGY
from scholargraph.profiles.definitions import published
from scholargraph.rdf.namespaces import PREFIXES, named
from scholargraph.server.querying import Mode
from scholargraph.server.replies import plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site

_MOST_OF_EACH = 2000
_USES = [
    f"SELECT ?term (COUNT(*) AS ?uses) {{ {pattern} }} GROUP BY ?term "
    f"ORDER BY DESC(?uses) LIMIT {_MOST_OF_EACH}"
    for pattern in (
        "?s ?term ?o",
        "?s a ?term FILTER(isIRI(?term))",
        "?s skos:inScheme ?term FILTER(isIRI(?term))",
    )
]
_DATATYPES = ("string", "integer", "decimal", "double", "boolean", "date", "dateTime", "gYear", "gYearMonth")


async def completions(site: Site, served: Served, profile: str) -> dict[str, object]:
    """List the prefixes, and each term's IRI with its number of uses and our definition if it is ours."""
    uses: Counter[str] = Counter()
    asking = (site.querier.ask_shared(served, query, Mode(profile=profile)) for query in _USES)
    for answer in await asyncio.gather(*asking):
        uses.update({row["term"]: int(row["uses"]) for row in plain_rows(answer)})
    known = _vocabulary()
    iris = [*(iri for iri, _ in uses.most_common()), *sorted(known.keys() - uses.keys())]
    prefixes = PREFIXES | (published(served.generation.path)[profile].prefixes() if profile else {})
    return {"prefixes": prefixes, "terms": [[iri, uses[iri], known.get(iri, "")] for iri in iris]}


@cache
def _vocabulary() -> dict[str, str]:
    """Return each term that the built-in ontologies define, with its comment if it is one of ours."""
    known = dict.fromkeys((PREFIXES["xsd"] + name for name in _DATATYPES), "")
    for path in BUILT_IN:
        for subject, predicate, value, _ in parse(path=path):
            if isinstance(subject, NamedNode):
                known.setdefault(subject.value, "")
                if path == ONTOLOGY and predicate == named("rdfs:comment"):
                    known[subject.value] = getattr(value, "value", "")
    known[named("kg:matches").value] = (
        'A function: kg:matches(?work, "peat") is true of what a search for the text finds.'
    )
    return known
