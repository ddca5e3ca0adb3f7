"""The questions that the query benchmarks ask, and how they are timed over HTTP."""

import re
import time
from collections import Counter
from typing import NamedTuple

import httpx

from measure import DATA, served

# For each kind of parameter: what links a work to it, and the number of works to look for.
ENTITIES = {
    "person": ("?work dcterms:creator ?x", 12),
    "institution": ("?work kg:institution/org:transitiveSubOrganizationOf? ?x", 100),
    "venue": ("?work frbr:partOf ?x", 60),
    "work": ("?work cito:cites ?x . ?x kg:localCitationCount ?n FILTER(?n > 15 && ?n < 25)", 20),
}
SAME_AS = {"other": "person", "institutions": "institution", "works": "work", "id": "work"}
# These look at every work or affiliation, whatever they are asked.
WHOLE_GRAPH = {"mentions", "unmatched-affiliations"}
# Each name in the ordinary queries, and the pattern whose commonest ?x stands in for it in a generated graph.
NAMES = {
    '"Heather Piwowar"': "?w dcterms:creator/foaf:name ?x",
    "<https://orcid.org/0000-0001-6187-6610>": "?w dcterms:creator ?x",
    '"Harvard University"': "?w kg:institution/rdfs:label ?x",
    '"Bangor University"': "?w kg:institution/rdfs:label ?x",
    '"national science foundation"': "?w frapo:isAwardedBy/rdfs:label ?x",
    '"Computer Science"': "?w skos:broader/skos:broader/rdfs:label ?x",
    '"10.7717/peerj.4375"': "?w cito:cites/bibo:doi ?x",
    '"DE"': "?w frapo:hasCountryCode ?x",
}


def chosen_entities(graph):
    chosen = {}
    for name, (pattern, wanted) in ENTITIES.items():
        rows = graph.query(f"SELECT ?x (COUNT(DISTINCT ?work) AS ?works) {{ {pattern} }} GROUP BY ?x")
        chosen[name] = [
            row["x"] for row in sorted(rows, key=lambda row: (abs(row["works"] - wanted), row["x"]))[:2]
        ]
    return chosen


def named_questions(graph):
    """Each named query's name and parameters, and whether it is then about one entity."""
    entities = chosen_entities(graph) | {"citing_year": [2020]}
    for query in graph.queries():
        needed = [name for name, one in query.parameters.items() if one.is_required and name != "text"]
        if not needed:
            text = "bab* data" if query.name == "mentions" else "university"
            yield query.name, {"text": text} if "text" in query.parameters else {}, False
        names = needed or ["institution"] * ("institution" in query.parameters)
        if names and query.name not in WHOLE_GRAPH:
            yield (
                query.name,
                {name: entities[SAME_AS.get(name, name)][name == "other"] for name in names},
                True,
            )


def commonest(graph, pattern):
    [row] = graph.query(f"SELECT ?x {{ {pattern} }} GROUP BY ?x ORDER BY DESC(COUNT(*)) ?x LIMIT 1")
    return row["x"]


def ordinary_queries(generated=None):
    """The fifteen queries, by name. Given a generated graph, they ask about its own things."""
    names = {}
    if generated:
        names = {
            name: f"{name[0]}{commonest(generated, pattern)}{name[-1]}" for name, pattern in NAMES.items()
        }
        names['"open access"'] = '"baba"'
    for path in sorted(DATA.glob("queries/*.rq")):
        text = path.read_text()
        for real, own in names.items():
            text = text.replace(real, own)
        yield path.stem, text


def uncached(store, source=None):
    options = ("--cache-mb", 0, "--timeout", 900, "--workers", 1, "--memory-mb", 8192, "--no-access-log")
    return served(store, *options, source=source)


def comparable(rows):
    def value(term):
        is_number = re.search("#(integer|decimal|double|int)$", term.get("datatype", ""))
        return (
            round(float(term["value"]), 3) if is_number else {"1": "true"}.get(term["value"], term["value"])
        )

    return Counter(frozenset((name, value(term)) for name, term in row.items()) for row in rows)


class Answer(NamedTuple):
    """The least seconds of up to six runs, those of the first, and the rows, unless patience ran out."""

    seconds: float
    at_first: float
    rows: list | None


def ask(client, endpoint, text, *, patience=None, **more):
    times = []
    while len(times) < 6 and (sum(times) < 2 or (len(times) < 2 and times[0] < 5)):
        started = time.perf_counter()
        try:
            response = client.post(
                endpoint,
                data={"query": text, **more},
                headers={"accept": "application/sparql-results+json", "accept-encoding": "identity"},
                timeout=patience,
            )
        except httpx.TimeoutException:
            return Answer(patience, patience, None)
        times.append(time.perf_counter() - started)
        response.raise_for_status()
    return Answer(min(times), times[0], response.json()["results"]["bindings"])
